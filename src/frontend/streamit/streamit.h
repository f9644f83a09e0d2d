// The StreamIt front-end: docs/streamit.md.
#ifndef FRONTEND_STREAMIT_STREAMIT_H
#define FRONTEND_STREAMIT_STREAMIT_H

#include "il/program.h"

// Lowers a program and its further source files, which outlive the result. It means nothing after a fault.
Program *streamit_lower(Arena *arena, const SourceFile *file, SourceFileList further, Diagnostics *diagnostics);

#endif
