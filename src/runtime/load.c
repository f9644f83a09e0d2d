#include "runtime/load.h"

#include "support/memory.h"

#include <stdlib.h>

void load_initialize(Load *load, const Pipeline *pipeline, const Surroundings *surroundings) {
    *load = (Load){.batches = memory_zeroed(pipeline->batch_count, sizeof(Batch)),
                   .queue_rows = memory_zeroed(pipeline->queue_count, sizeof(uint64_t)),
                   .lanes = memory_zeroed(pipeline->stages.count, sizeof(uint32_t))};
    block_initialize(&load->block, surroundings->input_count, surroundings->output_count);
}

void load_free(Load *load, const Pipeline *pipeline, const Surroundings *surroundings) {
    block_free(&load->block, surroundings->input_count, surroundings->output_count);
    for (uint32_t i = 0; i < pipeline->batch_count; i++) buffer_free(&load->batches[i].items);
    free(load->batches);
    free(load->queue_rows);
    free(load->lanes);
}

size_t load_footprint(const Load *load, const Pipeline *pipeline, const Surroundings *surroundings) {
    size_t footprint = arena_used(&load->block.arena);
    for (uint32_t i = 0; i < surroundings->output_count; i++) footprint += load->block.pages[i].text.length;
    for (uint32_t i = 0; i < pipeline->batch_count; i++) footprint += load->batches[i].items.length;
    return footprint;
}

void load_empty(Load *load, const Pipeline *pipeline, const Surroundings *surroundings) {
    for (uint32_t i = 0; i < pipeline->batch_count; i++) load->batches[i].items.length = load->batches[i].rows = 0;
    block_reset(&load->block, surroundings->input_count, surroundings->output_count);
    load->waiting = false;
}

bool load_would_fail_sooner(const Load *load, uint32_t rank, Stamp stamp, bool from_same_turn) {
    if (stamp_tick(stamp) != load->block.failure.tick) return stamp_tick(stamp) < load->block.failure.tick;
    if (rank != load->failure_rank) return rank < load->failure_rank;
    // One operator fails in order, but its partitions take their turns out of order.
    return !from_same_turn && stamp < load->failure_stamp;
}
