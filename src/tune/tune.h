// Finds a program's fastest plan by measuring: cut a sample, time the program as written and the default plan, search
// the variants, then time the best of them again and again in turn. docs/commands.md tells it at more length.
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "tune/candidate.h"
#include "tune/trial.h"

typedef struct TuneSettings {
    const Recipe *recipe;
    Plan fixed; // The user's choices, which hold for every candidate. It has no variant.
    uint32_t depth, top;
    int64_t budget; // Microseconds.
    bool exhaustive, skips_bad_rows;
    Interrupt *interrupt;
} TuneSettings;

// Start with the settings, and zeros.
typedef struct Tuning {
    TuneSettings settings;
    Arena arena;
    CandidateList candidates, ranking;
    Candidate *as_written, *by_default; // These may be one.
    uint64_t sample_rows, trials;
    bool repeatable; // Outputs could be compared, so whatever is ranked has been verified.
    double seconds;

    // While it runs.
    int64_t started;
    Course course;
    uint64_t digest; // Of the program as written.
} Tuning;

// `job` is the recipe's, with its externals loaded. False if there is no ranking.
bool tuning_run(Tuning *tuning, const Job *job, Error *error);
void tuning_free(Tuning *tuning);

// The ranking, as a table and as JSON.
void tuning_print(const Tuning *tuning, Buffer *out);
void tuning_print_json(const Tuning *tuning, Buffer *out);

#endif
