// The native engine: an optimised program as compiled code on the worker pool.
#ifndef CODEGEN_NATIVE_H
#define CODEGEN_NATIVE_H

#include "codegen/compiler.h"
#include "rewrite/optimise.h"
#include "runtime/commit.h"

// The C that the program becomes, less the runtime's header. It depends on the fused groups and on the outputs'
// formats, but not on widths, threads or sizes: plans with the same text share one compile.
void native_print(const Optimised *optimised, Buffer *out);

typedef struct Native Native;
typedef struct Pipeline Pipeline;

// NULL if the code is too long to compile. It adds to the program's arena and types.
Native *native_generate(const Optimised *optimised, Error *error);
// Loads the binary that was made of it. If that is empty, it is compiled or found in the cache.
bool native_load(Native *native, Text binary, Error *error);
// Runs to the end of the input, from fresh state each time. `foreigns` has, for each operator of the program as
// written, its C code if it is external. The tally's queues are those of `optimised->program`.
bool native_run(const Native *native, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                Error *error);
// Why it can take no checkpoints, or NULL.
const char *native_unsavable(const Native *native);
void native_free(Native *native);

// For other processes, which are sent the pipeline and a library made of the source, and join the two.
const Pipeline *native_pipeline(const Native *native);
Text native_source(const Native *native);
bool native_link(Library *library, Pipeline *pipeline, Error *error);

#endif
