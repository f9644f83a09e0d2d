// A circuit's first and last stages, where items lose their stamps and get them back.
#include "runtime/ledger.h"

#include "runtime/layout.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

// Different threads write the variables of different sections.
enum { SLOT_SPACING = 64 };

static Storage make_storage(Arena *arena, const Circuit *circuit, const Surroundings *outside) {
    Storage storage = {ARENA_ARRAY(arena, void *, circuit->slots.count), ARENA_ARRAY(arena, bool, circuit->slots.count),
                       ARENA_ARRAY(arena, void **, circuit->filters.count), outputs_share_destinations(outside)};
    for (uint32_t i = 0; i < circuit->slots.count; i++) {
        const Slot *slot = &circuit->slots.items[i];
        storage.slots[i] = arena_zeroed(arena, slot->size + SLOT_SPACING);
        if (slot->image) memcpy(storage.slots[i], slot->image, slot->size);
    }
    for (uint32_t i = 0; i < circuit->filters.count; i++) {
        IndexList variables = circuit->filters.items[i].variables;
        storage.of_filter[i] = ARENA_ARRAY(arena, void *, variables.count);
        for (uint32_t j = 0; j < variables.count; j++) storage.of_filter[i][j] = storage.slots[variables.items[j]];
    }
    return storage;
}

// The chunk is the array already. Only a last row that is cut short needs the format, which says what is wrong.
static Stretch read_raw(Worker *worker, const Gate *gate) {
    Block *block = &worker->load->block;
    const Chunk *chunk = &block->chunks[gate->endpoint];
    size_t count = chunk->bytes.length / gate->spacing, start = count * gate->spacing, end = start;
    block->rows_read[gate->endpoint] = (uint32_t)count + (start < chunk->bytes.length);
    if (start < chunk->bytes.length) {
        const Source *source = worker->surroundings->sources[gate->endpoint];
        source->decode(source, &worker->turn.context, chunk, &end, arena_allocate(&block->arena, gate->size));
        VECTOR_PUSH(&block->arena, &block->rejects,
                    (Reject){.input = gate->endpoint,
                             .tick = (uint32_t)count,
                             .reason = worker->turn.context.reason,
                             .start = start,
                             .end = end});
    }
    return (Stretch){.items = chunk->bytes.bytes, .count = count};
}

static Stretch read_batch(Worker *worker, const Gate *gate) {
    const Batch *batch = worker_batch(worker, gate->queue);
    Stretch stretch = {.items = arena_allocate(&worker->load->block.arena, batch->rows * gate->size)};
    for (size_t offset = 0; offset < batch->items.length; offset += item_size(gate->size)) {
        const Stamp *item = (const Stamp *)(batch->items.bytes + offset);
        if (stamp_kind(*item) == ITEM_ROW) memcpy(stretch.items + stretch.count++ * gate->size, item + 1, gate->size);
    }
    return stretch;
}

void circuit_open(Worker *worker, StageState *state) {
    const Circuit *circuit = worker->stage->circuit;
    if (worker->turn.starting) {
        Doorway *fresh = state->value = memory_zeroed(1, sizeof *fresh);
        fresh->storage = make_storage(&state->arena, circuit, worker->surroundings);
        fresh->entered = ARENA_ARRAY(&state->arena, uint64_t, circuit->entries.count);
    }
    Doorway *doorway = state->value;
    Arena *arena = &worker->load->block.arena;
    Ledger *ledger = worker->load->ledger = ARENA_NEW(arena, Ledger);
    *ledger = (Ledger){.circuit = circuit,
                       .storage = &doorway->storage,
                       .stretches = ARENA_ARRAY(arena, Stretch, circuit->channels.count),
                       .accounts = ARENA_ARRAY(arena, Account, circuit->filters.count)};
    for (uint32_t i = 0; i < circuit->entries.count; i++) {
        const Gate *gate = &circuit->entries.items[i];
        Stretch stretch = (gate->queue == NO_INDEX ? read_raw : read_batch)(worker, gate);
        stretch.first = doorway->entered[i];
        doorway->entered[i] += stretch.count;
        ledger->stretches[gate->channel] = stretch;
    }
}

// The format writes every NaN alike, so rows that hold one cannot just be copied.
static bool holds_nan(const Type *row, const char *items, size_t count) {
    typedef float Floats __attribute__((vector_size(16), aligned(4)));
    typedef int32_t Flags __attribute__((vector_size(16)));
    size_t from = 0;
    if (row->count == 1 && row->fields->type->kind == TYPE_FLOAT && row->size == sizeof(float)) {
        Flags ordered = {-1, -1, -1, -1};
        for (; from + 4 <= count; from += 4) ordered &= *(const Floats *)(items + from * sizeof(float)) <= INFINITY;
        if (!(ordered[0] & ordered[1] & ordered[2] & ordered[3])) return true;
    }
    for (const Field *field = row->fields; field < row->fields + row->count; field++)
        for (size_t i = from; field->type->kind == TYPE_FLOAT && i < count; i++)
            if (isnan(float_load(field->type, items + i * row->size + field->offset))) return true;
    return false;
}

// `ticks` has one for each firing, or is NULL if all rows may pass for the block's first tick.
static void write_raw(Worker *worker, const Gate *gate, Stretch stretch, const uint32_t *ticks) {
    const Sink *sink = worker->surroundings->sinks[gate->endpoint];
    Page *page = &worker->load->block.pages[gate->endpoint];
    if (!ticks && stretch.count && !holds_nan(sink->settings->row, stretch.items, stretch.count)) {
        buffer_append(&page->text, (Text){stretch.items, stretch.count * gate->size});
        page_end_row(page, 0);
        page->rows_unlisted = stretch.count - 1;
        return;
    }
    for (size_t i = 0; i < stretch.count && (!ticks || ticks[i / gate->rate] != TICK_NONE); i++) {
        sink->encode(sink, &worker->turn.context, stretch.items + i * gate->size, ITEM_ROW, &page->text);
        page_end_row(page, ticks ? ticks[i / gate->rate] : 0);
    }
}

static void write_batch(Batch *batch, const Gate *gate, Stretch stretch, const uint32_t *ticks) {
    for (size_t i = 0; i < stretch.count && (!ticks || ticks[i / gate->rate] != TICK_NONE); i++)
        memcpy(batch_add(batch, stamp_at(ticks ? ticks[i / gate->rate] : 0), gate->size),
               stretch.items + i * gate->size, gate->size);
}

// The filter stamped these rows with the numbers of their firings.
static void restamp(Batch *batch, const Gate *gate, const Account *account, const uint32_t *ticks) {
    size_t size = item_size(gate->size);
    for (batch->rows = 0; batch->rows * size < batch->items.length; batch->rows++) {
        Stamp *stamp = (Stamp *)(batch->items.bytes + batch->rows * size);
        uint32_t firing = stamp_tick(*stamp);
        if (ticks && (firing >= account->after - account->before || ticks[firing] == TICK_NONE)) break;
        *stamp = stamp_at(ticks ? ticks[firing] : 0);
    }
    batch->items.length = batch->rows * size;
}

static bool ticks_matter(const Worker *worker, const Ledger *ledger) {
    const Block *block = &worker->load->block;
    return ledger->failed || ledger->circuit->stamped || ledger->storage->interleaved || block->rejects.count ||
           block->failure.tick != TICK_NONE || worker->load->scattered;
}

static void leave_by(Worker *worker, const Gate *gate, const uint32_t *ticks) {
    const Ledger *ledger = worker->load->ledger;
    Batch *batch = gate->queue == NO_INDEX ? NULL : worker_batch(worker, gate->queue);
    if (ledger->abandoned) {
        if (batch) batch->items.length = batch->rows = 0;
    } else if (!batch) {
        write_raw(worker, gate, ledger->stretches[gate->channel], ticks);
    } else if (gate->rate) {
        write_batch(batch, gate, ledger->stretches[gate->channel], ticks);
    } else {
        restamp(batch, gate, &ledger->accounts[gate->filter], ticks);
        worker->queue_rows[gate->queue] += batch->rows;
    }
}

void circuit_close(Worker *worker) {
    const Ledger *ledger = worker->load->ledger;
    const Circuit *circuit = ledger->circuit;
    uint32_t *const *ticks = !ledger->abandoned && ticks_matter(worker, ledger) ? ledger_replay(worker) : NULL;
    // The start is one tick, and has rows that come of no firing.
    FOR_EACH(gate, circuit->exits) leave_by(worker, gate, ticks && !worker->turn.starting ? ticks[gate->filter] : NULL);
    for (uint32_t i = 0; i < circuit->channels.count && !ledger->abandoned; i++)
        FOR_EACH(queue, circuit->channels.items[i].queues) worker->queue_rows[*queue] += ledger->stretches[i].count;
}
