// An arena hands out memory that is freed all at once. Every allocation is 8-byte aligned and padded (see text.h).
// All zeros is an empty arena. One thread uses it at a time.
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include "support/text.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *cursor;
    size_t room;       // Bytes left at the cursor.
    ArenaChunk *chunk; // The newest, which links to the older ones.
    size_t reserved;   // Bytes in all chunks.
} Arena;

// Starts a chunk with room for `size` bytes.
void arena_grow(Arena *arena, size_t size);

// Uninitialised memory; never NULL, even for no bytes.
ALWAYS_INLINE void *arena_allocate(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (UNLIKELY(size >= arena->room)) arena_grow(arena, size);
    char *memory = arena->cursor;
    arena->cursor += size;
    arena->room -= size;
    return memory;
}

static inline size_t arena_used(const Arena *arena) { return arena->reserved - arena->room; }

void *arena_zeroed(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *memory, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (count)))

// The copy has the bytes just after it to itself, so other threads may load them while this one goes on allocating.
Text arena_text(Arena *arena, Text text);
// These three give terminated strings.
char *arena_string(Arena *arena, Text text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_format_list(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

// Forgets every allocation, and keeps the newest chunk for the next ones.
void arena_reset(Arena *arena);
// Moves the memory of `from`, which becomes empty, so that it lives until `arena` is reset or freed.
void arena_adopt(Arena *arena, Arena *from);
void arena_free(Arena *arena);

#endif
