// How each template is to be run. Code generation only follows these; rewrite/algorithms.c decides.
#ifndef REWRITE_ALGORITHMS_H
#define REWRITE_ALGORITHMS_H

#include "il/program.h"

// How overlapping windows avoid working through each row once for every window.
typedef enum WindowMethod {
    WINDOW_SUBTRACT,   // Rows are kept. Sums take back each that leaves, and extremes keep a monotonic queue.
    WINDOW_RECOMPUTE,  // Rows are kept, and sums and extremes go through them for each result.
    WINDOW_TWO_STACKS, // Extremes of rows, or all the folds of panes, come from two stacks.
    WINDOW_PANES,      // Only subtotals are kept, and each window merges its own.
} WindowMethod;

// All zeros is what a straightforward engine would do.
typedef struct Algorithms {
    WindowMethod window;
    bool rescans;       // WINDOW_SUBTRACT: the window is so short that extremes look through it all the same.
    bool direct;        // An array, indexed by the key, leads to the groups.
    bool nested;        // A join keeps each side's rows in one queue, and tries them all.
    bool fetches_ahead; // A lookup heads a loop, where it sees its rows coming.
} Algorithms;

// A sum, average or deviation that counts every row.
static inline bool fold_only_adds(const Fold *fold) {
    return !fold->distinct && (fold->kind == FOLD_SUM || fold->kind == FOLD_WRAPPING_SUM ||
                               fold->kind == FOLD_AVERAGE || fold->kind == FOLD_SQUARED_DEVIATIONS);
}

static inline bool fold_is_extreme(FoldKind kind) { return kind == FOLD_MINIMUM || kind == FOLD_MAXIMUM; }

// The most rows that a pane can have, if windows by count are to begin and end only between panes.
int64_t pane_rows(const Window *window);

// How many positions a part of a key takes in the direct array. For wide types that is a guess, and any odd one is
// safe.
enum { DIRECT_RANGE_WIDE = 1031 };
uint32_t direct_range(const Type *type);

#endif
