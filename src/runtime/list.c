// Lists and rings: their growth, and River's operations on whole lists.
#include "runtime/layout.h"
#include "runtime/scalars.h"

#include <stdlib.h>
#include <string.h>

enum { GROWN_CAPACITY_MIN = 4, CACHE_LINE_BYTES = 64 };

// One operation may ask for a list of this many bytes; more is a mistake that would exhaust memory.
#define LIST_BYTES_MAX ((uint64_t)1 << 33)

static uint32_t grown_capacity(uint32_t count) {
    return count * 2 > GROWN_CAPACITY_MIN ? count * 2 : GROWN_CAPACITY_MIN;
}

void list_reserve(Arena *arena, List *list, const Type *element, uint32_t capacity) {
    if (list->capacity && capacity <= list->capacity) return;
    uint32_t room = list->count && capacity <= list->count ? list->count : grown_capacity(list->count);
    if (room < capacity) room = capacity;
    void *items = arena_allocate(arena, (size_t)room * element->size);
    if (list->count) memcpy(items, list->items, (size_t)list->count * element->size);
    if (!list->capacity) items_share(element, items, list->count);
    list->items = items;
    list->capacity = room;
}

// A ring changes with every row, while other threads read the texts that lie beside it in the arena. Giving it whole
// cache lines keeps them from fighting over one.
static void *allocate_lines(Arena *arena, size_t size) {
    char *memory = arena_allocate(arena, (size + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES +
                                             CACHE_LINE_BYTES - 8);
    return memory + (0 - (uintptr_t)memory) % CACHE_LINE_BYTES;
}

void ring_move(Arena *arena, Ring *ring, size_t item_size, uint32_t capacity) {
    Ring moved = {capacity ? allocate_lines(arena, capacity * item_size) : NULL, ring->head, ring->count, capacity};
    for (uint32_t i = 0; moved.items && i < ring->count; i++)
        memcpy(ring_at(&moved, item_size, i), ring_at(ring, item_size, i), item_size);
    *ring = moved;
}

void ring_grow(Arena *arena, Ring *ring, size_t item_size) {
    ring_move(arena, ring, item_size, grown_capacity(ring->capacity));
}

void items_sort(void *items, size_t count, size_t item_size, Comparison compare) {
    if (count > 1) qsort(items, count, item_size, compare);
}

static bool list_fits(const Type *element, uint64_t count) {
    return count <= CONTAINER_ITEMS_MAX && count * element->size <= LIST_BYTES_MAX;
}

static List list_allocate(Context *context, const Type *element, uint32_t count) {
    return (List){arena_allocate(context->arena, (size_t)count * element->size), count, 0};
}

bool list_join(Context *context, const Type *type, List left, List right, List *result) {
    const Type *element = type->element;
    if (!list_fits(element, (uint64_t)left.count + right.count)) return context_fail(context, REASON_TOO_LARGE);
    *result = list_allocate(context, element, left.count + right.count);
    if (left.count) memcpy(result->items, left.items, (size_t)left.count * element->size);
    if (right.count) memcpy(list_item(*result, element, left.count), right.items, (size_t)right.count * element->size);
    return true;
}

bool list_repeat(Context *context, const Type *type, const void *item, int64_t count, List *result) {
    const Type *element = type->element;
    if (count < 0) count = 0;
    if (!list_fits(element, (uint64_t)count)) return context_fail(context, REASON_TOO_LARGE);
    List list = list_allocate(context, element, (uint32_t)count);
    for (uint32_t i = 0; i < list.count; i++) memcpy(list_item(list, element, i), item, element->size);
    *result = list;
    return true;
}

// Orders pointers into one list; on a tie the earlier item comes first.
static int compare_pointed(const void *left, const void *right, void *element) {
    const char *first = *(const char *const *)left, *second = *(const char *const *)right;
    int order = value_compare(element, first, second);
    return order ? order : (first > second) - (first < second);
}

List list_sorted(Context *context, const Type *type, List list) {
    const Type *element = type->element;
    const void **order = arena_allocate(context->arena, list.count * sizeof *order);
    for (uint32_t i = 0; i < list.count; i++) order[i] = list_item(list, element, i);
    qsort_r(order, list.count, sizeof *order, compare_pointed, (void *)element);
    List sorted = list_allocate(context, element, list.count);
    for (uint32_t i = 0; i < list.count; i++) memcpy(list_item(sorted, element, i), order[i], element->size);
    return sorted;
}

bool list_contains(const Type *type, List list, const void *item) {
    for (uint32_t i = 0; i < list.count; i++)
        if (value_compare(type->element, list_item(list, type->element, i), item) == 0) return true;
    return false;
}
