// Direct groups: an array that leads from a key's *position*, such as an integer itself, to its entry in a map.
// The array is a list of entry numbers plus one, and only a hint: the caller compares the key, and asks the map if that
// differs. So the map may be cleared, rebuilt or exchanged at any time, and an empty list is always right.
#ifndef RUNTIME_DIRECT_INDEX_H
#define RUNTIME_DIRECT_INDEX_H

#include "runtime/containers.h"

#define DIRECT_INDEX_MIN 2048

// An entry of the map, though perhaps a removed one or another key's; or NULL.
ALWAYS_INLINE void *direct_guess(const List *index, const Map *map, size_t entry_size, uint64_t position) {
    if (UNLIKELY(!index->count)) return NULL;
    uint32_t number = ((const uint32_t *)index->items)[position & (index->count - 1)] - 1;
    return number < map->used ? (char *)map->entries + number * entry_size : NULL;
}

// Makes room for keys that fill about half of their range, keeping the hints.
void direct_grow(Arena *arena, List *index, const Map *map);

ALWAYS_INLINE void direct_note(Arena *arena, List *index, const Map *map, uint64_t position, uint32_t number) {
    if (UNLIKELY(index->count <= map->mask)) direct_grow(arena, index, map);
    ((uint32_t *)index->items)[position & (index->count - 1)] = number + 1;
}

// As map_expect.
ALWAYS_INLINE const void *direct_expect(const List *index, const Map *map, size_t entry_size, uint64_t position,
                                        int step) {
    if (step == 0 && index->count) __builtin_prefetch((const uint32_t *)index->items + (position & (index->count - 1)));
    const char *entry = step ? direct_guess(index, map, entry_size, position) : NULL;
    if (step == 2 || !entry) return entry;
    __builtin_prefetch(entry, 1);
    __builtin_prefetch(entry + entry_size - 1, 1);
    return NULL;
}

// Of padded text: from its first two bytes and its last, so that short codes seldom share a position.
ALWAYS_INLINE uint64_t text_position(Text text) {
    if (UNLIKELY(!text.length)) return 0;
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    return bytes[0] + (text.length > 1) * 43U * bytes[1] + (text.length > 2) * 1861U * bytes[text.length - 1];
}

#endif
