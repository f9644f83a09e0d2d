// Times to and from text, on the row path. A column's times mostly share their minute and their zone with the one
// before, so only the seconds need reading.
#ifndef RUNTIME_PLAIN_TIME_H
#define RUNTIME_PLAIN_TIME_H

#include "runtime/context.h"
#include "runtime/number_text.h"
#include "runtime/text_vectors.h"

// In 2024-03-01 09:30:00.5, where the parts end.
enum { TIME_DATE_END = 10, TIME_MINUTE_END = 16, TIME_SECOND_END = 19 };

typedef struct RecentMinute {
    char spelling[TIME_MINUTE_END];
    uint64_t zone, zone_mask; // Up to 7 bytes after the seconds and their fraction.
    size_t shortest;          // The length of such a time without a fraction.
    int64_t start;
} RecentMinute;

#define NO_RECENT_MINUTE ((RecentMinute){.shortest = UINT32_MAX})

// Of a padded time whose seconds are followed by `extra` bytes of fraction, up to 7 with the point: the microseconds
// into its minute.
ALWAYS_INLINE bool read_seconds(const char *time, size_t extra, uint32_t *microseconds) {
    static const uint64_t digit_masks[] = {
        0xFFFF, 0, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, 0xFFFFFFFFFFFFFFFF};
    uint64_t seconds = load_word(time + TIME_MINUTE_END), mask = digit_masks[extra];
    uint64_t digits = (((seconds >> 8 & 0xFFFF) | load_word(time + TIME_SECOND_END + 1) << 16) ^ EACH_BYTE('0')) & mask;
    *microseconds = digits_value(digits);
    // With no fraction, the mask leaves out the point too.
    uint32_t marks = ((uint32_t)seconds ^ ('.' << 24 | ':')) & (uint32_t)(mask << 8 | 0xFF) & 0xFF0000FF;
    return !(marks | digits_flaws(digits)) && mask && *microseconds < 60000000;
}

ALWAYS_INLINE bool read_time_in_minute(Text text, const RecentMinute *minute, int64_t *result) {
    size_t extra = text.length - minute->shortest;
    uint32_t microseconds = 0;
    if (extra > 7 || sixteen_any((Sixteen)(sixteen_load(text.bytes) != sixteen_load(minute->spelling))) ||
        (load_word(text.bytes + TIME_SECOND_END + extra) & minute->zone_mask) != minute->zone ||
        !read_seconds(text.bytes, extra, &microseconds))
        return false;
    *result = minute->start + microseconds;
    return true;
}

// Reads a padded 2024-03-01, or that with a clock to the second, a fraction and perhaps Z or +01:00, as time_read
// would. `*zoned` is whether it names a zone. Unless it is a date, `minute` becomes its own. False for all else.
bool read_time_plainly(Text text, RecentMinute *minute, bool *zoned, int64_t *result);
// Writes 2024-03-01 09:30:00, and a fraction if there is one, in at most NUMBER_TEXT_MAX bytes. Returns their end.
char *time_write(char *out, int64_t time);
// The same, as the clocks of a known zone show it.
char *time_write_in(Context *context, Text zone, char *out, int64_t time);
// As time_write, for the years 1000 to 9999; else NULL.
char *write_time_plainly(char *out, int64_t time);

#endif
