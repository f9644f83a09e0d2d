// Moving values between arenas, and marking their containers as shared.
#include "runtime/containers.h"
#include "runtime/layout.h"

#include <string.h>

static void relocate_items(Arena *arena, const Type *element, char *items, uint32_t count) {
    if (element->flat) return;
    for (size_t i = 0; i < count; i++) value_relocate(arena, element, items + i * element->size);
}

// A container keeps the room that it had, up to twice its count. Were it cut to fit, its next item would make it
// double, which would make the state move again: a long list would be copied for every block.
static uint32_t kept_room(uint32_t count, uint32_t capacity) {
    return capacity < count ? count : capacity < 2 * count ? capacity : 2 * count;
}

static void relocate_list(Arena *arena, const Type *element, List *list) {
    list->capacity = kept_room(list->count, list->capacity);
    list->items = list->count ? memcpy(arena_allocate(arena, (size_t)list->capacity * element->size), list->items,
                                       (size_t)list->count * element->size)
                              : NULL;
    relocate_items(arena, element, list->items, list->count);
}

static void relocate_map(Arena *arena, const Type *type, Map *map) {
    if (map->count == 0) {
        *map = (Map){0};
        return;
    }
    map_move(arena, map, type, kept_room(map->count, map->capacity));
    relocate_items(arena, type->entry, map->entries, map->count);
}

static void relocate_ring(Arena *arena, const Type *element, Ring *ring) {
    ring_move(arena, ring, element->size, ring->count ? power_of_two_from(kept_room(ring->count, ring->capacity)) : 0);
    if (element->flat) return;
    for (uint32_t i = 0; i < ring->count; i++) value_relocate(arena, element, ring_at(ring, element->size, i));
}

static void relocate_closure(Arena *arena, Closure *closure) {
    if (!closure->environment_type || !closure->environment) return;
    closure->environment = arena_copy(arena, closure->environment, closure->environment_type->size);
    value_relocate(arena, closure->environment_type, closure->environment);
    // Copies of a closure have one environment between them, so no call may change it.
    value_share(closure->environment_type, closure->environment);
}

void value_relocate(Arena *arena, const Type *type, void *value) {
    if (type->flat) return;
    switch (type->kind) {
    case TYPE_TEXT:
    case TYPE_BYTES: *(Text *)value = arena_text(arena, *(Text *)value); break;
    case TYPE_OPTIONAL:
        if (optional_present(type, value)) value_relocate(arena, type->element, value);
        break;
    case TYPE_RECORD:
        for (const Field *field = type->fields; field < type->fields + type->count; field++)
            if (!field->type->flat) value_relocate(arena, field->type, (char *)value + field->offset);
        break;
    case TYPE_ARRAY: relocate_items(arena, type->element, value, type->count); break;
    case TYPE_LIST: relocate_list(arena, type->element, value); break;
    case TYPE_MAP: relocate_map(arena, type, value); break;
    case TYPE_RING: relocate_ring(arena, type->element, value); break;
    case TYPE_CLOSURE: relocate_closure(arena, value); break;
    default: break;
    }
}

void items_share(const Type *element, void *items, uint32_t count) {
    if (!element->holds_container) return;
    for (size_t i = 0; i < count; i++) value_share(element, (char *)items + i * element->size);
}

void value_share(const Type *type, void *value) {
    if (!type->holds_container) return;
    switch (type->kind) {
    case TYPE_OPTIONAL: value_share(type->element, value); break;
    case TYPE_RECORD:
        for (uint32_t i = 0; i < type->count; i++)
            value_share(type->fields[i].type, (char *)value + type->fields[i].offset);
        break;
    case TYPE_ARRAY: items_share(type->element, value, type->count); break;
    case TYPE_LIST: ((List *)value)->capacity = 0; break;
    case TYPE_MAP: ((Map *)value)->capacity = 0; break;
    default: break;
    }
}
