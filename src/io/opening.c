#include "io/opening.h"

#include "io/csv.h"
#include "io/filter.h"
#include "runtime/line_count.h"
#include "runtime/text_cursor.h"

#include <string.h>

enum { SIGNATURE_BYTES = 4 };

// None holds a line feed.
static const struct {
    const char *signature, *complaint;
} foreign_contents[] = {
    {"\xFD\x37\x7A\x58", "is compressed with xz, which is not supported; pipe it through xz -dc"},
    {"PK\x03\x04", "is a zip archive or a spreadsheet, which is not supported; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "is a spreadsheet, which is not supported; save it as CSV"},
};

static void go_to(Opening *opening, OpeningStep step) {
    opening->step = step;
    opening->scan = scan_from(opening->start);
}

bool find_content(Text input, size_t *start, Error *error) {
    Text head = {input.bytes, input.length < SIGNATURE_BYTES ? input.length : SIGNATURE_BYTES};
    const char *line_feed = memchr(head.bytes, '\n', head.length);
    if (line_feed) head.length = (size_t)(line_feed - head.bytes);

    for (size_t i = 0; i < COUNT_OF(foreign_contents); i++)
        if (text_begins_with(head, text_of(foreign_contents[i].signature)))
            return FAIL(error, "the input %s", foreign_contents[i].complaint);
    *start = text_begins_with(head, text_of(BYTE_ORDER_MARK)) ? strlen(BYTE_ORDER_MARK) : 0;
    return true;
}

static bool read_mark(Opening *opening, Text input, bool ended, Error *error) {
    if (input.length < SIGNATURE_BYTES && !ended && !memchr(input.bytes, '\n', input.length)) return true;
    if (!find_content(input, &opening->start, error)) return false;
    go_to(opening, OPENING_TITLE);
    return true;
}

static void skip_title(Opening *opening, uint32_t lines, Text input, bool ended) {
    scan_rows(&(Framing){0}, &opening->scan, input.bytes, input.length, lines);
    if (opening->scan.rows < lines && !ended) return;
    opening->start = opening->scan.rows < lines ? input.length : opening->scan.whole;
    go_to(opening, OPENING_FORMAT);
}

// Finds the first row from `start`, which is empty if the input has none. False if it has yet to arrive.
static bool find_first_row(Opening *opening, const Framing *framing, Text input, bool ended, Text *row) {
    scan_rows(framing, &opening->scan, input.bytes, input.length, 1);
    if (!opening->scan.rows && !ended) return false;
    if (opening->scan.rows) input.length = opening->scan.whole;
    *row = text_after(input, skip_blanks(framing, input, opening->start));
    return true;
}

static bool take_mark(Text *rest, char mark) {
    skip_spaces(rest);
    return take_byte(rest, mark);
}

bool looks_like_json(Text text) { return take_mark(&text, '{') && (take_mark(&text, '"') || take_mark(&text, '}')); }

static Format format_of_content(const EndpointSettings *settings, Text line) {
    if (settings->paced || settings->columns || settings->separator) return FORMAT_CSV;
    if (looks_like_json(line)) return FORMAT_JSON_LINES;
    bool one_text = holds_one_text(settings->row);
    return one_text && settings->header != HEADER_PRESENT && !csv_is_header(settings, line) ? FORMAT_LINES : FORMAT_CSV;
}

static void read_format(Opening *opening, Layout *layout, Text input, bool ended) {
    Text line;
    if (layout->format == FORMAT_AUTOMATIC) {
        if (!find_first_row(opening, &(Framing){.blanks = BLANKS_ARE_SKIPPED}, input, ended, &line)) return;
        layout->format = format_of_content(layout->settings, line);
    }
    if (layout->format == FORMAT_JSON_LINES) layout->framing.blanks = BLANKS_ARE_SKIPPED;
    bool headed_lines = layout->format == FORMAT_LINES && layout->settings->header == HEADER_PRESENT;
    bool delimited = layout->format == FORMAT_CSV || layout->format == FORMAT_TSV;
    go_to(opening, delimited || headed_lines ? OPENING_COLUMNS : OPENING_DONE);
}

char named_separator(Text row) {
    Text line = take_line(&row);
    bool names = line.length == strlen("sep=;") && text_begins_with(line, text_of("sep=")) &&
                 strchr(CSV_SEPARATORS, line.bytes[4]);
    return (char)(names ? line.bytes[4] : 0);
}

static bool settle_columns(Opening *opening, Layout *layout, Arena *arena, Text input, Text row, Error *error) {
    size_t header_length = row.length;
    bool settled = layout->format == FORMAT_LINES || csv_settle(layout, arena, row, &header_length, error);
    if (!settled || header_length) opening->start = (size_t)(row.bytes - input.bytes) + (settled ? header_length : 0);
    if (settled) opening->step = OPENING_DONE;
    return settled;
}

static void go_past(Opening *opening, Text input, Text row, OpeningStep step) {
    opening->start = (size_t)(row.bytes - input.bytes) + row.length;
    go_to(opening, step);
}

static bool read_columns(Opening *opening, Layout *layout, Arena *arena, Text input, bool ended, Error *error) {
    bool lines = layout->format == FORMAT_LINES;
    Framing framing = lines ? (Framing){0} : csv_first_framing(layout->settings, layout->format);
    Text row;
    if (!find_first_row(opening, &framing, input, ended, &row)) return true;
    while (!lines && named_separator(row)) {
        go_past(opening, input, row, OPENING_COLUMNS);
        if (!find_first_row(opening, &framing, input, ended, &row)) return true;
    }
    if (lines || row.length == 0 || csv_role(layout, row, true) != ROLE_DOUBTFUL)
        return settle_columns(opening, layout, arena, input, row, error);
    opening->first_start = opening->start;
    opening->first_row = (size_t)(row.bytes - input.bytes);
    opening->first_length = row.length;
    go_past(opening, input, row, OPENING_SEARCH);
    return true;
}

// What stands above a row that spells every name is a title, provided that none of it passes for data.
static bool search_for_header(Opening *opening, Layout *layout, Arena *arena, Text input, bool ended, Error *error) {
    Framing framing = csv_first_framing(layout->settings, layout->format);
    for (Text row; find_first_row(opening, &framing, input, ended, &row);
         go_past(opening, input, row, OPENING_SEARCH)) {
        RowRole role =
            row.length && opening->rows_searched++ < TITLE_ROWS_MAX ? csv_role(layout, row, false) : ROLE_DATA;
        if (role == ROLE_DOUBTFUL) continue;
        if (role == ROLE_DATA) {
            opening->start = opening->first_start;
            row = (Text){input.bytes + opening->first_row, opening->first_length};
        } else {
            size_t line = line_count((Text){input.bytes, (size_t)(row.bytes - input.bytes)}) + 1;
            layout_warn(
                layout, ODDITY_TITLE,
                arena_format(
                    arena,
                    "the header is on line %zu, and what stands above it was passed over; skip = %zu does that without this warning",
                    line, line - 1));
        }
        return settle_columns(opening, layout, arena, input, row, error);
    }
    return true;
}

bool opening_advance(Opening *opening, Layout *layout, Arena *arena, Text input, bool ended, Error *error) {
    if (layout->format == FORMAT_RAW) opening->step = OPENING_DONE;
    if (opening->step == OPENING_MARK && !read_mark(opening, input, ended, error)) return false;
    if (opening->step == OPENING_TITLE) skip_title(opening, layout->settings->skip, input, ended);
    if (opening->step == OPENING_FORMAT) read_format(opening, layout, input, ended);
    if (opening->step == OPENING_COLUMNS && !read_columns(opening, layout, arena, input, ended, error)) return false;
    return opening->step != OPENING_SEARCH || search_for_header(opening, layout, arena, input, ended, error);
}
