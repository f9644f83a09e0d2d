// Compiles C with the system's compiler ($HIRUNDO_CC, else cc) and loads it, through a cache under
// $XDG_CACHE_HOME/hirundo that is keyed by the source, the flags, the compiler and the processor.
// Any number of threads and processes may use it at once.
#ifndef CODEGEN_COMPILER_H
#define CODEGEN_COMPILER_H

#include "codegen/library.h"
#include "support/buffer.h"

bool compiler_is_available(void);
// Whether generated code would take minutes to compile.
bool source_is_too_long(Text source);
// These return NULL on failure, with the compiler's own words in the message.
Library *library_from_source(Text source, Error *error);
// A user's file, which may include hirundo_udop.h and headers beside it.
Library *library_from_file(const char *path, Error *error);

// For other hosts. These append a library's bytes. A `target` is a processor_level, or NULL for this very processor.
bool binary_from_source(Text source, const char *target, Buffer *out, Error *error);
bool binary_from_file(const char *path, const char *target, Buffer *out, Error *error);
bool binary_is_cached(Text source, const char *target);
// Caches what another host has compiled.
void binary_adopt(Text source, const char *target, Text binary);

#endif
