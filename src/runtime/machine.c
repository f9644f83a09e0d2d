#include "runtime/machine.h"

#include "runtime/transpose.h"

#include <string.h>

enum { CACHE_LINE = 64, STORE_BYTES_MIN = 256 };

static uint32_t larger(uint32_t left, uint32_t right) { return left > right ? left : right; }

Machine *machine_create(Arena *arena, const Circuit *circuit, const Section *section, uint32_t strands) {
    uint32_t ports = 0;
    FOR_EACH(step, section->steps) ports = larger(ports, larger((*step)->inputs.count, (*step)->outputs.count));
    Machine *machine = ARENA_NEW(arena, Machine);
    *machine = (Machine){.section = section,
                         .arena = arena,
                         .strands = strands,
                         .lines = ARENA_ARRAY(arena, Line, section->wires.count),
                         .fired = ARENA_ARRAY(arena, uint64_t, section->steps.count),
                         .burst = {.inputs = ARENA_ARRAY(arena, char *, ports),
                                   .outputs = ARENA_ARRAY(arena, char *, ports),
                                   .batches = ARENA_ARRAY(arena, Batch *, ports),
                                   .stride = strands}};
    for (uint32_t i = 0; i < section->wires.count; i++)
        machine->lines[i].width = circuit->channels.items[section->wires.items[i].channel].size * strands;
    return machine;
}

static char *line_at(const Line *line, uint64_t position) {
    return line->store.bytes + (position - line->first) * line->width;
}

// The first position that some reader has yet to pop.
static uint64_t first_wanted(const Machine *machine, uint32_t index) {
    const Wire *wire = &machine->section->wires.items[index];
    uint64_t first = machine->lines[index].end;
    for (uint32_t i = 0; i < wire->readers.count; i++) {
        uint64_t head = machine->fired[wire->readers.items[i]] * wire->pops.items[i];
        if (head < first) first = head;
    }
    return first;
}

// A spare store that is too small is dropped, so after a while all are large enough.
static Store borrow(Machine *machine, size_t bytes) {
    if (machine->spare.count && machine->spare.items[--machine->spare.count].capacity >= bytes)
        return machine->spare.items[machine->spare.count];
    size_t capacity = bytes + bytes / 2 + STORE_BYTES_MIN;
    char *memory = arena_allocate(machine->arena, capacity + CACHE_LINE);
    return (Store){memory + (-(uintptr_t)memory & (CACHE_LINE - 1)), capacity};
}

static void give_back(Machine *machine, Store store) {
    if (store.bytes) VECTOR_PUSH(machine->arena, &machine->spare, store);
}

static void release_if_empty(Machine *machine, uint32_t wire) {
    Line *line = &machine->lines[wire];
    if (first_wanted(machine, wire) < line->end) return;
    give_back(machine, line->store);
    line->store = (Store){0};
    line->first = line->end;
}

// Returns where `count` more items go.
static char *make_room(Machine *machine, uint32_t wire, uint64_t count) {
    Line *line = &machine->lines[wire];
    if ((line->end - line->first + count) * line->width <= line->store.capacity) return line_at(line, line->end);
    uint64_t first = first_wanted(machine, wire);
    size_t kept = (line->end - first) * line->width, needed = kept + count * line->width;
    // With less to spare, a long line would be moved again for every few items.
    Store store = needed + kept / 4 <= line->store.capacity ? line->store : borrow(machine, needed);
    if (kept) memmove(store.bytes, line_at(line, first), kept);
    if (store.bytes != line->store.bytes) give_back(machine, line->store);
    line->store = store;
    line->first = first;
    return store.bytes + kept;
}

static void find_outside(const Machine *machine, const Line *line, char **places) {
    size_t offset = (line->end - line->origin) * (line->width / machine->strands);
    for (uint32_t i = 0; i < machine->strands; i++) places[i] = line->outside[i] + offset;
}

static void enlarge_exit(Line *line, Arena *arena, uint64_t count) {
    uint64_t held = line->end - line->origin;
    char *items = arena_allocate(arena, (2 * held + count) * line->width);
    if (held) memcpy(items, line->outside[0], held * line->width);
    line->outside[0] = items;
    line->limit = line->origin + 2 * held + count;
}

// Takes in the items that have been written at the line's end.
static void extend(Machine *machine, Worker *worker, uint32_t index, uint64_t count) {
    const Wire *wire = &machine->section->wires.items[index];
    Line *line = &machine->lines[index];
    if (wire->leaves && count) {
        char *places[STRANDS];
        if (line->end + count > line->limit) enlarge_exit(line, &worker->load->block.arena, count);
        find_outside(machine, line, places);
        if (machine->strands == 1) {
            memcpy(places[0], line_at(line, line->end), count * line->width);
        } else {
            strands_unweave(line_at(line, line->end), count, line->width / STRANDS, places);
        }
    }
    line->end += count;
    if (wire->readers.count == 0) release_if_empty(machine, index);
}

// False if the entry had nothing left.
static bool feed(Machine *machine, uint32_t wire) {
    Line *line = &machine->lines[wire];
    uint64_t periods = machine->section->slice / machine->strands;
    uint64_t count = (periods ? periods : 1) * machine->section->wires.items[wire].period;
    if (count > line->limit - line->end) count = line->limit - line->end;
    if (count == 0) return false;
    char *places[STRANDS], *room = make_room(machine, wire, count);
    find_outside(machine, line, places);
    if (machine->strands == 1) {
        memcpy(room, places[0], count * line->width);
    } else {
        strands_weave(places, count, line->width / STRANDS, room);
    }
    line->end += count;
    return true;
}

static bool call(Worker *worker, uint32_t kernel, Burst *burst) {
    worker->turn.state = burst;
    burst->done = 0;
    worker->pipeline->kernels[kernel](&worker->turn);
    return burst->done == burst->count;
}

static bool call_wide(Machine *machine, Worker *worker, const Filter *filter) {
    Burst *burst = &machine->burst;
    if (filter->wide_work != NO_INDEX && call(worker, filter->wide_work, burst)) return true;
    for (uint32_t strand = 0; strand < STRANDS; strand++) {
        if (!call(worker, filter->work, burst)) return false;
        for (uint32_t i = 0; i < filter->inputs.count; i++)
            burst->inputs[i] += machine->lines[filter->inputs.items[i].wire].width / STRANDS;
        for (uint32_t i = 0; i < filter->outputs.count; i++)
            burst->outputs[i] += machine->lines[filter->outputs.items[i].wire].width / STRANDS;
    }
    return true;
}

ALWAYS_INLINE void copy_runs(char *to, size_t to_step, const char *from, size_t from_step, size_t count, size_t bytes) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void route(Machine *machine, const Filter *filter) {
    Burst *burst = &machine->burst;
    FOR_EACH(move, filter->moves) {
        const Tap *input = &filter->inputs.items[move->input], *output = &filter->outputs.items[move->output];
        size_t width = machine->lines[input->wire].width, bytes = move->count * width;
        size_t to_step = output->rate * width, from_step = input->rate * width;
        char *to = burst->outputs[move->output] + move->to * width;
        const char *from = burst->inputs[move->input] + move->from * width;
        switch (bytes) {
        case sizeof(float): copy_runs(to, to_step, from, from_step, burst->count, sizeof(float)); break;
        case sizeof(float) * STRANDS:
            copy_runs(to, to_step, from, from_step, burst->count, sizeof(float) * STRANDS);
            break;
        default: copy_runs(to, to_step, from, from_step, burst->count, bytes); break;
        }
    }
    burst->done = burst->count;
}

static void note_failure(Worker *worker, const Filter *filter, bool at_start) {
    Ledger *ledger = worker->load->ledger;
    Account *account = ledger_account(ledger, filter);
    ledger->failed = account->failed = true;
    account->never_started = at_start;
    account->site = worker->turn.site;
    account->reason = worker->turn.context.reason;
}

static void connect_burst(Machine *machine, Worker *worker, const Filter *filter, uint64_t fired) {
    const Ledger *ledger = worker->load->ledger;
    Burst *burst = &machine->burst;
    // Making room may move a line that the filter reads as well.
    for (uint32_t i = 0; i < filter->outputs.count; i++) {
        const Tap *tap = &filter->outputs.items[i];
        if (tap->rate) burst->outputs[i] = make_room(machine, tap->wire, burst->count * tap->rate);
        if (!tap->rate) burst->batches[i] = worker_batch(worker, tap->queue);
    }
    for (uint32_t i = 0; i < filter->inputs.count; i++) {
        const Tap *tap = &filter->inputs.items[i];
        burst->inputs[i] = line_at(&machine->lines[tap->wire], fired * tap->rate);
    }
    burst->variables = machine->variables;
    if (machine->variables) return;
    burst->variables = ledger->storage->of_filter[filter - ledger->circuit->filters.items];
    burst->firing = (int64_t)fired;
    burst->serial = (uint32_t)(fired - ledger_account(ledger, filter)->before);
    burst->rate_site = filter->rate_site;
}

// Returns whether it fired.
static bool fire(Machine *machine, Worker *worker, uint32_t step) {
    const Filter *filter = machine->section->steps.items[step];
    uint64_t possible = FIRING_NONE, *fired = &machine->fired[step];
    FOR_EACH(tap, filter->inputs) {
        uint64_t end = machine->lines[tap->wire].end, wanted = *fired * tap->rate + tap->peek;
        if (end < wanted) return false;
        uint64_t allowed = end - wanted < tap->rate ? *fired + 1 : tap_firings(tap, end);
        if (allowed < possible) possible = allowed;
    }
    const Ledger *ledger = worker->load->ledger;
    if (machine->gave_up || (ledger->failed && ledger_account(ledger, filter)->failed)) return false;

    Burst *burst = &machine->burst;
    burst->count = possible - *fired;
    connect_burst(machine, worker, filter, *fired);
    if (filter->moves.count) {
        route(machine, filter);
    } else if (machine->strands > 1) {
        machine->gave_up = !call_wide(machine, worker, filter);
    } else if (!call(worker, filter->work, burst)) {
        note_failure(worker, filter, false);
    }
    *fired += burst->done;
    FOR_EACH(tap, filter->outputs) {
        if (tap->rate) extend(machine, worker, tap->wire, burst->done * tap->rate);
    }
    // On a cycle the next item is about to come.
    if (filter->cycle_end > filter->cycle_first) return true;
    FOR_EACH(tap, filter->inputs) {
        IndexList readers = machine->section->wires.items[tap->wire].readers;
        if (readers.items[readers.count - 1] == step) release_if_empty(machine, tap->wire);
    }
    return true;
}

static void fire_all(Machine *machine, Worker *worker) {
    for (uint32_t first = 0, end = 0; first < machine->section->steps.count; first = end) {
        const Filter *filter = machine->section->steps.items[first];
        bool cyclic = filter->cycle_end > filter->cycle_first, again = true;
        end = first + (cyclic ? filter->cycle_end - filter->cycle_first : 1);
        while (again) {
            again = false;
            for (uint32_t step = first; step < end; step++) again |= fire(machine, worker, step) && cyclic;
        }
    }
}

void machine_run(Machine *machine, Worker *worker) {
    for (bool first = true; !machine->gave_up; first = false) {
        bool fed = false;
        for (uint32_t i = 0; i < machine->section->wires.count; i++)
            if (machine->section->wires.items[i].enters) fed |= feed(machine, i);
        if (!fed && !first) return;
        fire_all(machine, worker);
    }
}

// A constant that several filters read is tried by each until it succeeds, so that the first of them can be blamed.
static bool initialise(Worker *worker, const Filter *filter) {
    const Ledger *ledger = worker->load->ledger;
    FOR_EACH(slot, filter->variables) {
        uint32_t kernel = ledger->circuit->slots.items[*slot].initialiser;
        if (kernel == NO_INDEX || ledger->storage->initialised[*slot]) continue;
        if (!call(worker, kernel, &(Burst){.variables = &ledger->storage->slots[*slot], .count = 1})) return false;
        ledger->storage->initialised[*slot] = true;
    }
    return true;
}

static void take_opening_items(Machine *machine, Worker *worker, const Tap *tap, const Batch *batch) {
    if (batch->rows == 0) return;
    size_t size = machine->lines[tap->wire].width;
    char *room = make_room(machine, tap->wire, batch->rows);
    for (size_t i = 0; i < batch->rows; i++)
        memcpy(room + i * size, batch->items.bytes + i * item_size(size) + sizeof(Stamp), size);
    extend(machine, worker, tap->wire, batch->rows);
    worker->load->ledger->stretches[tap->channel].opening = batch->rows;
}

void machine_start_filter(Machine *machine, Worker *worker, const Filter *filter) {
    const Ledger *ledger = worker->load->ledger;
    Batch *openings = ARENA_ARRAY(&worker->load->block.arena, Batch, filter->outputs.count);
    Burst burst = {.variables = ledger->storage->of_filter[filter - ledger->circuit->filters.items],
                   .batches = machine->burst.batches,
                   .count = 1};
    for (uint32_t i = 0; i < filter->outputs.count; i++) {
        const Tap *tap = &filter->outputs.items[i];
        burst.batches[i] = tap->rate ? &openings[i] : worker_batch(worker, tap->queue);
    }
    if (!initialise(worker, filter) || (filter->start != NO_INDEX && !call(worker, filter->start, &burst)))
        note_failure(worker, filter, true);
    for (uint32_t i = 0; i < filter->outputs.count; i++) {
        take_opening_items(machine, worker, &filter->outputs.items[i], &openings[i]);
        buffer_free(&openings[i].items);
    }
}
