// Facts about what travels through a verified graph. Results live in the program's arena.
#ifndef ANALYSIS_FLOW_H
#define ANALYSIS_FLOW_H

#include "il/graph.h"

// For each queue, whether punctuation on it can make any difference. Where it cannot, it need not be sent.
const bool *punctuation_matters(const Graph *graph);

// For each queue, its *grain*: progress on it matters only when it reaches a new multiple of this, or is the end of
// time. Zero where none matters.
const int64_t *progress_grains(const Graph *graph);

// For each queue, whether any `advance` can reach it.
const bool *queues_with_progress(const Program *program);

// If the queue runs from a `partial` towards its aggregate, that aggregate; else NULL.
const Aggregate *summarised_aggregate(const Graph *graph, uint32_t queue);

// Where an operator stands among the replicas that a split opens.
typedef struct Lane {
    uint32_t opener; // The split, or the first source of an input with several; NO_OPERATOR outside any lane.
    uint32_t index, count;
    bool by_block;
} Lane;

// For each operator. A split and its merge stand outside their lanes.
const Lane *lanes_of(const Graph *graph);

#endif
