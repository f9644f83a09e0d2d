// Which stages with state share a thread. The rest have no place: they go with their block to whichever thread is free.
//
// A place is a number that some thread of the pool takes up (see traffic.h). Threads are never bound to processors, so
// the system can still share those fairly among jobs.
#ifndef RUNTIME_PLACEMENT_H
#define RUNTIME_PLACEMENT_H

#include "support/assignment.h"
#include "support/vector.h"

#define TASK_NONE UINT32_MAX

// A queue from one task to another.
typedef struct Passage {
    uint32_t from, to, queue;
    size_t row_bytes;
} Passage;

typedef struct Placement {
    VECTOR(Task) tasks; // Without costs. Where the plan leaves a place open, the run decides as it measures.
    VECTOR(Passage) passages;
    const uint32_t *task_of; // For each fused group, or TASK_NONE.
    uint32_t group_count, place_count;
} Placement;

// Fills in a place for each task, from the seconds of each group and the rows on each queue.
void placement_solve(const Placement *placement, const double *seconds, const uint64_t *queue_rows, uint32_t *places);

#endif
