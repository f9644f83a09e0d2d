// The input at TICKS_PATH: empty rows without end, which drive a program that reads nothing. Each lies in its chunk as
// a run of zeros, as long as the settings' `items`, so that a block holds fewer rows where each means more work.
#include "io/open.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t row_size(const Source *source) { return source->settings->items ? source->settings->items : 1; }

static bool ticks_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    (void)error;
    size_t rows = (demand.bytes - 1) / row_size(source) + 1;
    *offer = (Offer){.rows = demand.closing ? 0 : rows, .ended = demand.closing, .descriptor = -1};
    return true;
}

static void ticks_take(Source *source, size_t rows, Chunk *chunk) {
    size_t size = rows * row_size(source);
    memset(buffer_reserve(&chunk->bytes, size), 0, size);
    chunk->bytes.length = size;
}

static size_t ticks_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows) {
    size_t left = (chunk->bytes.length - offset) / row_size(source);
    return offset + (rows < left ? rows : left) * row_size(source);
}

Decoded ticks_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row) {
    (void)context;
    if (*offset >= chunk->bytes.length) return DECODED_END;
    memset(row, 0, source->settings->row->size);
    *offset += row_size(source);
    return DECODED_ROW;
}

// One tick is like another, and it is the feed that counts them.
#define POSITION "ticks 1"

static void ticks_tell(Source *source, Buffer *position) {
    (void)source;
    buffer_append(position, text_of(POSITION));
}

static bool ticks_resume(Source *source, Text position, Error *error) {
    return text_is(position, POSITION) ||
           FAIL(error, "cannot resume %s: the checkpoint has a position in another kind of input", source->label);
}

static void ticks_close(Source *source) { free(source); }

Source *source_open_ticks(const EndpointSettings *settings) {
    static const SourceMethods methods = {.offer = ticks_offer,
                                          .take = ticks_take,
                                          .find_row = ticks_find_row,
                                          .close = ticks_close,
                                          .tell = ticks_tell,
                                          .resume = ticks_resume};
    Source *source = memory_zeroed(1, sizeof *source);
    *source = (Source){.methods = &methods, .settings = settings, .decode = ticks_decode, .label = settings->name};
    return source;
}
