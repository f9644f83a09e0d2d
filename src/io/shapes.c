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

static unsigned sight_dating(Text text) {
    Dating dating = dating_read(text);
    bool day_first = dating.fits[DATE_ORDER_DAY_FIRST], month_first = dating.fits[DATE_ORDER_MONTH_FIRST];
    if (!dating.fits[DATE_ORDER_AUTOMATIC] && !day_first && !month_first) return SEEN_TEXT;
    return (dating.has_clock ? SEEN_TIME : SEEN_DATE) | (day_first == month_first ? 0
                                                         : day_first              ? SEEN_DAY_FIRST
                                                                                  : SEEN_MONTH_FIRST);
}

void settle_date_order(EndpointSettings *settings, unsigned sightings) {
    bool day_first = sightings & SEEN_DAY_FIRST, month_first = sightings & SEEN_MONTH_FIRST;
    if (!settings->file.date_order && day_first != month_first)
        settings->file.date_order = day_first ? DATE_ORDER_DAY_FIRST : DATE_ORDER_MONTH_FIRST;
}

unsigned sight_time(const EndpointSettings *settings, Text text) {
    int64_t time = 0;
    if (settings->time_format) {
        Text format = text_of(settings->time_format), date = time_format_date(format);
        if (date.length && time_scan(text, date, &time, &(bool){false})) return SEEN_DATE;
        return time_scan(text, format, &time, &(bool){false}) ? SEEN_TIME : SEEN_TEXT;
    }
    size_t date_length = strlen("2024-03-01");
    if (text.length < date_length || (text.bytes[4] != '-' && text.bytes[8] != 'T') || time_read(text, &time))
        return sight_dating(text);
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
        if (!(sightings & ~(kinds[i].held | SEEN_EVIDENCE))) return kinds[i].kind;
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

Text whole_lines(Text sample, bool ended) {
    while (!ended && sample.length && sample.bytes[sample.length - 1] != '\n') sample.length--;
    return sample;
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

void sample_join(const EndpointSettings *settings, Buffer *samples, Text sample, bool ended) {
    size_t start = 0;
    if (sample.length == 0) return;
    find_content(sample, &start, &(Error){0});
    Text own = text_after(sample, start), rows = after_lines(own, settings->skip), header = {0};
    Format format = format_of_sample(settings, rows);
    if ((format == FORMAT_CSV || format == FORMAT_TSV) && settings->header != HEADER_ABSENT) header = take_line(&rows);
    if (header.length && ended) {
        Layout layout = {.settings = settings, .notation.separator = settings->separator, .headed = true};
        for (size_t i = 0; i < header.length && !layout.notation.separator; i++)
            if (strchr(CSV_SEPARATORS, header.bytes[i])) layout.notation.separator = header.bytes[i];
        size_t total = csv_total_length(&layout, rows);
        rows.length -= total;
        own.length -= total;
    }
    Text first = after_lines(buffer_text(samples), settings->skip);
    if (samples->length && header.bytes && (!first.length || !text_equal(take_line(&first), header))) return;
    buffer_append(samples, samples->length ? rows : own);
    if (ended && samples->length && samples->bytes[samples->length - 1] != '\n') buffer_append_byte(samples, '\n');
}

// Read as CSV of one column, a log would lose its first line to the header.
static bool is_bare_log(const EndpointSettings *settings) {
    const char *extension = settings->path ? strstr(basename(settings->path), ".log") : NULL;
    return extension && strchr(".-*", extension[strlen(".log")]) && settings->format == FORMAT_AUTOMATIC &&
           settings->header == HEADER_AUTOMATIC && !settings->separator;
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
    EndpointSettings asked = *settings;
    settings->format = format_of_sample(settings, rows);
    if (settings->format == FORMAT_LINES) return &lines;
    if (settings->format == FORMAT_JSON_LINES) return json_infer(arena, settings, whole_lines(rows, ended), error);
    const Shape *row = csv_infer(arena, settings, rows, ended, error);
    if (!row || row->count > 1 || !is_bare_log(&asked)) return row;
    *settings = asked;
    settings->format = FORMAT_LINES;
    return &lines;
}
