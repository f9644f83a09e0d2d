// A trial is one timed run on the sample. Its outputs are formatted as usual, and then hashed instead of written.
#ifndef TUNE_TRIAL_H
#define TUNE_TRIAL_H

#include "tune/sample.h"

// What all trials share.
typedef struct Course {
    Sample *sample;
    size_t length; // The rows to take from each of its inputs.
    bool skips_bad_rows;
    Interrupt *interrupt;
    int64_t cutoff; // Microseconds after which the input ends early, unless zero.
    Tally *tally;   // NULL, or from job_tally, for the trial to fill.
} Course;

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_CUT_SHORT, // It has a speed, but no output to compare.
    // No fault of the plan.
    OUTCOME_INTERRUPTED,
    OUTCOME_DISTURBED,
    OUTCOME_KILLED,
    // The plan's, if they recur.
    OUTCOME_CRASHED,
    OUTCOME_HUNG,
    OUTCOME_TOO_LARGE,
    OUTCOME_FAILED,
    OUTCOME_DIFFERED,
} Outcome;

// As the history spells it.
const char *outcome_name(Outcome outcome);

typedef struct Trial {
    Outcome outcome;
    uint32_t round; // Trials of one round ran side by side, and can be compared. Zero is none.
    double seconds, processor_seconds;
    double latency;  // Seconds that 99 rows in 100 did not exceed.
    uint64_t memory; // Bytes that it added to the peak of its process.
    uint64_t rows_read;
    uint64_t digest; // Of the hash of each output in turn, and of the rejects.
    bool whole;      // It got through the sample, so the digest holds whatever became of the timing.
} Trial;

// In this process. A trial that was interrupted means nothing.
bool trial_run(const Job *job, const Course *course, Trial *trial, Error *error);

#endif
