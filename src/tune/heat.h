// In a heat a few challengers race the leader, round by round. Clear losers leave after one trial, and the longer one
// stays, the clearer its lead must be.
#ifndef TUNE_HEAT_H
#define TUNE_HEAT_H

#include "tune/contest.h"

enum { HEAT_CHALLENGERS_MAX = 6 };

// The first heat, between the default plan and the program as written. It gives the contest a leader.
void heat_run_first(Contest *contest);
// Places each challenger, and makes the best that won the leader. After the deadline, it ends as soon as one could have
// won.
void heat_run(Contest *contest, CandidateList challengers, int64_t deadline);

#endif
