// The stages that run a section.
//
// A section without state gives the same items wherever it is started afresh, provided that is at the start of a
// period. So any thread can take any block, given the items since the last period that every filter had finished, and
// so can each strand of a vector take a part of the block. What two of them both compute is written twice, alike.
#include "runtime/machine.h"

#include "support/memory.h"

#include <string.h>

// With fewer periods in a block, too many strands would repeat each other's work.
enum { PERIODS_FOR_STRANDS = 2 };

// NULL if the block is not worth any work.
static SectionMemory *open_memory(Worker *worker, StageState *state) {
    const Section *section = worker->stage->section;
    Ledger *ledger = worker->load->ledger;
    if (worker->turn.starting) {
        SectionMemory *fresh = state->value = memory_zeroed(1, sizeof *fresh);
        fresh->machine = machine_create(&state->arena, ledger->circuit, section, 1);
        fresh->histories = ARENA_ARRAY(&state->arena, Store, section->wires.count);
    }
    SectionMemory *memory = state->value;
    ledger->abandoned |= memory->broken;
    if (ledger->abandoned) return NULL;
    for (uint32_t i = 0; i < section->steps.count; i++)
        ledger_account(ledger, section->steps.items[i])->before = memory->machine->fired[i];
    return memory;
}

static void start_filters(Worker *worker, Machine *machine) {
    if (!worker->turn.starting) return;
    FOR_EACH(filter, machine->section->steps) machine_start_filter(machine, worker, *filter);
}

static void run_in_order(Worker *worker, Machine *machine) {
    const Section *section = worker->stage->section;
    Ledger *ledger = worker->load->ledger;
    for (uint32_t i = 0; i < section->wires.count; i++) {
        const Wire *wire = &section->wires.items[i];
        const Stretch *stretch = &ledger->stretches[wire->channel];
        Line *line = &machine->lines[i];
        line->origin = line->end;
        line->outside[0] = wire->enters ? stretch->items : NULL;
        line->limit = line->end + (wire->enters ? stretch->count : 0);
    }
    start_filters(worker, machine);
    machine_run(machine, worker);
    for (uint32_t i = 0; i < section->wires.count; i++) {
        const Line *line = &machine->lines[i];
        Stretch *stretch = &ledger->stretches[section->wires.items[i].channel];
        *stretch = (Stretch){line->outside[0], line->origin, line->end - line->origin, stretch->opening};
    }
    for (uint32_t i = 0; i < section->steps.count; i++)
        ledger_account(ledger, section->steps.items[i])->after = machine->fired[i];
}

void section_run_ordered(Worker *worker, StageState *state) {
    SectionMemory *memory = open_memory(worker, state);
    if (!memory) return;
    run_in_order(worker, memory->machine);
    memory->broken = worker->load->ledger->failed;
}

// Enters in the ledger what the block will do. Returns the periods that all filters will then have finished.
static uint64_t count_firings(const Ledger *ledger, Machine *counts) {
    uint64_t periods = UINT64_MAX;
    for (uint32_t i = 0; i < counts->section->steps.count; i++) {
        const Filter *filter = counts->section->steps.items[i];
        Account *account = ledger_account(ledger, filter);
        account->after = FIRING_NONE;
        FOR_EACH(tap, filter->inputs) {
            const Stretch *stretch = &ledger->stretches[tap->channel];
            uint64_t allowed = tap_firings(tap, stretch->first + stretch->count);
            if (allowed < account->after) account->after = allowed;
        }
        FOR_EACH(tap, filter->outputs) {
            ledger->stretches[tap->channel] = (Stretch){.first = account->before * tap->rate,
                                                        .count = (account->after - account->before) * tap->rate};
        }
        counts->fired[i] = account->after;
        if (account->after / filter->repetitions < periods) periods = account->after / filter->repetitions;
    }
    return periods;
}

// The history held the `recalled` items, which `fresh` follow. It now holds those from `first` on.
static void renew_history(Arena *arena, Store *history, Stretch recalled, Stretch fresh, uint64_t first, size_t size) {
    size_t old = first < fresh.first ? (fresh.first - first) * size : 0;
    size_t all = (fresh.first + fresh.count - first) * size;
    if (all > history->capacity) *history = (Store){arena_allocate(arena, 2 * all), 2 * all};
    if (old) memcpy(history->bytes, recalled.items + recalled.count * size - old, old);
    if (all > old) memcpy(history->bytes + old, fresh.items + fresh.count * size - (all - old), all - old);
}

void section_recall(Worker *worker, StageState *state) {
    SectionMemory *memory = open_memory(worker, state);
    if (!memory) return;
    const Section *section = worker->stage->section;
    Ledger *ledger = worker->load->ledger;
    Arena *arena = &worker->load->block.arena;
    start_filters(worker, memory->machine);
    if (worker->turn.starting && section->collapsed && !ledger->failed)
        memory->matrix = section_measure(worker, section, &state->arena);

    uint64_t period = count_firings(ledger, memory->machine);
    ledger->recalled = ARENA_ARRAY(arena, Stretch, section->wires.count);
    for (uint32_t i = 0; i < section->wires.count; i++) {
        const Wire *wire = &section->wires.items[i];
        if (!wire->enters) continue;
        Stretch fresh = ledger->stretches[wire->channel], *recalled = &ledger->recalled[i];
        size_t size = memory->machine->lines[i].width;
        recalled->count = fresh.first - memory->period * wire->period;
        if (recalled->count) recalled->items = arena_copy(arena, memory->histories[i].bytes, recalled->count * size);
        renew_history(&state->arena, &memory->histories[i], *recalled, fresh, period * wire->period, size);
    }
    ledger->period = memory->period;
    ledger->matrix = memory->matrix;
    ledger->stood_in = memory->stand_in != NULL;
    if (memory->stand_in) run_in_order(worker, memory->stand_in);
    if (period >= memory->stand_in_until) memory->stand_in = NULL;
    memory->period = period;
    memory->broken = ledger->failed;
}

// A replica's work: for each wire that enters or leaves, all its items from the ledger's period on.
typedef struct Task {
    Worker *worker;
    Stretch *wholes;
    uint64_t periods; // Those that every filter finishes.
} Task;

static size_t size_on(const Ledger *ledger, const Wire *wire) {
    return ledger->circuit->channels.items[wire->channel].size;
}

// `slack` is the items of room, zeroed, after it.
static Stretch whole_of(Worker *worker, uint32_t index, uint64_t slack) {
    const Ledger *ledger = worker->load->ledger;
    const Wire *wire = &worker->stage->section->wires.items[index];
    Stretch fresh = ledger->stretches[wire->channel], recalled = ledger->recalled[index];
    Stretch whole = {.first = ledger->period * wire->period};
    whole.count = fresh.first + fresh.count - whole.first;
    size_t size = size_on(ledger, wire);
    if (wire->leaves) whole.items = arena_allocate(&worker->load->block.arena, (whole.count + slack) * size);
    if (!wire->enters) return whole;
    whole.items = fresh.items;
    if (recalled.count + slack == 0) return whole;
    whole.items = arena_allocate(&worker->scratch, (whole.count + slack) * size);
    if (recalled.count) memcpy(whole.items, recalled.items, recalled.count * size);
    if (fresh.count) memcpy(whole.items + recalled.count * size, fresh.items, fresh.count * size);
    memset(whole.items + whole.count * size, 0, slack * size);
    return whole;
}

// The last strand ends with the block. The others are as long, and start evenly before it.
static Machine *run_task(const Task *task, const Section *section, uint32_t strands, void *const *variables) {
    Worker *worker = task->worker;
    const Ledger *ledger = worker->load->ledger;
    Machine *machine = machine_create(&worker->scratch, ledger->circuit, section, strands);
    uint64_t share = (task->periods + strands - 1) / strands, last = task->periods - share;
    for (uint32_t i = 0; i < section->wires.count; i++) {
        const Wire *wire = &section->wires.items[i];
        Line *line = &machine->lines[i];
        line->limit = task->wholes[i].count - last * wire->period;
        for (uint32_t strand = 0; task->wholes[i].items && strand < strands; strand++) {
            uint64_t start = strand * share < last ? strand * share : last;
            line->outside[strand] = task->wholes[i].items + start * wire->period * size_on(ledger, wire);
        }
    }
    machine->variables = variables;
    machine_run(machine, worker);
    return machine;
}

static uint32_t strands_for(const Task *task, const Section *section) {
    return section->wide && task->periods >= PERIODS_FOR_STRANDS && !task->worker->load->ledger->failed ? STRANDS : 1;
}

// After a failure, less was done than the recall foresaw.
static void correct_ledger(Ledger *ledger, const Machine *machine) {
    for (uint32_t i = 0; i < machine->section->steps.count; i++) {
        const Filter *filter = machine->section->steps.items[i];
        Account *account = ledger_account(ledger, filter);
        account->after = ledger->period * filter->repetitions + machine->fired[i];
        ledger->abandoned |= account->after < account->before;
        FOR_EACH(tap, filter->outputs) {
            ledger->stretches[tap->channel].count = (account->after - account->before) * tap->rate;
        }
    }
}

static void publish(Ledger *ledger, const Wire *wire, Stretch whole) {
    Stretch *stretch = &ledger->stretches[wire->channel];
    if (wire->leaves) stretch->items = whole.items + (stretch->first - whole.first) * size_on(ledger, wire);
}

static uint32_t wire_of(const Section *section, uint32_t channel) {
    uint32_t index = 0;
    while (section->wires.items[index].channel != channel) index++;
    return index;
}

// The matrix gives whole periods, so the last one is made up with zeros, which its wanted outputs do not depend on.
static void run_collapsed(Worker *worker, const Section *section) {
    Ledger *ledger = worker->load->ledger;
    const Section *collapsed = section->collapsed;
    const Tap *input = collapsed->steps.items[0]->inputs.items, *output = collapsed->steps.items[0]->outputs.items;
    Stretch wholes[2];
    wholes[input->wire] = whole_of(worker, wire_of(section, input->channel), input->peek);
    wholes[output->wire] = whole_of(worker, wire_of(section, output->channel), output->rate);
    Task task = {worker, wholes, (wholes[output->wire].count + output->rate - 1) / output->rate};
    wholes[input->wire].count = task.periods ? (task.periods - 1) * input->rate + input->peek : 0;
    wholes[output->wire].count = task.periods * output->rate;
    run_task(&task, collapsed, strands_for(&task, collapsed), &ledger->matrix);
    publish(ledger, &collapsed->wires.items[output->wire], wholes[output->wire]);
}

static void run_filters(Worker *worker, const Section *section) {
    Ledger *ledger = worker->load->ledger;
    Task task = {worker, ARENA_ARRAY(&worker->scratch, Stretch, section->wires.count), UINT64_MAX};
    bool idle = true;
    FOR_EACH(filter, section->steps) {
        const Account *account = ledger_account(ledger, *filter);
        uint64_t periods = account->after / (*filter)->repetitions - ledger->period;
        if (periods < task.periods) task.periods = periods;
        idle &= account->after == account->before;
    }
    if (idle) return;
    for (uint32_t i = 0; i < section->wires.count; i++) task.wholes[i] = whole_of(worker, i, 0);
    if (strands_for(&task, section) == 1 || run_task(&task, section, STRANDS, NULL)->gave_up)
        correct_ledger(ledger, run_task(&task, section, 1, NULL));
    for (uint32_t i = 0; i < section->wires.count; i++) publish(ledger, &section->wires.items[i], task.wholes[i]);
}

void section_run_replica(Worker *worker) {
    const Ledger *ledger = worker->load->ledger;
    if (ledger->abandoned || ledger->stood_in) return;
    (ledger->matrix && !ledger->failed ? run_collapsed : run_filters)(worker, worker->stage->section);
    arena_reset(&worker->scratch);
}
