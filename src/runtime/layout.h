// Finds the parts of a value from its type, for code that is not specialised to one. Generated code has structs
// instead.
#ifndef RUNTIME_LAYOUT_H
#define RUNTIME_LAYOUT_H

#include "runtime/containers.h"

// An optional's value lies at its start.
static inline bool optional_present(const Type *type, const void *value) {
    return ((const bool *)value)[type->element->size];
}

static inline void optional_set_present(const Type *type, void *value, bool present) {
    ((bool *)value)[type->element->size] = present;
}

static inline void *record_field(const Type *type, const void *record, uint32_t index) {
    return (char *)record + type->fields[index].offset;
}

// Widening an f32 is exact.
static inline double float_load(const Type *type, const void *value) {
    return type->size == sizeof(float) ? *(const float *)value : *(const double *)value;
}

static inline void float_store(const Type *type, void *value, double number) {
    if (type->size == sizeof(float)) {
        *(float *)value = (float)number;
    } else {
        *(double *)value = number;
    }
}

// A view of the items of an array or a list.
static inline List sequence_items(const Type *type, const void *value) {
    return type->kind == TYPE_ARRAY ? (List){(void *)value, type->count, 0} : *(const List *)value;
}

static inline void *list_item(List list, const Type *element, size_t index) {
    return (char *)list.items + index * element->size;
}

// In these, `type` is the map's type.
static inline void *map_entry(const Map *map, const Type *type, size_t index) {
    return (char *)map->entries + index * type->entry->size;
}

static inline uint64_t entry_mark(const void *entry) { return *(const uint64_t *)entry; }
static inline void *entry_key(const Type *type, const void *entry) { return record_field(type->entry, entry, 1); }
static inline void *entry_value(const Type *type, const void *entry) { return record_field(type->entry, entry, 2); }

// The least power of two that is at least `count`, which is from 1 to 2^31.
static inline uint32_t power_of_two_from(uint32_t count) {
    return count == 1 ? 1 : 1U << (32 - __builtin_clz(count - 1));
}

// value_share on each item.
void items_share(const Type *element, void *items, uint32_t count);
// Moves the entries to new storage with room for at least this many. The caller moves what they point to.
void map_move(Arena *arena, Map *map, const Type *type, uint32_t room);
// Moves the items to new storage of this capacity. The head keeps its number.
void ring_move(Arena *arena, Ring *ring, size_t item_size, uint32_t capacity);

#endif
