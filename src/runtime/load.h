// A block on its way through the pipeline, with its batches.
#ifndef RUNTIME_LOAD_H
#define RUNTIME_LOAD_H

#include "runtime/pipeline.h"

typedef struct Ledger Ledger;

typedef struct Load {
    Block block;
    Batch *batches;
    uint64_t *queue_rows; // For each queue, the rows that the block has put on it.
    Ledger *ledger;       // Of the circuit that it is in.
    uint32_t *lanes;      // For each stage that deals, the lane taken.
    bool waiting;         // An operator asked to keep running.
    // With the failure's tick, these say which of two failures comes first.
    uint32_t failure_rank;
    Stamp failure_stamp;
    bool scattered; // Other processes run some of its stages, and may meet failures that this one does not hear of.
} Load;

void load_initialize(Load *load, const Pipeline *pipeline, const Surroundings *surroundings);
void load_free(Load *load, const Pipeline *pipeline, const Surroundings *surroundings);

// The bytes that its block has given rise to.
size_t load_footprint(const Load *load, const Pipeline *pipeline, const Surroundings *surroundings);
void load_empty(Load *load, const Pipeline *pipeline, const Surroundings *surroundings);
// Whether a failure of an operator of this rank comes before the one that the load has. `from_same_turn` is whether
// the present turn raised that one.
bool load_would_fail_sooner(const Load *load, uint32_t rank, Stamp stamp, bool from_same_turn);

#endif
