// Finds a program's best plan by measuring: record a sample, fit a trial's length to the budget, search, and hold the
// final. docs/tuning.md tells it at more length.
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "tune/rig.h"
#include "tune/search.h"

typedef enum Phase { PHASE_SAMPLING, PHASE_COMPILING, PHASE_SEARCHING, PHASE_RANKING } Phase;

typedef struct Tuning Tuning;

typedef struct TuneSettings {
    const Recipe *recipe;
    Plan fixed;       // The user's choices, which hold for every candidate. It has no variant.
    Cluster *cluster; // Started, if those have hosts; else NULL.
    Goal goal;
    Subject subject; // It has the depth and the budget. Its shape is filled in.
    PastRunList past;
    uint32_t top;
    bool exhaustive, skips_bad_rows;
    Interrupt *interrupt;
    void (*observe)(void *data, const Tuning *tuning); // At each new phase and after each trial, unless NULL.
    void *observer;
} TuneSettings;

// Start with the settings, and zeros; then leave it where it is.
struct Tuning {
    TuneSettings settings;
    Arena arena;
    Rig rig;
    Contest contest;
    Phase phase;
    int64_t started;
    double written_seconds; // Of a trial of the program as written.

    CandidateList ranking;
    SearchEnd search_end;
    bool predicted, interrupted;
    uint64_t sample_rows;
    double seconds;
};

// `job` is the recipe's, with its externals loaded. False if there is no ranking.
bool tuning_run(Tuning *tuning, const Job *job, Error *error);
// The part of that which needs only an open contest, on any bench, with `started` by its clock. Sets the ranking.
void tuning_search(Tuning *tuning);
void tuning_free(Tuning *tuning);

#endif
