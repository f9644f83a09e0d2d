// Finds the matrix of a linear section by sending impulses through its own code, so that whatever `on start` computed
// is accounted for. A row holds an output's weight for each input that the period peeks, and then its constant term.
#include "runtime/machine.h"

#include "runtime/layout.h"

// Large, so that a constant term takes none of a weight's precision; a power of two, so that it scales exactly.
#define IMPULSE 0x1p24

typedef struct Probe {
    Worker *worker;
    const Section *section;
    const Tap *input, *output;
    Type number;
    size_t lead; // Whole periods that cover what a period peeks beyond its own items.
} Probe;

// The outputs of `lead + 1` periods, for zeros with an impulse at this position, if it is among them.
static const char *respond(const Probe *probe, size_t position) {
    Worker *worker = probe->worker;
    size_t count = probe->lead * probe->input->rate + probe->input->peek, size = probe->number.size;
    char *items = arena_zeroed(&worker->scratch, count * size);
    if (position < count) float_store(&probe->number, items + position * size, IMPULSE);
    Machine *machine = machine_create(&worker->scratch, worker->load->ledger->circuit, probe->section, 1);
    const Line *exit = NULL;
    for (uint32_t i = 0; i < probe->section->wires.count; i++) {
        if (probe->section->wires.items[i].leaves) exit = &machine->lines[i];
        if (!probe->section->wires.items[i].enters) continue;
        machine->lines[i].outside[0] = items;
        machine->lines[i].limit = count;
    }
    machine_run(machine, worker);
    return exit && !worker->load->ledger->failed ? exit->outside[0] : NULL;
}

// Every period answers alike, so one impulse shows a column for each period that sees it.
static bool fill_matrix(const Probe *probe, char *matrix) {
    const Type *number = &probe->number;
    size_t size = number->size, pop = probe->input->rate, peek = probe->input->peek, push = probe->output->rate;
    const char *constants = respond(probe, SIZE_MAX);
    for (size_t phase = 0; constants && phase < pop; phase++) {
        const char *response = respond(probe, probe->lead * pop + phase);
        if (!response) return false;
        for (size_t row = 0; row < push; row++) {
            char *weights = matrix + row * (peek + 1) * size;
            double constant = float_load(number, constants + row * size);
            float_store(number, weights + peek * size, constant);
            for (size_t back = 0; back <= probe->lead && back * pop + phase < peek; back++) {
                double answer = float_load(number, response + ((probe->lead - back) * push + row) * size);
                float_store(number, weights + (back * pop + phase) * size, (answer - constant) / IMPULSE);
                if (!__builtin_isfinite(answer)) return false;
            }
        }
    }
    return constants != NULL;
}

void *section_measure(Worker *worker, const Section *section, Arena *arena) {
    Ledger *ledger = worker->load->ledger;
    const Filter *filter = section->collapsed->steps.items[0];
    Probe probe = {worker, section, filter->inputs.items, filter->outputs.items, {.kind = TYPE_FLOAT}, 0};
    probe.number.size = (uint32_t)ledger->circuit->channels.items[probe.input->channel].size;
    probe.lead = (probe.input->peek - 1) / probe.input->rate;
    char *matrix = arena_zeroed(arena, (size_t)probe.output->rate * (probe.input->peek + 1) * probe.number.size);
    bool filled = fill_matrix(&probe, matrix);
    arena_reset(&worker->scratch);
    // A filter that failed here does so again on the real items, if any come.
    FOR_EACH(step, section->steps) ledger_account(ledger, *step)->failed = false;
    ledger->failed = false;
    return filled ? matrix : NULL;
}
