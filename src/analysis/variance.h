// What in an operator's `on work` *varies* from one firing to the next, given that it has no state: the items, and all
// that is computed from them or assigned under a condition on them. The rest is the same in every firing, so firings
// can run side by side in the elements of vectors.
#ifndef ANALYSIS_VARIANCE_H
#define ANALYSIS_VARIANCE_H

#include "il/program.h"

typedef struct Variance {
    const Function *work; // With small functions inlined. The rest is about this.
    bool *locals;
    const char *obstacle; // Why firings cannot share vectors, or NULL.
    bool linear;          // Each output is a constant plus multiples of the inputs, which are floats of its own type.
    // If the code is short and all arithmetic: how many locals carry a varying value round a loop. Each is a chain of
    // steps that wait for one another, so a processor gains by having other firings to do meanwhile.
    uint32_t chains;
} Variance;

Variance variance_of(Arena *arena, const Definition *definition);

// Spares thousands of instances of one definition from being analysed each. All zeros is empty.
typedef struct VarianceMemo {
    VECTOR(const Definition *) definitions;
    VECTOR(Variance) variances;
} VarianceMemo;

Variance variance_recalled(Arena *arena, VarianceMemo *memo, const Definition *definition);
bool expression_varies(const Variance *variance, const Expression *expression);
// Whether it, or anything nested in it, emits or has to do with a varying value.
bool statement_varies(const Variance *variance, const Statement *statement);

// The number that is all there is to a type, inside any records of one field; else NULL.
const Type *sole_number(const Type *type);

#endif
