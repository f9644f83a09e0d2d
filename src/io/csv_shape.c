// Infers the separator, names and types of delimited text.
#include "io/csv.h"
#include "io/opening.h"
#include "io/shapes.h"
#include "runtime/text_cursor.h"

#include <string.h>

enum { ROWS_JUDGED = 200 };

typedef VECTOR(Cell) CellList;

// A sample, being divided by one separator.
typedef struct Table {
    Context context;
    const EndpointSettings *settings;
    Notation notation;
    Text rest;
    CellList cells; // Of the latest row.
    bool gathering; // Evidence is being gathered, so what may be a number counts as one.
    bool flawed;    // Its quotes are wrong.
} Table;

static Table table_of(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended, char separator) {
    Notation notation = notation_of(&settings->file, separator);
    notation.trims |= !settings->file.trim && settings->header != HEADER_ABSENT && csv_row_is_spaced(rows, separator);
    Scan scan = scan_from(0);
    if (!ended)
        scan_all(&(Framing){.separators = {separator}, .padded = notation.trims}, &scan, rows.bytes, rows.length);
    if (!ended) rows.length = scan.whole;
    return (Table){.context.arena = scratch, .settings = settings, .notation = notation, .rest = rows};
}

static bool next_row(Table *table) {
    table->rest = text_after(
        table->rest, skip_blanks(&(Framing){.separators = {table->notation.separator}, .blanks = BLANKS_ARE_SKIPPED},
                                 table->rest, 0));
    table->cells.count = 0;
    table->flawed = false;
    if (table->rest.length == 0) return false;
    for (Cell cell = {0}; !cell.last;) {
        cell = cell_take(&table->rest, &table->notation);
        table->flawed |= cell.flaw != NULL;
        VECTOR_PUSH(table->context.arena, &table->cells, cell);
    }
    return true;
}

static unsigned evidence_of(Numeral numeral) {
    if (numeral.decimal_mark == '.') return numeral.group_mark == ',' ? SEEN_GROUPS_AND_POINT : SEEN_DECIMAL_POINT;
    return numeral.decimal_mark ? SEEN_DECIMAL_COMMA : 0;
}

// 555 123 456, 101,102 and (1) are as likely to be texts. So a number that is not plain needs a fraction, or else an
// input whose decimal mark is known.
static unsigned sight_numeral(Table *table, Text text) {
    const Notation *notation = &table->notation;
    Arena *arena = table->context.arena;
    Numeral numeral = numeral_read(arena, text, notation->decimal_mark);
    bool pointed = memchr(text.bytes, '.', text.length);
    if (numeral.ambiguous && notation->separator == ';') return SEEN_FLOAT | (pointed ? 0 : SEEN_DECIMAL_COMMA);
    if (numeral.ambiguous && table->gathering) return SEEN_FLOAT;
    bool unsure = !numeral.decimal_mark && (numeral.odd_sign || numeral.group_mark == ' ' ||
                                            (numeral.group_mark && !notation->decimal_mark && !table->gathering));
    // Spreadsheets save decimal commas with semicolons or tabs; elsewhere 1,2 is more often a list.
    unsure |= numeral.decimal_mark == ',' && notation->separator != ';' && notation->separator != '\t' &&
              !numeral.group_mark && !notation->decimal_mark;
    if (unsure || !numeral.plain.length || (text.bytes[0] == '+' && !numeral.group_mark && !numeral.decimal_mark))
        return sight_number(text);
    return sight_number(numeral.plain) | evidence_of(numeral);
}

static unsigned sight_cell(Table *table, Cell cell) {
    Text text = without_spaces(cell.text);
    if (text.length == 0) return 0;
    if (text_equal_folded(text, text_of("true")) || text_equal_folded(text, text_of("false"))) return SEEN_BOOL;
    unsigned time = sight_time(table->settings, text);
    return time != SEEN_TEXT ? time : sight_numeral(table, text);
}

// How well a separator divides the first rows.
typedef struct Verdict {
    char separator;
    uint32_t columns; // In the first row.
    uint32_t misfits; // Rows with another number, or with wrong quotes.
    uint32_t mixed;   // Texts that hold another separator.
} Verdict;

static Verdict judge(Table table) {
    Verdict verdict = {.separator = table.notation.separator};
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

// Gives what each column holds.
static const unsigned *sight_columns(Table table, uint32_t count) {
    unsigned *sightings = ARENA_ARRAY(table.context.arena, unsigned, count);
    while (next_row(&table)) {
        for (uint32_t i = 0; i < count && table.cells.count == count && !table.flawed; i++)
            if (!(sightings[i] & SEEN_TEXT)) sightings[i] |= sight_cell(&table, table.cells.items[i]);
    }
    return sightings;
}

// One value that can mean only one thing settles the rest, unless another contradicts it.
static void settle_notation(EndpointSettings *settings, Table *table, uint32_t count) {
    Table gatherer = *table;
    gatherer.gathering = true;
    const unsigned *sightings = sight_columns(gatherer, count);
    unsigned evidence = 0;
    for (uint32_t i = 0; i < count; i++) evidence |= shape_kind_of(sightings[i]) == SHAPE_TEXT ? 0 : sightings[i];
    settle_date_order(settings, evidence);
    bool commas = evidence & SEEN_DECIMAL_COMMA, points = evidence & (SEEN_DECIMAL_POINT | SEEN_GROUPS_AND_POINT);
    bool matters = commas || evidence & SEEN_GROUPS_AND_POINT || table->notation.separator == ';';
    if (!settings->file.decimal_mark && commas != points && matters)
        settings->file.decimal_mark = commas ? DECIMAL_MARK_COMMA : DECIMAL_MARK_POINT;
    table->notation.decimal_mark = notation_of(&settings->file, 0).decimal_mark;
}

// A row of units would turn every column into text. `table` is below the header.
static bool check_second_row(Table table, uint32_t count, Error *error) {
    if (!next_row(&table) || table.cells.count != count) return true;
    const Cell *second = arena_copy(table.context.arena, table.cells.items, count * sizeof(Cell));
    const unsigned *below = sight_columns(table, count);
    uint32_t words = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!below[i] || shape_kind_of(below[i]) == SHAPE_TEXT) continue;
        unsigned sighting = sight_cell(&table, second[i]);
        if (sighting && sighting != SEEN_TEXT) return true;
        words += sighting == SEEN_TEXT && !resembles_null(second[i].text);
    }
    return words < 2 ||
           FAIL(
               error,
               "the row below the header has words where the others have numbers. If it is the true header, say "
               "skip = 1; if it holds units, declare the columns and add --rejects FILE; if it is data, say header = true");
}

static const uint32_t *columns_in_order(Arena *arena, uint32_t count) {
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) columns[i] = i;
    return columns;
}

static bool infer_row(Arena *arena, EndpointSettings *settings, Table table, Shape *row, Error *error) {
    Text all = table.rest;
    bool headed = next_row(&table) && settings->header != HEADER_ABSENT;
    uint32_t count = row->count = table.cells.count ? table.cells.count : 1;
    if (count > INFERRED_COLUMNS_MAX) return FAIL(error, "it has more than %d", INFERRED_COLUMNS_MAX);
    FOR_EACH(cell, table.cells)
        if (cell->flaw && headed) return FAIL(error, "in its header, %s", cell->flaw);
    const Cell *header = headed ? table.cells.items : NULL;
    table.cells = (CellList){0};
    if (!headed) table.rest = all;
    settle_notation(settings, &table, count);
    if (settings->header == HEADER_AUTOMATIC && !check_second_row(table, count, error)) return false;
    const unsigned *sightings = sight_columns(table, count);
    // A separator at the end of every line makes no column.
    while (header && row->count > 1 && !sightings[row->count - 1] &&
           !without_spaces(header[row->count - 1].text).length)
        row->count--;
    Shape *columns = ARENA_ARRAY(arena, Shape, row->count);
    for (uint32_t i = 0; i < row->count; i++) columns[i].kind = shape_kind_of(sightings[i]);
    if (!name_columns(arena, columns, row->count, header) && headed)
        settings->columns = columns_in_order(arena, row->count);
    if (settings->header == HEADER_AUTOMATIC) settings->header = HEADER_PRESENT;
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
    const unsigned *sightings = sight_columns(table, count);
    for (uint32_t i = 0; i < count; i++)
        if (shape_kind_of(sightings[i]) != SHAPE_TEXT) return true;
    return false;
}

// The number of lines above the header, if each is a comment or at least half empty; else zero.
static uint32_t count_title_lines(Arena *scratch, const EndpointSettings *settings, Text rows, bool ended) {
    for (uint32_t lines = 1; lines <= TITLE_ROWS_MAX && rows.length; lines++) {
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

const Shape *csv_infer(Arena *arena, EndpointSettings *settings, Text rows, bool ended, Error *error) {
    if (!settings->file.encoding && !is_utf8(whole_lines(rows, ended))) {
        error_format(error, "it " NOT_UTF8 "; encoding=utf-8 takes its bytes as they are");
        return NULL;
    }
    Arena scratch = {0};
    char announced = named_separator(rows);
    if (!settings->separator) settings->separator = announced;
    if (announced) take_line(&rows);
    bool open = !announced && settings->header == HEADER_AUTOMATIC && !settings->skip;
    uint32_t title_lines = open ? count_title_lines(&scratch, settings, rows, ended) : 0;
    for (uint32_t i = 0; i < title_lines; i++) take_line(&rows);
    Shape *row = ARENA_NEW(arena, Shape);
    row->kind = SHAPE_RECORD;
    if (settings->format == FORMAT_TSV) doubt_tabs(&scratch, settings, rows, ended);
    char separator = choose_separator(&scratch, settings, rows, ended);
    Table table = table_of(&scratch, settings, rows, ended, separator);
    Layout layout = {.settings = settings, .notation = table.notation, .headed = settings->header != HEADER_ABSENT};
    size_t total = ended ? csv_total_length(&layout, table.rest) : 0;
    if (total < table.rest.length) table.rest.length -= total;
    bool inferred = infer_row(arena, settings, table, row, error);
    // Otherwise each file's header is found by its names, with a warning.
    if (settings->columns) settings->skip += title_lines;
    if (settings->format == FORMAT_CSV) settings->separator = separator;
    arena_free(&scratch);
    return inferred ? row : NULL;
}
