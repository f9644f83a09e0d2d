// The pieces from which generated code builds its windows.
#ifndef RUNTIME_WINDOW_PARTS_H
#define RUNTIME_WINDOW_PARTS_H

#include "runtime/containers.h"
#include "runtime/turn.h"

ALWAYS_INLINE bool integer_exceeds(int64_t newer, int64_t older, int64_t delta) {
    return (Int128)newer - older > delta;
}

ALWAYS_INLINE bool float_exceeds(double newer, double older, double delta) { return newer - older > delta; }

// GCC makes a branch of a plain choice whose result is stored.
ALWAYS_INLINE double float_choose(bool takes_newer, double older, double newer) {
    uint64_t bits[2];
    __builtin_memcpy(bits, &older, sizeof older);
    __builtin_memcpy(bits + 1, &newer, sizeof newer);
    bits[0] ^= (bits[0] ^ bits[1]) & (0 - (uint64_t)takes_newer);
    __builtin_memcpy(&older, bits, sizeof older);
    return older;
}

// The least and the greatest by float_less, `older` on a tie, shaped so that only a NaN takes a branch.
ALWAYS_INLINE double float_least(double older, double newer) {
    if (UNLIKELY(__builtin_isnan(older))) return __builtin_isnan(newer) ? older : newer;
    return float_choose(newer < older, older, newer);
}

ALWAYS_INLINE double float_greatest(double older, double newer) {
    if (UNLIKELY(__builtin_isnan(newer))) return __builtin_isnan(older) ? older : newer;
    return float_choose(newer > older, older, newer);
}

// Whether the clock has passed a multiple of the period since this last said so. `passed` starts at zero.
ALWAYS_INLINE bool period_passed(int64_t clock, int64_t period, int64_t *passed) {
    int64_t before = *passed;
    *passed = clock / period;
    return *passed > before;
}

// A smaller map stays in a core's own cache, where fetching ahead costs more than it saves.
#define PREFETCH_ENTRIES_MIN 8192

// Fetches the slot for a hash (step 0) or the entry that it most likely leads to (step 1), or returns that entry (step
// 2).
ALWAYS_INLINE const void *map_expect(const Map *map, size_t entry_size, uint64_t hash, int step) {
    const uint32_t *slot = &map->slots[hash & map->mask];
    if (step == 0) {
        __builtin_prefetch(slot);
        return NULL;
    }
    uint32_t next = map->slots[(hash + 1) & map->mask], held = map_slot_fits(map, *slot, hash) ? *slot : next;
    const char *entry = (const char *)map->entries + (held ? map_slot_entry(map, held) : 0) * entry_size;
    if (step == 2) return entry;
    for (size_t offset = 0; offset < entry_size && offset < 192; offset += 64) __builtin_prefetch(entry + offset, 1);
    __builtin_prefetch(entry + entry_size - 1, 1);
    return NULL;
}

// Of a key's text. If it is the whole key and short, its hash will stand for its bytes.
ALWAYS_INLINE void text_expect(Text text, bool whole) {
    if (!whole || text.length > HASHED_TEXT_MAX) __builtin_prefetch(text.bytes);
}

// Enough for a short window; a long one is read in order anyway.
ALWAYS_INLINE void ring_expect(const Ring *ring) {
    __builtin_prefetch(ring->items, 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the items may be NULL
    __builtin_prefetch((const void *)((uintptr_t)ring->items + 64), 1);
}

// The entry of the group that is at `place` in a list of entry numbers. Each listed entry has its place, plus one, as
// a uint32_t at `offset`; the others have zero there. The numbers go stale when the map is rebuilt, and are then
// mended.
ALWAYS_INLINE void *map_listed(const Map *map, size_t entry_size, size_t offset, uint32_t *numbers, uint32_t place) {
    char *entries = map->entries;
    if (UNLIKELY(numbers[place] >= map->used ||
                 *(uint32_t *)(entries + numbers[place] * entry_size + offset) != place + 1)) {
        for (uint32_t i = 0; i < map->used; i++) {
            uint32_t listed = *(uint32_t *)(entries + i * entry_size + offset);
            if (listed) numbers[listed - 1] = i;
        }
    }
    return entries + numbers[place] * entry_size;
}

// Something in a window, with the number of the row that puts it in order.
typedef struct Arrival {
    int64_t number;
    void *item;
} Arrival;

static inline int arrival_order(const void *left, const void *right) {
    int64_t first = ((const Arrival *)left)->number, second = ((const Arrival *)right)->number;
    return (first > second) - (first < second);
}

// A ring as a binary heap, least item first. The ordering is a constant at each use, so it is inlined.
typedef bool (*Precedes)(Turn *turn, const void *left, const void *right);

ALWAYS_INLINE void heap_push(Turn *turn, Ring *heap, size_t size, Precedes precedes, const void *item) {
    uint32_t hole = heap->count;
    ring_push(turn->state_arena, heap, size);
    for (; hole > 0 && precedes(turn, item, ring_at(heap, size, (hole - 1) / 2)); hole = (hole - 1) / 2)
        __builtin_memcpy(ring_at(heap, size, hole), ring_at(heap, size, (hole - 1) / 2), size);
    __builtin_memcpy(ring_at(heap, size, hole), item, size);
}

ALWAYS_INLINE void heap_pop(Turn *turn, Ring *heap, size_t size, Precedes precedes, void *least) {
    __builtin_memcpy(least, ring_at(heap, size, 0), size);
    const void *last = ring_at(heap, size, --heap->count);
    uint32_t hole = 0;
    for (uint32_t child = 1; child < heap->count; hole = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && precedes(turn, ring_at(heap, size, child + 1), ring_at(heap, size, child));
        if (!precedes(turn, ring_at(heap, size, child), last)) break;
        __builtin_memcpy(ring_at(heap, size, hole), ring_at(heap, size, child), size);
    }
    __builtin_memmove(ring_at(heap, size, hole), last, size);
}

#endif
