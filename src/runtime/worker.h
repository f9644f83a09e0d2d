// What one thread does to one block at one stage. The pool decides who does what, and when.
#ifndef RUNTIME_WORKER_H
#define RUNTIME_WORKER_H

#include "runtime/pipeline.h"
#include "runtime/row_finder.h"

typedef struct Ledger Ledger;

// A block on its way through the pipeline.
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

// The bytes that its block has given rise to.
size_t load_footprint(const Load *load, const Pipeline *pipeline, const Surroundings *surroundings);
void load_empty(Load *load, const Pipeline *pipeline, const Surroundings *surroundings);
// Whether a failure of an operator of this rank comes before the one that the load has. `from_same_turn` is whether
// the present turn raised that one.
bool load_would_fail_sooner(const Load *load, uint32_t rank, Stamp stamp, bool from_same_turn);

// What a stage keeps from block to block.
typedef struct StageState {
    void *value;
    Arena arena;
    size_t compact_at; // Bytes of arena.
    bool prepared;     // Of a stage that prepares.
} StageState;

typedef struct Worker {
    Turn turn;       // First, so that a turn leads back to its worker.
    uint32_t number; // In the pool.
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Foreign *const *foreigns;
    void *const *stage_values; // For each stage, its state's.
    uint64_t *queue_rows;      // The load's.
    RowFinder finder;
    Arena scratch; // For the length of one stage.
    const Stage *stage;
    Load *load;
    bool failed; // The load's failure is from the present turn.
} Worker;

static inline Batch *worker_batch(const Worker *worker, uint32_t queue) {
    return &worker->load->batches[worker->pipeline->batch_of[queue]];
}

void worker_run_stage(Worker *worker, const Stage *stage, StageState *state, Load *load);
void worker_free(Worker *worker);

#endif
