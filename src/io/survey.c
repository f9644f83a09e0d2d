#include "io/survey.h"

#include "io/csv.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define UTF16_ADVICE "is UTF-16 or UTF-32, which is not supported; convert it to UTF-8, as iconv does"
enum { SIGNATURE_BYTES = 4 };

// None holds a line feed.
static const struct {
    const char *signature, *complaint;
} foreign_contents[] = {
    {"\x1F\x8B", "is compressed with gzip, which is not supported; pipe it through gzip -dc"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd, which is not supported; pipe it through zstd -dc"},
    {"\xFD\x37\x7A\x58", "is compressed with xz, which is not supported; pipe it through xz -dc"},
    {"PK\x03\x04", "is a zip archive or a spreadsheet, which is not supported; unpack it, or save it as CSV"},
    {"\xFF\xFE", UTF16_ADVICE},
    {"\xFE\xFF", UTF16_ADVICE},
};

static bool begins_with(Text text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static void go_to(Survey *survey, SurveyStep step) {
    survey->step = step;
    survey->scan = scan_from(survey->start);
}

static bool read_mark(Survey *survey, Text input, bool ended, Error *error) {
    Text head = {input.bytes, input.length < SIGNATURE_BYTES ? input.length : SIGNATURE_BYTES};
    const char *line_feed = memchr(head.bytes, '\n', head.length);
    if (line_feed) head.length = (size_t)(line_feed - head.bytes);
    if (!line_feed && head.length < SIGNATURE_BYTES && !ended) return true;
    for (size_t i = 0; i < COUNT_OF(foreign_contents); i++)
        if (begins_with(head, foreign_contents[i].signature))
            return FAIL(error, "the input %s", foreign_contents[i].complaint);
    // Without a mark, UTF-16 shows as a zero in every other byte.
    if (head.length == SIGNATURE_BYTES && !head.bytes[0] == !head.bytes[2] && !head.bytes[1] == !head.bytes[3] &&
        !head.bytes[0] != !head.bytes[1])
        return FAIL(error, "the input " UTF16_ADVICE);
    survey->start = begins_with(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    go_to(survey, SURVEY_FORMAT);
    return true;
}

// Finds the first row, which is empty if the input has none. False if it has yet to arrive.
static bool find_first_row(Survey *survey, const Framing *framing, Text input, bool ended, Text *row) {
    scan_rows(framing, &survey->scan, input.bytes, input.length, 1);
    if (!survey->scan.rows && !ended) return false;
    if (survey->scan.rows) input.length = survey->scan.whole;
    *row = text_after(input, skip_blanks(framing, input, survey->start));
    return true;
}

static Text without_leading_spaces(Text text) {
    while (text.length && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) text = text_after(text, 1);
    return text;
}

static bool looks_like_json(Text line) {
    line = without_leading_spaces(line);
    if (!begins_with(line, "{")) return false;
    line = without_leading_spaces(text_after(line, 1));
    return begins_with(line, "\"") || begins_with(line, "}");
}

static Format format_of_content(const EndpointSettings *settings, Text line) {
    if (settings->paced || settings->columns) return FORMAT_CSV;
    if (looks_like_json(line)) return FORMAT_JSON_LINES;
    bool one_text = settings->row->count == 1 && type_is_textual(settings->row->fields[0].type);
    return one_text && settings->header != HEADER_PRESENT && !csv_is_header(settings, line) ? FORMAT_LINES : FORMAT_CSV;
}

static void read_format(Survey *survey, Layout *layout, Text input, bool ended) {
    Text line;
    if (layout->format == FORMAT_AUTOMATIC) {
        if (!find_first_row(survey, &(Framing){.blanks = BLANKS_SPACED}, input, ended, &line)) return;
        layout->format = format_of_content(layout->settings, line);
    }
    if (layout->format == FORMAT_JSON_LINES) layout->framing.blanks = BLANKS_SPACED;
    bool headed_lines = layout->format == FORMAT_LINES && layout->settings->header == HEADER_PRESENT;
    bool delimited = layout->format == FORMAT_CSV || layout->format == FORMAT_TSV;
    go_to(survey, delimited || headed_lines ? SURVEY_COLUMNS : SURVEY_DONE);
}

// Spreadsheets write a line such as sep=; above the header.
static bool names_separator(Text row) {
    Text line = take_line(&row);
    return line.length == strlen("sep=;") && begins_with(line, "sep=") && strchr(CSV_SEPARATORS, line.bytes[4]);
}

static bool read_columns(Survey *survey, Layout *layout, Arena *arena, Text input, bool ended, Error *error) {
    static const Framing framings[] = {
        [FORMAT_CSV] = {.separators = CSV_SEPARATORS, .blanks = BLANKS_EMPTY},
        [FORMAT_TSV] = {.separators = "\t", .blanks = BLANKS_EMPTY},
        [FORMAT_LINES] = {.blanks = BLANKS_ARE_ROWS},
    };
    Text row;
    if (!find_first_row(survey, &framings[layout->format], input, ended, &row)) return true;
    while (layout->format != FORMAT_LINES && names_separator(row)) {
        survey->start = (size_t)(row.bytes - input.bytes) + row.length;
        go_to(survey, SURVEY_COLUMNS);
        if (!find_first_row(survey, &framings[layout->format], input, ended, &row)) return true;
    }
    size_t header_length = row.length;
    bool settled = layout->format == FORMAT_LINES || csv_settle(layout, arena, row, &header_length, error);
    if (!settled || header_length) survey->start = (size_t)(row.bytes - input.bytes) + (settled ? header_length : 0);
    if (settled) survey->step = SURVEY_DONE;
    return settled;
}

bool survey_advance(Survey *survey, Layout *layout, Arena *arena, Text input, bool ended, Error *error) {
    if (layout->format == FORMAT_RAW) survey->step = SURVEY_DONE;
    if (survey->step == SURVEY_MARK && !read_mark(survey, input, ended, error)) return false;
    if (survey->step == SURVEY_FORMAT) read_format(survey, layout, input, ended);
    return survey->step != SURVEY_COLUMNS || read_columns(survey, layout, arena, input, ended, error);
}
