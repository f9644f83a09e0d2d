#include "support/vector.h"

#include <string.h>

void *vector_reserve(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size) {
    if (count < *capacity) return items;
    *capacity = count < 2 ? 4 : count * 2;
    void *grown = arena_allocate(arena, *capacity * item_size);
    if (count) memcpy(grown, items, count * item_size);
    return grown;
}
