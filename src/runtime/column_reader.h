// Converts one part of many plain rows at once. With AVX2, four values share each instruction.
#ifndef RUNTIME_COLUMN_READER_H
#define RUNTIME_COLUMN_READER_H

#include "runtime/turn.h"

// One part of a run of plain rows, and how to read it.
typedef struct ColumnText {
    const char *bytes;
    const uint32_t *bounds; // The first row's pair.
    size_t stride, count;
    const Type *type; // An integer, an f64, a decimal or a time.
    const TimeStyle *times;
    Context *context;
    RecentMinute minute;
} ColumnText;

// Fills in `values` as turn_read_column does.
typedef void (*ColumnReader)(ColumnText *column, int64_t *values);

#define COLUMN_READERS_MAX 2
// Lists the readers that this processor can run, from the portable one to the fastest, and counts them.
uint32_t column_readers_available(ColumnReader readers[COLUMN_READERS_MAX]);

#endif
