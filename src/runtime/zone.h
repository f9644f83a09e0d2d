// Time zones: "UTC", fixed offsets such as "+05:30" (east of Greenwich), and the names in the system's tzdata.
// The C library would do this only through the TZ variable, for the whole process and under a lock.
//
// A zone remembers the last stretch of time that it was asked about, so a run of nearby times costs two comparisons
// each, and a zone belongs to the thread of its context.
#ifndef RUNTIME_ZONE_H
#define RUNTIME_ZONE_H

#include "runtime/context.h"

// A stretch of time in which the clocks keep one offset.
typedef struct ZonePeriod {
    int64_t start, end; // Seconds since 1970 in UTC; `end` is outside.
    int32_t offset;     // Seconds ahead of UTC.
    bool daylight;
    const char *abbreviation;
} ZonePeriod;

// It lives as long as the context. NULL, with the reason set, if there is none of this name.
Zone *zone_find(Context *context, Text name);
// Why there is no such zone, or NULL if there is one.
const char *zone_fault(Arena *arena, Text name);
void zones_free(Zone *zones);

// Times are microseconds. A local one is what the clocks show, taken as if in UTC. False means overflow.
ZonePeriod zone_period(Zone *zone, int64_t time);
bool zone_to_local(Zone *zone, int64_t time, int64_t *local);
// As in PostgreSQL, a time that the clocks skip has the offset from before, and one that they show twice that from
// after.
bool zone_from_local(Zone *zone, int64_t local, int64_t *time);
// As `format_time`, with the period's offset and abbreviation.
bool time_format_in(Context *context, int64_t time, ZonePeriod period, Text format, Text *result);

#endif
