// Prediction from similar runs: Algorithms 8 and 9 of the Hirundo paper. Past runs are sorted by how much their
// program, graph, schema, depth and machine are like this one's. The plans of the most alike are carried over to this
// graph, block by block, and sorted by their average lead.
#ifndef TUNE_PREDICT_H
#define TUNE_PREDICT_H

#include "tune/outline.h"

// What a tuning run is of.
typedef struct Subject {
    const char *program, *machine; // Fingerprints.
    const char *shape;             // See shape_of.
    const char *schema;            // The types of the inputs' columns.
    const char *metric;            // The goal, as text.
    const char *fixed;             // The user's choices, as a plan's line.
    uint32_t processors, depth;
    int64_t budget; // Microseconds.
} Subject;

typedef struct PastPlan {
    const char *line;
    double lead; // Over the default, less its error.
} PastPlan;

typedef struct PastRun {
    int64_t number;
    Subject subject;
    bool finished, interrupted; // Its search; see SearchEnd.
    VECTOR(PastPlan) plans;     // The best few, with the winner first.
} PastRun;

typedef VECTOR(PastRun) PastRunList;

typedef struct Prediction {
    VECTOR(Plan) plans; // The likeliest first.
    // The first plan won a run of this very program on this machine, whose search went as far as this one could.
    bool familiar;
} Prediction;

// The kind and operator of each block, as in "SCSV@0 F@1 SI@2".
const char *shape_of(Arena *arena, OperatorBlocks blocks);

// `past` has the runs with the subject's metric and fixed choices, newest first. `standard` is the default plan's.
Prediction predict(Arena *arena, const Subject *subject, const Outline *standard, PastRunList past, uint32_t count);

#endif
