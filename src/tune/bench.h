// The bench enters candidates, compiles them several at once, and times them one at a time. Compiling and timing
// never overlap.
#ifndef TUNE_BENCH_H
#define TUNE_BENCH_H

#include "tune/tune.h"

// The time, on clock_microseconds, when this share of the budget is gone.
int64_t bench_deadline(const Tuning *tuning, double share);
bool bench_is_interrupted(const Tuning *tuning);

// Enters the plan, with the user's choices laid over it, or finds the candidate that is the same plan. Sets `*is_new`
// to tell which. NULL if the plan does not fit the program.
Candidate *bench_enter(Tuning *tuning, Plan plan, bool *is_new, Error *error);
// Makes each ready to be timed, or gives it a flaw.
void bench_prepare(Tuning *tuning, CandidateList candidates);
// Runs one trial of a prepared candidate, and notes its rate or its flaw.
void bench_time(Tuning *tuning, Candidate *candidate);
// Frees the compiled code of each.
void bench_release(CandidateList candidates);

#endif
