// Opens a program's inputs and outputs. The settings outlive what is opened.
#ifndef IO_OPEN_H
#define IO_OPEN_H

#include "io/inference.h"
#include "runtime/commit.h"
#include "runtime/foreign.h"

typedef struct Framing Framing; // See framing.h.

// The format that the settings name, else the one of the path's extension, else FORMAT_AUTOMATIC: an input's content
// then decides, and an output is CSV.
Format format_settle(const EndpointSettings *settings);
// Why rows of this type cannot be read or written in the format, or NULL if they can.
const char *format_obstacle(Arena *arena, Format format, const Type *row);

// What is wrong with the delimiter, the time zone or the like; or NULL.
const char *settings_obstacle(Arena *arena, const EndpointSettings *settings, Direction direction);

// These return NULL on failure.
Source *source_open(const EndpointSettings *settings, Error *error);
// The same, for an input that the survey may have begun to read. The survey outlives the source.
Source *source_open_surveyed(const EndpointSettings *settings, Survey *survey, Error *error);
Source *source_open_ticks(const EndpointSettings *settings);
// An input whose rows come from the user's C code.
Source *source_open_foreign(const EndpointSettings *settings, const ForeignSpecification *specification, Error *error);
// What those two have as their `decode`. They need only the settings.
Decoded ticks_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row);
Decoded foreign_source_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row);
// Settles the format of `settings`, checks them, and gives the sink what does not depend on where its bytes go: its
// settings, encoder, times and header. `framing`, all zeros, learns how its rows end. All four outlive the sink.
bool sink_prepare(Sink *sink, EndpointSettings *settings, Framing *framing, Buffer *header, Error *error);
// Creates or empties the file.
Sink *sink_open(const EndpointSettings *settings, Error *error);
// What such a sink has as its `encode`. It needs only the settings and the times.
void sink_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);

#endif
