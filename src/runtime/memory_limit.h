// A run's limit on the memory of its operators' state. State is tidied by moving it, one stage at a time, so what
// counts is all that is held and a second copy of the largest part.
#ifndef RUNTIME_MEMORY_LIMIT_H
#define RUNTIME_MEMORY_LIMIT_H

#include "runtime/worker.h"

// A limit of zero is none.
bool memory_is_exceeded(size_t limit, const Usage *usages, uint32_t group_count);

// The operator that holds the most of a stage's state, which is of no more use afterwards.
const char *largest_holder(const Stage *stage, StageState *state);

// Gives false.
bool fail_on_memory(size_t limit, const char *holder, size_t held, Error *error);

#endif
