// Chooses which plans race. First come those that the history predicts and the one that the default plan's profile
// suggests; then their best meets the next best, which are the moves from it that promise most for the time they take.
// A move that needs a compile takes far longer than one that does not, and one that lost before promises less.
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include "tune/contest.h"
#include "tune/predict.h"

typedef struct SearchSettings {
    uint32_t depth;
    uint32_t top; // It goes on past the deadline while there are too few plans for a ranking of this length.
    int64_t deadline;
    bool exhaustive; // Every variant races, and there is no deadline.
    Prediction prediction;
} SearchSettings;

typedef enum SearchEnd {
    SEARCH_STOPPED,   // By the deadline or an interrupt.
    SEARCH_FINISHED,  // No move was left that promised anything.
    SEARCH_CONFIRMED, // The winner of a familiar run held its own, so only the choices that depend on data were
                      // retried.
} SearchEnd;

// The contest is open.
SearchEnd search_run(Contest *contest, const SearchSettings *settings);

#endif
