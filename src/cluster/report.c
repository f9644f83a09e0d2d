#include "cluster/report.h"

#include "cluster/failure.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/line_count.h"

#include <string.h>

// The leader may never see the bytes, so it is told of every line.
static void put_inputs(const Surroundings *outside, const Block *block, Buffer *out) {
    for (uint32_t i = 0; i < outside->input_count; i++) {
        const Chunk *chunk = &block->chunks[i];
        if (chunk->bytes.length == 0) continue;
        Text uncounted = {chunk->bytes.bytes + chunk->counted_bytes, chunk->bytes.length - chunk->counted_bytes};
        put_count(out, i + 1);
        put_count(out, block->rows_read[i]);
        put_count(out, outside->sources[i]->textual ? chunk->lines + line_count(uncounted) : 0);
    }
    put_count(out, 0);
}

static void take_inputs(const Surroundings *outside, Perusal *perusal, Block *block) {
    for (uint32_t i; (i = peruse_index(perusal, outside->input_count + 1));) {
        Chunk *chunk = &block->chunks[i - 1];
        block->rows_read[i - 1] = (uint32_t)peruse_count(perusal);
        chunk->lines = peruse_count(perusal);
        chunk->counted_bytes = chunk->bytes.length;
    }
}

static void put_page(const Page *page, Buffer *out) {
    RowEnd previous = {0}, end;
    put_count(out, page->rows_unlisted);
    put_count(out, page->ends.length / sizeof end);
    for (size_t at = 0; at < page->ends.length; at += sizeof end, previous = end) {
        memcpy(&end, page->ends.bytes + at, sizeof end);
        put_count(out, end.tick - previous.tick);
        put_count(out, end.offset - previous.offset);
    }
    put_counted(out, buffer_text(&page->text));
}

static void take_page(Perusal *perusal, Page *page) {
    RowEnd end = {0, page->text.length};
    page->rows_unlisted += peruse_count(perusal);
    for (uint64_t left = peruse_count(perusal); left > 0 && !perusal->broken; left--) {
        end.tick += (uint32_t)peruse_count(perusal);
        end.offset += peruse_count(perusal);
        put_plain(&page->ends, &end, sizeof end);
    }
    buffer_append(&page->text, peruse_text(perusal));
    perusal->broken |= end.offset > page->text.length;
}

static void put_incidents(const Block *block, Buffer *out) {
    put_count(out, block->rejects.count);
    FOR_EACH(reject, block->rejects) {
        put_count(out, reject->input);
        put_count(out, reject->tick);
        put_count(out, reject->start);
        put_count(out, reject->end);
        put_nullable(out, reject->reason);
    }
    put_count(out, block->late_ticks.count);
    FOR_EACH(tick, block->late_ticks) put_count(out, *tick);
    put_count(out, block->stop_tick);
    put_count(out, block->warning_tick);
    put_counted(out, text_of(block->warning_tick == TICK_NONE ? "" : block->warning));
    put_count(out, (uint64_t)block->watermark);
}

static void take_incidents(const Surroundings *outside, Perusal *perusal, Block *block) {
    for (uint64_t left = peruse_count(perusal); left > 0 && !perusal->broken; left--) {
        Reject reject = {.input = peruse_index(perusal, outside->input_count)};
        reject.tick = peruse_index(perusal, TICK_NONE);
        reject.start = peruse_count(perusal);
        reject.end = peruse_index(perusal, block->chunks[reject.input].bytes.length + 1);
        reject.reason = peruse_nullable(perusal, &block->arena);
        VECTOR_PUSH(&block->arena, &block->rejects, reject);
    }
    for (uint64_t left = peruse_count(perusal); left > 0 && !perusal->broken; left--)
        block_note_late(block, peruse_index(perusal, TICK_NONE));
    block_note_stop(block, (uint32_t)peruse_count(perusal));
    uint32_t warned = (uint32_t)peruse_count(perusal);
    block_note_warning(block, warned, peruse_text(perusal));
    block_note_watermark(block, (int64_t)peruse_count(perusal));
}

// Most lanes are not the block's, so only counts that are not zero are sent.
static void put_counts(const Pipeline *pipeline, Flight *flight, Buffer *out) {
    for (uint32_t i = 0; i < pipeline->queue_count; i++) {
        if (!flight->load.queue_rows[i]) continue;
        put_count(out, i + 1);
        put_count(out, flight->load.queue_rows[i]);
        flight->load.queue_rows[i] = 0;
    }
    put_count(out, 0);
    for (uint32_t i = 0; i < pipeline->group_count; i++) {
        if (!flight->usages[i].nanoseconds && !flight->usages[i].state_bytes) continue;
        put_count(out, i + 1);
        put_count(out, (uint64_t)flight->usages[i].nanoseconds);
        put_count(out, flight->usages[i].state_bytes);
        flight->usages[i] = (Usage){0};
    }
    put_count(out, 0);
}

static void take_counts(const Pipeline *pipeline, Perusal *perusal, Flight *flight) {
    for (uint32_t i; (i = peruse_index(perusal, pipeline->queue_count + 1));)
        flight->load.queue_rows[i - 1] += peruse_count(perusal);
    for (uint32_t i; (i = peruse_index(perusal, pipeline->group_count + 1));) {
        flight->usages[i - 1].nanoseconds += (int64_t)peruse_count(perusal);
        flight->usages[i - 1].state_bytes += peruse_count(perusal);
    }
}

static void take_error(Perusal *perusal, Error *error) {
    Text message = peruse_text(perusal);
    if (message.length && !error->message[0]) error_format(error, "%.*s", TEXT_ARGUMENTS(message));
}

static void put_state(const Checkpoints *checkpoints, const Block *block, Buffer *out) {
    if (checkpoints && block->kind == BLOCK_START) put_counted(out, text_of(checkpoints->misfit.message));
    if (!block->snapshot) return;
    put_counted(out, buffer_text(&block->snapshot->archive));
    put_count(out, (uint64_t)block->snapshot->cost);
    put_counted(out, text_of(block->snapshot->fault.message));
    buffer_free(&block->snapshot->archive);
    block->snapshot->cost = 0;
}

// Ranks save side by side, so the slowest sets the cost.
static void take_state(Checkpoints *checkpoints, Perusal *perusal, const Block *block) {
    if (checkpoints && block->kind == BLOCK_START) take_error(perusal, &checkpoints->misfit);
    if (!block->snapshot) return;
    buffer_append(&block->snapshot->archive, peruse_text(perusal));
    int64_t cost = (int64_t)peruse_count(perusal);
    if (cost > block->snapshot->cost) block->snapshot->cost = cost;
    take_error(perusal, &block->snapshot->fault);
}

void report_put(const Traffic *traffic, Flight *flight, Effort effort, Buffer *out) {
    const Surroundings *outside = traffic->surroundings;
    const Block *block = &flight->load.block;
    put_plain(out, &effort, sizeof effort);
    put_count(out, flight->load.waiting);
    failure_put(&flight->load, out);
    put_inputs(outside, block, out);
    for (uint32_t i = 0; i < outside->output_count; i++) put_page(&block->pages[i], out);
    put_incidents(block, out);
    put_counts(traffic->pipeline, flight, out);
    put_state(outside->checkpoints, block, out);
}

Effort report_take(const Traffic *traffic, Perusal *perusal, Flight *flight) {
    const Surroundings *outside = traffic->surroundings;
    Block *block = &flight->load.block;
    Effort effort;
    peruse_plain(perusal, &effort, sizeof effort);
    flight->load.waiting |= peruse_count(perusal) != 0;
    failure_take(traffic->pipeline, perusal, &flight->load);
    take_inputs(outside, perusal, block);
    for (uint32_t i = 0; i < outside->output_count; i++) take_page(perusal, &block->pages[i]);
    take_incidents(outside, perusal, block);
    take_counts(traffic->pipeline, perusal, flight);
    take_state(outside->checkpoints, perusal, block);
    return effort;
}
