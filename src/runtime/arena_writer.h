// Builds a result of unknown length in an arena's free room, so that it needs no second pass and no second copy.
// Nothing else may allocate from the arena until the result is finished or given up. Start with {.arena = arena}.
#ifndef RUNTIME_ARENA_WRITER_H
#define RUNTIME_ARENA_WRITER_H

#include "runtime/scalars.h"

typedef struct ArenaWriter {
    Arena *arena;
    size_t length;
} ArenaWriter;

// Returns where `extra` more bytes go; the arena's padding lies after them. The caller adds to `length`.
ALWAYS_INLINE char *writer_reserve(ArenaWriter *writer, size_t extra) {
    Arena *arena = writer->arena;
    size_t needed = writer->length + extra + sizeof(uint64_t); // Finishing rounds the length up.
    if (UNLIKELY(needed >= arena->room)) {
        const char *written = arena->cursor;
        arena_grow(arena, needed * 2);
        if (writer->length) __builtin_memcpy(arena->cursor, written, writer->length);
    }
    return arena->cursor + writer->length;
}

// The text is padded.
ALWAYS_INLINE void writer_append(ArenaWriter *writer, Text text) {
    text_copy_padded(writer_reserve(writer, text.length), text);
    writer->length += text.length;
}

// Takes in what was written up to `end`, since the last writer_reserve.
ALWAYS_INLINE void writer_advance(ArenaWriter *writer, const char *end) {
    writer->length = (size_t)(end - writer->arena->cursor);
}

ALWAYS_INLINE Text writer_finish(ArenaWriter *writer) {
    return (Text){arena_allocate(writer->arena, writer->length), writer->length};
}

// Likewise, for a text of the program's, which fails if it is too long.
ALWAYS_INLINE bool writer_finish_text(ArenaWriter *writer, Context *context, Text *result) {
    if (UNLIKELY(writer->length > TEXT_BYTES_MAX)) return context_fail(context, REASON_TOO_LARGE);
    *result = writer_finish(writer);
    return true;
}

#endif
