// Infers the separator, names and types of delimited text.
#include "io/csv.h"
#include "io/opening.h"
#include "io/shapes.h"
#include "runtime/text_cursor.h"

#include <string.h>

enum { ROWS_JUDGED = 200, TITLE_LINES_MAX = 20 };

typedef VECTOR(Cell) CellList;

// A sample, being divided by one separator.
typedef struct Table {
    Context context;
    const EndpointSettings *settings;
    char separator;
    Text rest;
    CellList cells;      // Of the latest row.
    bool flawed;         // Its quotes are wrong.
    bool decimal_commas; // Some number has had one.
} Table;

static Table table_of(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended, char separator) {
    Scan scan = scan_from(0);
    if (!ended) scan_all(&(Framing){.separators = {separator}}, &scan, rows.bytes, rows.length);
    if (!ended) rows.length = scan.whole;
    return (Table){.context.arena = scratch, .settings = settings, .separator = separator, .rest = rows};
}

static bool next_row(Table *table) {
    table->rest =
        text_after(table->rest, skip_blanks(&(Framing){.separators = {table->separator}, .blanks = BLANKS_ARE_SKIPPED},
                                            table->rest, 0));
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

// As in 1,5 and 1.234,5; but 1,000 may be a thousand.
static bool has_decimal_comma(Text text, char separator) {
    take_sign(&text);
    bool pointed = false;
    if (!take_digits(&text).length) return false;
    for (; take_byte(&text, '.'); pointed = true) take_digits(&text);
    size_t places = take_byte(&text, ',') ? take_digits(&text).length : 0;
    return places && !text.length && (places != 3 || pointed || separator == ';');
}

static bool may_have_thousands_point(Text text) {
    take_sign(&text);
    Text whole = take_digits(&text);
    return whole.length - 1 < 3 && whole.bytes[0] != '0' && take_byte(&text, '.') && take_digits(&text).length == 3 &&
           !text.length;
}

static Sighting sight_cell(Table *table, Cell cell) {
    Text text = without_spaces(cell.text);
    if (text.length == 0) return 0;
    if (text_equal_folded(text, text_of("true")) || text_equal_folded(text, text_of("false"))) return SEEN_BOOL;
    Sighting time = sight_time(table->settings, text);
    if (time != SEEN_TEXT) return time;
    if (table->separator != ',' && may_have_thousands_point(text)) return SEEN_THOUSANDS;
    table->decimal_commas |= has_decimal_comma(text, table->separator);
    return sight_number(table->separator == ';' ? with_decimal_point(table->context.arena, text) : text);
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

// Some files that are named .tsv have no tabs.
static void doubt_tabs(Arena *scratch, EndpointSettings *settings, Text rows, bool ended) {
    if (settings->separator || judge(table_of(scratch, settings, rows, ended, '\t')).columns != 1) return;
    char other = choose_separator(scratch, &(EndpointSettings){.format = FORMAT_CSV}, rows, ended);
    Verdict verdict = judge(table_of(scratch, settings, rows, ended, other));
    if (verdict.columns > 1 && verdict.misfits == 0) settings->separator = other;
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
    for (uint32_t i = 0; i < count; i++) {
        bool doubtful = table->decimal_commas && (table->separator == ';' || !(sightings[i] & SEEN_FLOAT));
        if (sightings[i] & SEEN_THOUSANDS) sightings[i] |= doubtful ? SEEN_TEXT : SEEN_FLOAT;
        columns[i].kind = shape_kind_of(sightings[i] & ~(unsigned)SEEN_THOUSANDS);
    }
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
    FOR_EACH(cell, table.cells) {
        if (!cell->quoted && memchr(cell->text.bytes, '\r', cell->text.length))
            return FAIL(error, CARRIAGE_RETURN_ADVICE);
        if (cell->flaw && headed) return FAIL(error, "in its header, %s", cell->flaw);
    }
    Shape *columns = ARENA_ARRAY(arena, Shape, row->count);
    if (!name_columns(arena, columns, row->count, headed ? table.cells.items : NULL) && headed)
        settings->columns = columns_in_order(arena, row->count);
    if (settings->header == HEADER_AUTOMATIC) settings->header = HEADER_PRESENT;
    if (!headed) table.rest = all;
    type_columns(&table, columns, row->count);
    row->parts = columns;
    return true;
}

static uint32_t count_filled(const Table *table) {
    uint32_t filled = 0;
    FOR_EACH(cell, table->cells) filled += without_spaces(cell->text).length > 0;
    return filled;
}

// Whether the next row is several names, above rows as long in which some column is not text.
static bool begins_with_header(Table table) {
    if (!next_row(&table) || table.cells.count < 2 || count_filled(&table) < table.cells.count) return false;
    FOR_EACH(cell, table.cells)
        if (sight_cell(&table, *cell) != SEEN_TEXT) return false;
    uint32_t count = table.cells.count;
    Shape *columns = ARENA_ARRAY(table.context.arena, Shape, count);
    type_columns(&table, columns, count);
    for (uint32_t i = 0; i < count; i++)
        if (columns[i].kind != SHAPE_TEXT) return true;
    return false;
}

// The number of lines above the header, if each is a comment or at least half empty; else zero.
static uint32_t count_title_lines(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended) {
    for (uint32_t lines = 1; lines <= TITLE_LINES_MAX && rows.length; lines++) {
        Text title = take_line(&rows);
        char separator = choose_separator(scratch, settings, rows, ended);
        Table table = table_of(scratch, settings, title, true, separator),
              below = table_of(scratch, settings, rows, ended, separator);
        bool blank = !next_row(&table), comment = !blank && title.bytes[0] == '#';
        if (!comment && 2 * count_filled(&table) > judge(below).columns) return 0;
        if (!blank && begins_with_header(below)) return lines;
    }
    return 0;
}

// A title is not skipped unasked, since no row may vanish on a guess.
static bool check_title(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended, Error *error) {
    uint32_t lines =
        settings->header == HEADER_AUTOMATIC && !settings->skip ? count_title_lines(scratch, settings, rows, ended) : 0;
    return lines == 0 ||
           FAIL(
               error,
               "the header seems to be below line %u; say skip = %u in read_csv(...), or header = true if it is the first line",
               lines, lines);
}

const Shape *csv_infer(Arena *arena, EndpointSettings *settings, Text rows, bool ended, Error *error) {
    Arena scratch = {0};
    char announced = named_separator(rows);
    if (!settings->separator) settings->separator = announced;
    if (announced) take_line(&rows);
    Shape *row = ARENA_NEW(arena, Shape);
    row->kind = SHAPE_RECORD;
    if (settings->format == FORMAT_TSV) doubt_tabs(&scratch, settings, rows, ended);
    char separator = choose_separator(&scratch, settings, rows, ended);
    bool inferred = (announced || check_title(&scratch, settings, rows, ended, error)) &&
                    infer_row(arena, settings, table_of(&scratch, settings, rows, ended, separator), row, error);
    if (settings->format == FORMAT_CSV) settings->separator = separator;
    arena_free(&scratch);
    return inferred ? row : NULL;
}
