// Applies a plan to a program.
#ifndef REWRITE_OPTIMISE_H
#define REWRITE_OPTIMISE_H

#include "il/graph.h"
#include "plan/plan.h"

// What one optimisation did to an operator of the program as written, or why it did nothing.
typedef struct Remark {
    Optimisation optimisation;
    bool applied;
    const char *operator_name;
    const char *reason;
} Remark;

// Operators that run as one loop, each after those that feed it. The first `head_count` take their rows from
// queues; each of the others is called by the one operator that feeds it.
typedef struct Group {
    IndexList members;
    uint32_t head_count;
} Group;

// The operator of the program as written from which another was made.
typedef struct Origin {
    uint32_t node;
    uint32_t replica, replica_count;
} Origin;

typedef struct Optimised {
    const Program *written;
    const Program *program; // With its replicas, splits and merges.
    const Graph *graph;
    const Origin *origins; // For each operator of `program`.
    VECTOR(Group) groups;  // Each after those that feed it.
    Plan plan;             // With the variant, threads and block size filled in.
    VECTOR(Remark) remarks;
} Optimised;

// The result lives in the program's arena, and shares its inputs and outputs. NULL if the plan does not fit it.
const Optimised *optimise(const Program *program, const Plan *plan, Error *error);

#endif
