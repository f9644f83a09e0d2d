// Whether an operator's rows only add to totals, so that they could do it in any order or in parts. An *update* is
//     $v = $v + x;                                       or with +%, min or max, and either operand first
//     if !contains($m, k) { $m[k] = c; }  $m[k] = $m[k] + x;
//     if contains($m, k) { $m[k] = $m[k] + x; } else { $m[k] = x; }
//     $m[k] = (contains($m, k) ? $m[k] : c) + x;
// where `k` and `x` read nothing that rows change, and `c` is a literal or, with min and max, `x`.
// Results live in the program's arena.
#ifndef ANALYSIS_UPDATES_H
#define ANALYSIS_UPDATES_H

#include "il/program.h"

typedef struct Update {
    const Statement *guard, *whole; // The statements that make it up; the first may be NULL.
    const Statement *assignment;
    uint32_t variable; // Among the definition's.
    ExpressionKind operation;
    const Expression *key; // NULL unless the variable is a map.
    const Expression *operand;
    const Expression *seed; // What a new entry starts as; NULL if that is the operand.
} Update;

typedef struct Updates {
    VECTOR(Update) all;
    const char *refutation; // Why the order of rows matters, or NULL.
} Updates;

// Of an operator with a definition.
Updates find_updates(const Program *program, const Operator *node);

#endif
