// A stable merge sort, inlined so that each use is specialised to its items and their ordering.
#ifndef RUNTIME_SORTING_H
#define RUNTIME_SORTING_H

#include "runtime/window_parts.h"

// Merges two neighbouring runs, neither empty, from their ends. `spare` has room for the second.
ALWAYS_INLINE void merge_runs(Turn *turn, char *start, char *middle, char *end, char *spare, size_t size,
                              Precedes precedes) {
    if (!precedes(turn, middle, middle - size)) return;
    char *later = (char *)__builtin_memcpy(spare, middle, (size_t)(end - middle)) + (end - middle);
    while (later > spare && middle > start) {
        bool takes_earlier = precedes(turn, later - size, middle - size);
        end -= size;
        __builtin_memcpy(end, (takes_earlier ? middle : later) - size, size);
        middle -= takes_earlier ? size : 0;
        later -= takes_earlier ? 0 : size;
    }
    __builtin_memcpy(start, spare, (size_t)(later - spare));
}

ALWAYS_INLINE void insertion_sort(Turn *turn, char *start, const char *end, char *spare, size_t size,
                                  Precedes precedes) {
    for (char *next = start + size; next < end; next += size) {
        char *hole = next;
        __builtin_memcpy(spare, next, size);
        for (; hole > start && precedes(turn, spare, hole - size); hole -= size)
            __builtin_memcpy(hole, hole - size, size);
        __builtin_memcpy(hole, spare, size);
    }
}

// The first `sorted` items are in order already. Runs are merged as soon as two are as long, while they are in cache.
ALWAYS_INLINE void stable_sort(Turn *turn, Arena *scratch, List list, size_t size, Precedes precedes, uint32_t sorted) {
    enum { SHORTEST_RUN = 8 };
    if (sorted >= list.count) return;
    char *spare = arena_allocate(scratch, (sorted ? list.count - sorted : list.count / 2 + 1) * size);
    char *starts[32] = {list.items}, *reached = (char *)list.items + sorted * size;
    char *end = (char *)list.items + list.count * size;
    uint32_t pending = sorted != 0;
    for (uint32_t runs = 1; reached < end; runs++) {
        starts[pending++] = reached;
        reached = (size_t)(end - reached) > SHORTEST_RUN * size ? reached + SHORTEST_RUN * size : end;
        insertion_sort(turn, starts[pending - 1], reached, spare, size, precedes);
        for (uint32_t merges = reached < end ? (uint32_t)__builtin_ctz(runs) : pending - 1; merges; merges--) {
            pending--;
            merge_runs(turn, starts[pending - 1], starts[pending], reached, spare, size, precedes);
        }
    }
}

#endif
