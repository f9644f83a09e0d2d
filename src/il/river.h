// River as text: docs/river.md has the grammar.
#ifndef IL_RIVER_H
#define IL_RIVER_H

#include "il/program.h"

// Reports what it cannot read, and goes on. The program is usable only if no error was added; it is not yet verified.
Program *river_parse(Arena *arena, const SourceFile *file, Diagnostics *diagnostics);
// Parsing the text gives the same program, which prints as the same text. Operators keep their order.
void river_print(const Program *program, Buffer *out);
// Checks every rule of docs/river.md, for programs from any front-end or rewrite. The engines assume that it passed.
bool river_verify(const Program *program, Diagnostics *diagnostics);

#endif
