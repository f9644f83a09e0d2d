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
} Course;

typedef struct Trial {
    double seconds;
    uint64_t rows_read;
    uint64_t digest; // Of the hash of each output in turn, and of the rejects.
} Trial;

// A trial that was interrupted means nothing.
bool trial_run(const Job *job, const Course *course, Trial *trial, Error *error);

#endif
