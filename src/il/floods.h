// A cycle runs until it is dry, within one tick, so nothing can hold it back. To keep one that never dries, or that
// multiplies its rows, from taking all memory, both engines limit the rows that one of its queues is given meanwhile.
#ifndef IL_FLOODS_H
#define IL_FLOODS_H

#include "il/graph.h"

#define FLOOD_ROWS 4194304
#define REASON_FLOOD                                                                                                   \
    "a queue of this cycle was given more than 4194304 rows in one tick; if the cycle does end, give one of its "      \
    "operators the annotation Unwatched"

// Whether the limit holds in the component. It does not if one of the members is @Unwatched, or all have rates.
bool component_is_limited(const Graph *graph, const Component *component);

// Whether the queue is read in the component that writes it. The limit is checked when its writer is to take a row.
bool queue_is_on_cycle(const Graph *graph, uint32_t queue);

#endif
