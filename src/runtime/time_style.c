#include "runtime/time_style.h"

#include "runtime/builtins.h"
#include "runtime/time_text.h"
#include "runtime/zone.h"

#include <string.h>

TimeStyle time_style_of(const char *zone, const char *format) {
    bool universal = !zone || text_equal_folded(text_of(zone), text_of("UTC"));
    return (TimeStyle){universal ? (Text){0} : text_of(zone), format ? text_of(format) : (Text){0}};
}

static Text zone_name(const TimeStyle *style) { return style->zone.length ? style->zone : text_of("UTC"); }

Text time_format_date(Text format) {
    Text date = {format.bytes, 0};
    for (size_t at = 0; at + 1 < format.length; at++) {
        if (format.bytes[at] != '%') continue;
        at += 1U + (at + 2 < format.length && strchr("-_0", format.bytes[at + 1]));
        if (strchr("HIklRTXrcsMSp", format.bytes[at])) return date;
        date.length = at + 1;
    }
    return format;
}

// Such as 31/01/2024 or 31 Jan 2024.
static bool may_be_date(Text text) {
    size_t digits = 0;
    for (size_t i = 0; i < text.length; i++) digits += text.bytes[i] >= '0' && text.bytes[i] <= '9';
    return digits >= 4 && !(text.length > 4 && text.bytes[4] == '-');
}

bool time_style_read(const TimeStyle *style, Context *context, Text text, int64_t *result) {
    if (style->format.length == 0)
        return builtin_read_local_time(context, text, zone_name(style), result) ||
               (may_be_date(text) &&
                context_fail_format(context, "%s; the option time_format reads other spellings", context->reason));
    bool zoned = false;
    Text date = time_format_date(style->format);
    if (!time_scan(text, style->format, result, &zoned) && !(date.length && time_scan(text, date, result, &zoned)))
        return builtin_parse_local_time(context, text, style->format, zone_name(style), result);
    return zoned || !style->zone.length || builtin_from_local(context, *result, style->zone, result);
}

bool time_style_read_plainly(const TimeStyle *style, Context *context, Text text, RecentMinute *minute,
                             int64_t *result) {
    bool zoned = false;
    if (style->format.length || !read_time_plainly(text, minute, &zoned, result)) return false;
    if (zoned || style->zone.length == 0) return true;
    const int64_t rest = 60 * (int64_t)MICROSECONDS_PER_SECOND - 1;
    Zone *zone = zone_find(context, style->zone);
    int64_t start = 0, last = 0;
    // Long ago, clocks changed in the middle of a minute.
    bool steady = zone && text.length != TIME_DATE_END && zone_from_local(zone, minute->start, &start) &&
                  zone_from_local(zone, minute->start + rest, &last) && last - start == rest;
    minute->start = start;
    if (!steady) *minute = NO_RECENT_MINUTE;
    return zone && zone_from_local(zone, *result, result);
}

// At the very ends of time the local one may not fit, and then the text says that it is in UTC.
char *time_write_in(Context *context, Text zone, char *out, int64_t time) {
    Zone *found = zone_find(context, zone);
    int64_t local = 0;
    if (found && zone_to_local(found, time, &local)) return time_write(out, local);
    out = time_write(out, time);
    *out = 'Z';
    return out + 1;
}

void time_style_write(const TimeStyle *style, Context *context, int64_t time, Buffer *out) {
    Text text;
    if (style->format.length &&
        builtin_format_local_time(context, time, arena_text(context->arena, style->format), zone_name(style), &text)) {
        buffer_append(out, text);
        return;
    }
    char *start = buffer_reserve(out, NUMBER_TEXT_MAX);
    char *end = style->zone.length ? time_write_in(context, style->zone, start, time) : time_write(start, time);
    out->length += (size_t)(end - start);
}
