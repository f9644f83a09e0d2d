#include "runtime/row_finder.h"

#include "runtime/line_count.h"

#include <string.h>

enum { WINDOW_BYTES = 16 << 10 };

static uint32_t *room_for(Buffer *buffer, size_t count) {
    return (uint32_t *)buffer_reserve(buffer, count * sizeof(uint32_t));
}

void row_finder_start(RowFinder *finder, const Source *source, const Chunk *chunk) {
    if (!finder->scanner.marks) {
        Scanner scanners[SCANNERS_MAX];
        finder->scanner = scanners[scanners_available(scanners) - 1];
        ColumnReader readers[COLUMN_READERS_MAX];
        finder->column_reader = readers[column_readers_available(readers) - 1];
    }
    finder->source = source = chunk_source(chunk, source);
    finder->text = buffer_text(&chunk->bytes);
    finder->offset = finder->lines = finder->counted_bytes = finder->next = finder->count = 0;
    // The dialect may still be changing while chunks are empty.
    if (finder->text.length && source->dialect.format == FORMAT_JSON_LINES)
        json_finder_start(&finder->json, source->settings, finder->text);
}

static void pass_lines(RowFinder *finder, uint32_t count, size_t end) {
    if (finder->counted_bytes == finder->offset) {
        finder->lines += count;
        finder->counted_bytes = end;
    }
    finder->offset = end;
}

static uint32_t column_count(const Dialect *dialect) {
    return dialect->format == FORMAT_CSV ? dialect->column_count : 1;
}

// `step` is how many bounds each column has to itself.
static PlainRows rows_at(RowFinder *finder, const uint32_t *bounds, uint32_t count, uint32_t step, uint32_t stride) {
    const Source *source = finder->source;
    const EndpointSettings *settings = source->settings;
    bool is_csv = source->dialect.format == FORMAT_CSV;
    uint32_t *slots = room_for(&finder->slots, settings->row->count);
    for (uint32_t i = 0, part = 0; i < settings->row->count; i++)
        if (!settings->used || settings->used[i]) slots[part++] = is_csv ? source->dialect.columns[i] * step : 0;
    finder->start_slot = step == 1 ? 0 : stride - 1;
    return (PlainRows){finder->text.bytes, bounds, slots, count, stride, is_csv};
}

// In the usual window every position ends a field and every row has all its fields, so the positions are the bounds.
static bool is_regular(const RowFinder *finder, const uint32_t *positions, Marks scan) {
    const Dialect *dialect = &finder->source->dialect;
    size_t columns = column_count(dialect);
    if (scan.line_feeds == 0 || scan.line_feeds * columns > scan.count) return false;
    if (dialect->format == FORMAT_LINES) return true;
    Text window = {finder->text.bytes + finder->offset, positions[scan.count] - finder->offset + 1};
    if (scan.special && memchr(window.bytes, '"', window.length)) return false;
    bool regular = columns > 1 || dialect->blank_is_row;
    // A shorter row may hold nothing but separators.
    size_t least = dialect->blank_is_row ? 0 : columns + scan.special;
    for (const uint32_t *row = positions, *end = row + scan.line_feeds * columns; row < end; row += columns)
        regular &= (finder->text.bytes[row[columns]] == '\n') & (row[columns] - row[0] > least);
    return regular;
}

// Where lines may end with CRLF, a row's last bound is not the next row's first.
static PlainRows take_regular_rows(RowFinder *finder, const uint32_t *positions, Marks scan) {
    uint32_t columns = column_count(&finder->source->dialect);
    finder->next = finder->count = 0;
    pass_lines(finder, scan.line_feeds, (size_t)positions[(size_t)scan.line_feeds * columns] + 1);
    if (!scan.special) return rows_at(finder, positions, scan.line_feeds, 1, columns);
    uint32_t *bounds = room_for(&finder->bounds, (size_t)scan.line_feeds * (columns + 1) + SCAN_SLACK), *out = bounds;
    for (uint32_t row = 0; row < scan.line_feeds; row++, positions += columns, out += columns + 1) {
        for (uint32_t i = 0; i < columns; i += 8) memcpy(out + i, positions + i, 8 * sizeof *out);
        uint32_t end = positions[columns];
        out[columns] = end - (end > 0 && finder->text.bytes[end - 1] == '\r');
    }
    return rows_at(finder, bounds, scan.line_feeds, 1, columns + 1);
}

// The positions of a window that are still to be looked at.
typedef struct Walk {
    const char *bytes;
    const uint32_t *next, *end;
    uint32_t before; // The separator or line feed before the field.
} Walk;

// From the opening quote: the closing one, after which the field ends. False if that is not in the window.
ALWAYS_INLINE bool take_quoted(Walk *walk, uint32_t *pair) {
    uint32_t escaped = 0;
    for (walk->next++;; walk->next += 2, escaped = PLAIN_ESCAPED) {
        while (walk->next < walk->end && walk->bytes[*walk->next] != '"') walk->next++;
        if (walk->next + 1 >= walk->end) return false;
        if (!UNLIKELY(walk->bytes[*walk->next + 1] == '"')) break;
    }
    uint32_t quote = walk->next[0], end = walk->next[1];
    pair[0] = walk->before + 1;
    pair[1] = quote + escaped;
    walk->before = end;
    walk->next += 2;
    return end == quote + 1 || (end == quote + 2 && walk->bytes[quote + 1] == '\r' && walk->bytes[end] == '\n');
}

// Writes a pair of bounds for each field. False if the row is not plain, or runs past the window.
ALWAYS_INLINE bool take_row(Walk *walk, size_t columns, uint32_t *pair) {
    for (size_t column = 1;; column++, pair += 2) {
        if (walk->next >= walk->end) return false;
        bool quoted = walk->bytes[walk->before + 1] == '"';
        if (quoted && !take_quoted(walk, pair)) return false;
        if (!quoted) {
            pair[0] = walk->before;
            pair[1] = walk->before = *walk->next++;
        }
        char mark = walk->bytes[walk->before];
        if (column < columns && mark != '\n' && mark != '"') continue;
        if (!quoted) pair[1] -= pair[1] > pair[0] + 1 && walk->bytes[pair[1] - 1] == '\r';
        return column == columns && mark == '\n';
    }
}

static PlainRows take_rows(RowFinder *finder, const uint32_t *positions) {
    const Dialect *dialect = &finder->source->dialect;
    size_t columns = column_count(dialect), stride = 2 * columns + 1;
    // Each field takes at least one position.
    uint32_t *bounds = room_for(&finder->bounds, 3 * (size_t)finder->count + stride), *row = bounds, count = 0;
    Walk walk = {finder->text.bytes, positions + finder->next, positions + finder->count, (uint32_t)finder->offset - 1};
    uint32_t opening = walk.before;
    for (; dialect->format == FORMAT_CSV && take_row(&walk, columns, row); row += stride, count++) {
        if (row[stride - 2] - opening == columns && !dialect->blank_is_row) break; // Blank, or only separators.
        row[stride - 1] = opening;
        opening = walk.before;
    }
    finder->next = (uint32_t)((walk.next < walk.end ? walk.next : walk.end) - positions);
    finder->offset = opening + 1U;
    return rows_at(finder, bounds, count, 2, (uint32_t)stride);
}

// Gives the used fields of whole rows a pair of bounds each, inside their quotes. False if a row has too few or too
// many fields, or may be blank.
static bool bound_fields(const RowFinder *finder, const uint32_t *positions, PlainRows rows, uint32_t *bounds) {
    const Dialect *dialect = &finder->source->dialect;
    const EndpointSettings *settings = finder->source->settings;
    const char *bytes = rows.bytes;
    size_t columns = dialect->column_count, least = dialect->blank_is_row ? 0 : columns + 1;
    bool regular = columns > 1 || dialect->blank_is_row;
    for (size_t row = 0; row < rows.count; row++) {
        const uint32_t *borders = positions + row * columns;
        regular &= (bytes[borders[columns]] == '\n') & (borders[columns] - borders[0] > least);
        bounds[row * rows.stride + 2 * columns] = borders[0];
    }
    for (uint32_t field = 0; regular && field < settings->row->count; field++) {
        if (settings->used && !settings->used[field]) continue;
        size_t column = dialect->columns[field];
        const uint32_t *border = positions + column;
        uint32_t *pair = bounds + 2 * column;
        for (size_t row = 0; row < rows.count; row++, border += columns, pair += rows.stride) {
            uint32_t before = border[0], after = border[1], quoted = bytes[before + 1] == '"';
            if (column + 1 == columns) after -= after > before + 1 && bytes[after - 1] == '\r';
            pair[0] = before + quoted;
            pair[1] = after - quoted;
        }
    }
    return regular;
}

// The usual window with quotes has them only where they belong, and no row without all its fields. Else no rows.
static PlainRows take_quoted_window(RowFinder *finder, uint32_t *positions, uint32_t end) {
    const Dialect *dialect = &finder->source->dialect;
    uint32_t start = (uint32_t)finder->offset, columns = dialect->column_count, stride = 2 * columns + 1;
    uint32_t *doubled = room_for(&finder->doubled, WINDOW_BYTES / 2);
    Borders found =
        finder->scanner.borders(finder->text.bytes, start, end, (char)dialect->separator, positions + 1, doubled);
    finder->expects_quotes = found.quoted && found.proper;
    size_t fields = (size_t)found.row_ends * columns;
    if (!found.proper || fields == 0 || fields > found.count) return (PlainRows){0};
    uint32_t *bounds = room_for(&finder->bounds, (size_t)found.row_ends * stride);
    PlainRows rows = rows_at(finder, bounds, found.row_ends, 2, stride);
    if (!bound_fields(finder, positions, rows, bounds)) return (PlainRows){0};
    for (uint32_t i = 0; i < found.doubles && doubled[i] < fields; i++)
        if (i == 0 || doubled[i] != doubled[i - 1]) bounds[2 * doubled[i] + doubled[i] / columns + 1] += PLAIN_ESCAPED;
    uint32_t taken = positions[fields] + 1;
    finder->next = finder->count = 0;
    pass_lines(finder, found.line_feeds - (uint32_t)line_count((Text){finder->text.bytes + taken, end - taken}), taken);
    return rows;
}

static PlainRows scan_window(RowFinder *finder, uint32_t *positions) {
    const Dialect *dialect = &finder->source->dialect;
    uint32_t start = (uint32_t)finder->offset;
    uint32_t end = finder->text.length - start > WINDOW_BYTES ? start + WINDOW_BYTES : (uint32_t)finder->text.length;
    bool is_csv = dialect->format == FORMAT_CSV;
    positions[0] = start - 1;
    PlainRows rows = is_csv && finder->expects_quotes ? take_quoted_window(finder, positions, end) : (PlainRows){0};
    if (rows.count) return rows;
    Marks scan = finder->scanner.marks(finder->text.bytes, start, end, (char)(is_csv ? dialect->separator : '\n'),
                                       is_csv ? '"' : '\n', positions + 1);
    finder->next = 1;
    finder->count = 1 + scan.count;
    if (is_regular(finder, positions, scan)) return take_regular_rows(finder, positions, scan);
    rows = take_rows(finder, positions);
    finder->expects_quotes = scan.special && end - finder->offset < WINDOW_BYTES / 2;
    if (rows.count == 0 || finder->counted_bytes != start) return rows;
    finder->lines += scan.line_feeds - line_count((Text){finder->text.bytes + finder->offset, end - finder->offset});
    finder->counted_bytes = finder->offset;
    return rows;
}

static PlainRows next_delimited_rows(RowFinder *finder) {
    uint32_t *positions = room_for(&finder->positions, 1 + WINDOW_BYTES + SCAN_SLACK);
    while (finder->next > 1 && positions[finder->next - 1] >= finder->offset) finder->next--;
    while (finder->next < finder->count && positions[finder->next] < finder->offset) finder->next++;
    // A row that the window's end has cut is plain enough, given a window that begins with it.
    const uint32_t *line_feed = positions + finder->next, *end = positions + finder->count;
    while (line_feed < end && finder->text.bytes[*line_feed] != '\n') line_feed++;
    return line_feed < end ? take_rows(finder, positions) : scan_window(finder, positions);
}

static PlainRows next_json_rows(RowFinder *finder) {
    JsonFinder *json = &finder->json;
    while (finder->next < json->count && json->starts[finder->next] < finder->offset) finder->next++;
    if (finder->next >= json->count) {
        json_finder_fill(json, (uint32_t)finder->offset);
        finder->next = 0;
    }
    uint32_t first = finder->next, *slots = room_for(&finder->slots, json->parts.count);
    const bool *odd = memchr(json->plain + first, false, json->count - first);
    finder->next = odd ? (uint32_t)(odd - json->plain) : json->count;
    pass_lines(finder, finder->next - first, json->starts[finder->next]);
    finder->start_slot = json->stride - 1;
    for (uint32_t part = 0; part < json->parts.count; part++) slots[part] = 2 * part;
    return (PlainRows){finder->text.bytes,
                       json->bounds + (size_t)first * json->stride,
                       slots,
                       finder->next - first,
                       json->stride,
                       true};
}

static PlainRows next_rows(RowFinder *finder) {
    if (finder->offset >= finder->text.length) return (PlainRows){0};
    Format format = finder->source->dialect.format;
    if (format == FORMAT_JSON_LINES) return next_json_rows(finder);
    return format == FORMAT_CSV || format == FORMAT_LINES ? next_delimited_rows(finder) : (PlainRows){0};
}

PlainRows row_finder_next(RowFinder *finder) {
    arena_reset(&finder->columns);
    return finder->latest = next_rows(finder);
}

// Leaves unread what may have the form 12.500.
static void doubt_points(const PlainRows *rows, uint32_t part, int64_t *values) {
    for (uint32_t row = 0; row < rows->count; row++) {
        Text text = plain_field(rows->bytes, rows->bounds + (size_t)row * rows->stride, rows->slots[part]);
        if (text.length >= strlen("1.500") && text.length <= strlen("-123.500") &&
            text.bytes[text.length - strlen(".500")] == '.' && text.bytes[0] != '0')
            values[row] = PLAIN_UNREAD;
    }
}

const int64_t *row_finder_read_column(RowFinder *finder, Context *context, uint32_t part, const Type *type) {
    const PlainRows *rows = &finder->latest;
    int64_t *values = arena_allocate(&finder->columns, rows->count * sizeof *values);
    ColumnText column = {rows->bytes, rows->bounds + rows->slots[part], rows->stride, rows->count,
                         type,        &finder->source->times,           context,      NO_RECENT_MINUTE};
    finder->column_reader(&column, values);
    if (finder->source->dialect.doubts_points && type->kind != TYPE_TIME) doubt_points(rows, part, values);
    return values;
}

size_t row_finder_offset_of(const RowFinder *finder, const uint32_t *bounds) { return bounds[finder->start_slot] + 1U; }

void row_finder_free(RowFinder *finder) {
    arena_free(&finder->json.arena);
    arena_free(&finder->columns);
    buffer_free(&finder->positions);
    buffer_free(&finder->bounds);
    buffer_free(&finder->slots);
    buffer_free(&finder->doubled);
}
