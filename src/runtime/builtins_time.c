// The built-in functions of the calendar and of time zones.
#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/calendar.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"
#include "runtime/time_text.h"
#include "runtime/zone.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    DIRECTIVE_BYTES_MAX = 15, // Of one directive of a format, such as %-10d.
    DIRECTIVE_RESULT_MAX = 1024,
    MONTHS_MAX = 12 * 300000, // From 1970; no time is so far.
};

bool builtin_month_number(Context *context, int64_t time, int64_t *result) {
    (void)context;
    Civil civil = civil_of_time(time);
    *result = (civil.year - 1970) * 12 + civil.month - 1;
    return true;
}

bool builtin_month_start(Context *context, int64_t months, int64_t *result) {
    if (months < -MONTHS_MAX || months > MONTHS_MAX) return context_fail(context, REASON_OVERFLOW);
    Civil civil = {
        .year = 1970 + (int)floor_divide(months, 12), .month = 1 + (int)floor_remainder(months, 12), .day = 1};
    return civil_to_time(civil, result) || context_fail(context, REASON_OVERFLOW);
}

bool builtin_to_local(Context *context, int64_t time, Text zone_name, int64_t *result) {
    Zone *zone = zone_find(context, zone_name);
    return zone && (zone_to_local(zone, time, result) || context_fail(context, REASON_OVERFLOW));
}

bool builtin_from_local(Context *context, int64_t local, Text zone_name, int64_t *result) {
    Zone *zone = zone_find(context, zone_name);
    return zone && (zone_from_local(zone, local, result) || context_fail(context, REASON_OVERFLOW));
}

bool builtin_read_local_time(Context *context, Text text, Text zone_name, int64_t *result) {
    bool zoned;
    const char *complaint = time_read_zoned(without_spaces(text), result, &zoned);
    if (complaint) return context_fail_format(context, "%s %s", text_excerpt(context->arena, text), complaint);
    return zoned || builtin_from_local(context, *result, zone_name, result);
}

static bool refuse_time(Context *context, Text text, Text format) {
    return context_fail_format(context, "%s is not a time in the format %s", text_excerpt(context->arena, text),
                               text_excerpt(context->arena, format));
}

bool builtin_parse_local_time(Context *context, Text text, Text format, Text zone_name, int64_t *result) {
    bool zoned;
    if (!time_scan(text, format, result, &zoned)) return refuse_time(context, text, format);
    return zoned || builtin_from_local(context, *result, zone_name, result);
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
        if (civil_to_time(civil, result)) return true;
    }
    return refuse_time(context, text, format);
}

// `time` is the local one.
static struct tm broken_down(int64_t time, ZonePeriod period) {
    Civil civil = civil_of_time(time);
    int64_t days = days_since_1970(civil.year, civil.month, civil.day);
    return (struct tm){.tm_year = civil.year - 1900,
                       .tm_mon = civil.month - 1,
                       .tm_mday = civil.day,
                       .tm_hour = civil.hour,
                       .tm_min = civil.minute,
                       .tm_sec = civil.second,
                       .tm_wday = weekday_of(days),
                       .tm_yday = (int)(days - days_since_1970(civil.year, 1, 1)),
                       .tm_isdst = period.daylight,
                       .tm_gmtoff = period.offset,
                       .tm_zone = period.abbreviation};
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
    if (text_is(directive, "%f") || text_is(directive, "%g")) {
        int fraction = (int)floor_remainder(time, MICROSECONDS_PER_SECOND), brief = directive.bytes[1] == 'g';
        return out + snprintf(out, DIRECTIVE_RESULT_MAX, "%0*d", brief ? 3 : 6, brief ? fraction / 1000 : fraction);
    }
    char format[DIRECTIVE_BYTES_MAX + 1] = {0};
    memcpy(format, directive.bytes, directive.length);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" // strftime takes no arguments that a format could misread.
    return out + strftime(out, DIRECTIVE_RESULT_MAX, format, parts);
#pragma GCC diagnostic pop
}

static bool format_parts(Context *context, int64_t time, struct tm parts, Text format, Text *result) {
    ArenaWriter writer = {.arena = context->arena};
    while (format.length && writer.length <= TEXT_BYTES_MAX) {
        char *out = writer_reserve(&writer, DIRECTIVE_RESULT_MAX);
        writer_advance(&writer, write_directive(out, take_directive(&format), time, &parts));
    }
    return writer_finish_text(&writer, context, result);
}

bool builtin_format_time(Context *context, int64_t time, Text format, Text *result) {
    return format_parts(context, time, broken_down(time, (ZonePeriod){.abbreviation = "UTC"}), format, result);
}

bool time_format_in(Context *context, int64_t time, ZonePeriod period, Text format, Text *result) {
    int64_t local;
    if (__builtin_add_overflow(time, (int64_t)period.offset * MICROSECONDS_PER_SECOND, &local))
        return context_fail(context, REASON_OVERFLOW);
    return format_parts(context, time, broken_down(local, period), format, result);
}

bool builtin_format_local_time(Context *context, int64_t time, Text format, Text zone_name, Text *result) {
    Zone *zone = zone_find(context, zone_name);
    return zone && time_format_in(context, time, zone_period(zone, time), format, result);
}
