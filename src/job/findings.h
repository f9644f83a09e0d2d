// Where a native run's time went, for people. Reading and writing are left out, since a run on a sample does neither.
#ifndef JOB_FINDINGS_H
#define JOB_FINDINGS_H

#include "job/job.h"

// One operator as lowered, with its replicas and parts.
typedef struct Finding {
    const char *name, *kind;
    Measurement measured;
    double share; // Of all operators' time, from 0 to 1.
} Finding;

typedef struct Findings {
    VECTOR(Finding) operators; // In the program's order. Those that a rewrite removed are missing.
    uint64_t rows;             // Read.
    double seconds;
    bool estimated;         // Filters with static rates share their time by an estimate of their work.
    const char *bottleneck; // A few sentences: what holds the job back, and what would help.
} Findings;

// The tally came from job_tally. Within a fused group, times are true only if the plan had a profile (see measure.h).
Findings job_findings(const Job *job, const Tally *tally, Arena *arena);

#endif
