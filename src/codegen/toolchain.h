// The system's C compiler: finding it, telling it from others, and running it.
#ifndef CODEGEN_TOOLCHAIN_H
#define CODEGEN_TOOLCHAIN_H

#include "support/buffer.h"
#include "support/error.h"
#include "support/vector.h"

// Appends this processor's model and features.
void processor_describe(Buffer *out);
// The widest family of processors, as -march names it, whose code this one runs; empty if none is known.
const char *processor_level(void);
// Whether it is a level of this architecture.
bool processor_level_is_known(const char *level);

// The compiler's path, or NULL.
const char *toolchain_find(Arena *arena, Error *error);
// Appends all that decides what the compiler makes of a source: its file, the flags and the processor. Runs nothing.
// A target is a processor_level, or NULL for this very processor.
void toolchain_describe(const char *compiler, const char *target, Buffer *out);
// Builds a shared library with the usual flags and these. What the compiler says goes to the file `log`, and on
// failure into the message.
bool toolchain_run(Arena *arena, const char *compiler, const char *target, const char *const *arguments,
                   const char *log, Error *error);

#endif
