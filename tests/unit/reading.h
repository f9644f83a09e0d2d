// Reads inputs as an engine does, and describes what came, for the tests of formats, framing and connectors.
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "unit.h"

#include "il/types.h"
#include "io/open.h"
#include "runtime/scalars.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define RECORD(types, ...) type_record(types, (Field[]){__VA_ARGS__}, COUNT_OF(((Field[]){__VA_ARGS__})))
#define FIELD(field_name, field_type) ((Field){.name = (field_name), .type = (field_type)})

// A file that vanishes when it is closed.
typedef struct Scratch {
    int descriptor;
    char path[32];
} Scratch;

static inline Scratch scratch_of(int descriptor) {
    Scratch scratch = {.descriptor = descriptor};
    assert_true(descriptor >= 0);
    snprintf(scratch.path, sizeof scratch.path, "/proc/self/fd/%d", descriptor);
    return scratch;
}

static inline Scratch scratch_file(Text contents) {
    Scratch scratch = scratch_of(memfd_create("scratch", MFD_CLOEXEC));
    assert_true(descriptor_write(scratch.descriptor, contents));
    return scratch;
}

// Appends a line for each row: its value, or "bad: " and the reason. Returns the number of rows.
static inline uint32_t describe_chunk(const Source *source, const Chunk *chunk, Buffer *out) {
    Arena arena = {0};
    Context context = {.arena = &arena};
    void *row = arena_allocate(&arena, source->settings->row->size);
    size_t offset = 0;
    uint32_t rows = 0;
    for (Decoded decoded; (decoded = source->decode(source, &context, chunk, &offset, row)) != DECODED_END; rows++) {
        if (decoded == DECODED_ROW)
            value_print(source->settings->row, row, out);
        else
            buffer_format(out, "bad: %s", context.reason);
        buffer_append_byte(out, '\n');
    }
    arena_free(&arena);
    return rows;
}

// Reads to the end, and closes the source.
static inline void describe_source(Source *source, FeedRequest request, Buffer *out) {
    Feed *feed = feed_create(&source, 1, NULL);
    Block block;
    Error error;
    block_initialize(&block, 1, 0);
    FeedStatus status;
    while ((status = feed_next(feed, request, &block, &error)) == FEED_ROWS) {
        uint32_t rows = describe_chunk(source, &block.chunks[0], out);
        assert_true(request.rows == 0 || (rows > 0 && rows <= request.rows));
    }
    if (status == FEED_FAILED) buffer_format(out, "failed: %s", error.message + strcspn(error.message, ":") + 1);
    block_free(&block, 1, 0);
    feed_free(feed);
    source_close(source);
}

static inline Source *open_or_fail(const EndpointSettings *settings) {
    Error error;
    Source *source = source_open(settings, &error);
    if (!source) fail_msg("%s", error.message);
    return source;
}

static inline const char *describe_file(Arena *arena, EndpointSettings settings, Text contents, FeedRequest request) {
    Scratch file = scratch_file(contents);
    settings.path = file.path;
    Buffer out = {0};
    describe_source(open_or_fail(&settings), request, &out);
    close(file.descriptor);
    const char *description = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return description;
}

// The same, through a pipe that delivers one byte at a time.
static inline const char *describe_trickle(Arena *arena, EndpointSettings settings, Text contents) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    Scratch reading_end = scratch_of(ends[0]);
    settings.path = reading_end.path;
    Source *source = open_or_fail(&settings);
    Buffer out = {0};
    for (size_t i = 0; i < contents.length; i++) {
        assert_int_equal(write(ends[1], contents.bytes + i, 1), 1);
        Offer offer;
        Error error;
        Chunk chunk = {0};
        if (source->methods->offer(source, (Demand){.bytes = 100, .rows = SIZE_MAX}, &offer, &error) && offer.rows)
            source->methods->take(source, offer.rows, &chunk);
        describe_chunk(source, &chunk, &out);
        buffer_free(&chunk.bytes);
    }
    close(ends[0]);
    close(ends[1]);
    describe_source(source, (FeedRequest){.bytes = 100}, &out);
    const char *description = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return description;
}

static inline void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}

#endif
