// A run's limit on the memory of its operators' state. State is tidied by moving it, one stage at a time, so what
// counts is all that is held and a second copy of the largest part.
#ifndef RUNTIME_MEMORY_LIMIT_H
#define RUNTIME_MEMORY_LIMIT_H

#include "runtime/traffic.h"

// A limit of zero is none.
bool memory_is_exceeded(size_t limit, const Usage *usages, uint32_t group_count);

// Names the operator that holds the most, and gives false. No thread may be at work, and the state is of no more use.
bool fail_on_largest_state(const Traffic *traffic, Error *error);
// Likewise, where the holder is known.
bool fail_on_memory(size_t limit, const char *holder, size_t held, Error *error);

#endif
