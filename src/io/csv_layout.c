// Settles a CSV input's separator, header and columns. Only one row is consulted, so the answer is the same however the
// bytes arrive, and a live input's first row, if it is sound, never waits for a second.
#include "io/csv.h"

#include "runtime/time_style.h"
#include "support/diagnostics.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define COLUMN_NONE UINT32_MAX
// A longer first row is not kept as cells beyond this many, though they are counted.
enum { CELLS_MAX = 1 << 20, NAME_BYTES_MAX = 1 << 10 };

// The first row as one separator divides it, and how well that suits the declared fields.
typedef struct Reading {
    Notation notation;
    VECTOR(Cell) cells;
    uint32_t cell_count;
    bool spaced; // Its cells were trimmed.
    size_t length;
    uint32_t *named;      // For each field, the column that spells its name, or COLUMN_NONE.
    uint32_t matches;     // Fields that have such a column.
    const char *repeated; // A field that has two.
    bool fits;            // As data, it has the right number of columns.
    uint32_t converted;   // As data, the fields that convert.
    uint32_t mixed;       // Of those, texts that hold another separator.
} Reading;

static Text trimmed(Text text) {
    while (text.length && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) text = text_after(text, 1);
    while (text.length && (text.bytes[text.length - 1] == ' ' || text.bytes[text.length - 1] == '\t')) text.length--;
    return text;
}

bool is_utf8(Text text) {
    for (utf8proc_ssize_t length = 0; text.length; text = text_after(text, (size_t)length)) {
        length = utf8proc_iterate((const uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, &(utf8proc_int32_t){0});
        if (length < 0) return false;
    }
    return true;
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

static uint32_t declared_column(const EndpointSettings *settings, uint32_t field) {
    return (settings->columns ? settings->columns[field] : field) + settings->paced;
}

static uint32_t declared_column_count(const EndpointSettings *settings) {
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
static Reading layout_reading(const Layout *layout, Arena *arena, Text row) {
    const EndpointSettings *settings = layout->settings;
    Framing own = csv_first_framing(settings, layout->format);
    Reading reading = best_reading(settings, arena, row, own.separators);
    if (layout->format != FORMAT_TSV || settings->separator || reading.cell_count > 1 || settings->row->count < 2)
        return reading;
    Reading other = best_reading(settings, arena, row, CSV_SEPARATORS);
    return other.matches == settings->row->count ? other : reading;
}

static uint32_t count_filled(const Reading *reading) {
    uint32_t filled = 0;
    FOR_EACH(cell, reading->cells) filled += trimmed(cell->text).length > 0;
    return filled;
}

// A first row is doubted only on good grounds, since that makes a live input wait for more.
static RowRole role_of(const Reading *reading, const EndpointSettings *settings, bool first) {
    uint32_t count = settings->row->count;
    if (reading->matches == count) return ROLE_HEADER;
    if (first && settings->header == HEADER_PRESENT) return ROLE_DOUBTFUL;
    if (!reading->fits || reading->converted < count)
        return first && reading->matches * 2 >= count ? ROLE_DATA : ROLE_DOUBTFUL;
    if (count > 1 && cells_resemble_title(reading->cells.items, reading->cells.count)) return ROLE_DOUBTFUL;
    return first || 2 * count_filled(reading) > reading->cell_count ? ROLE_DATA : ROLE_DOUBTFUL;
}

RowRole csv_role(const Layout *layout, Text row, bool first) {
    const EndpointSettings *settings = layout->settings;
    if (settings->header == HEADER_ABSENT || settings->columns) return ROLE_DATA;
    Arena arena = {0};
    Reading reading = layout_reading(layout, &arena, row);
    RowRole role = role_of(&reading, settings, first);
    arena_free(&arena);
    return role;
}

bool csv_is_header(const EndpointSettings *settings, Text line) {
    Arena arena = {0};
    bool is_header = best_reading(settings, &arena, line, CSV_SEPARATORS).matches == settings->row->count;
    arena_free(&arena);
    return is_header;
}

// The cell that is most likely a misspelling of the field's name, or NULL.
static const char *near_name(const Reading *reading, const Type *row, uint32_t field, Arena *arena) {
    Suggestion suggestion = {.wanted = row->fields[field].name};
    for (uint32_t column = 0; column < reading->cells.count; column++) {
        bool taken = false;
        for (uint32_t i = 0; i < row->count; i++) taken |= reading->named[i] == column;
        Text text = trimmed(reading->cells.items[column].text);
        if (!taken && text.length < NAME_BYTES_MAX) suggestion_offer(&suggestion, arena_string(arena, text));
    }
    return suggestion.best;
}

// A row that would pass as data needs more evidence, since a value may happen to be a column's name.
static bool resembles_header(const Reading *reading, const Type *row, Arena *arena) {
    uint32_t alike = reading->matches;
    for (uint32_t i = 0; i < row->count; i++)
        alike += reading->named[i] == COLUMN_NONE && near_name(reading, row, i, arena);
    if (!reading->fits || reading->converted < row->count) return reading->matches > 0 || alike == row->count;
    return reading->matches * 2 > row->count || (reading->matches > 0 && alike == row->count);
}

static bool check_header(const Reading *reading, const EndpointSettings *settings, Arena *arena, Error *error) {
    if (reading->repeated) return FAIL(error, "the header has two columns named \"%s\"", reading->repeated);
    for (uint32_t i = 0; i < settings->row->count; i++) {
        if (reading->named[i] != COLUMN_NONE) continue;
        const char *near = near_name(reading, settings->row, i, arena);
        FOR_EACH(cell, reading->cells) {
            if (!is_utf8(cell->text))
                return FAIL(error, "the header has no column \"%s\", and " NOT_UTF8, settings->row->fields[i].name);
        }
        return FAIL(error, "the header has no column \"%s\"%s\n    hint: %s", settings->row->fields[i].name,
                    near ? arena_format(arena, ", though it has \"%s\"", near) : "",
                    settings->header == HEADER_PRESENT
                        ? "make the names agree, give the columns by number, or pass lines above the header with skip"
                        : "make the names agree or, if this row is data, put a header above it or set header = false");
    }
    return true;
}

static int compare_picks(const void *left, const void *right) {
    const Pick *first = left, *second = right;
    if (first->column != second->column) return first->column < second->column ? -1 : 1;
    return (first->field > second->field) - (first->field < second->field);
}

// `named` is NULL for the declared columns.
static void pick_columns(Layout *layout, Arena *arena, const uint32_t *named) {
    const EndpointSettings *settings = layout->settings;
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, settings->row->count);
    Pick *picks = ARENA_ARRAY(arena, Pick, settings->row->count);
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const Field *field = &settings->row->fields[i];
        columns[i] = named ? named[i] : declared_column(settings, i);
        if (field_is_used(settings, i)) picks[layout->pick_count++] = (Pick){columns[i], field};
    }
    qsort(picks, layout->pick_count, sizeof *picks, compare_picks);
    layout->columns = columns;
    layout->picks = picks;
}

static void count_columns(Layout *layout, const Reading *reading, bool header) {
    const EndpointSettings *settings = layout->settings;
    uint32_t declared = declared_column_count(settings);
    layout->column_count = header || reading->fits ? reading->cell_count : declared;
    layout->columns_needed = settings->columns && !header ? declared : 0;
    layout->headed = header;
    layout->notation = reading->notation;
    layout->notation.trims |= header && reading->spaced;
    Blanks blanks = settings->file.skip_empty_rows == SWITCH_ON ? BLANKS_MAY_HAVE_SEPARATORS : BLANKS_ARE_SKIPPED;
    layout->framing =
        (Framing){.separators = {reading->notation.separator},
                  .blanks = layout->column_count == 1 && blanks == BLANKS_ARE_SKIPPED ? BLANKS_ARE_ROWS : blanks,
                  .padded = layout->notation.trims};
}

static void warn_of_new_columns(const Layout *layout, const Reading *reading, Arena *arena) {
    bool *named = ARENA_ARRAY(arena, bool, reading->cells.count);
    for (uint32_t i = 0; i < layout->settings->row->count; i++) named[reading->named[i]] = true;
    for (uint32_t i = 0; i < reading->cells.count; i++) {
        Text name = trimmed(reading->cells.items[i].text);
        if (!named[i] && name.length) layout_warn_of_column(layout, arena, name);
    }
}

static bool settle_with(Layout *layout, Arena *arena, Arena *scratch, Text row, size_t *header_length, Error *error) {
    const EndpointSettings *settings = layout->settings;
    Reading reading = layout_reading(layout, scratch, row);
    bool header = settings->header == HEADER_PRESENT;
    if (settings->header == HEADER_AUTOMATIC && settings->row->count)
        header = reading.matches == settings->row->count || resembles_header(&reading, settings->row, scratch);
    header &= row.length > 0;
    bool by_name = header && !settings->columns;
    if (by_name && !check_header(&reading, settings, scratch, error)) return false;
    if (header && !by_name && !reading.fits)
        return FAIL(error, "the header has %u columns, and the program reads column %u", reading.cell_count,
                    declared_column_count(settings));
    *header_length = header ? reading.length : 0;
    if (!header && row.length && cells_resemble_title(reading.cells.items, reading.cells.count))
        layout->title = arena_text(arena, (Text){row.bytes, reading.length});
    count_columns(layout, &reading, header);
    pick_columns(layout, arena, by_name ? reading.named : NULL);
    if (by_name && settings->inferred) warn_of_new_columns(layout, &reading, scratch);
    return true;
}

bool csv_settle(Layout *layout, Arena *arena, Text first_row, size_t *header_length, Error *error) {
    Arena scratch = {0};
    bool settled = settle_with(layout, arena, &scratch, first_row, header_length, error);
    arena_free(&scratch);
    return settled;
}
