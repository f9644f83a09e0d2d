// Dates that are not ISO 8601. A year has four digits, since nothing tells the century of a shorter one.
#include "io/notation.h"

#include "runtime/text_cursor.h"
#include "runtime/time_text.h"

#include <string.h>

enum { DATING_BYTES_MIN = 8, DATING_BYTES_MAX = 60, YEAR_DIGITS = 4, FRACTION_DIGITS = 6 };

static const struct {
    const char *format;
    uint8_t order;
} dates[] = {
    {"%d/%m/%Y", DATE_ORDER_DAY_FIRST},   {"%m/%d/%Y", DATE_ORDER_MONTH_FIRST},   {"%d-%m-%Y", DATE_ORDER_DAY_FIRST},
    {"%m-%d-%Y", DATE_ORDER_MONTH_FIRST}, {"%d.%m.%Y", DATE_ORDER_AUTOMATIC},     {"%Y/%m/%d", DATE_ORDER_AUTOMATIC},
    {"%Y.%m.%d", DATE_ORDER_AUTOMATIC},   {"%Y-%m-%d", DATE_ORDER_AUTOMATIC},     {"%d %b %Y", DATE_ORDER_AUTOMATIC},
    {"%d-%b-%Y", DATE_ORDER_AUTOMATIC},   {"%d/%b/%Y", DATE_ORDER_AUTOMATIC},     {"%b %d, %Y", DATE_ORDER_AUTOMATIC},
    {"%b %d %Y", DATE_ORDER_AUTOMATIC},   {"%a, %d %b %Y", DATE_ORDER_AUTOMATIC},
};

static size_t digits_before(Text text, size_t end) {
    size_t count = 0;
    while (count < end && text.bytes[end - count - 1] >= '0' && text.bytes[end - count - 1] <= '9') count++;
    return count;
}

// Cuts off the time of day, which follows a space or a T or, in a web server's log, a colon after the year.
static Text take_clock(Text *text) {
    const char *colon = memchr(text->bytes, ':', text->length);
    if (!colon) return (Text){0};
    size_t at = (size_t)(colon - text->bytes), digits = digits_before(*text, at);
    size_t start = digits == YEAR_DIGITS ? at + 1 : at - digits;
    if (start == 0 || !strchr(" T:", text->bytes[start - 1])) return (Text){0};
    Text clock = {text->bytes + start, text->length - start};
    text->length = start - 1;
    if (text->length && text->bytes[text->length - 1] == ',') text->length--;
    return clock;
}

// clock := hour ":" minute [":" second ["." fraction]] ["AM" | "PM"] [zone]
static bool read_clock(Text clock, int64_t *time, bool *zoned) {
    char format[sizeof "%H:%M:%S.%f %p %z"], *out = stpcpy(format, "%H:%M");
    Text rest = clock;
    take_digits(&rest);
    if (!take_byte(&rest, ':') || take_digits(&rest).length != 2) return false;
    if (take_byte(&rest, ':')) out = stpcpy(out, ":%S");
    take_digits(&rest);
    if (take_byte(&rest, '.')) out = stpcpy(out, ".%f");
    if (take_digits(&rest).length > FRACTION_DIGITS) return false;
    skip_spaces(&rest);
    if (rest.length >= 2 && (rest.bytes[1] | ' ') == 'm' && (rest.bytes[0] | ' ') != 'g') {
        out = stpcpy(out, " %p");
        take_bytes(&rest, 2);
    }
    if (rest.length) stpcpy(out, " %z");
    return time_scan(clock, text_of(format), time, zoned);
}

Dating dating_read(Text text) {
    Dating dating = {0};
    if (text.length < DATING_BYTES_MIN || text.length > DATING_BYTES_MAX) return dating;
    Text clock = take_clock(&text), rest = text;
    int64_t day = 0;
    dating.has_clock = clock.length > 0;
    if (dating.has_clock && !read_clock(clock, &dating.of_day, &dating.zoned)) return dating;
    bool year_first = take_digits(&rest).length == YEAR_DIGITS;
    if (!year_first && digits_before(text, text.length) != YEAR_DIGITS) return dating;
    for (size_t i = 0; i < COUNT_OF(dates); i++) {
        if (year_first != (dates[i].format[1] == 'Y') ||
            !time_scan(text, text_of(dates[i].format), &day, &(bool){false}))
            continue;
        dating.fits[dates[i].order] = true;
        dating.days[dates[i].order] = day;
    }
    return dating;
}
