// Infers the separator, names and types of delimited text.
#include "io/csv.h"
#include "io/shapes.h"
#include "runtime/text_cursor.h"

#include <string.h>

enum { ROWS_JUDGED = 200 };

typedef VECTOR(Cell) CellList;

// A sample, being divided by one separator.
typedef struct Table {
    Context context;
    const EndpointSettings *settings;
    char separator;
    Text rest;
    CellList cells; // Of the latest row.
    bool flawed;    // Its quotes are wrong.
} Table;

static Table table_of(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended, char separator) {
    Scan scan = scan_from(0);
    if (!ended) scan_all(&(Framing){.separators = {separator}}, &scan, rows.bytes, rows.length);
    if (!ended) rows.length = scan.whole;
    return (Table){.context.arena = scratch, .settings = settings, .separator = separator, .rest = rows};
}

static bool next_row(Table *table) {
    table->rest = text_after(table->rest, skip_blanks(&(Framing){.blanks = BLANKS_EMPTY}, table->rest, 0));
    table->cells.count = 0;
    table->flawed = false;
    if (table->rest.length == 0) return false;
    for (Cell cell = {0}; !cell.last;) {
        cell = cell_take(&table->rest, table->separator);
        table->flawed |= cell.flaw != NULL;
        VECTOR_PUSH(table->context.arena, &table->cells, cell);
    }
    return true;
}

static Sighting sight_cell(Table *table, Cell cell) {
    Text text = without_spaces(cell.text);
    if (text.length == 0) return 0;
    if (text_equal_folded(text, text_of("true")) || text_equal_folded(text, text_of("false"))) return SEEN_BOOL;
    Sighting time = sight_time(table->settings, text);
    if (time != SEEN_TEXT) return time;
    if (table->separator == ';') text = with_decimal_point(table->context.arena, text);
    return sight_number(text);
}

// How well a separator divides the first rows.
typedef struct Verdict {
    char separator;
    uint32_t columns; // In the first row.
    uint32_t misfits; // Rows with another number, or with wrong quotes.
    uint32_t mixed;   // Texts that hold another separator.
} Verdict;

static Verdict judge(Table table) {
    Verdict verdict = {.separator = table.separator};
    for (uint32_t row = 0; row < ROWS_JUDGED && next_row(&table); row++) {
        if (row == 0) verdict.columns = table.cells.count;
        verdict.misfits += table.flawed || table.cells.count != verdict.columns;
        FOR_EACH(cell, table.cells)
            verdict.mixed += cell_holds_separator(*cell) && sight_cell(&table, *cell) == SEEN_TEXT;
    }
    return verdict;
}

static bool is_better(Verdict verdict, Verdict best) {
    if (verdict.columns <= 1 || best.columns <= 1) return verdict.columns > best.columns;
    if (verdict.misfits != best.misfits) return verdict.misfits < best.misfits;
    return verdict.mixed != best.mixed ? verdict.mixed < best.mixed : verdict.columns > best.columns;
}

static char choose_separator(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended) {
    Framing framing = csv_first_framing(settings, settings->format);
    Verdict best = {.separator = framing.separators[0]};
    for (const char *separator = framing.separators; *separator; separator++) {
        Verdict verdict = judge(table_of(scratch, settings, rows, ended, *separator));
        if (is_better(verdict, best)) best = verdict;
    }
    return best.separator;
}

static bool is_taken(const Shape *columns, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (columns[i].name && text_equal_folded(text_of(columns[i].name), text_of(name))) return true;
    return false;
}

// Names that are unique keep their spelling, whatever the others become. True if all are.
static bool name_columns(Arena *arena, Shape *columns, uint32_t count, const Cell *header) {
    bool faithful = true;
    const char **spelt = ARENA_ARRAY(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        Text text = header ? without_spaces(cell_text(arena, header[i])) : (Text){0};
        spelt[i] = arena_string(arena, text);
        if (*spelt[i] && !is_taken(columns, i, spelt[i])) columns[i].name = spelt[i];
        faithful &= columns[i].name && strlen(spelt[i]) == text.length;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (columns[i].name) continue;
        const char *base = *spelt[i] ? spelt[i] : arena_format(arena, "column%u", i), *name = base;
        uint32_t number = 0;
        for (uint32_t j = 0; j < i && *spelt[i]; j++) number += text_equal_folded(text_of(spelt[j]), text_of(base));
        for (number += number == 0; is_taken(columns, count, name); number++)
            name = arena_format(arena, "%s_%u", base, number);
        columns[i].name = name;
    }
    return faithful;
}

static void type_columns(Table *table, Shape *columns, uint32_t count) {
    unsigned *sightings = ARENA_ARRAY(table->context.arena, unsigned, count);
    while (next_row(table)) {
        for (uint32_t i = 0; i < count && table->cells.count == count && !table->flawed; i++)
            if (!(sightings[i] & SEEN_TEXT)) sightings[i] |= sight_cell(table, table->cells.items[i]);
    }
    for (uint32_t i = 0; i < count; i++) columns[i].kind = shape_kind_of(sightings[i]);
}

static const uint32_t *columns_in_order(Arena *arena, uint32_t count) {
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) columns[i] = i;
    return columns;
}

static bool infer_row(Arena *arena, EndpointSettings *settings, Table table, Shape *row, Error *error) {
    Text all = table.rest;
    bool headed = next_row(&table) && settings->header != HEADER_ABSENT;
    row->count = table.cells.count ? table.cells.count : 1;
    if (row->count > INFERRED_COLUMNS_MAX) return FAIL(error, "it has more than %d", INFERRED_COLUMNS_MAX);
    FOR_EACH(cell, table.cells)
        if (cell->flaw && headed) return FAIL(error, "in its header, %s", cell->flaw);
    Shape *columns = ARENA_ARRAY(arena, Shape, row->count);
    if (!name_columns(arena, columns, row->count, headed ? table.cells.items : NULL) && headed)
        settings->columns = columns_in_order(arena, row->count);
    if (settings->header == HEADER_AUTOMATIC) settings->header = HEADER_PRESENT;
    if (!headed) table.rest = all;
    type_columns(&table, columns, row->count);
    row->parts = columns;
    return true;
}

const Shape *csv_infer(Arena *arena, EndpointSettings *settings, Text rows, bool ended, Error *error) {
    Arena scratch = {0};
    Shape *row = ARENA_NEW(arena, Shape);
    row->kind = SHAPE_RECORD;
    char separator = choose_separator(&scratch, settings, rows, ended);
    bool inferred = infer_row(arena, settings, table_of(&scratch, settings, rows, ended, separator), row, error);
    if (settings->format == FORMAT_CSV) settings->separator = separator;
    arena_free(&scratch);
    return inferred ? row : NULL;
}
