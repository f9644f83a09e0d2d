// The values that an expression of an exact type (a bool, integer, time or unscaled decimal) can have, judged from the
// expression alone.
#ifndef ANALYSIS_RANGES_H
#define ANALYSIS_RANGES_H

#include "il/code.h"

typedef struct Bounds {
    Int128 least, greatest;
} Bounds;

Bounds expression_bounds(const Expression *expression);
// Of arithmetic, a shift or a conversion between numbers: whether it succeeds whenever its operands do.
bool arithmetic_is_total(const Expression *expression);

#endif
