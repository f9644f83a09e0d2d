// What one block does in one circuit, filled in stage by stage. It lies in the block's arena.
#ifndef RUNTIME_LEDGER_H
#define RUNTIME_LEDGER_H

#include "runtime/worker.h"

// Consecutive items of a channel. `items` is set only where they pass from one section to another, or out.
typedef struct Stretch {
    char *items;
    uint64_t first, count;
    uint64_t opening; // How many of them `on start` emitted.
} Stretch;

#define FIRING_NONE UINT64_MAX

// What a filter did. Firings are numbered from the start of the run.
typedef struct Account {
    uint64_t before, after;
    bool failed;        // In firing `after`,
    bool never_started; // or else at the start.
    uint32_t site;
    const char *reason;
} Account;

// The variables of one run of a circuit.
typedef struct Storage {
    void **slots;
    bool *initialised;
    void ***of_filter;
    bool interleaved; // Outputs share a destination, so their rows' ticks decide their order.
} Storage;

// What a circuit's first stage keeps.
typedef struct Doorway {
    Storage storage;
    uint64_t *entered; // For each entry, the items so far.
} Doorway;

struct Ledger {
    const Circuit *circuit;
    const Storage *storage;
    Stretch *stretches; // For each channel.
    Account *accounts;  // For each filter.
    bool failed;
    bool abandoned; // An earlier block has failed, so nothing of this one will be written.

    // For the replica that comes next: the period to begin with, and each wire's earlier items from there on.
    uint64_t period;
    Stretch *recalled;
    void *matrix;  // If the section is collapsed.
    bool stood_in; // Its work is done already.
};

static inline Account *ledger_account(const Ledger *ledger, const Filter *filter) {
    return &ledger->accounts[filter - ledger->circuit->filters.items];
}

// The firings that a tap allows once its channel has had `items`.
static inline uint64_t tap_firings(const Tap *tap, uint64_t items) {
    if (items < tap->peek) return 0;
    if (tap->rate <= 1) return tap->rate ? items - tap->peek + 1 : FIRING_NONE;
    return (items - tap->peek) / tap->rate + 1;
}

// The stages of a circuit. A section with state is one ordered stage; one without is a recall and then a replica.
void circuit_open(Worker *worker, StageState *state);
void section_run_ordered(Worker *worker, StageState *state);
void section_recall(Worker *worker, StageState *state);
void section_run_replica(Worker *worker);
void circuit_close(Worker *worker);

// Follows the block tick by tick, by counting alone, and raises the failure that comes first. Returns for each filter
// with an exit the tick of each of its firings, or TICK_NONE for those after the failure.
uint32_t *const *ledger_replay(Worker *worker);

#endif
