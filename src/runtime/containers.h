// Lists, maps and rings, whose storage lives in arenas and is never freed singly.
//
// Lists and maps are values, copied on write. A handle either *owns* its storage, and may change it in place, or
// shares it and copies before its first change. Whoever duplicates a handle first makes it shared (value_share).
// Handles inside shared storage count as shared whatever they say, so a copy marks the elements that it copies.
#ifndef RUNTIME_CONTAINERS_H
#define RUNTIME_CONTAINERS_H

#include "runtime/value.h"

// Growing a container past this many items is a failure of the program.
#define CONTAINER_ITEMS_MAX (1U << 30)

typedef struct List {
    void *items;
    uint32_t count;
    uint32_t capacity; // Zero when shared.
} List;

// Makes the list owned, with room for at least `capacity` items, and never less than one or its count. It grows
// geometrically. `element` is the items' type.
void list_reserve(Arena *arena, List *list, const Type *element, uint32_t capacity);

// These two change only the handle, and clamp `count`.
ALWAYS_INLINE void list_truncate(List *list, int64_t count) {
    if (count < list->count) list->count = count < 0 ? 0 : (uint32_t)count;
}

ALWAYS_INLINE void list_drop(List *list, size_t item_size, int64_t count) {
    if (count >= list->count) {
        list->count = 0;
    } else if (count > 0) {
        list->items = (char *)list->items + (size_t)count * item_size;
        list->count -= (uint32_t)count;
        if (list->capacity) list->capacity -= (uint32_t)count;
    }
}

// Entries lie in order of arrival, each a record of the map type's `entry`, whose first field is map_mark of the
// key's hash, or zero once removed. `slots` is an open-addressed index with linear probing from `mark & mask`: each
// is zero, or holds an entry's number plus one under the mask and the bits of its mark above that, so that a
// probe seldom fetches another key's entry. A removed entry keeps its slot until a new one takes it.
typedef struct Map {
    void *entries;
    uint32_t *slots;
    uint32_t count;    // Live entries.
    uint32_t used;     // Live and removed entries.
    uint32_t capacity; // Zero when shared.
    uint32_t mask;
} Map;

ALWAYS_INLINE uint64_t map_mark(uint64_t hash) { return hash | (uint64_t)1 << 63; }

ALWAYS_INLINE bool map_slot_fits(const Map *map, uint32_t held, uint64_t hash) {
    return (held ^ (uint32_t)hash) <= map->mask;
}
ALWAYS_INLINE uint32_t map_slot_entry(const Map *map, uint32_t held) { return (held & map->mask) - 1; }

// In these, `type` is the map's type.
// The entry with this key, or NULL.
void *map_find(const Map *map, const Type *type, const void *key);
// Makes the map owned. Entries may move.
void map_own(Arena *arena, Map *map, const Type *type);
// Owns the map and appends an entry, zero but for its mark, for a key that it lacks. Entries may move.
void *map_add(Arena *arena, Map *map, const Type *type, uint64_t hash);
// Of an owned map with room: indexes one more entry, and returns its storage. It may take the slot of a removed entry
// like it, since otherwise a key that comes and goes would leave an ever longer trail to search.
ALWAYS_INLINE void *map_append(Map *map, size_t entry_size, uint64_t hash) {
    uint32_t slot = (uint32_t)hash & map->mask;
    char *entries = map->entries;
    for (uint32_t held; (held = map->slots[slot]); slot = (slot + 1) & map->mask)
        if (UNLIKELY(map_slot_fits(map, held, hash)) && !load_word(entries + map_slot_entry(map, held) * entry_size))
            break;
    map->slots[slot] = ++map->used | ((uint32_t)hash & ~map->mask);
    map->count++;
    return entries + (map->used - 1) * entry_size;
}
// Likewise, with the entry zero but for its mark.
ALWAYS_INLINE void *map_append_zeroed(Map *map, size_t entry_size, uint64_t hash) {
    uint64_t *entry = __builtin_memset(map_append(map, entry_size, hash), 0, entry_size);
    *entry = map_mark(hash);
    return entry;
}
// As map_add, where the size of an entry is a constant.
ALWAYS_INLINE void *map_add_sized(Arena *arena, Map *map, const Type *type, uint64_t hash, size_t entry_size) {
    if (UNLIKELY(map->used >= map->capacity)) return map_add(arena, map, type, hash);
    return map_append_zeroed(map, entry_size, hash);
}
// Owns the map and returns the address of the key's value, adding a zero one if need be. With `relocate`, a new key
// is copied whole into the arena.
void *map_place(Arena *arena, Map *map, const Type *type, const void *key, bool relocate);
// Removes an entry of an owned map. Nothing moves.
void map_remove_entry(Map *map, void *entry);
// Owns the map and removes the key, if it is there.
void map_remove(Arena *arena, Map *map, const Type *type, const void *key);
// Empties an owned or empty map, at a cost that follows its entries and not its capacity.
void map_clear(Map *map, const Type *type);
// If most of an owned map's entries have been removed, closes the gaps. Entries may move.
void map_tidy(Map *map, const Type *type);
// The keys in order of arrival, as a shared list.
List map_keys(Arena *arena, const Map *map, const Type *type);

// A double-ended queue. Always owned.
typedef struct Ring {
    void *items;
    uint32_t head, count;
    uint32_t capacity; // Zero or a power of two.
} Ring;

void ring_grow(Arena *arena, Ring *ring, size_t item_size);

ALWAYS_INLINE void *ring_at(const Ring *ring, size_t item_size, uint32_t index) {
    return (char *)ring->items + ((ring->head + index) & (ring->capacity - 1)) * item_size;
}

// The new last item, uninitialised.
ALWAYS_INLINE void *ring_push(Arena *arena, Ring *ring, size_t item_size) {
    if (UNLIKELY(ring->count == ring->capacity)) ring_grow(arena, ring, item_size);
    return ring_at(ring, item_size, ring->count++);
}

ALWAYS_INLINE void ring_drop_first(Ring *ring) {
    ring->head++;
    ring->count--;
}

typedef int (*Comparison)(const void *left, const void *right);

// Not stable: the comparison breaks ties.
void items_sort(void *items, size_t count, size_t item_size, Comparison compare);

#endif
