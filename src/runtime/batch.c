#include "runtime/batch.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct Cursor {
    const char *next, *end;
} Cursor;

static Stamp place_of(const Cursor *cursor) {
    return cursor->next < cursor->end ? stamp_as(*(const Stamp *)cursor->next, ITEM_ROW) : UINT64_MAX;
}

void batch_merge(const Batch *const *parts, uint32_t count, size_t size, Batch *merged) {
    Cursor *cursors = memory_zeroed(count, sizeof *cursors);
    size_t total = 0;
    uint32_t active = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Buffer *items = &parts[i]->items;
        if (items->length) cursors[active++] = (Cursor){items->bytes, items->bytes + items->length};
        total += items->length;
        merged->rows += parts[i]->rows;
    }
    char *out = batch_push(merged, total);
    // Keys scatter rows at random, so the choice is made without branches rather than by runs.
    for (const char *end = out + total; out < end; out += size) {
        Cursor *least = cursors;
        Stamp least_place = place_of(cursors);
        for (uint32_t i = 1; i < active; i++) {
            Stamp place = place_of(&cursors[i]);
            least = place < least_place ? &cursors[i] : least;
            least_place = place < least_place ? place : least_place;
        }
        memcpy(out, least->next, size);
        least->next += size;
    }
    free(cursors);
}
