#include "io/compression.h"

#include "io/connector.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { PIECE_BYTES = 128 << 10, GZIP_WINDOW = 16 + MAX_WBITS, GZIP_MEMORY_LEVEL = 8 };

static const struct {
    const char *extension;
    uint8_t compression;
} extensions[] = {
    {".gz", COMPRESSION_GZIP}, {".gzip", COMPRESSION_GZIP}, {".zst", COMPRESSION_ZSTD}, {".zstd", COMPRESSION_ZSTD}};

static uint8_t compression_of_path(const char *path) {
    const char *dot = path && !path_is_address(path) ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (text_equal_folded(text_of(dot), text_of(extensions[i].extension))) return extensions[i].compression;
    return COMPRESSION_AUTOMATIC;
}

uint8_t compression_settle(const FileOptions *options, const char *path) {
    return options->compression ? options->compression : compression_of_path(path);
}

Text path_without_compression(const char *path) {
    return compression_of_path(path) ? (Text){path, (size_t)(strrchr(path, '.') - path)} : text_of(path);
}

struct Compressor {
    z_stream gzip;
    ZSTD_CCtx *zstd; // Or NULL.
    Buffer piece;    // The libraries get pieces of one size, so that they cannot cut their blocks by our writes.
};

// With sound arguments, the libraries fail only for lack of memory.
Compressor *compressor_create(uint8_t compression) {
    Compressor *compressor = memory_zeroed(1, sizeof *compressor);
    if (compression == COMPRESSION_ZSTD) {
        compressor->zstd = ZSTD_createCCtx();
        if (!compressor->zstd) abort();
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    } else if (deflateInit2(&compressor->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                            Z_DEFAULT_STRATEGY) != Z_OK) {
        abort();
    }
    return compressor;
}

static void compress_gzip(z_stream *gzip, Text piece, bool last, Buffer *out) {
    gzip->next_in = (const Bytef *)piece.bytes;
    gzip->avail_in = (uInt)piece.length;
    do {
        gzip->next_out = (Bytef *)buffer_reserve(out, PIECE_BYTES);
        gzip->avail_out = PIECE_BYTES;
        deflate(gzip, last ? Z_FINISH : Z_NO_FLUSH);
        out->length += PIECE_BYTES - gzip->avail_out;
    } while (gzip->avail_out == 0);
    if (last) deflateReset(gzip);
}

static void compress_zstd(ZSTD_CCtx *zstd, Text piece, bool last, Buffer *out) {
    ZSTD_inBuffer from = {piece.bytes, piece.length, 0};
    size_t left = 0;
    do {
        ZSTD_outBuffer to = {buffer_reserve(out, PIECE_BYTES), PIECE_BYTES, 0};
        left = ZSTD_compressStream2(zstd, &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left)) abort();
        out->length += to.pos;
    } while (last ? left > 0 : from.pos < from.size);
}

static void compress_piece(Compressor *compressor, bool last, Buffer *out) {
    if (compressor->zstd)
        compress_zstd(compressor->zstd, buffer_text(&compressor->piece), last, out);
    else
        compress_gzip(&compressor->gzip, buffer_text(&compressor->piece), last, out);
    compressor->piece.length = 0;
}

void compressor_add(Compressor *compressor, Text bytes, Buffer *out) {
    while (bytes.length) {
        size_t room = PIECE_BYTES - compressor->piece.length;
        buffer_append(&compressor->piece, take_bytes(&bytes, bytes.length < room ? bytes.length : room));
        if (compressor->piece.length == PIECE_BYTES) compress_piece(compressor, false, out);
    }
}

void compressor_finish(Compressor *compressor, Buffer *out) { compress_piece(compressor, true, out); }

void compressor_free(Compressor *compressor) {
    if (!compressor) return;
    if (compressor->zstd)
        ZSTD_freeCCtx(compressor->zstd);
    else
        deflateEnd(&compressor->gzip);
    buffer_free(&compressor->piece);
    free(compressor);
}
