// The system's C compiler: finding it, telling it from others, and running it.
#ifndef CODEGEN_TOOLCHAIN_H
#define CODEGEN_TOOLCHAIN_H

#include "support/buffer.h"
#include "support/error.h"
#include "support/vector.h"

// The compiler's path, or NULL.
const char *toolchain_find(Arena *arena, Error *error);
// Appends all that decides what the compiler makes of a source: its file, the flags and the processor. Runs nothing.
void toolchain_describe(const char *compiler, Buffer *out);
// Builds a shared library with the usual flags and these. What the compiler says goes to the file `log`, and on
// failure into the message.
bool toolchain_run(Arena *arena, const char *compiler, const char *const *arguments, const char *log, Error *error);

#endif
