// Turns stretches of items into strands, whose items lie side by side, and back.
#ifndef RUNTIME_TRANSPOSE_H
#define RUNTIME_TRANSPOSE_H

#include "runtime/burst.h"

// Each stretch has `count` items of `size` bytes.
void strands_weave(char *const stretches[STRANDS], size_t count, size_t size, char *woven);
void strands_unweave(const char *woven, size_t count, size_t size, char *const stretches[STRANDS]);

#endif
