// A compiled program, as the pool runs it: a list of stages that every block passes in order.
//
// A block carries a batch for each queue, so a queue holds no more than the blocks in flight, and nothing can wait on
// a full one. Different blocks are at different stages at once. Of the lanes after a split by block, each block takes
// one; they share their batches, so such a split and its merge move no rows.
#ifndef RUNTIME_PIPELINE_H
#define RUNTIME_PIPELINE_H

#include "runtime/circuit.h"
#include "runtime/commit.h"
#include "runtime/turn.h"

#define NO_INDEX UINT32_MAX

typedef struct Placement Placement;

typedef enum StageKind {
    STAGE_KERNEL,
    STAGE_DEAL,   // Chooses the block's lane. Its outlets, if it has any, are the lanes' first queues.
    STAGE_REJOIN, // Ends those lanes.
    STAGE_GATHER, // Merges the partitions of a split by key.
    // The rest are a circuit's (see ledger.h).
    STAGE_OPEN,
    STAGE_SECTION,
    STAGE_RECALL,
    STAGE_REPLICA,
    STAGE_CLOSE,
} StageKind;

typedef enum Access {
    ACCESS_FREE,      // Any number of blocks at once.
    ACCESS_EXCLUSIVE, // One block at a time, in any order.
    ACCESS_ORDERED,   // Every block, one at a time, in order.
} Access;

// An operator of a kernel.
typedef struct Member {
    const char *name;
    uint32_t rank;                   // Of two failures in one tick, the lower rank's comes first.
    uint32_t output;                 // Of a sink; else NO_INDEX.
    uint32_t foreign;                // Of an external operator; else NO_INDEX.
    uint32_t table;                  // Of a lookup, the earlier stage whose state it reads; else NO_INDEX.
    uint32_t first_field, end_field; // Its part of the stage's state.
} Member;

typedef struct Stage {
    StageKind kind;
    Access access;
    uint32_t group;      // The fused group that it works for.
    uint32_t deal, lane; // Only blocks that took this lane of that deal pass here; all do if `deal` is NO_INDEX.
    bool ends_lane;
    bool early; // Its input ends with the inputs that are `first`.

    IndexList inlets; // Queues.
    VECTOR(IndexList) outlets;
    size_t item_size;    // STAGE_GATHER
    uint32_t lane_count; // STAGE_DEAL

    uint32_t code; // Its kernel's index in the module, or NO_INDEX.
    Kernel kernel;
    const Type *state_type;
    PieceList pieces; // Of that state.
    bool prepares;    // It is not ordered, but first sets up variables, with which every block's state then begins.
    uint32_t input;   // Of a kernel that begins with a source; else NO_INDEX.
    VECTOR(Member) members;
    uint32_t head_count;

    const Circuit *circuit;
    const Section *section;
} Stage;

// What a batch's rows are.
typedef struct BatchForm {
    const Type *type;
    bool is_entry; // Of a map, as the summaries of most partial aggregates are.
} BatchForm;

typedef struct Pipeline {
    VECTOR(Stage) stages; // A deal is known by its stage's index.
    uint32_t group_count, queue_count;
    const uint32_t *batch_of; // For each queue.
    uint32_t batch_count;
    BatchForm *batch_forms;
    const Kernel *kernels;
    const Type *const *types;
    const Span *sites;
    uint32_t type_count, site_count;
    ClosureKinds closures;
    const char *unsavable; // Why it can take no checkpoints, or NULL.

    uint32_t threads;
    FeedRequest request;
    const Placement *placement; // NULL if any thread runs any stage.
    bool balanced;              // Each block goes to a lane that has room, and not to each in turn.
} Pipeline;

// Runs to the end of input on a pool of threads, from fresh state.
bool pipeline_run(const Pipeline *pipeline, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                  Error *error);

#endif
