// The SPADE front-end: docs/spade.md has the language.
#ifndef FRONTEND_SPADE_SPADE_H
#define FRONTEND_SPADE_SPADE_H

#include "il/program.h"

// Lowers a program to River, with `parameters` as %1, %2 and so on. Reports every fault that it can find; the
// program is usable only if no error was added.
Program *spade_lower(Arena *arena, const SourceFile *file, StringList parameters, Diagnostics *diagnostics);

// Appends the source again as a program that lowers to the same graph from any folder, needs no parameters, and has
// the annotation @Plan("plan") in place of any earlier one.
void spade_print_with_plan(Arena *arena, const SourceFile *file, StringList parameters, const char *plan, Buffer *out);

#endif
