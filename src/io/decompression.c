// Reads gzip and zstd, with any number of members or frames.
#include "io/compression.h"
#include "io/filter.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP_BYTES_MAX = 1 << 26, ZSTD_BLOCK_HEADER_BYTES = 3, ZSTD_WINDOW_LOG_MAX = 31 };

typedef struct Decompressor {
    Filter filter;
    z_stream gzip;
    ZSTD_DCtx *zstd; // Or NULL.
    size_t expected; // What zstd asks for next.
} Decompressor;

static size_t at_most(size_t count, size_t limit) { return count < limit ? count : limit; }

// These two go one call further, and give NULL or what is wrong.
static const char *advance_gzip(Decompressor *self, Text *in, size_t room, Buffer *out) {
    // Tapes and some tools pad an archive with zeros.
    bool whole = !self->filter.unfinished;
    while (whole && take_byte(in, '\0')) continue;
    if (whole && in->length == 0) return NULL;
    z_stream *gzip = &self->gzip;
    uInt offered = (uInt)at_most(in->length, STEP_BYTES_MAX);
    gzip->next_in = (const Bytef *)in->bytes;
    gzip->avail_in = offered;
    gzip->next_out = (Bytef *)buffer_reserve(out, room);
    gzip->avail_out = (uInt)room;
    int status = inflate(gzip, Z_NO_FLUSH);
    take_bytes(in, offered - gzip->avail_in);
    out->length += room - gzip->avail_out;
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return gzip->msg ? gzip->msg : zError(status);
    self->filter.unfinished = status != Z_STREAM_END;
    if (status == Z_STREAM_END) inflateReset(gzip);
    return NULL;
}

// A call that fails gives nothing, so each gets one block at most, without the next one's header, and room for all of
// it.
static const char *advance_zstd(Decompressor *self, Text *in, Buffer *out) {
    if (in->length == 0) return NULL;
    size_t share = self->expected > ZSTD_BLOCK_HEADER_BYTES ? self->expected - ZSTD_BLOCK_HEADER_BYTES : 1;
    ZSTD_inBuffer from = {in->bytes, at_most(in->length, share), 0};
    ZSTD_outBuffer to = {buffer_reserve(out, ZSTD_DStreamOutSize()), ZSTD_DStreamOutSize(), 0};
    self->expected = ZSTD_decompressStream(self->zstd, &to, &from);
    if (ZSTD_isError(self->expected)) return ZSTD_getErrorName(self->expected);
    take_bytes(in, from.pos);
    out->length += to.pos;
    self->filter.unfinished = self->expected > 0;
    return NULL;
}

static bool decompress(Filter *filter, Text *in, bool ended, size_t wanted, Buffer *out, Error *error) {
    Decompressor *self = (Decompressor *)filter;
    const char *name = self->zstd ? "zstd" : "gzip";
    for (size_t goal = out->length + at_most(wanted, STEP_BYTES_MAX); out->length < goal;) {
        size_t had = in->length, gave = out->length;
        const char *flaw = self->zstd ? advance_zstd(self, in, out) : advance_gzip(self, in, goal - out->length, out);
        if (flaw) return FAIL(error, "its %s data is corrupt, or is not %s (%s)", name, name, flaw);
        if (in->length == had && out->length == gave)
            return !ended || !filter->unfinished || FAIL(error, "its %s data ends early; the file was cut short", name);
    }
    return true;
}

static void decompressor_free(Filter *filter) {
    Decompressor *self = (Decompressor *)filter;
    if (self->zstd)
        ZSTD_freeDCtx(self->zstd);
    else
        inflateEnd(&self->gzip);
    free(self);
}

static Filter *decompressor_create(uint8_t compression) {
    Decompressor *self = memory_zeroed(1, sizeof *self);
    self->filter = (Filter){decompress, decompressor_free, .unfinished = true};
    if (compression == COMPRESSION_ZSTD) self->zstd = ZSTD_createDCtx();
    if (compression == COMPRESSION_ZSTD ? !self->zstd : inflateInit2(&self->gzip, 16 + MAX_WBITS) != Z_OK) abort();
    if (self->zstd)
        ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG_MAX); // As zstd --long writes.
    return &self->filter;
}

// The content wins over a misleading extension, but raw rows may begin with any bytes.
bool choose_decompression(const Evidence *evidence, Filter **filter) {
    static const struct {
        const char *signature;
        uint8_t compression;
    } signatures[] = {{"\x1F\x8B\x08", COMPRESSION_GZIP},
                      {"\x28\xB5\x2F\xFD", COMPRESSION_ZSTD},
                      {"\x50\x2A\x4D\x18", COMPRESSION_ZSTD}}; // A frame to skip, with which pzstd begins.
    uint8_t compression = compression_settle(&evidence->settings->file, evidence->path);
    bool looks = !evidence->settings->file.compression && evidence->format != FORMAT_RAW;
    for (size_t i = 0; looks && i < COUNT_OF(signatures); i++) {
        if (may_yet_begin_with(evidence, text_of(signatures[i].signature))) return false;
        if (text_begins_with(evidence->head, text_of(signatures[i].signature))) compression = signatures[i].compression;
    }
    if (compression > COMPRESSION_NONE) *filter = decompressor_create(compression);
    return true;
}
