#include "runtime/direct_index.h"

#include <string.h>

void direct_grow(Arena *arena, List *index, const Map *map) {
    uint32_t count = map->mask < DIRECT_INDEX_MIN ? DIRECT_INDEX_MIN : map->mask + 1;
    uint32_t *numbers = arena_allocate(arena, count * sizeof *numbers);
    if (!index->count) memset(numbers, 0, count * sizeof *numbers);
    for (uint32_t at = 0; index->count && at < count; at += index->count)
        memcpy(numbers + at, index->items, index->count * sizeof *numbers);
    *index = (List){numbers, count, count};
}
