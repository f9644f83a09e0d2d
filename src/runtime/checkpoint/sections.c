// A filter is saved as it would stand if it took its items one at a time: its firings so far, the items that wait at
// each input, and its variables. A machine of one strand holds just that.
//
// A section without state holds something else, the items that have entered since a whole period. To save it, a machine
// is run over those. They cannot be had back from a checkpoint, so after a resume a machine stands in for the replicas
// until a whole period has begun.
#include "runtime/checkpoint/stages.h"
#include "runtime/containers.h"
#include "runtime/machine.h"

#include <string.h>

static bool misfit(const Transfer *transfer, const Piece *piece) {
    return FAIL(transfer->error, "cannot restore \"%s\": it does not agree with the rates", piece->name);
}

static void *slot_of(const Transfer *transfer, const Piece *piece) {
    return transfer->worker->load->ledger->storage->slots[piece->place];
}

static List waiting_items(const Machine *machine, uint32_t step, uint32_t port) {
    const Tap *tap = &machine->section->steps.items[step]->inputs.items[port];
    const Line *line = &machine->lines[tap->wire];
    uint64_t head = machine->fired[step] * tap->rate;
    if (head == line->end) return (List){0};
    return (List){.items = line->store.bytes + (head - line->first) * line->width,
                  .count = (uint32_t)(line->end - head)};
}

// The machine began with this period.
static bool save_machine(const Transfer *transfer, const Machine *machine, uint64_t period) {
    for (uint32_t step = 0; step < machine->section->steps.count; step++) {
        const Filter *filter = machine->section->steps.items[step];
        uint64_t firings = period * filter->repetitions + machine->fired[step];
        FOR_EACH(piece, filter->pieces) {
            List items = piece->kind == PIECE_LINE ? waiting_items(machine, step, piece->place) : (List){0};
            const void *value = piece->kind == PIECE_FIRINGS ? &firings
                                : piece->kind == PIECE_LINE  ? (const void *)&items
                                                             : slot_of(transfer, piece);
            if (!piece_save(transfer, piece, value)) return false;
        }
    }
    return true;
}

// It has a ledger of its own, so that a failure is left for a replica to find. The block is then never committed.
static Machine *replay_histories(Worker *worker, const SectionMemory *memory) {
    const Section *section = worker->stage->section;
    Ledger *ledger = worker->load->ledger, apart = *ledger;
    apart.accounts = ARENA_ARRAY(&worker->scratch, Account, ledger->circuit->filters.count);
    Machine *machine = machine_create(&worker->scratch, ledger->circuit, section, 1);
    for (uint32_t i = 0; i < section->wires.count; i++) {
        const Wire *wire = &section->wires.items[i];
        const Stretch *latest = &ledger->stretches[wire->channel];
        if (!wire->enters) continue;
        machine->lines[i].outside[0] = memory->histories[i].bytes;
        machine->lines[i].limit = latest->first + latest->count - memory->period * wire->period;
    }
    worker->load->ledger = &apart;
    machine_run(machine, worker);
    worker->load->ledger = ledger;
    return machine;
}

bool section_save(const Transfer *transfer) {
    Worker *worker = transfer->worker;
    const SectionMemory *memory = transfer->state->value;
    if (worker->load->ledger->failed || worker->load->ledger->abandoned) return true;
    if (worker->stage->kind == STAGE_SECTION) return save_machine(transfer, memory->machine, 0);
    if (memory->stand_in) return save_machine(transfer, memory->stand_in, 0);
    bool saved = save_machine(transfer, replay_histories(worker, memory), memory->period);
    arena_reset(&worker->scratch);
    return saved;
}

// The filter's writers have been counted already, so each of its lines must end where its wire does.
static bool restore_line(const Transfer *transfer, Machine *machine, uint32_t step, const Piece *piece, bool *known) {
    const Tap *tap = &machine->section->steps.items[step]->inputs.items[piece->place];
    Line *line = &machine->lines[tap->wire];
    List items;
    if (!piece_restore(transfer, piece, &items)) return false;
    uint64_t head = machine->fired[step] * tap->rate;
    if (!known[tap->wire]) line->first = line->end = head + items.count;
    known[tap->wire] = true;
    if (head + items.count != line->end) return misfit(transfer, piece);
    if (head >= line->first) return true;
    line->store = (Store){items.items, items.count * line->width};
    line->first = head;
    return true;
}

// A wire's end may count items that were sent at the start, so it moves on by the firings since then.
static bool restore_firings(const Transfer *transfer, Machine *machine, uint32_t step, const Piece *piece) {
    uint64_t before = machine->fired[step];
    if (!piece_restore(transfer, piece, &machine->fired[step])) return false;
    FOR_EACH(tap, machine->section->steps.items[step]->outputs) {
        if (!tap->rate) continue;
        Line *line = &machine->lines[tap->wire];
        line->first = line->end += (machine->fired[step] - before) * tap->rate;
        line->store = (Store){0};
    }
    return true;
}

static bool restore_machine(const Transfer *transfer, Machine *machine) {
    const Section *section = machine->section;
    bool *known = ARENA_ARRAY(&transfer->worker->load->block.arena, bool, section->wires.count);
    for (uint32_t i = 0; i < section->wires.count; i++) known[i] = !section->wires.items[i].enters;
    for (uint32_t step = 0; step < section->steps.count; step++) {
        FOR_EACH(piece, section->steps.items[step]->pieces) {
            if (piece->kind == PIECE_FIRINGS && !restore_firings(transfer, machine, step, piece)) return false;
            if (piece->kind == PIECE_VARIABLE && !piece_restore(transfer, piece, slot_of(transfer, piece)))
                return false;
        }
    }
    for (uint32_t step = 0; step < section->steps.count; step++) {
        FOR_EACH(piece, section->steps.items[step]->pieces)
            if (piece->kind == PIECE_LINE && !restore_line(transfer, machine, step, piece, known)) return false;
    }
    return true;
}

// Zeros take the place of the items that have been popped. No replica runs while a history holds any of them.
static void restore_histories(Arena *arena, SectionMemory *memory) {
    const Machine *machine = memory->stand_in;
    memory->period = UINT64_MAX;
    for (uint32_t step = 0; step < machine->section->steps.count; step++) {
        uint64_t periods = machine->fired[step] / machine->section->steps.items[step]->repetitions;
        memory->machine->fired[step] = machine->fired[step];
        if (periods < memory->period) memory->period = periods;
        if (periods >= memory->stand_in_until) memory->stand_in_until = periods + 1;
    }
    for (uint32_t i = 0; i < machine->section->wires.count; i++) {
        const Wire *wire = &machine->section->wires.items[i];
        const Line *line = &machine->lines[i];
        if (!wire->enters) continue;
        size_t all = (line->end - memory->period * wire->period) * line->width;
        size_t held = (line->end - line->first) * line->width;
        memory->histories[i] = (Store){arena_zeroed(arena, all), all};
        if (held) memcpy(memory->histories[i].bytes + all - held, line->store.bytes, held);
    }
}

bool section_restore(const Transfer *transfer) {
    const Stage *stage = transfer->worker->stage;
    SectionMemory *memory = transfer->state->value;
    if (stage->kind == STAGE_SECTION) return restore_machine(transfer, memory->machine);
    Arena *arena = &transfer->state->arena;
    memory->stand_in = machine_create(arena, transfer->worker->load->ledger->circuit, stage->section, 1);
    if (!restore_machine(transfer, memory->stand_in)) return false;
    restore_histories(arena, memory);
    return true;
}

// The items that a channel has had, as one of its readers tells.
static bool count_arrivals(const Transfer *transfer, const Filter *reader, uint32_t channel, uint64_t *arrivals) {
    uint32_t port = 0;
    while (reader->inputs.items[port].channel != channel) port++;
    uint64_t firings = 0;
    List items = {0};
    FOR_EACH(piece, reader->pieces) {
        if (piece->kind == PIECE_FIRINGS && !piece_restore(transfer, piece, &firings)) return false;
        if (piece->kind == PIECE_LINE && piece->place == port && !piece_restore(transfer, piece, &items)) return false;
    }
    *arrivals = firings * reader->inputs.items[port].rate + items.count;
    return true;
}

bool doorway_restore(const Transfer *transfer) {
    const Circuit *circuit = transfer->worker->stage->circuit;
    Doorway *doorway = transfer->state->value;
    for (uint32_t i = 0; i < circuit->entries.count; i++) {
        uint32_t channel = circuit->entries.items[i].channel;
        const Filter *reader = &circuit->filters.items[circuit->channels.items[channel].readers.items[0]];
        if (!count_arrivals(transfer, reader, channel, &doorway->entered[i])) return false;
    }
    return true;
}
