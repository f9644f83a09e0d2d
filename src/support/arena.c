#include "support/arena.h"

#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES_MIN = 16 << 10, CHUNK_BYTES_MAX = 4 << 20, WIDEST_TEXT_LOAD = 16 };

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

void arena_grow(Arena *arena, size_t size) {
    size_t wanted = arena->reserved * 2;
    if (wanted < CHUNK_BYTES_MIN) wanted = CHUNK_BYTES_MIN;
    if (wanted > CHUNK_BYTES_MAX) wanted = CHUNK_BYTES_MAX;
    if (wanted <= size) wanted = size + 8;
    ArenaChunk *chunk = memory_resize(NULL, sizeof(ArenaChunk) + wanted + TEXT_PADDING);
    if (wanted >= CHUNK_BYTES_MAX) memory_prefer_large_pages(chunk->bytes, wanted);
    chunk->older = arena->chunk;
    chunk->size = wanted;
    *arena = (Arena){.cursor = chunk->bytes, .room = wanted, .chunk = chunk, .reserved = arena->reserved + wanted};
}

void *arena_zeroed(Arena *arena, size_t size) { return memset(arena_allocate(arena, size), 0, size); }

void *arena_copy(Arena *arena, const void *memory, size_t size) {
    void *copy = arena_allocate(arena, size);
    if (size) memcpy(copy, memory, size);
    return copy;
}

Text arena_text(Arena *arena, Text text) {
    char *bytes = arena_allocate(arena, text.length + WIDEST_TEXT_LOAD - 1);
    if (text.length) memcpy(bytes, text.bytes, text.length);
    return (Text){bytes, text.length};
}

char *arena_string(Arena *arena, Text text) {
    char *string = arena_allocate(arena, text.length + 1);
    if (text.length) memcpy(string, text.bytes, text.length);
    string[text.length] = '\0';
    return string;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *string = arena_allocate(arena, size);
    vsnprintf(string, size, format, arguments);
    return string;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return string;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena) {
    ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->size > CHUNK_BYTES_MAX) {
        arena_free(arena);
        return;
    }
    free_chunks(chunk->older);
    chunk->older = NULL;
    *arena = (Arena){.cursor = chunk->bytes, .room = chunk->size, .chunk = chunk, .reserved = chunk->size};
}

void arena_adopt(Arena *arena, Arena *from) {
    ArenaChunk **end = &arena->chunk;
    while (*end) end = &(*end)->older;
    *end = from->chunk;
    arena->reserved += from->reserved;
    *from = (Arena){0};
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunk);
    *arena = (Arena){0};
}
