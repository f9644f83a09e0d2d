// A decoder is the half of a source that turns chunks into rows, for bytes of one layout. A source whose files or
// connections each have their own header keeps a decoder for each, and names it as their chunks' `part`.
#ifndef IO_DECODING_H
#define IO_DECODING_H

#include "io/formats.h"
#include "runtime/feed.h"

typedef struct Decoder {
    Source source; // Of the methods it has only `find_row`.
    Layout layout;
    atomic_uint oddities; // For the layout, unless it is given others.
} Decoder;

// Leaves the layout for opening_advance to settle. The label outlives the decoder.
void decoder_start(Decoder *decoder, const EndpointSettings *settings, Format format, const char *label);
// Once the layout is settled, and before any chunk.
void decoder_settle(Decoder *decoder);
// One like it, for the end of a file, whose rows are bad for looking like totals.
Decoder *decoder_for_total(Arena *arena, const Decoder *decoder);

// A source's `decode` and `find_row`. They go by the chunk's part, or else the source must itself be a decoder.
Decoded decoder_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row);
size_t decoder_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows);
// As a source's `delay`, among these whole rows.
double decoder_delay(const Decoder *decoder, Text rows, size_t *cursor);

#endif
