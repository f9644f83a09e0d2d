#include "io/csv_reading.h"

#include "runtime/time_style.h"

#include <string.h>
#include <utf8proc.h>

// A longer row is not kept as cells beyond this many, though they are counted.
enum { CELLS_MAX = 1 << 20 };

Text trimmed(Text text) {
    while (text.length && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) text = text_after(text, 1);
    while (text.length && (text.bytes[text.length - 1] == ' ' || text.bytes[text.length - 1] == '\t')) text.length--;
    return text;
}

static bool equal_in_any_case(Text left, Text right) {
    while (left.length && right.length) {
        utf8proc_int32_t first, second;
        utf8proc_ssize_t one = utf8proc_iterate((const uint8_t *)left.bytes, (utf8proc_ssize_t)left.length, &first);
        utf8proc_ssize_t other =
            utf8proc_iterate((const uint8_t *)right.bytes, (utf8proc_ssize_t)right.length, &second);
        if (one < 0 || other < 0) break;
        if (utf8proc_tolower(first) != utf8proc_tolower(second)) return false;
        left = text_after(left, (size_t)one);
        right = text_after(right, (size_t)other);
    }
    return text_equal(left, right);
}

// The number of columns that spell the name, and the first of them.
static uint32_t find_name(const Reading *reading, uint32_t from, const char *name, bool (*equal)(Text, Text),
                          uint32_t *column) {
    uint32_t count = 0;
    for (uint32_t i = from; i < reading->cells.count; i++)
        if (equal(trimmed(reading->cells.items[i].text), text_of(name)) && count++ == 0) *column = i;
    return count;
}

static void match_names(Reading *reading, const EndpointSettings *settings) {
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const char *name = settings->row->fields[i].name;
        reading->named[i] = COLUMN_NONE;
        uint32_t count = find_name(reading, settings->paced, name, text_equal, &reading->named[i]);
        if (count == 0) count = find_name(reading, settings->paced, name, equal_in_any_case, &reading->named[i]);
        reading->matches += count > 0;
        if (count > 1) reading->repeated = name;
    }
}

uint32_t declared_column(const EndpointSettings *settings, uint32_t field) {
    return (settings->columns ? settings->columns[field] : field) + settings->paced;
}

uint32_t declared_column_count(const EndpointSettings *settings) {
    uint32_t count = 1;
    for (uint32_t i = 0; i < settings->row->count; i++)
        if (declared_column(settings, i) >= count) count = declared_column(settings, i) + 1;
    return count;
}

bool cell_holds_separator(Cell cell) {
    for (const char *separator = CSV_SEPARATORS; *separator && !cell.quoted; separator++)
        if (memchr(cell.text.bytes, *separator, cell.text.length)) return true;
    return false;
}

bool cells_resemble_title(const Cell *cells, uint32_t count) {
    Text first = trimmed(cells[0].text);
    if (first.length && first.bytes[0] == '#') return true;
    for (uint32_t i = 1; i < count; i++)
        if (trimmed(cells[i].text).length) return false;
    return memchr(first.bytes, ' ', first.length) && !cell_holds_separator(cells[0]);
}

static void try_as_data(Reading *reading, const EndpointSettings *settings, Arena *arena) {
    uint32_t needed = declared_column_count(settings);
    reading->fits = settings->columns ? reading->cell_count >= needed : reading->cell_count == needed;
    TimeStyle times = time_style_of(NULL, settings->time_format);
    Context context = {.arena = arena, .times = &times};
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const Type *type = settings->row->fields[i].type;
        if (declared_column(settings, i) >= reading->cells.count) continue;
        Cell cell = reading->cells.items[declared_column(settings, i)];
        if (reading->notation.null_text && text_is(cell.text, reading->notation.null_text)) cell.text.length = 0;
        if (cell.flaw || !cell_convert(&context, type, cell, &reading->notation, arena_zeroed(arena, type->size)))
            continue;
        reading->converted++;
        reading->mixed +=
            type_is_textual(type->kind == TYPE_OPTIONAL ? type->element : type) && cell_holds_separator(cell);
    }
    context_free(&context);
}

bool csv_row_is_spaced(Text row, char separator) {
    Notation notation = {.separator = separator, .trims = separator != ' '};
    bool spaced = false;
    while (notation.trims && !cell_take(&row, &notation).last && (spaced = row.length && row.bytes[0] == ' ')) continue;
    return spaced;
}

static Reading read_with(const EndpointSettings *settings, Arena *arena, Text row, char separator) {
    Reading reading = {.notation = notation_of(&settings->file, separator),
                       .named = ARENA_ARRAY(arena, uint32_t, settings->row->count)};
    Notation cutting = {.separator = separator,
                        .trims = reading.notation.trims || (!settings->file.trim && csv_row_is_spaced(row, separator))};
    reading.spaced = cutting.trims;
    Text rest = row;
    for (Cell cell = {0}; !cell.last; reading.cell_count++) {
        cell = cell_take(&rest, &cutting);
        cell.text = cell_text(arena, cell);
        cell.doubled = false;
        if (reading.cells.count < CELLS_MAX) VECTOR_PUSH(arena, &reading.cells, cell);
    }
    reading.length = row.length - rest.length;
    if (settings->header != HEADER_ABSENT) match_names(&reading, settings);
    try_as_data(&reading, settings, arena);
    return reading;
}

static bool is_better(const Reading *reading, const Reading *best, uint32_t field_count) {
    if (reading->cell_count == 1) return false;
    if ((reading->matches == field_count) != (best->matches == field_count)) return reading->matches == field_count;
    if (reading->fits != best->fits) return reading->fits;
    if (reading->matches != best->matches) return reading->matches > best->matches;
    if (!reading->fits) return reading->cell_count > best->cell_count;
    if (reading->converted != best->converted) return reading->converted > best->converted;
    return reading->mixed < best->mixed;
}

static Reading best_reading(const EndpointSettings *settings, Arena *arena, Text row, const char *separators) {
    Reading best = read_with(settings, arena, row, *separators);
    while (*++separators) {
        Reading reading = read_with(settings, arena, row, *separators);
        if (is_better(&reading, &best, settings->row->count)) best = reading;
    }
    return best;
}

Framing csv_first_framing(const EndpointSettings *settings, Format format) {
    Framing framing = {.blanks = BLANKS_ARE_SKIPPED, .padded = notation_of(&settings->file, settings->separator).trims};
    if (settings->separator)
        framing.separators[0] = settings->separator;
    else
        stpcpy(framing.separators, format == FORMAT_TSV ? "\t" : CSV_SEPARATORS);
    return framing;
}

// Some files that are named .tsv have no tabs, and their header shows it.
Reading layout_reading(const Layout *layout, Arena *arena, Text row) {
    const EndpointSettings *settings = layout->settings;
    Framing own = csv_first_framing(settings, layout->format);
    Reading reading = best_reading(settings, arena, row, own.separators);
    if (layout->format != FORMAT_TSV || settings->separator || reading.cell_count > 1 || settings->row->count < 2)
        return reading;
    Reading other = best_reading(settings, arena, row, CSV_SEPARATORS);
    return other.matches == settings->row->count ? other : reading;
}

bool csv_is_header(const EndpointSettings *settings, Text line) {
    Arena arena = {0};
    bool is_header = best_reading(settings, &arena, line, CSV_SEPARATORS).matches == settings->row->count;
    arena_free(&arena);
    return is_header;
}
