// A growing array in an arena, for the compiler's own data. All zeros is empty. Growth moves the items.
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include "support/arena.h"

#define VECTOR(Item)                                                                                                   \
    struct {                                                                                                           \
        Item *items; /* NOLINT(bugprone-macro-parentheses): a type */                                                  \
        uint32_t count, capacity;                                                                                      \
    }

// Returns storage with room for one more item.
void *vector_reserve(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

// The item must not read or change the vector itself.
#define VECTOR_PUSH(arena, vector, ...)                                                                                \
    ((vector)->items = vector_reserve(arena, (void *)(vector)->items, (vector)->count, &(vector)->capacity,            \
                                      sizeof *(vector)->items),                                                        \
     (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))

// Runs the statement that follows with `item` pointing at each item in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FOR_EACH(item, vector)                                                                                         \
    for (__typeof__(&*(vector).items) item = (vector).items; item && item < (vector).items + (vector).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

typedef VECTOR(uint32_t) IndexList;
typedef VECTOR(const char *) StringList;

#endif
