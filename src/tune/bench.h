// All that the search needs of the world: what a plan comes to, what it costs, and the time. tune/rig.h is the real
// bench; a table of costs will do as well.
#ifndef TUNE_BENCH_H
#define TUNE_BENCH_H

#include "tune/candidate.h"

typedef struct Bench Bench;

struct Bench {
    uint32_t processors; // So many compiles take as long as one.
    // Lays the user's choices over the plan, and outlines it. False if it does not fit the program.
    bool (*outline)(Bench *bench, Plan plan, Outline *outline, Error *error);
    // Makes each ready to be timed, or gives it a fault. Any others need not stay ready.
    void (*prepare)(Bench *bench, CandidateList candidates);
    // One attempt at a trial. The error is set unless it was done or cut short.
    Trial (*measure)(Bench *bench, Candidate *candidate, Error *error);
    int64_t (*clock)(Bench *bench); // In microseconds.
    bool (*is_interrupted)(Bench *bench);
};

// Attempts at a trial or a compile: the first, and three more.
enum { ATTEMPTS_MAX = 4 };

#endif
