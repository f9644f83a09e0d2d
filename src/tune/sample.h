// A sample is the first rows of each input, kept in memory and replayed to every trial. The inputs themselves cut and
// decode it, so it ends on a row boundary in any format, and a bad row has its true line number. A replay is never
// paced or live: its inputs advance in step, as files do. Inputs that are `first` are taken whole and count towards no
// limit, unless there are no others.
#ifndef TUNE_SAMPLE_H
#define TUNE_SAMPLE_H

#include "job/job.h"

typedef struct Sample Sample;

typedef struct SampleLimits {
    size_t bytes;     // Of memory, for all inputs together; passed by at most one block.
    int64_t deadline; // On clock_microseconds: stop here, if any row has come,
    int64_t patience; // and here in any case.
} SampleLimits;

// NULL on failure, and if no row came. The job outlives the sample.
Sample *sample_record(const Job *job, SampleLimits limits, Interrupt *interrupt, Error *error);
void sample_free(Sample *sample);

// The rows of its longest input.
size_t sample_length(const Sample *sample);
// Rewinds, and gives a source for each input that ends after at most `rows` rows. They need no closing.
Source **sample_replay(Sample *sample, size_t rows);
// Makes the present replay end at this time on clock_microseconds, and tells whether that cut it short.
void sample_end_at(Sample *sample, int64_t deadline);
bool sample_ended_early(const Sample *sample);

#endif
