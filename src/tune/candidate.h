// A candidate is a plan with what its trials have shown, and a ranking is the best of them.
#ifndef TUNE_CANDIDATE_H
#define TUNE_CANDIDATE_H

#include "job/job.h"

typedef struct Candidate {
    Plan plan;            // With its variant and block size; with threads only if the user chose them.
    const char *line;     // The plan as text, by which candidates differ.
    uint64_t code;        // A hash of its C.
    VECTOR(double) rates; // Rows a second in each trial, slowest first.
    const char *flaw;     // How it went wrong where the program as written did not; else NULL.
    bool expanded;        // The search has proposed its neighbours.
    Job *job;             // While it is about to be timed.
} Candidate;

typedef VECTOR(Candidate *) CandidateList;

void candidate_add_rate(Arena *arena, Candidate *candidate, double rate);
// The median rate, or zero before any trial.
double candidate_rate(const Candidate *candidate);
// The distance between the quartiles of its rates, as a fraction of the median.
double candidate_spread(const Candidate *candidate);

// The best `count` of those that were timed and have no flaw, best first. Two with one label are both taken only when
// there are too few labels, since graphs are what the ranking is to compare.
CandidateList candidates_rank(Arena *arena, CandidateList candidates, uint32_t count);

#endif
