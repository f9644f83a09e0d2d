// Settles a CSV input's separator, header and columns. Only one row is consulted, so the answer is the same however the
// bytes arrive, and a live input's first row, if it is sound, never waits for a second.
#include "io/csv_reading.h"

#include "support/diagnostics.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES_MAX = 1 << 10 };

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
