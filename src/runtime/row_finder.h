// Finds the plain rows of a chunk of text, a cache-sized window at a time. A row of CSV is plain if it has the right
// number of fields, each bare or wholly in quotes; json_finder.h says which rows of JSON are. The source's `decode`
// takes all other rows, so the rules for odd and broken ones stand there alone.
#ifndef RUNTIME_ROW_FINDER_H
#define RUNTIME_ROW_FINDER_H

#include "runtime/column_reader.h"
#include "runtime/endpoint.h"
#include "runtime/json_finder.h"
#include "runtime/scan.h"
#include "runtime/turn.h"

// One thread's. All zeros is ready to start.
typedef struct RowFinder {
    const Source *source;
    Text text;
    size_t offset; // Of the first row that has not been handed out. Whoever decodes that row moves this on.

    size_t lines, counted_bytes; // In a stretch from the chunk's start where each row was one line.

    Scanner scanner;
    JsonFinder json;
    ColumnReader column_reader;
    PlainRows latest;
    Arena columns; // What has been read of those rows.

    bool expects_quotes;                      // The latest window had some, and little else that was odd.
    Buffer positions, bounds, slots, doubled; // Of uint32_t.
    uint32_t next, count;                     // The window's positions that are still to be looked at.
    uint32_t start_slot;                      // Which of the latest rows' bounds comes just before the row.
} RowFinder;

void row_finder_start(RowFinder *finder, const Source *source, const Chunk *chunk);
// Valid until the next call. No rows means that the one at `offset`, if there is any, is not plain.
PlainRows row_finder_next(RowFinder *finder);
// As turn_read_column, of the latest rows.
const int64_t *row_finder_read_column(RowFinder *finder, Context *context, uint32_t part, const Type *type);
// Where the row with these bounds begins.
size_t row_finder_offset_of(const RowFinder *finder, const uint32_t *bounds);
void row_finder_free(RowFinder *finder);

#endif
