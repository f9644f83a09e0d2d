// Sawzall's intrinsics that lean on the system: files, the environment and zlib.
#define ZLIB_CONST

#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/scalar_text.h"
#include "support/files.h"

#include <stdlib.h>
#include <zlib.h>

enum { STEP_BYTES = 1 << 12, GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };

bool builtin_szl_load(Context *context, Text path, Text *result) {
    Error error;
    if (!file_read(context->arena, arena_string(context->arena, path), result, &error))
        return context_fail_text(context, text_of(error.message));
    return result->length <= TEXT_BYTES_MAX || context_fail(context, REASON_TOO_LARGE);
}

bool builtin_szl_environment(Context *context, Text name, Text *result) {
    const char *value = getenv(arena_string(context->arena, name));
    if (!value) return context_fail_format(context, "the environment has no %s", text_excerpt(context->arena, name));
    *result = arena_text(context->arena, text_of(value));
    return true;
}

// The wrapper is "gzip", "zlib" or "bare".
static int window_bits(Text wrapper) {
    return text_is(wrapper, "gzip") ? MAX_WBITS + GZIP_WRAPPER : text_is(wrapper, "bare") ? -MAX_WBITS : MAX_WBITS;
}

// Whether the stream came to its end.
static bool pump(Context *context, z_stream *stream, int (*step)(z_stream *stream, int flush), int flush, Text input,
                 Text *result) {
    ArenaWriter writer = {.arena = context->arena};
    int status = Z_OK;
    stream->next_in = (const Bytef *)input.bytes;
    stream->avail_in = (uInt)input.length;
    while (status == Z_OK && writer.length <= TEXT_BYTES_MAX) {
        stream->next_out = (Bytef *)writer_reserve(&writer, STEP_BYTES);
        stream->avail_out = STEP_BYTES;
        status = step(stream, flush);
        writer.length += STEP_BYTES - stream->avail_out;
    }
    if (!writer_finish_text(&writer, context, result)) return false;
    return status == Z_STREAM_END || context_fail(context, "the compressed data is damaged or incomplete");
}

bool builtin_szl_compress(Context *context, Text bytes, Text wrapper, Text *result) {
    z_stream stream = {0};
    // Out of memory, as in support/memory.h.
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(wrapper), MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    bool done = pump(context, &stream, deflate, Z_FINISH, bytes, result);
    deflateEnd(&stream);
    return done;
}

bool builtin_szl_expand(Context *context, Text bytes, Text wrapper, Text *result) {
    z_stream stream = {0};
    if (inflateInit2(&stream, window_bits(wrapper)) != Z_OK) abort();
    bool gzip = text_is(wrapper, "gzip");
    *result = bytes;
    // As in szl, anything may follow a gzip stream, and the others may be missing altogether.
    bool done = (!gzip && !bytes.length) || pump(context, &stream, inflate, Z_NO_FLUSH, bytes, result);
    if (done && !gzip && stream.avail_in) done = context_fail(context, "more bytes follow the compressed data");
    inflateEnd(&stream);
    return done;
}
