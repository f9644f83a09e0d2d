// The Gregorian calendar, carried back before its start. A time is microseconds since 1970, with no leap seconds.
#ifndef RUNTIME_CALENDAR_H
#define RUNTIME_CALENDAR_H

#include "support/text.h"

#define MICROSECONDS_PER_SECOND 1000000
#define SECONDS_PER_DAY 86400

typedef struct Civil {
    int year, month, day, hour, minute, second, microsecond;
    int zone; // Seconds ahead of UTC.
} Civil;

// The divisor is positive.
static inline int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}
static inline int64_t floor_remainder(int64_t number, int64_t divisor) {
    return (number % divisor + divisor) % divisor;
}

// The month is from 1 to 12; the day may lie outside it.
int64_t days_since_1970(int year, int month, int day);
// Sunday is 0.
static inline int weekday_of(int64_t days) { return (int)floor_remainder(days + 4, 7); }
Civil civil_of_time(int64_t time);
// False if the calendar has no such moment. A leap second is the first of the next minute, and 24:00 is midnight.
bool civil_to_time(Civil civil, int64_t *result);

#endif
