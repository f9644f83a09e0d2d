#include "runtime/plain_time.h"

#include "runtime/calendar.h"

#include <string.h>

// Days count from the first of March in year 0, so that a leap day comes last in its year.
enum { DAYS_BEFORE_1970 = 719468, DAYS_PER_ERA = 146097, DAYS_PER_FOUR_YEARS = 1461 };
#define MICROSECONDS ((int64_t)MICROSECONDS_PER_SECOND)

// Matches eight bytes with a pattern in which 0 stands for any digit and ? for anything. In `*pairs`, each byte is
// the number that its digit and the next one make.
ALWAYS_INLINE bool match_word(const char *bytes, const char *pattern, uint64_t *pairs) {
    uint64_t digits = 0, marks = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        digits |= (uint64_t)(pattern[i] == '0' ? 0xFF : 0) << 8 * i;
        marks |= (uint64_t)(pattern[i] != '0' && pattern[i] != '?' ? 0xFF : 0) << 8 * i;
    }
    uint64_t word = load_word(bytes) ^ load_word(pattern);
    *pairs = (word & digits) * 10 + ((word & digits) >> 8);
    return !((word & marks) | digits_flaws(word & digits));
}

ALWAYS_INLINE uint32_t pair_at(uint64_t pairs, int byte) { return pairs >> 8 * byte & 0xFF; }

static bool read_date(const char *bytes, int64_t *seconds) {
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint64_t head, tail;
    if (!match_word(bytes, "0000-00-", &head) || !match_word(bytes + 8, "00??????", &tail)) return false;
    uint32_t year = pair_at(head, 0) * 100 + pair_at(head, 2), month = pair_at(head, 5), day = pair_at(tail, 0);
    if (month - 1 >= 12 || day - 1 >= lengths[month - 1]) return false;
    *seconds = days_since_1970((int)year, (int)month, (int)day) * SECONDS_PER_DAY;
    return true;
}

// Gives the length of the zone that the text ends with, and takes its offset off `*seconds`.
static size_t read_zone(Text text, int64_t *seconds) {
    const char *zone = text.bytes + text.length - strlen("+01:00");
    uint64_t pairs;
    if (text.bytes[text.length - 1] == 'Z') return 1;
    if ((*zone != '+' && *zone != '-') || !match_word(zone, "?00:00??", &pairs)) return 0;
    if (pair_at(pairs, 1) > 23 || pair_at(pairs, 4) > 59) return 0;
    *seconds -= (*zone == '-' ? -60 : 60) * (int64_t)(pair_at(pairs, 1) * 60 + pair_at(pairs, 4));
    return strlen("+01:00");
}

bool read_time_plainly(Text text, RecentMinute *minute, bool *zoned, int64_t *result) {
    int64_t seconds = 0;
    uint64_t clock;
    if ((text.length != TIME_DATE_END && text.length < TIME_SECOND_END) || !read_date(text.bytes, &seconds))
        return false;
    *zoned = false;
    *result = seconds * MICROSECONDS;
    if (text.length == TIME_DATE_END) return true;
    if (text.bytes[TIME_DATE_END] != ' ' && text.bytes[TIME_DATE_END] != 'T') return false;
    if (!match_word(text.bytes + 8, "???00:00", &clock) || pair_at(clock, 3) > 23 || pair_at(clock, 6) > 59)
        return false;
    seconds += pair_at(clock, 3) * 3600 + pair_at(clock, 6) * 60;
    size_t zone_length = read_zone(text, &seconds), extra = text.length - TIME_SECOND_END - zone_length;
    uint32_t microseconds = 0;
    if (extra > 7 || !read_seconds(text.bytes, extra, &microseconds)) return false;
    memcpy(minute->spelling, text.bytes, sizeof minute->spelling);
    minute->zone_mask = ((uint64_t)1 << 8 * zone_length) - 1;
    minute->zone = load_word(text.bytes + text.length - zone_length) & minute->zone_mask;
    minute->shortest = TIME_SECOND_END + zone_length;
    minute->start = seconds * MICROSECONDS;
    *zoned = zone_length > 0;
    *result = minute->start + microseconds;
    return true;
}

// Eight digits, one to a byte: the year, the month and the day.
static uint64_t date_digits(uint32_t days) {
    uint32_t century = (4 * days + 3) / DAYS_PER_ERA, quarters = (4 * days + 3) % DAYS_PER_ERA | 3;
    uint32_t year = century * 100 + quarters / DAYS_PER_FOUR_YEARS, day = quarters % DAYS_PER_FOUR_YEARS / 4;
    uint32_t month = (day * 5 + 2) / 153;
    day -= (month * 153 + 2) / 5;
    return digits_of_value((year + (month >= 10)) * 10000 + (month >= 10 ? month - 9 : month + 3) * 100 + day + 1);
}

// Two digits of a word, moved from one byte to another.
ALWAYS_INLINE uint64_t pair_moved(uint64_t digits, int from, int to) { return (digits >> 8 * from & 0xFFFF) << 8 * to; }

ALWAYS_INLINE void write_over(char *out, const char *pattern, uint64_t digits) {
    digits |= load_word(pattern);
    memcpy(out, &digits, sizeof digits);
}

char *write_time_plainly(char *out, int64_t time) {
    const int64_t year_1000 = -30610224000 * MICROSECONDS, year_10000 = 253402300800 * MICROSECONDS;
    if (time < year_1000 || time >= year_10000) return NULL;
    uint64_t since = (uint64_t)(time + (int64_t)DAYS_BEFORE_1970 * SECONDS_PER_DAY * MICROSECONDS);
    uint32_t second = (uint32_t)(since / MICROSECONDS % SECONDS_PER_DAY), fraction = (uint32_t)(since % MICROSECONDS);
    uint64_t date = date_digits((uint32_t)(since / MICROSECONDS / SECONDS_PER_DAY));
    uint64_t clock = digits_of_value(second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60);
    write_over(out, "0000-00-", (date & 0xFFFFFFFF) | pair_moved(date, 4, 5));
    write_over(out + 8, "00 00:00", pair_moved(date, 6, 0) | pair_moved(clock, 2, 3) | pair_moved(clock, 4, 6));
    write_over(out + TIME_MINUTE_END, ":00.0000", pair_moved(clock, 6, 1));
    if (fraction == 0) return out + TIME_SECOND_END;
    uint64_t digits = digits_of_value(fraction * 100);
    digits_write(out + TIME_SECOND_END + 1, digits);
    return out + TIME_SECOND_END + 9 - __builtin_clzll(digits) / 8;
}
