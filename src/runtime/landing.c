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

Landing runway_land(const Runway *runway, Flight *flight, Stopwatch *stopwatch, Error *error) {
    Tally *tally = runway->tally;
    Block *block = &flight->load.block;
    Landing landing = {.kind = block->kind,
                       .waiting = flight->load.waiting,
                       .cost = {.asked = flight->bytes,
                                .bytes = block_largest_chunk(block, runway->surroundings->input_count),
                                .nanoseconds = collect_counts(runway, flight)}};
    uint64_t taken = tally->rows_read - tally->rows_shed;
    Checkpoints *checkpoints = runway->surroundings->checkpoints;
    landing.written = checkpoints ? checkpoints_commit(checkpoints, runway->commit, block, error)
                                  : commit_block(runway->commit, block, error);
    tally->writing_nanoseconds += stopwatch_lap(stopwatch);
    latencies_add(&tally->latencies, (uint64_t)(stopwatch->now - flight->read_at) / 1000,
                  tally->rows_read - tally->rows_shed - taken);
    gauges_show(runway->surroundings->gauges, block, tally);
    landing.cost.footprint = load_footprint(&flight->load, runway->pipeline, runway->surroundings);
    load_empty(&flight->load, runway->pipeline, runway->surroundings);
    return landing;
}
