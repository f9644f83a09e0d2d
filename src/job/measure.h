// What the tally of a native run says about the program's operators.
#ifndef JOB_MEASURE_H
#define JOB_MEASURE_H

#include "job/job.h"

// An empty tally with room for all that a run of the job can count. After job_plan, if the job is to have a plan.
Tally job_tally(const Job *job, Arena *arena);

// The processor seconds of each operator of job_graph. Only whole groups are timed, so the time of a fused one is
// shared out as in the plan's profile, or else by its members' rows and a guess at their work. For true figures, run
// with fusion off.
const double *job_operator_seconds(const Job *job, const Tally *tally, Arena *arena);

// The same for each operator as lowered and each of its parts, with the splits and merges that serve it. The tally came
// from job_tally.
const Profile *job_profile(const Job *job, const Tally *tally, Arena *arena);

#endif
