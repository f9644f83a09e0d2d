// Rows that a spreadsheet puts below its data: totals, and rows of bare separators.
#include "io/csv.h"

#include "runtime/text_cursor.h"

#include <string.h>

// A total is looked for this near to the end.
enum { TOTAL_BYTES_MAX = 64 << 10 };

bool csv_row_is_empty(const Layout *layout, Text row) {
    char separator = layout->notation.separator;
    if (!separator || !take_byte(&row, separator)) return false;
    while (take_byte(&row, separator)) continue;
    return take_line(&row).length == 0;
}

static bool is_total_label(Text text) {
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "summe", "gesamt"};
    if (text.length == 0 || text.bytes[0] >= 'a') return false;
    text.length -= text.bytes[text.length - 1] == ':';
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (text_equal_folded(text, text_of(labels[i]))) return true;
    return false;
}

// Such a label first, then numbers, and nothing else.
static bool resembles_total(const Notation *notation, Text row) {
    Arena arena = {0};
    bool labelled = false, summed = false, fits = true;
    for (Cell cell = {0}; fits && !cell.last;) {
        cell = cell_take(&row, notation);
        Text text = without_spaces(cell.text);
        if (text.length == 0) continue;
        Numeral numeral = labelled ? numeral_read(&arena, text, 0) : (Numeral){0};
        fits = labelled ? numeral.plain.length || numeral.ambiguous : is_total_label(text);
        summed = labelled;
        labelled = true;
    }
    arena_free(&arena);
    return fits && summed;
}

size_t csv_total_length(const Layout *layout, Text rows) {
    uint8_t option = layout->settings->file.total_row;
    char separator = layout->notation.separator;
    if (!separator || option == SWITCH_OFF || (option == SWITCH_AUTOMATIC && !layout->headed)) return 0;
    size_t floor = rows.length > TOTAL_BYTES_MAX ? rows.length - TOTAL_BYTES_MAX : 0, end = rows.length;
    bool whole = false;
    for (; end > floor && (byte_is_space(rows.bytes[end - 1]) || rows.bytes[end - 1] == separator); end--)
        whole |= rows.bytes[end - 1] == '\n';
    if (!whole || end == floor) return 0;
    const char *line_feed = memrchr(rows.bytes + floor, '\n', end - floor);
    if (!line_feed && floor > 0) return 0;
    Text total = text_after(rows, line_feed ? (size_t)(line_feed - rows.bytes) + 1 : 0);
    return option == SWITCH_ON || resembles_total(&layout->notation, total) ? total.length : 0;
}
