#include "runtime/landing.h"

#include "runtime/checkpoint/checkpoints.h"
#include "runtime/gauges.h"
#include "support/memory.h"

#include <stdlib.h>

Runway runway_start(const Pipeline *pipeline, const Surroundings *surroundings, Tally *tally) {
    return (Runway){pipeline, surroundings, commit_create(surroundings, tally), tally,
                    tally->usages ? tally->usages : memory_zeroed(pipeline->group_count, sizeof(Usage))};
}

void runway_free(Runway *runway) {
    commit_free(runway->commit);
    if (!runway->tally->usages) free(runway->usages);
}

// Moves the flight's counts to the tally, and returns the nanoseconds that its stages took.
static int64_t collect_counts(const Runway *runway, Flight *flight) {
    int64_t nanoseconds = 0;
    for (uint32_t i = 0; i < runway->pipeline->queue_count; i++) {
        runway->tally->queue_rows[i] += flight->load.queue_rows[i];
        flight->load.queue_rows[i] = 0;
    }
    for (uint32_t i = 0; i < runway->pipeline->group_count; i++) {
        nanoseconds += flight->usages[i].nanoseconds;
        runway->usages[i].nanoseconds += flight->usages[i].nanoseconds;
        runway->usages[i].state_bytes += flight->usages[i].state_bytes;
        flight->usages[i] = (Usage){0};
    }
    runway->tally->reading_nanoseconds += flight->reading_nanoseconds;
    return nanoseconds;
}

// Empties the load, and returns the bytes that its block gave rise to.
static size_t unload(const Runway *runway, Load *load) {
    const Surroundings *surroundings = runway->surroundings;
    size_t footprint = arena_used(&load->block.arena);
    for (uint32_t i = 0; i < surroundings->output_count; i++) footprint += load->block.pages[i].text.length;
    for (uint32_t i = 0; i < runway->pipeline->batch_count; i++) {
        footprint += load->batches[i].items.length;
        load->batches[i].items.length = load->batches[i].rows = 0;
    }
    block_reset(&load->block, surroundings->input_count, surroundings->output_count);
    load->waiting = false;
    return footprint;
}

bool runway_land(const Runway *runway, Flight *flight, Stopwatch *stopwatch, BlockCost *cost, Error *error) {
    Tally *tally = runway->tally;
    Block *block = &flight->load.block;
    *cost = (BlockCost){.asked = flight->bytes,
                        .bytes = block_largest_chunk(block, runway->surroundings->input_count),
                        .nanoseconds = collect_counts(runway, flight)};
    uint64_t taken = tally->rows_read - tally->rows_shed;
    Checkpoints *checkpoints = runway->surroundings->checkpoints;
    bool written = checkpoints ? checkpoints_commit(checkpoints, runway->commit, block, error)
                               : commit_block(runway->commit, block, error);
    tally->writing_nanoseconds += stopwatch_lap(stopwatch);
    latencies_add(&tally->latencies, (uint64_t)(stopwatch->now - flight->read_at) / 1000,
                  tally->rows_read - tally->rows_shed - taken);
    gauges_show(runway->surroundings->gauges, block, tally);
    cost->footprint = unload(runway, &flight->load);
    return written;
}
