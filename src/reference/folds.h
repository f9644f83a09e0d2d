// An aggregate's folds, worked out afresh from the rows of a group.
#ifndef REFERENCE_FOLDS_H
#define REFERENCE_FOLDS_H

#include "reference/windows.h"

// Windows for the node's aggregate, with these policies. The values of their rows are the folds' samples.
Windows *folds_windows(Node *node, Window policies);
// The samples of the frame's row, on the heap. NULL on failure.
void *folds_sample(const Windows *windows, Frame *frame);
// Hides from each fold the oldest of these rows that looks to it like the retracted one.
void folds_retract(const Windows *windows, HeldList rows, const Held *retracted);
// Whether any fold still sees the row.
bool folds_see(const Windows *windows, const Held *held);

// What `yield` may depend on besides the rows.
typedef struct FoldSetting {
    int64_t start, end; // Of a window in event time.
    const void *probe;  // The row that asks.
} FoldSetting;

// What the aggregate yields for these rows, oldest first, on the heap. NULL on failure.
const void *folds_row(const Windows *windows, HeldList rows, FoldSetting setting);

#endif
