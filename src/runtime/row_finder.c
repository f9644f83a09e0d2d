#include "runtime/row_finder.h"

enum { WINDOW_BYTES = 16 << 10 };

static uint32_t *room_for(Buffer *buffer, size_t count) {
    return (uint32_t *)buffer_reserve(buffer, count * sizeof(uint32_t));
}

void row_finder_start(RowFinder *finder, const Source *source, const Chunk *chunk) {
    if (!finder->scanner) {
        Scanner scanners[SCANNERS_MAX];
        finder->scanner = scanners[scanners_available(scanners) - 1];
    }
    finder->source = source;
    finder->text = buffer_text(&chunk->bytes);
    finder->offset = finder->next = finder->count = 0;
}

static uint32_t column_count(const Dialect *dialect) {
    return dialect->format == FORMAT_CSV ? dialect->column_count : 1;
}

// `step` is how many bounds each column has to itself.
static PlainRows rows_at(RowFinder *finder, const uint32_t *bounds, uint32_t count, uint32_t step) {
    const Source *source = finder->source;
    const EndpointSettings *settings = source->settings;
    uint32_t *slots = room_for(&finder->slots, settings->row->count);
    for (uint32_t i = 0; i < settings->row->count; i++) {
        bool placed = source->dialect.format == FORMAT_CSV && (!settings->used || settings->used[i]);
        slots[i] = placed ? source->dialect.columns[i] * step : 0;
    }
    uint32_t columns = column_count(&source->dialect);
    finder->start_slot = step == 1 ? 0 : columns * step;
    return (PlainRows){finder->text.bytes, bounds, slots, count, step == 1 ? columns : columns * step + 1};
}

// In the usual window every position ends a field and every row has all its fields, so the positions are the bounds.
static bool is_regular(const RowFinder *finder, const uint32_t *positions, Scan scan) {
    const Dialect *dialect = &finder->source->dialect;
    size_t columns = column_count(dialect);
    if (scan.special || scan.line_feeds == 0 || scan.line_feeds * columns > scan.count) return false;
    if (dialect->format == FORMAT_LINES) return true;
    bool regular = columns > 1 || dialect->blank_is_row;
    for (size_t row = 1; row <= scan.line_feeds; row++) regular &= finder->text.bytes[positions[row * columns]] == '\n';
    return regular;
}

// Writes a pair of bounds for the field that begins after `*before`, and moves that to the separator or line feed
// which ends it. False if the field is not plain, or runs past the window.
static bool take_field(RowFinder *finder, const uint32_t *positions, uint32_t *before, uint32_t *pair) {
    const char *bytes = finder->text.bytes;
    uint32_t start = *before + 1, next = finder->next;
    bool quoted = bytes[start] == '"' && finder->source->dialect.format == FORMAT_CSV;
    if (quoted) {
        for (next++; next < finder->count && bytes[positions[next]] != '"';) next++;
        next++;
    }
    if (next >= finder->count || bytes[positions[next]] == '"') return false;
    uint32_t end = *before = positions[next];
    end -= bytes[end] == '\n' && end > start && bytes[end - 1] == '\r';
    pair[0] = start - !quoted;
    pair[1] = end - quoted;
    finder->next = next + 1;
    return !quoted || pair[1] == positions[next - 1];
}

static bool take_row(RowFinder *finder, const uint32_t *positions, uint32_t *bounds) {
    const Dialect *dialect = &finder->source->dialect;
    size_t columns = column_count(dialect);
    uint32_t before = (uint32_t)finder->offset - 1, opening = before;
    for (size_t column = 0; column < columns; column++) {
        if (!take_field(finder, positions, &before, bounds + 2 * column)) return false;
        if ((finder->text.bytes[before] == '\n') != (column + 1 == columns)) return false;
    }
    if (columns == 1 && bounds[1] == bounds[0] + 1 && !dialect->blank_is_row) return false;
    bounds[2 * columns] = opening;
    finder->offset = (size_t)before + 1;
    return true;
}

static PlainRows take_rows(RowFinder *finder, const uint32_t *positions) {
    size_t stride = 2 * (size_t)column_count(&finder->source->dialect) + 1;
    // Each field takes at least one position.
    uint32_t *bounds = room_for(&finder->bounds, 3 * (size_t)finder->count + stride), count = 0;
    while (finder->offset < finder->text.length && take_row(finder, positions, bounds + count * stride)) count++;
    return rows_at(finder, bounds, count, 2);
}

PlainRows row_finder_next(RowFinder *finder) {
    const Dialect *dialect = &finder->source->dialect;
    if (finder->offset >= finder->text.length || (dialect->format != FORMAT_CSV && dialect->format != FORMAT_LINES))
        return (PlainRows){0};
    uint32_t *positions = room_for(&finder->positions, 1 + WINDOW_BYTES + SCAN_SLACK);
    while (finder->next > 1 && positions[finder->next - 1] >= finder->offset) finder->next--;
    while (finder->next < finder->count && positions[finder->next] < finder->offset) finder->next++;
    if (finder->next < finder->count) return take_rows(finder, positions);

    uint32_t start = (uint32_t)finder->offset;
    uint32_t end = finder->text.length - start > WINDOW_BYTES ? start + WINDOW_BYTES : (uint32_t)finder->text.length;
    bool is_csv = dialect->format == FORMAT_CSV;
    positions[0] = start - 1;
    Scan scan = finder->scanner(finder->text.bytes, start, end, (char)(is_csv ? dialect->separator : '\n'),
                                is_csv ? '"' : '\n', positions + 1);
    finder->next = 1;
    finder->count = 1 + scan.count;
    if (!is_regular(finder, positions, scan)) return take_rows(finder, positions);
    finder->next = finder->count = 0;
    finder->offset = (size_t)positions[(size_t)scan.line_feeds * column_count(dialect)] + 1;
    return rows_at(finder, positions, scan.line_feeds, 1);
}

size_t row_finder_offset_of(const RowFinder *finder, const uint32_t *bounds) { return bounds[finder->start_slot] + 1U; }

void row_finder_free(RowFinder *finder) {
    buffer_free(&finder->positions);
    buffer_free(&finder->bounds);
    buffer_free(&finder->slots);
}
