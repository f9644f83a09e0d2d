#include "runtime/block.h"

#include "support/memory.h"

#include <stdlib.h>

void block_initialize(Block *block, uint32_t input_count, uint32_t output_count) {
    *block = (Block){
        .chunks = memory_zeroed(input_count, sizeof(Chunk)),
        .rows_read = memory_zeroed(input_count, sizeof(uint32_t)),
        .pages = memory_zeroed(output_count, sizeof(Page)),
        .horizon = INT64_MAX,
        .watermark = INT64_MIN,
        .stop_tick = TICK_NONE,
        .warning_tick = TICK_NONE,
        .failure = {.tick = TICK_NONE},
    };
}

void block_reset(Block *block, uint32_t input_count, uint32_t output_count) {
    arena_reset(&block->arena);
    block->ends_early = false;
    block->snapshot = NULL;
    block->watermark = INT64_MIN;
    block->waiting_since = 0;
    block->stored_read = 0;
    block->horizon = INT64_MAX;
    for (uint32_t i = 0; i < input_count; i++) {
        block->chunks[i].bytes.length = block->chunks[i].lines = block->chunks[i].counted_bytes = 0;
        block->chunks[i].places.length = 0;
        block->chunks[i].ends_time = false;
        block->chunks[i].shed = (Shed){0};
        block->chunks[i].extent = (Extent){0};
        block->rows_read[i] = 0;
    }
    for (uint32_t i = 0; i < output_count; i++)
        block->pages[i].text.length = block->pages[i].ends.length = block->pages[i].rows_unlisted = 0;
    block->late_ticks = (IndexList){0};
    block->rejects.items = NULL;
    block->rejects.count = block->rejects.capacity = 0;
    block->failure = (Failure){.tick = TICK_NONE};
    block->stop_tick = block->warning_tick = TICK_NONE;
}

size_t block_largest_chunk(const Block *block, uint32_t input_count) {
    size_t largest = 0;
    for (uint32_t i = 0; i < input_count; i++)
        if (block->chunks[i].bytes.length > largest) largest = block->chunks[i].bytes.length;
    return largest;
}

void block_note_watermark(Block *block, int64_t time) {
    if (time > block->watermark) block->watermark = time;
}

void block_note_late(Block *block, uint32_t tick) {
    IndexList *ticks = &block->late_ticks;
    if (!ticks->count || ticks->items[ticks->count - 1] != tick) VECTOR_PUSH(&block->arena, ticks, tick);
}

void block_free(Block *block, uint32_t input_count, uint32_t output_count) {
    for (uint32_t i = 0; i < input_count; i++) {
        buffer_free(&block->chunks[i].bytes);
        buffer_free(&block->chunks[i].places);
    }
    for (uint32_t i = 0; i < output_count; i++) {
        buffer_free(&block->pages[i].text);
        buffer_free(&block->pages[i].ends);
    }
    free(block->chunks);
    free(block->rows_read);
    free(block->pages);
    arena_free(&block->arena);
}

void block_note_stop(Block *block, uint32_t tick) {
    if (tick < block->stop_tick) block->stop_tick = tick;
}

void block_note_warning(Block *block, uint32_t tick, Text warning) {
    if (tick >= block->warning_tick) return;
    block->warning_tick = tick;
    block->warning = arena_string(&block->arena, warning);
}
