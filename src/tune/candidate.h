// A candidate is a plan with what its trials have shown. A machine's speed drifts, so candidates are compared only by
// trials of the same round, and every difference here is the logarithm of a ratio.
#ifndef TUNE_CANDIDATE_H
#define TUNE_CANDIDATE_H

#include "tune/outline.h"
#include "tune/trial.h"

typedef enum Metric { METRIC_THROUGHPUT, METRIC_ROWS_PER_PROCESSOR_SECOND, METRIC_LATENCY, METRIC_MEMORY } Metric;

typedef enum Fault {
    FAULT_NONE,
    FAULT_FAILED, // It kept crashing, hanging or running out of memory.
    FAULT_FLAWED, // It did not do what the program as written does, which is a bug in Hirundo.
} Fault;

typedef struct Difference {
    double size, error; // The error is the standard one.
    uint32_t rounds;    // With none, nothing is known.
} Difference;

typedef struct Candidate Candidate;

struct Candidate {
    Outline outline;
    VECTOR(Trial) trials; // Every attempt.
    Fault fault;
    const char *reason;     // For the fault. It may quote the user's data.
    const Profile *profile; // Of its latest whole trial, else of one cut short; or NULL.

    // Its lead over the one that it was last measured against: in the objective, and in throughput.
    bool placed;
    const Candidate *rival; // NULL for the first to be placed.
    Difference lead;
    double speed_lead;

    bool compiled;
    Job *job; // The bench's, while it is being timed.
};

typedef VECTOR(Candidate *) CandidateList;
typedef VECTOR(double) NumberList;

// Sorts the numbers, and interpolates between the two nearest. Zero if there are none.
double numbers_quantile(NumberList numbers, double fraction);

bool candidates_include(CandidateList list, const Candidate *candidate);

// Whether it was part of a round, and has figures.
bool trial_counts(const Trial *trial);
double trial_figure(const Trial *trial, Metric metric);

// Over the trials that count.
NumberList candidate_figures(Arena *arena, const Candidate *candidate, Metric metric);
double candidate_median(const Candidate *candidate, Metric metric);
// The distance between the quartiles of its throughput, as a fraction of the median.
double candidate_spread(const Candidate *candidate);
// Whether it has no fault, has been placed, and has got through the whole sample.
bool candidate_is_sound(const Candidate *candidate);

// By how much `left` exceeds `right`, in the rounds from `since` on. `noise` is how much such a difference usually
// varies from round to round, which a few rounds cannot show for themselves.
Difference candidates_compare(const Candidate *left, const Candidate *right, Metric metric, uint32_t since,
                              double noise);

// Its leads, added up along its rivals.
Difference candidate_standing(const Candidate *candidate);
double candidate_speed_standing(const Candidate *candidate);

#endif
