// The history of tuning runs. It holds measurements, plans, remarks, and the names of the program, its operators and
// their columns; never a row, a path, an address or the program's text. Each function is one transaction on the file at
// `path`. A file that is missing, like a NULL path, is an empty history.
#ifndef TUNE_HISTORY_H
#define TUNE_HISTORY_H

#include "support/json.h"
#include "tune/tune.h"

// All that can be said before tuning: there is no shape, metric, depth or budget yet. The program's fingerprint leaves
// out where its data is.
Subject subject_of(Arena *arena, const Program *program, const Plan *fixed);

// Adds the run, whose number is then put into the result.
bool history_add(const char *path, Tuning *tuning, json_t *result, Error *error);
// The latest runs with the subject's metric and fixed choices, newest first.
bool history_consult(const char *path, Arena *arena, const Subject *subject, PastRunList *runs, Error *error);

typedef struct Memory {
    int64_t run;
    const char *line, *metric;
} Memory;

// The winner of the latest whole run of the program, by this version, on this machine, with the same fixed choices.
// False if there is none, or if anything is in the way.
bool history_recall(const char *path, Arena *arena, const Subject *subject, Memory *memory);

// These give a document for the caller to release, or NULL. The list has the oldest first. A run is named by its
// number, or by its program's file for the latest of that; NULL is the latest of all.
json_t *history_list(const char *path, Error *error);
json_t *history_fetch(const char *path, const char *run, Error *error);

// Keeps so many of the latest runs of each program, machine, metric and fixed choices, and counts those deleted. Whole
// runs are kept before interrupted ones.
bool history_prune(const char *path, int64_t kept, int64_t *count, Error *error);
bool history_forget(const char *path, int64_t run, Error *error);

#endif
