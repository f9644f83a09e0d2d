// The running state of an aggregate's folds, in each group. Adding and removing a row take constant time.
// `sample` is the tuple of the folds' distinct arguments for the row in hand.
#ifndef CODEGEN_FOLDS_H
#define CODEGEN_FOLDS_H

#include "codegen/windows.h"

typedef enum Method {
    METHOD_COUNT,       // The group's own count.
    METHOD_KEY,         // The argument is a key, so all the group's rows agree on it.
    METHOD_INTEGER_SUM, // 128 bits.
    METHOD_EXACT_SUM,
    METHOD_PICK,    // Tumbling: the least, greatest, first or last so far.
    METHOD_LIST,    // Tumbling: every value.
    METHOD_TALLY,   // How often each value is in the window.
    METHOD_LADDER,  // Sliding: the rows that may yet be the least or greatest, best first.
    METHOD_RECOUNT, // Sliding: nothing; the result is worked out from the group's rows.
} Method;

typedef struct Accumulator {
    const Fold *fold;
    Method method;
    uint32_t index;   // Of its argument among the keys (METHOD_KEY) or in the sample.
    const char *name; // Its field in the group.
    const Type *type; // Of that field, or NULL.
} Accumulator;

typedef struct Folds {
    Module *module;
    const Aggregate *aggregate;
    VECTOR(Accumulator) all;
    ExpressionList arguments;
    const Type *row; // Sliding: what the group's ring `rows` holds: a record whose field `sample` is the row's.
} Folds;

// Chooses the methods, and adds their fields to the group's.
Folds folds_plan(Module *module, const Aggregate *aggregate, FieldList *group);
// Adds `sample` to `group`, whose `count` does not yet include it. A sliding group's `taken` numbers its rows.
void print_folds_add(Body *body, const Folds *folds);
// Removes the oldest row of a sliding `group`, before it leaves `rows`.
void print_folds_remove(Body *body, const Folds *folds);
// Adds a later summary, `row->value_`, to `group`, whose `count` does not yet include it.
void print_folds_merge(Body *body, const Folds *folds);
// Prints the function `yield`.
void print_folds_yield(Instance *instance, const Folds *folds, Groups groups);

#endif
