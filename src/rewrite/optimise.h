// Applies a plan to a program.
#ifndef REWRITE_OPTIMISE_H
#define REWRITE_OPTIMISE_H

#include "analysis/regions.h"
#include "plan/plan.h"

typedef struct Placement Placement; // See runtime/placement.h.

// What one optimisation did to an operator of the program as written, or why it did nothing.
typedef struct Remark {
    Optimisation optimisation;
    bool applied;
    const char *operator_name;
    const char *reason;
    uint32_t node;
} Remark;

// A choice that arose while a plan was applied. Every option is safe.
typedef struct Knob {
    Optimisation optimisation;
    uint32_t node; // An operator of the program as lowered.
    const char *key;
    StringList options;
    uint32_t chosen;
} Knob;

// Operators that run as one loop, each after those that feed it. The first `head_count` take their rows from
// queues; each of the others is called by the one operator that feeds it.
typedef struct Group {
    IndexList members;
    uint32_t head_count;
    bool fills_table; // Its one member is a lookup, of which it runs only the second input.

    // Or else operators with static rates, which take turns at flat buffers: all or part of a segment.
    const Region *region;
    const Segment *segment;
    uint64_t periods; // See periods_of.
    uint32_t width;   // Blocks that it may work on at once.
    bool wide;        // It runs in vectors.
} Group;

// The operator of the program as written from which another was made.
typedef struct Origin {
    uint32_t node;
    uint32_t replica, replica_count;
    uint32_t part; // As in Measurement.
} Origin;

typedef struct Optimised {
    const Program *written;
    const Program *rewritten; // Before fission, with the same numbers for those operators (rewrite/rewriting.h).
    const Program *program;   // With its replicas, splits and merges.
    const Graph *graph;
    const Origin *origins;               // For each operator of `program`.
    VECTOR(Group) groups;                // Each after those that feed it.
    Plan plan;                           // With the variant, threads and block size filled in.
    const struct Algorithms *algorithms; // For each operator as written.
    const Placement *placement;          // NULL if no stage keeps to a thread.
    const uint32_t *homes;               // For each group, its rank; NULL for one process.
    VECTOR(Remark) remarks;
    VECTOR(Knob) knobs;
    const char *misfit; // The first of the plan's choices that was not among the options, in words.

    Regions regions;          // Of the program as written.
    uint32_t *segment_widths; // For the first member of each.
    uint32_t *places;         // For each operator as written that is in a region, its index in `program`.
    uint32_t *originals; // For each queue of `program`: an earlier one that carries the same items, or else itself.
} Optimised;

// Whether another operator does this one's work.
static inline bool is_redundant(const Optimised *optimised, uint32_t node) {
    IndexList outputs = optimised->program->operators.items[node].outputs;
    return outputs.count && optimised->originals[outputs.items[0]] != outputs.items[0];
}

// The result lives in the program's arena, and shares its inputs and outputs. NULL if the plan does not fit it.
const Optimised *optimise(const Program *program, const Plan *plan, Error *error);

#endif
