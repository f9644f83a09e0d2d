// Maps that keep their keys in order of arrival. An owned map's capacity is a power of two, and it has twice as many
// slots, so a probe always ends. A full map is rebuilt to twice its live entries, in place if that is no larger.
#include "runtime/layout.h"

#include <string.h>

enum {
    CAPACITY_MIN = 4,
    ENTRIES_AHEAD = 16,
    STRIDE_COUNT_MIN = 32,
    STRIDE_COUNT_MAX = 512,
    SLACK_MAX = 16, // Clearing keeps room for at most this many times the entries that it removes.
};

static uint32_t capacity_for(uint32_t count) { return count < CAPACITY_MIN ? CAPACITY_MIN : power_of_two_from(count); }

static size_t slot_bytes(uint32_t capacity) { return (size_t)capacity * 2 * sizeof(uint32_t); }

// Empties the map and gives it this capacity, for which its storage has room.
static void restart(Map *map, uint32_t capacity) {
    *map = (Map){.entries = map->entries, .slots = map->slots, .capacity = capacity, .mask = capacity * 2 - 1};
    memset(map->slots, 0, slot_bytes(capacity));
}

static void reindex(Arena *arena, Map *map, const Type *type, uint32_t capacity) {
    Map old = *map;
    if (capacity > old.capacity) {
        map->entries = arena_allocate(arena, (size_t)capacity * type->entry->size);
        map->slots = arena_allocate(arena, slot_bytes(capacity));
    }
    restart(map, capacity);
    for (uint32_t i = 0; i < old.used; i++) {
        const void *entry = map_entry(&old, type, i);
        if (old.used - i > ENTRIES_AHEAD)
            __builtin_prefetch(&map->slots[entry_mark(map_entry(&old, type, i + ENTRIES_AHEAD)) & map->mask], 1);
        if (entry_mark(entry)) memmove(map_append(map, type->entry->size, entry_mark(entry)), entry, type->entry->size);
    }
}

static void rebuild(Arena *arena, Map *map, const Type *type, uint32_t capacity) {
    bool shared = !map->capacity;
    reindex(arena, map, type, capacity);
    if (shared) items_share(type->entry, map->entries, map->count);
}

static bool keys_equal(const Type *key, const void *left, const void *right) {
    if (type_is_textual(key)) return padded_text_equal(*(const Text *)left, *(const Text *)right);
    return value_compare(key, left, right) == 0;
}

static void *find_hashed(const Map *map, const Type *type, const void *key, uint64_t hash) {
    if (map->count == 0) return NULL;
    uint64_t mark = map_mark(hash);
    for (uint32_t slot = (uint32_t)mark & map->mask; map->slots[slot]; slot = (slot + 1) & map->mask) {
        if (!map_slot_fits(map, map->slots[slot], mark)) continue;
        void *entry = map_entry(map, type, map_slot_entry(map, map->slots[slot]));
        if (entry_mark(entry) == mark && keys_equal(type->key, entry_key(type, entry), key)) return entry;
    }
    return NULL;
}

void *map_find(const Map *map, const Type *type, const void *key) {
    return find_hashed(map, type, key, value_hash(type->key, key));
}

void map_move(Arena *arena, Map *map, const Type *type, uint32_t room) {
    map->capacity = 0;
    reindex(arena, map, type, capacity_for(room));
}

void map_own(Arena *arena, Map *map, const Type *type) {
    if (!map->capacity) rebuild(arena, map, type, capacity_for(map->count));
}

// A middling map that only grows takes longer strides, since a partial builds one for every block.
static uint32_t next_capacity(const Map *map) {
    bool strides = map->count == map->capacity && map->count >= STRIDE_COUNT_MIN && map->count <= STRIDE_COUNT_MAX;
    return capacity_for(map->count * (strides ? 4 : 2));
}

void *map_add(Arena *arena, Map *map, const Type *type, uint64_t hash) {
    if (UNLIKELY(map->used >= map->capacity)) rebuild(arena, map, type, next_capacity(map));
    return map_append_zeroed(map, type->entry->size, hash);
}

void *map_place(Arena *arena, Map *map, const Type *type, const void *key, bool relocate) {
    map_own(arena, map, type);
    uint64_t hash = value_hash(type->key, key);
    void *entry = find_hashed(map, type, key, hash);
    if (entry) return entry_value(type, entry);

    // The key may be a part of one of this map's entries, which a rebuild in place would overwrite.
    if (UNLIKELY(map->used == map->capacity) &&
        (uintptr_t)key - (uintptr_t)map->entries < (size_t)map->used * type->entry->size)
        key = arena_copy(arena, key, type->key->size);
    entry = map_add(arena, map, type, hash);
    void *stored = memcpy(entry_key(type, entry), key, type->key->size);
    if (relocate) value_relocate(arena, type->key, stored);
    value_share(type->key, stored);
    return entry_value(type, entry);
}

void map_remove_entry(Map *map, void *entry) {
    *(uint64_t *)entry = 0;
    map->count--;
}

void map_remove(Arena *arena, Map *map, const Type *type, const void *key) {
    map_own(arena, map, type);
    void *entry = map_find(map, type, key);
    if (entry) map_remove_entry(map, entry);
}

void map_clear(Map *map, const Type *type) {
    (void)type;
    if (!map->capacity) *map = (Map){0};
    if (!map->used) return;
    restart(map, map->capacity / SLACK_MAX > map->used ? capacity_for(map->used * (SLACK_MAX / 2)) : map->capacity);
}

void map_tidy(Map *map, const Type *type) {
    if (map->count < map->used / 4) rebuild(NULL, map, type, capacity_for(map->count * 2));
}

List map_keys(Arena *arena, const Map *map, const Type *type) {
    List keys = {.items = arena_allocate(arena, (size_t)map->count * type->key->size)};
    for (uint32_t i = 0; i < map->used; i++) {
        const void *entry = map_entry(map, type, i);
        if (!entry_mark(entry)) continue;
        memcpy(list_item(keys, type->key, keys.count++), entry_key(type, entry), type->key->size);
    }
    return keys;
}
