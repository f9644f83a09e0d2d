// Chooses which plans get a first trial. The space is never listed: after the uniform widths, the search looks at the
// neighbours of the best candidate whose neighbours it has not seen, and so on until its time is up.
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include "tune/tune.h"

// Goes on past the deadline while there are too few candidates to fill the ranking, or if it is to be exhaustive.
// `compile_time` is how long one round of compiling has been seen to take.
void search_plans(Tuning *tuning, const Program *program, int64_t deadline, int64_t compile_time);

#endif
