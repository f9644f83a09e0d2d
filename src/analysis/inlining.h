// Puts small functions in the place of their calls, so that their arithmetic can be seen and done on vectors. The copy
// computes the same values, but does not count the depth of those calls.
#ifndef ANALYSIS_INLINING_H
#define ANALYSIS_INLINING_H

#include "il/code.h"

// The handler's own locals keep their indexes.
const Function *handler_inlined(Arena *arena, const Function *handler);

#endif
