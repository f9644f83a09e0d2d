#include "runtime/calendar.h"

#include "runtime/type.h"

enum {
    DAYS_PER_ERA = 146097,     // 400 years, after which the calendar repeats.
    DAYS_BEFORE_1970 = 719468, // From the first of March in year 0.
};

// The C library's calendar functions take a lock, which the workers would fight over. These two count years from
// March, so that a leap day comes last and the months' lengths follow one pattern: 153 days in every five.
static int64_t days_before_year(int64_t year) {
    return year * 365 + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}

int64_t days_since_1970(int year, int month, int day) {
    return days_before_year(year - (month < 3)) + ((month + 9) % 12 * 153 + 2) / 5 + day - 1 - DAYS_BEFORE_1970;
}

Civil civil_of_time(int64_t time) {
    int64_t seconds = floor_divide(time, MICROSECONDS_PER_SECOND);
    int64_t days = floor_divide(seconds, SECONDS_PER_DAY) + DAYS_BEFORE_1970;
    int64_t year = floor_divide(days * 400, DAYS_PER_ERA) + 1;
    while (days_before_year(year) > days) year--;
    int day = (int)(days - days_before_year(year)), month = (day * 5 + 2) / 153;
    int second = (int)floor_remainder(seconds, SECONDS_PER_DAY);
    return (Civil){.year = (int)year + (month >= 10),
                   .month = (month + 2) % 12 + 1,
                   .day = day - (month * 153 + 2) / 5 + 1,
                   .hour = second / 3600,
                   .minute = second / 60 % 60,
                   .second = second % 60,
                   .microsecond = (int)floor_remainder(time, MICROSECONDS_PER_SECOND)};
}

bool civil_to_time(Civil civil, int64_t *result) {
    if (civil.month < 1 || civil.month > 12 || civil.day < 1 || civil.minute > 59 || civil.second > 60) return false;
    if (civil.hour > 24 || (civil.hour == 24 && (civil.minute || civil.second || civil.microsecond))) return false;
    int64_t days = days_since_1970(civil.year, civil.month, civil.day);
    if (civil.day > 28 && days >= days_since_1970(civil.year + civil.month / 12, civil.month % 12 + 1, 1)) return false;
    int64_t seconds = days * SECONDS_PER_DAY + civil.hour * 3600 + civil.minute * 60 + civil.second - civil.zone;
    Int128 time = (Int128)seconds * MICROSECONDS_PER_SECOND + civil.microsecond;
    *result = (int64_t)time;
    return *result == time;
}
