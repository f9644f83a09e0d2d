// The Sawzall front-end: docs/sawzall.md has the language.
#ifndef FRONTEND_SAWZALL_SAWZALL_H
#define FRONTEND_SAWZALL_SAWZALL_H

#include "il/program.h"

// szl's flags of these names.
typedef struct SawzallOptions {
    const char *table_output; // NULL to echo each emit.
    bool ignore_undefs;
} SawzallOptions;

// The program is usable only if no error was added. Its one input is a blank line, until it is bound.
Program *sawzall_lower(Arena *arena, const SourceFile *file, const SawzallOptions *options, Diagnostics *diagnostics);

#endif
