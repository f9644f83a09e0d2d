#include "io/shapes.h"

#include "io/csv.h"
#include "io/opening.h"
#include "runtime/decimal.h"
#include "runtime/number_text.h"
#include "runtime/text_cursor.h"
#include "runtime/time_style.h"
#include "runtime/time_text.h"

#include <math.h>
#include <string.h>

enum { WIDE_DIGITS_MAX = 38 };

static Sighting sight_integer(Text text, size_t digits) {
    Int128 number = 0;
    if (digits > WIDE_DIGITS_MAX || decimal_read(text, 0, &number) != DECIMAL_EXACT) return SEEN_TEXT;
    if (number != (int64_t)number) return SEEN_WIDE_INTEGER;
    return (Int128)(double)(int64_t)number == number ? SEEN_INTEGER : SEEN_LONG_INTEGER;
}

// 007 and +4930123 are codes, which a number would not give back.
Sighting sight_number(Text text) {
    Text rest = text;
    bool plus = take_sign(&rest) > 0;
    Text bare = plus ? rest : text, digits = take_digits(&rest);
    if (digits.length > 1 && digits.bytes[0] == '0') return SEEN_TEXT;
    if (digits.length && rest.length == 0)
        return plus && digits.length > 6 ? SEEN_TEXT : sight_integer(text, digits.length);
    double number = 0;
    if (bare.length == 0 || (plus && bare.bytes[0] == '-') || !read_f64_plainly(bare, &number)) return SEEN_TEXT;
    return isfinite(number) ? SEEN_FLOAT : SEEN_NON_FINITE;
}

Sighting sight_time(const EndpointSettings *settings, Text text) {
    int64_t time = 0;
    if (settings->time_format) {
        Text format = text_of(settings->time_format), date = time_format_date(format);
        if (date.length && time_scan(text, date, &time, &(bool){false})) return SEEN_DATE;
        return time_scan(text, format, &time, &(bool){false}) ? SEEN_TIME : SEEN_TEXT;
    }
    size_t date_length = strlen("2024-03-01");
    if (text.length < date_length || (text.bytes[4] != '-' && text.bytes[8] != 'T') || time_read(text, &time))
        return SEEN_TEXT;
    return text.length == date_length ? SEEN_DATE : SEEN_TIME;
}

ShapeKind shape_kind_of(unsigned sightings) {
    static const struct {
        unsigned held;
        ShapeKind kind;
    } kinds[] = {
        {SEEN_NON_FINITE, SHAPE_TEXT},
        {SEEN_BOOL, SHAPE_BOOL},
        {SEEN_INTEGER | SEEN_LONG_INTEGER, SHAPE_INTEGER},
        {SEEN_INTEGER | SEEN_LONG_INTEGER | SEEN_WIDE_INTEGER, SHAPE_WIDE_INTEGER},
        {SEEN_INTEGER | SEEN_FLOAT | SEEN_NON_FINITE, SHAPE_FLOAT},
        {SEEN_DATE, SHAPE_DATE},
        {SEEN_DATE | SEEN_TIME, SHAPE_TIME},
        {SEEN_OBJECT, SHAPE_RECORD},
        {SEEN_ARRAY, SHAPE_LIST},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!(sightings & ~kinds[i].held)) return kinds[i].kind;
    return SHAPE_TEXT;
}

static Format format_of_sample(const EndpointSettings *settings, Text rows) {
    if (settings->format != FORMAT_AUTOMATIC) return settings->format;
    rows = text_after(rows, skip_blanks(&(Framing){.blanks = BLANKS_ARE_SKIPPED}, rows, 0));
    return !settings->separator && looks_like_json(rows) ? FORMAT_JSON_LINES : FORMAT_CSV;
}

static Text after_lines(Text text, uint32_t lines) {
    for (; lines && text.length; lines--) take_line(&text);
    return text;
}

bool sample_has_row(const EndpointSettings *settings, Text sample) {
    size_t start = 0;
    if (!find_content(sample, &start, &(Error){0})) return true;
    Text rows = after_lines(text_after(sample, start), settings->skip);
    Format format = format_of_sample(settings, rows);
    bool delimited = format == FORMAT_CSV || format == FORMAT_TSV;
    Framing framing = delimited ? csv_first_framing(settings, format) : (Framing){.blanks = BLANKS_ARE_SKIPPED};
    size_t wanted = 1U + (named_separator(rows) != 0) + (delimited && settings->header != HEADER_ABSENT);
    Scan scan = scan_from(0);
    scan_rows(&framing, &scan, rows.bytes, rows.length, wanted);
    return scan.rows == wanted;
}

const Shape *sample_infer(Arena *arena, EndpointSettings *settings, Text sample, bool ended, Error *error) {
    static const Shape line = {.name = "line", .kind = SHAPE_TEXT};
    static const Shape lines = {.kind = SHAPE_RECORD, .parts = &line, .count = 1};
    size_t start = 0;
    if (settings->format == FORMAT_RAW) {
        error_format(error, "the raw format does not say what they are");
        return NULL;
    }
    if (sample.length == 0) sample = arena_text(arena, sample);
    if (!find_content(sample, &start, error)) return NULL;
    Text rows = after_lines(text_after(sample, start), settings->skip);
    settings->format = format_of_sample(settings, rows);
    if (settings->format == FORMAT_LINES) return &lines;
    if (settings->format != FORMAT_JSON_LINES) return csv_infer(arena, settings, rows, ended, error);
    while (!ended && rows.length && rows.bytes[rows.length - 1] != '\n') rows.length--;
    return json_infer(arena, settings, rows, error);
}
