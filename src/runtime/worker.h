// What one thread does to one block at one stage. The pool decides who does what, and when.
#ifndef RUNTIME_WORKER_H
#define RUNTIME_WORKER_H

#include "runtime/load.h"
#include "runtime/row_finder.h"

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
