// Times, as microseconds since 1970 in UTC and the Gregorian calendar, to and from text.
#ifndef RUNTIME_TIME_TEXT_H
#define RUNTIME_TIME_TEXT_H

#include "runtime/calendar.h"
#include "runtime/plain_time.h"

// Reads ISO 8601 and RFC 3339; a time without a zone is in UTC. Returns NULL, or words to follow the quoted text.
const char *time_read(Text text, int64_t *result);
// Also says whether the text had a zone. If not, the result may be taken as a local time.
const char *time_read_zoned(Text text, int64_t *result, bool *zoned);
// Likewise by a format of strptime's, where %f is a fraction of a second. False if the text does not fit it.
bool time_scan(Text text, Text format, int64_t *result, bool *zoned);
// The letter of the format's first directive that time_scan does not know, or 0.
char time_scan_obstacle(Text format);

#endif
