// A batch holds the items that one block of input put on one queue, in order.
#ifndef RUNTIME_BATCH_H
#define RUNTIME_BATCH_H

#include "support/buffer.h"

typedef enum ItemKind { ITEM_ROW, ITEM_RETRACTION, ITEM_PUNCTUATION, ITEM_PROGRESS } ItemKind;

// Where an item stands in the order of its block, and its kind. From the top: 32 bits of tick (the number, in the
// block, of the source row that caused it), 30 of serial (its place in the tick, given by turn_number), 2 of kind.
typedef uint64_t Stamp;

#define TICK_NONE UINT32_MAX

ALWAYS_INLINE Stamp stamp_at(uint32_t tick) { return (Stamp)tick << 32; }
ALWAYS_INLINE uint32_t stamp_tick(Stamp stamp) { return (uint32_t)(stamp >> 32); }
ALWAYS_INLINE ItemKind stamp_kind(Stamp stamp) { return (ItemKind)(stamp & 3); }
ALWAYS_INLINE Stamp stamp_as(Stamp stamp, ItemKind kind) { return (stamp & ~(Stamp)3) | kind; }

ALWAYS_INLINE bool stamp_has_row(Stamp stamp) { return stamp_kind(stamp) < ITEM_PUNCTUATION; }

// An item is a stamp and then a row, rounded up to 8 bytes. Progress has its time in the row's place.
ALWAYS_INLINE size_t item_size(size_t row_size) { return sizeof(Stamp) + ((row_size + 7) & ~(size_t)7); }

typedef struct Batch {
    Buffer items;
    uint64_t rows; // Items that have one.
} Batch;

// The new item, uninitialised.
ALWAYS_INLINE void *batch_push(Batch *batch, size_t size) {
    char *item = buffer_reserve(&batch->items, size);
    batch->items.length += size;
    return item;
}

// Adds an item, and returns its row to be filled in.
ALWAYS_INLINE void *batch_add(Batch *batch, Stamp stamp, size_t row_size) {
    Stamp *item = batch_push(batch, item_size(row_size));
    batch->rows += stamp_has_row(stamp);
    *item = stamp;
    return item + 1;
}

ALWAYS_INLINE void batch_add_progress(Batch *batch, Stamp stamp, size_t row_size, int64_t time) {
    *(int64_t *)batch_add(batch, stamp_as(stamp, ITEM_PROGRESS), row_size) = time;
}

// Appends the items of all the parts to `merged` in the order of their stamps, ties in the order of the parts.
void batch_merge(const Batch *const *parts, uint32_t count, size_t size, Batch *merged);

// Where a written row ends, so that an output can be cut back to the rows before a failure.
typedef struct RowEnd {
    uint32_t tick;
    size_t offset;
} RowEnd;

// The formatted rows of one block for one output.
typedef struct Page {
    Buffer text;
    Buffer ends;          // A RowEnd for each row.
    size_t rows_unlisted; // Rows that have none, since they are sure to go out with the next that has.
} Page;

// Call after appending each row's text.
ALWAYS_INLINE void page_end_row(Page *page, uint32_t tick) {
    *(RowEnd *)buffer_reserve(&page->ends, sizeof(RowEnd)) = (RowEnd){tick, page->text.length};
    page->ends.length += sizeof(RowEnd);
}

#endif
