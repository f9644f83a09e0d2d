#include "runtime/time_text.h"

#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"

#include <string.h>
#include <time.h>

enum {
    SECONDS_PER_DAY = 86400,
    DAYS_PER_ERA = 146097,     // 400 years, after which the calendar repeats.
    DAYS_BEFORE_1970 = 719468, // From the first of March in year 0.
    FRACTION_DIGITS = 6,
    DIRECTIVE_BYTES_MAX = 15, // Of one directive of a format, such as %-10d.
    DIRECTIVE_RESULT_MAX = 1024,
};

typedef struct Civil {
    int year, month, day, hour, minute, second, microsecond;
    int zone; // Seconds ahead of UTC.
} Civil;

static int64_t floor_divide(int64_t number, int64_t divisor) { return number / divisor - (number % divisor < 0); }

static int64_t floor_remainder(int64_t number, int64_t divisor) { return (number % divisor + divisor) % divisor; }

// The C library's calendar functions take a lock, which the workers would fight over. These two count years from
// March, so that a leap day comes last and the months' lengths follow one pattern: 153 days in every five.
static int64_t days_before_year(int64_t year) {
    return year * 365 + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}

static int64_t days_since_1970(int year, int month, int day) {
    return days_before_year(year - (month < 3)) + ((month + 9) % 12 * 153 + 2) / 5 + day - 1 - DAYS_BEFORE_1970;
}

static Civil civil_of(int64_t time) {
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

// False if the calendar has no such moment. A leap second is the first of the next minute, and 24:00 is midnight.
static bool time_of(Civil civil, int64_t *result) {
    if (civil.month < 1 || civil.month > 12 || civil.day < 1 || civil.minute > 59 || civil.second > 60) return false;
    if (civil.hour > 24 || (civil.hour == 24 && (civil.minute || civil.second || civil.microsecond))) return false;
    int64_t days = days_since_1970(civil.year, civil.month, civil.day);
    if (civil.day > 28 && days >= days_since_1970(civil.year + civil.month / 12, civil.month % 12 + 1, 1)) return false;
    int64_t seconds = days * SECONDS_PER_DAY + civil.hour * 3600 + civil.minute * 60 + civil.second - civil.zone;
    Int128 time = (Int128)seconds * MICROSECONDS_PER_SECOND + civil.microsecond;
    *result = (int64_t)time;
    return *result == time;
}

// Exactly `width` digits, or else nothing is taken.
static bool take_number(Text *rest, size_t width, int *number) {
    if (rest->length < width) return false;
    int value = 0;
    for (size_t i = 0; i < width; i++) {
        if (rest->bytes[i] < '0' || rest->bytes[i] > '9') return false;
        value = value * 10 + (rest->bytes[i] - '0');
    }
    take_bytes(rest, width);
    *number = value;
    return true;
}

// date := [sign] digit{4,6} "-" digit{2} "-" digit{2} | digit{8}
static bool take_date(Text *rest, Civil *civil) {
    int sign = take_sign(rest);
    Text digits = take_digits(rest);
    if (digits.length == 8 && !sign)
        return take_number(&digits, 4, &civil->year) && take_number(&digits, 2, &civil->month) &&
               take_number(&digits, 2, &civil->day);
    if (digits.length < 4 || digits.length > 6) return false;
    take_number(&digits, digits.length, &civil->year);
    if (sign < 0) civil->year = -civil->year;
    return take_byte(rest, '-') && take_number(rest, 2, &civil->month) && take_byte(rest, '-') &&
           take_number(rest, 2, &civil->day);
}

// part := [[":"] digit{2}]
static bool take_part(Text *rest, int *number) {
    bool promised = take_byte(rest, ':');
    return take_number(rest, 2, number) || !promised;
}

// clock := digit{2} part part [("." | ",") digit+], with a fraction only after the seconds
static bool take_clock(Text *rest, Civil *civil, bool *too_fine) {
    int second = -1;
    if (!take_number(rest, 2, &civil->hour) || !take_part(rest, &civil->minute) || !take_part(rest, &second))
        return false;
    if (second < 0) return true;
    civil->second = second;
    if (!take_byte(rest, '.') && !take_byte(rest, ',')) return true;
    Text digits = take_digits(rest);
    for (size_t i = 0; i < FRACTION_DIGITS; i++)
        civil->microsecond = civil->microsecond * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    for (size_t i = FRACTION_DIGITS; i < digits.length; i++) *too_fine |= digits.bytes[i] != '0';
    return digits.length > 0;
}

// zone := [" "] ["Z" | "UTC" | sign digit{2} part]
static bool read_zone(Text rest, Civil *civil) {
    take_byte(&rest, ' ');
    int sign = take_sign(&rest), hours = 0, minutes = 0;
    if (!sign) return rest.length == 0 || text_is(rest, "Z") || text_is(rest, "z") || text_is(rest, "UTC");
    if (!take_number(&rest, 2, &hours) || !take_part(&rest, &minutes)) return false;
    civil->zone = sign * (hours * 3600 + minutes * 60);
    return rest.length == 0 && hours < 24 && minutes < 60;
}

// time := date [("T" | " ") clock zone]
const char *time_read(Text text, int64_t *result) {
    Civil civil = {0};
    bool too_fine = false, well_formed = take_date(&text, &civil);
    if (well_formed && text.length)
        well_formed = (take_byte(&text, 'T') || take_byte(&text, ' ') || take_byte(&text, 't')) &&
                      take_clock(&text, &civil, &too_fine) && read_zone(text, &civil);
    if (!well_formed) return "is not a time such as 2024-03-01 09:30:00";
    if (too_fine) return "is finer than a microsecond";
    return time_of(civil, result) ? NULL : "is not a time in the calendar";
}

static char *write_padded(char *out, int number, int width) {
    for (int i = width - 1; i >= 0; i--, number /= 10) out[i] = (char)('0' + number % 10);
    return out + width;
}

static char *write_part(char *out, char separator, int number) {
    *out = separator;
    return write_padded(out + 1, number, 2);
}

char *time_write(char *out, int64_t time) {
    Civil civil = civil_of(time);
    int year = civil.year < 0 ? -civil.year : civil.year;
    if (civil.year < 0) *out++ = '-';
    out = write_padded(out, year, 4 + (year > 9999) + (year > 99999));
    out = write_part(write_part(out, '-', civil.month), '-', civil.day);
    out = write_part(write_part(write_part(out, ' ', civil.hour), ':', civil.minute), ':', civil.second);
    if (civil.microsecond == 0) return out;
    *out = '.';
    out = write_padded(out + 1, civil.microsecond, FRACTION_DIGITS);
    while (out[-1] == '0') out--;
    return out;
}

bool builtin_parse_time(Context *context, Text text, Text format, int64_t *result) {
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    const char *string = arena_string(context->arena, text);
    const char *end = strptime(string, arena_string(context->arena, format), &parts);
    bool matched = end && without_spaces((Text){end, text.length - (size_t)(end - string)}).length == 0;
    if (matched && parts.tm_year < INT32_MAX - 2000) {
        Civil civil = {
            parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, 0,
            (int)parts.tm_gmtoff};
        if (time_of(civil, result)) return true;
    }
    return context_fail_format(context, "%s is not a time in the format %s", text_excerpt(context->arena, text),
                               text_excerpt(context->arena, format));
}

static struct tm broken_down(int64_t time) {
    Civil civil = civil_of(time);
    int64_t days = days_since_1970(civil.year, civil.month, civil.day);
    return (struct tm){.tm_year = civil.year - 1900,
                       .tm_mon = civil.month - 1,
                       .tm_mday = civil.day,
                       .tm_hour = civil.hour,
                       .tm_min = civil.minute,
                       .tm_sec = civil.second,
                       .tm_wday = (int)floor_remainder(days + 4, 7),
                       .tm_yday = (int)(days - days_since_1970(civil.year, 1, 1)),
                       .tm_zone = "UTC"};
}

// directive := "%" (flag | digit | "E" | "O")* letter. Any other byte is taken by itself.
static Text take_directive(Text *rest) {
    size_t length = 1;
    if (rest->bytes[0] != '%') return take_bytes(rest, length);
    while (length < rest->length && length < DIRECTIVE_BYTES_MAX) {
        char byte = rest->bytes[length++];
        if (!byte || !strchr("_-^#0123456789EO", byte)) break;
    }
    return take_bytes(rest, length);
}

static char *write_directive(char *out, Text directive, int64_t time, const struct tm *parts) {
    if (directive.length == 1) return text_copy_padded(out, directive);
    // strftime would take the parts for local time.
    if (directive.bytes[directive.length - 1] == 's')
        return write_i64(out, floor_divide(time, MICROSECONDS_PER_SECOND));
    char format[DIRECTIVE_BYTES_MAX + 1] = {0};
    memcpy(format, directive.bytes, directive.length);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" // strftime takes no arguments that a format could misread.
    return out + strftime(out, DIRECTIVE_RESULT_MAX, format, parts);
#pragma GCC diagnostic pop
}

bool builtin_format_time(Context *context, int64_t time, Text format, Text *result) {
    struct tm parts = broken_down(time);
    ArenaWriter writer = {.arena = context->arena};
    while (format.length && writer.length <= TEXT_BYTES_MAX) {
        char *out = writer_reserve(&writer, DIRECTIVE_RESULT_MAX);
        writer_advance(&writer, write_directive(out, take_directive(&format), time, &parts));
    }
    return writer_finish_text(&writer, context, result);
}
