// The real bench. It compiles several plans at once, and times one at a time, each trial in a child process; the two
// never overlap, so none of its threads is alive at a fork. An input may still have threads that read ahead, but a
// replay only decodes, which takes none of their locks.
#ifndef TUNE_RIG_H
#define TUNE_RIG_H

#include "runtime/platform.h"
#include "tune/bench.h"

typedef struct Rig {
    Bench bench;
    Arena *arena; // For outlines, reasons and profiles.
    const Recipe *recipe;
    Plan fixed; // The user's choices.
    CandidateList ready;

    Course course;
    const Candidate *patient; // Its trials are never cut short.
    int64_t time_limit;       // Microseconds for a trial.

    Health health;         // The record that trials are held to.
    bool has_record;       // Until then, they only add to it.
    uint32_t disturbances; // In a row.

    Cluster *cluster;   // Or NULL.
    uint32_t restarts;  // Of its ranks,
    uint32_t fruitless; // and those since a trial last went well.
    Error grievance;    // The cause of the latest.
    bool abandoned;     // They did not help, so tuning ends as if it were interrupted.
} Rig;

// The caller sets the course and the time limit.
Rig rig_create(Arena *arena, const Recipe *recipe, Plan fixed, Interrupt *interrupt);
// Makes trials run there. It has been started.
void rig_use_cluster(Rig *rig, Cluster *cluster);
// A fresh job with this plan, for the caller to free; NULL if it does not fit.
Job *rig_plan_job(const Rig *rig, const Plan *plan, Error *error);
// Lets go of the sample and the compiled code.
void rig_free(Rig *rig);

#endif
