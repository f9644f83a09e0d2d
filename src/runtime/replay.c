// Finds in which tick each firing of a block belongs, by going through the order of docs/river.md with counts in place
// of items. Only filters that have had news are looked at, so the cost follows the firings.
#include "runtime/ledger.h"

#include <string.h>

enum { WORD_BITS = 64 };

typedef struct Replay {
    Worker *worker;
    const Ledger *ledger;
    const Circuit *circuit;
    uint64_t *items;  // For each channel, so far.
    uint64_t *fired;  // For each filter.
    uint64_t *due;    // A bit for each filter.
    size_t *offsets;  // For each entry, in its batch.
    uint32_t **ticks; // For each filter, or NULL.
    uint32_t tick;
} Replay;

static void arrive(const Replay *replay, uint32_t channel, uint64_t count) {
    replay->items[channel] += count;
    FOR_EACH(reader, replay->circuit->channels.items[channel].readers) {
        replay->due[*reader / WORD_BITS] |= (uint64_t)1 << *reader % WORD_BITS;
    }
}

// NO_INDEX if there is none.
static uint32_t next_due(const Replay *replay, uint32_t from) {
    for (uint32_t at = from; at < replay->circuit->filters.count; at += WORD_BITS - at % WORD_BITS) {
        uint64_t bits = replay->due[at / WORD_BITS] >> at % WORD_BITS;
        if (bits) return at + (uint32_t)__builtin_ctzll(bits);
    }
    return NO_INDEX;
}

static void blame(const Replay *replay, uint32_t filter) {
    Turn *turn = &replay->worker->turn;
    turn->site = replay->ledger->accounts[filter].site;
    turn->context.reason = replay->ledger->accounts[filter].reason;
    turn_fail(turn, filter, stamp_at(replay->tick));
}

// False if the filter fails.
static bool take_turn(const Replay *replay, uint32_t index) {
    const Filter *filter = &replay->circuit->filters.items[index];
    const Account *account = &replay->ledger->accounts[index];
    uint64_t possible = FIRING_NONE, fired = replay->fired[index];
    FOR_EACH(tap, filter->inputs) {
        if (replay->items[tap->channel] < fired * tap->rate + tap->peek) return true;
        uint64_t allowed = tap_firings(tap, replay->items[tap->channel]);
        if (allowed < possible) possible = allowed;
    }
    if (possible > account->after) {
        if (account->failed) blame(replay, index);
        return false;
    }
    for (uint64_t firing = fired; replay->ticks[index] && firing < possible; firing++)
        replay->ticks[index][firing - account->before] = replay->tick;
    replay->fired[index] = possible;
    FOR_EACH(tap, filter->outputs) {
        if (tap->rate) arrive(replay, tap->channel, (possible - fired) * tap->rate);
    }
    return true;
}

static bool run_tick(const Replay *replay) {
    for (uint32_t index = next_due(replay, 0); index != NO_INDEX;) {
        const Filter *filter = &replay->circuit->filters.items[index];
        replay->due[index / WORD_BITS] &= ~((uint64_t)1 << index % WORD_BITS);
        if (!take_turn(replay, index)) return false;
        index = next_due(replay, index + 1);
        if (index >= filter->cycle_end && filter->cycle_end > filter->cycle_first)
            index = next_due(replay, filter->cycle_first);
    }
    return true;
}

// Lets the present tick's items in, and returns the next tick that has any there.
static uint32_t admit(const Replay *replay, uint32_t entry) {
    const Gate *gate = &replay->circuit->entries.items[entry];
    if (gate->queue == NO_INDEX) {
        uint64_t count = replay->ledger->stretches[gate->channel].count;
        if (replay->tick < count) arrive(replay, gate->channel, 1);
        return replay->tick + 1 < count ? replay->tick + 1 : TICK_NONE;
    }
    Inlet inlet = {worker_batch(replay->worker, gate->queue), replay->offsets[entry]};
    while (inlet_tick(&inlet) == replay->tick)
        if (stamp_kind(*(const Stamp *)inlet_take(&inlet, item_size(gate->size))) == ITEM_ROW)
            arrive(replay, gate->channel, 1);
    replay->offsets[entry] = inlet.offset;
    return inlet_tick(&inlet);
}

static void begin(Replay *replay) {
    const Ledger *ledger = replay->ledger;
    for (uint32_t i = 0; i < replay->circuit->channels.count; i++) {
        replay->items[i] = ledger->stretches[i].first;
        if (ledger->stretches[i].opening) arrive(replay, i, ledger->stretches[i].opening);
    }
    for (uint32_t i = 0; i < replay->circuit->filters.count; i++) {
        replay->fired[i] = ledger->accounts[i].before;
        if (ledger->accounts[i].never_started) blame(replay, i);
    }
    FOR_EACH(gate, replay->circuit->exits) {
        const Account *account = &ledger->accounts[gate->filter];
        size_t bytes = (account->after - account->before) * sizeof(uint32_t);
        if (!replay->ticks[gate->filter])
            replay->ticks[gate->filter] =
                memset(arena_allocate(&replay->worker->load->block.arena, bytes), 0xFF, bytes);
    }
}

uint32_t *const *ledger_replay(Worker *worker) {
    Arena *arena = &worker->load->block.arena;
    const Circuit *circuit = worker->load->ledger->circuit;
    Replay replay = {.worker = worker,
                     .ledger = worker->load->ledger,
                     .circuit = circuit,
                     .items = ARENA_ARRAY(arena, uint64_t, circuit->channels.count),
                     .fired = ARENA_ARRAY(arena, uint64_t, circuit->filters.count),
                     .due = ARENA_ARRAY(arena, uint64_t, circuit->filters.count / WORD_BITS + 1),
                     .offsets = ARENA_ARRAY(arena, size_t, circuit->entries.count),
                     .ticks = ARENA_ARRAY(arena, uint32_t *, circuit->filters.count)};
    begin(&replay);
    while (replay.tick != TICK_NONE) {
        uint32_t next = TICK_NONE;
        for (uint32_t i = 0; i < circuit->entries.count; i++) {
            uint32_t coming = admit(&replay, i);
            if (coming < next) next = coming;
        }
        if (!run_tick(&replay)) break;
        replay.tick = next;
    }
    return replay.ticks;
}
