// Writes gzip and zstd. The bytes depend only on what was written and on where members end, not on the sizes of writes.
#ifndef IO_COMPRESSION_H
#define IO_COMPRESSION_H

#include "runtime/endpoint.h"

// What the option says, else the path's extension, else COMPRESSION_AUTOMATIC.
uint8_t compression_settle(const FileOptions *options, const char *path);
// The path without a last extension that names a compression.
Text path_without_compression(const char *path);

typedef struct Compressor Compressor;

// For COMPRESSION_GZIP or COMPRESSION_ZSTD.
Compressor *compressor_create(uint8_t compression);
// These append whatever is ready to be written.
void compressor_add(Compressor *compressor, Text bytes, Buffer *out);
// Ends the member or frame, so that all so far is a whole archive. Later bytes begin another.
void compressor_finish(Compressor *compressor, Buffer *out);
// Does nothing with NULL.
void compressor_free(Compressor *compressor);

#endif
