#include "runtime/worker.h"

#include "runtime/ledger.h"
#include "runtime/thread.h"
#include "runtime/value.h"

#include <stdlib.h>
#include <string.h>

enum { COMPACTION_BYTES_MIN = 1 << 20, SLACKS_IN_A_LIMIT = 16 };

static Worker *worker_of(Turn *turn) { return (Worker *)turn; }

void turn_fail(Turn *turn, uint32_t member, Stamp stamp) {
    Worker *worker = worker_of(turn);
    Load *load = worker->load;
    const Member *failed = &worker->stage->members.items[member];
    turn->preparing = false;
    turn->halted |= member < worker->stage->head_count;
    if (!load_would_fail_sooner(load, failed->rank, stamp_as(stamp, ITEM_ROW), worker->failed)) return;
    load->block.failure =
        (Failure){stamp_tick(stamp), worker->pipeline->sites[turn->site], failed->name, turn->context.reason};
    load->failure_rank = failed->rank;
    load->failure_stamp = stamp_as(stamp, ITEM_ROW);
    turn->last_tick = stamp_tick(stamp);
    worker->failed = true;
}

static void add_reject(Turn *turn, Reject reject) {
    Worker *worker = worker_of(turn);
    Block *block = &worker->load->block;
    reject.reason = turn->context.reason;
    VECTOR_PUSH(&block->arena, &block->rejects, reject);
    if (!worker->surroundings->rejects && reject.tick < turn->last_tick) turn->last_tick = reject.tick;
}

void turn_reject(Turn *turn, uint32_t input, Stamp stamp) {
    add_reject(turn, (Reject){.input = input, .tick = stamp_tick(stamp)});
}

void turn_note_late(Turn *turn, Stamp stamp) { block_note_late(&worker_of(turn)->load->block, stamp_tick(stamp)); }

void turn_stop(Turn *turn, Stamp stamp) { block_note_stop(&worker_of(turn)->load->block, stamp_tick(stamp)); }

void turn_warn(Turn *turn, Stamp stamp, Text warning) {
    block_note_warning(&worker_of(turn)->load->block, stamp_tick(stamp), warning);
}

PlainRows turn_plain_rows(Turn *turn) { return row_finder_next(&worker_of(turn)->finder); }

bool turn_convert(Turn *turn, const Type *type, Text part, void *value) {
    const Source *source = worker_of(turn)->finder.source;
    return source->convert(source, &turn->context, type, part, value);
}

const int64_t *turn_read_column(Turn *turn, uint32_t part, const Type *type) {
    return row_finder_read_column(&worker_of(turn)->finder, &turn->context, part, type);
}

RowReading turn_decode(Turn *turn, uint32_t tick, const uint32_t *bounds, void *row) {
    Worker *worker = worker_of(turn);
    Block *block = &worker->load->block;
    RowFinder *finder = &worker->finder;
    uint32_t input = worker->stage->input;
    size_t start = bounds ? row_finder_offset_of(finder, bounds) : finder->offset, end = start;
    Decoded decoded = finder->source->decode(finder->source, &turn->context, &block->chunks[input], &end, row);
    if (!bounds) finder->offset = end;
    if (decoded != DECODED_BAD) return decoded == DECODED_ROW ? ROW_READ : ROW_NONE_LEFT;
    add_reject(turn, (Reject){.input = input, .tick = tick, .start = start, .end = end});
    return ROW_REJECTED;
}

void turn_note_rows_read(Turn *turn, uint32_t count) {
    Worker *worker = worker_of(turn);
    Chunk *chunk = &worker->load->block.chunks[worker->stage->input];
    worker->load->block.rows_read[worker->stage->input] = count;
    chunk->lines = worker->finder.lines;
    chunk->counted_bytes = worker->finder.counted_bytes;
}

void turn_encode(Turn *turn, uint32_t member, const void *row, Stamp stamp) {
    Worker *worker = worker_of(turn);
    const Sink *sink = worker->surroundings->sinks[worker->stage->members.items[member].output];
    sink->encode(sink, &turn->context, row, stamp_kind(stamp), &turn->pages[member]->text);
}

static Batch **batches_of(const Worker *worker, IndexList queues) {
    Batch **batches = ARENA_ARRAY(&worker->load->block.arena, Batch *, queues.count);
    for (uint32_t i = 0; i < queues.count; i++) batches[i] = worker_batch(worker, queues.items[i]);
    return batches;
}

static void connect_turn(Worker *worker) {
    const Stage *stage = worker->stage;
    Block *block = &worker->load->block;
    Turn *turn = &worker->turn;
    uint32_t *widths = ARENA_ARRAY(&block->arena, uint32_t, stage->outlets.count);
    turn->outlet_widths = widths;
    turn->inlets = batches_of(worker, stage->inlets);
    turn->outlets = ARENA_ARRAY(&block->arena, Batch **, stage->outlets.count);
    turn->rows = ARENA_ARRAY(&block->arena, uint64_t, stage->outlets.count);
    for (uint32_t i = 0; i < stage->outlets.count; i++) {
        turn->outlets[i] = batches_of(worker, stage->outlets.items[i]);
        widths[i] = stage->outlets.items[i].count;
    }
    turn->pages = ARENA_ARRAY(&block->arena, Page *, stage->members.count);
    turn->foreigns = ARENA_ARRAY(&block->arena, Foreign *, stage->members.count);
    turn->tables = ARENA_ARRAY(&block->arena, const void *, stage->members.count);
    for (uint32_t i = 0; i < stage->members.count; i++) {
        const Member *member = &stage->members.items[i];
        if (member->output != NO_INDEX) turn->pages[i] = &block->pages[member->output];
        if (member->table != NO_INDEX) turn->tables[i] = worker->stage_values[member->table];
        if (member->foreign != NO_INDEX) turn->foreigns[i] = worker->foreigns[member->foreign];
    }
    if (stage->input != NO_INDEX)
        row_finder_start(&worker->finder, worker->surroundings->sources[stage->input], &block->chunks[stage->input]);
}

// State is never freed piecemeal: when its arena has doubled, what is live moves to a new one. Rows in flight may
// still point into the old arena, but only those of this block and earlier ones, so it goes when this block does.
static void compact(const Type *type, StageState *state, Block *block, size_t memory_limit) {
    size_t limit = memory_limit ? memory_limit : SIZE_MAX, held = arena_used(&state->arena);
    size_t slack = limit / SLACKS_IN_A_LIMIT < COMPACTION_BYTES_MIN ? limit / SLACKS_IN_A_LIMIT : COMPACTION_BYTES_MIN;
    // With no room for the copy, the run will stop at this block.
    if (held < state->compact_at + slack || held > limit / 2) return;
    Arena fresh = {0};
    value_relocate(&fresh, type, state->value);
    arena_adopt(&block->arena, &state->arena);
    state->arena = fresh;
    state->compact_at = 2 * arena_used(&fresh);
}

static void count_rows(Worker *worker, uint32_t queue) {
    worker->queue_rows[queue] += worker_batch(worker, queue)->rows;
}

// After a failure the next block tries again, since the first to come need not be the run's first.
static bool prepare(Worker *worker, StageState *state) {
    Turn *turn = &worker->turn;
    turn->state = memset(state->value, 0, worker->stage->state_type->size);
    turn->state_arena = &state->arena;
    turn->preparing = true;

    worker->stage->kernel(turn);
    value_share(worker->stage->state_type, state->value);
    state->prepared = turn->preparing;
    turn->preparing = false;
    return state->prepared;
}

static void begin_turn(Worker *worker) {
    const Stage *stage = worker->stage;
    Block *block = &worker->load->block;
    Turn *turn = &worker->turn;
    turn->context.arena = &block->arena;
    turn->context.clock = block->clock;
    turn->context.horizon = block->horizon;
    turn->context.waiting = turn->halted = worker->failed = false;
    turn->starting = block->kind == BLOCK_START;
    turn->ending = stage->early ? block->ends_early : block->kind == BLOCK_END;
    turn->end_of_time = stage->input != NO_INDEX && block->chunks[stage->input].ends_time;
    turn->last_tick = block->failure.tick;
    turn->serial = 0;
    turn->watermark = INT64_MIN;

    turn->stack_limit = (uintptr_t)__builtin_frame_address(0) - THREAD_STACK_BYTES / 2;
    turn->types = worker->pipeline->types;
}

static void run_kernel(Worker *worker, StageState *state) {
    const Stage *stage = worker->stage;
    Block *block = &worker->load->block;
    Turn *turn = &worker->turn;
    connect_turn(worker);
    if (stage->prepares && !state->prepared && !prepare(worker, state)) return;
    // Any other stage takes blocks out of order, so what its rows point to must last as long as their own block.
    bool remembers = stage->access == ACCESS_ORDERED;
    turn->state = remembers ? state->value : arena_copy(&block->arena, state->value, stage->state_type->size);
    turn->state_arena = remembers ? &state->arena : &block->arena;

    stage->kernel(turn);

    block_note_watermark(block, turn->watermark);
    worker->load->waiting |= turn->context.waiting;
    for (uint32_t i = 0; i < stage->outlets.count; i++) {
        worker->queue_rows[stage->outlets.items[i].items[0]] += turn->rows[i];
        FOR_EACH(queue, stage->outlets.items[i]) count_rows(worker, *queue);
    }
    if (remembers && block->failure.tick == TICK_NONE)
        compact(stage->state_type, state, block, worker->surroundings->memory_limit);
}

void worker_run_stage(Worker *worker, const Stage *stage, StageState *state, Load *load) {
    worker->stage = stage;
    worker->load = load;
    worker->queue_rows = load->queue_rows;
    begin_turn(worker);
    switch (stage->kind) {
    case STAGE_KERNEL: run_kernel(worker, state); return;
    case STAGE_OPEN: circuit_open(worker, state); return;
    case STAGE_SECTION: section_run_ordered(worker, state); return;
    case STAGE_RECALL: section_recall(worker, state); return;
    case STAGE_REPLICA: section_run_replica(worker); return;
    case STAGE_CLOSE: circuit_close(worker); return;
    default: break;
    }
    FOR_EACH(outlet, stage->outlets) {
        uint32_t queue =
            outlet->items[stage->kind == STAGE_DEAL ? load->lanes[stage - worker->pipeline->stages.items] : 0];
        if (stage->kind == STAGE_GATHER)
            batch_merge((const Batch *const *)batches_of(worker, stage->inlets), stage->inlets.count, stage->item_size,
                        worker_batch(worker, queue));
        count_rows(worker, queue);
    }
}

void worker_free(Worker *worker) {
    context_free(&worker->turn.context);
    row_finder_free(&worker->finder);
    arena_free(&worker->scratch);
}
