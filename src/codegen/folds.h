// The running state of an aggregate's folds, in each group. All zeros is a group with no rows.
// `sample` is the tuple of all that the folds need of the row in hand, each distinct expression once.
#ifndef CODEGEN_FOLDS_H
#define CODEGEN_FOLDS_H

#include "codegen/windows.h"

// How rows leave a group.
typedef enum Departure {
    DEPARTURE_NONE,   // They never do, and summaries merge. The caller keeps the group's `count`.
    DEPARTURE_OLDEST, // The caller keeps the samples in the group's ring `rows`, and numbers them by its `taken`.
    DEPARTURE_ANY,    // By retraction. The caller keeps the group's `count`.
} Departure;

#define NO_GUARD UINT32_MAX

typedef struct Method Method;

typedef struct Accumulator {
    const Fold *fold;
    const Method *method;
    uint32_t guard;  // Where its filter is in the sample, or NO_GUARD.
    uint32_t index;  // Of its argument in the sample; or among the keys, if it is one.
    IndexList order; // Where its sort keys are in the sample.
    const Type *order_type;
    const char *name;    // Its field in the group.
    const Type *type;    // Of that field, or NULL.
    bool borrows;        // The field is an earlier accumulator's.
    const Type *repeats; // If it counts equal values: the map in the field NAME_repeats, to {count, order}.
} Accumulator;

typedef struct Folds {
    Module *module;
    const Aggregate *aggregate;
    Departure departure;
    Algorithms algorithms; // For DEPARTURE_OLDEST.
    VECTOR(Accumulator) all;
    ExpressionList arguments; // The sample's.
    IndexList guards;         // For each of those, the filter that it is evaluated under.
    IndexList counted;        // The filters whose rows the group counts, in the fields `passed` and a number.
    const Type *row;          // DEPARTURE_OLDEST: what the ring holds: a record whose field `sample` is the row's.
} Folds;

// These choose the methods, and add their fields to the group's. The first is for groups that only grow.
Folds folds_plan(Module *module, const Aggregate *aggregate, FieldList *group);
Folds folds_plan_for(const Instance *instance, Departure departure, FieldList *group);
// Whether the aggregate merges summaries whose rows may have arrived in any order. Adding then needs `number`, the
// row's place in that order, and merging needs `shift`, by which the other summary's numbers are short.
bool summaries_interleave(const Aggregate *aggregate);
// Whether, even so, some fold must have its rows and summaries in order.
bool folds_need_order(const Folds *folds);
// Whether some fold counts the repeats of each value, as those of distinct values do.
bool folds_count_repeats(const Folds *folds);
// Declares `sample`.
void print_folds_sample(Body *body, const Folds *folds);
// Adds `sample` to `group`, whose count does not yet include it. One that goes into a ring has been kept already.
void print_folds_add(Body *body, const Folds *folds);
// Removes from `group` the oldest row, before it leaves `rows`; or, for DEPARTURE_ANY, `sample`.
void print_folds_remove(Body *body, const Folds *folds);
// Adds a later summary to `group`, whose `count` does not yet include it. `other` is C for it, with `->` or `.` after.
void print_folds_merge(Body *body, const Folds *folds, const char *other);
// Half of that: for the folds that count repeats, or for the others.
void print_folds_merge_half(Body *body, const Folds *folds, const char *other, bool repeats);
// These two are for the folds that count repeats. The first undoes a merge; the second copies their fields, shallowly.
void print_repeats_withdrawal(Body *body, const Folds *folds, const char *other);
void print_repeats_move(Body *body, const Folds *folds, const char *to, const char *from);
// Binds the folds' results for `entry` and `group`, in a body with the aggregate's scope.
void print_folds_results(Body *body, const Folds *folds);
// Prints the function `yield`.
void print_folds_yield(Instance *instance, const Folds *folds, Groups groups);

#endif
