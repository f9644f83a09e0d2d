// The ways to keep a fold up to date. A method sees only the rows that pass the fold's filter and, if the fold's
// `repeats` are counted for it, only one of each value: folds.c attends to both.
#ifndef CODEGEN_FOLD_METHODS_H
#define CODEGEN_FOLD_METHODS_H

#include "codegen/folds.h"

// One accumulator of `group`, in the code being printed. The last five are C.
typedef struct Folding {
    Body *body;
    Module *module;
    const Folds *folds;
    const Accumulator *accumulator;
    const Fold *fold;
    const char *place, *repeats; // Its fields.
    const char *count;           // The rows that it has seen.
    const char *value, *order;   // The argument in hand, and the tuple of its sort keys.
} Folding;

// Any but `result` may be NULL.
struct Method {
    const Type *(*declare)(Module *module, const Folds *folds, const Accumulator *accumulator);
    // A condition that is false if the value in hand cannot matter; or NULL.
    const char *(*admits)(const Folding *folding);
    void (*add)(const Folding *folding);
    void (*remove)(const Folding *folding);
    // `other` is the same field of a later summary, which has seen some rows.
    void (*merge)(const Folding *folding, const char *other);
    // Unless the fold is a count or a list, it has seen some rows.
    const char *(*result)(const Folding *folding);
};

// fold_sums.c
const Method *method_for_sum(const Fold *fold);
// fold_picks.c
extern const Method method_pick, method_numbered_pick, method_extremes;
// fold_queues.c
extern const Method method_ladder, method_stacks, method_rescan, method_recount, method_fresh_sum;
// fold_lists.c
extern const Method method_list, method_repeats, method_sorted, method_histogram, method_tallied_histogram;
// fold_ranking.c
extern const Method method_ranking;

static inline bool fold_picks(FoldKind kind) {
    return fold_is_extreme(kind) || kind == FOLD_FIRST || kind == FOLD_LAST;
}

// Whether a newer value takes the place of an older one.
const char *c_beats(const Folding *folding, const char *newer, const char *older);
// The record {value, number}.
const Type *declare_numbered(Module *module, const Folds *folds, const Accumulator *accumulator);
// Zero for none, as is one that no list can reach.
uint32_t fold_limit(const Fold *fold);
// The lesser of a count and the fold's limit.
const char *c_limited(const Folding *folding, const char *count);
// Adds a value of another summary, if the method admits it.
void print_replay(Folding folding, const char *value, const char *order);
// A copy of the value that may enter the state.
const char *print_kept(const Folding *folding, const Type *type, const char *value);
// Declares the fold's result as a list of `count` items, which are yet to be set.
const char *print_result_list(const Folding *folding, const char *count);

// The type of a Tree (runtime/tree.h) of these items.
const Type *tree_of(Module *module, const Type *item);
// The name of a Precedes for records of this type: by their tuple `order`, and then by any field `number`. `keys` has
// the directions; without it they ascend.
const char *c_ordering(Module *module, const Type *item, const SortKey *keys);

#endif
