// The order of the candidates, and the final that settles it. A plan goes ahead of the default only by a lead that is
// beyond the noise; a lesser difference, either way, is a tie, and a tie goes to the default. Plans within the goal's
// limits go ahead of all others.
#ifndef TUNE_RANKING_H
#define TUNE_RANKING_H

#include "tune/contest.h"

// Whether it is too near the default plan to be told from it.
bool ranking_is_tie(const Contest *contest, const Candidate *candidate);
bool ranking_is_ahead(const Contest *contest, const Candidate *left, const Candidate *right);
// The best `count` of those that are sound, best first. Two with one label are both taken only when there are too few
// labels, since graphs are what the ranking is to compare.
CandidateList ranking_of(const Contest *contest, CandidateList candidates, uint32_t count);

// The search picks its leaders partly for their luck, so the final times them afresh, beside the default plan and the
// program as written, for up to so many rounds. It holds three whatever the deadline. Gives the ranking.
CandidateList ranking_settle(Contest *contest, uint32_t count, uint32_t rounds, int64_t deadline);

#endif
