// A circuit is a region of operators with static rates, as tables. The runtime schedules it; only the operators'
// bodies are generated, so a large graph costs no more to compile than its distinct definitions.
//
// What passes on each channel does not depend on the order of firing, so a block's items go through in bulk and without
// stamps. Ticks are worked out afterwards from the rates, and only if something depends on them.
#ifndef RUNTIME_CIRCUIT_H
#define RUNTIME_CIRCUIT_H

#include "runtime/burst.h"
#include "runtime/checkpoint/piece.h"

// A queue, and those that are known to carry the same items.
typedef struct Channel {
    size_t size;       // Of an item.
    IndexList queues;  // All of them, for the tally.
    IndexList readers; // Filters.
} Channel;

// One end of a channel, at a filter.
typedef struct Tap {
    uint32_t channel, wire; // Its index in the circuit, and in the filter's section.
    uint32_t rate, peek;    // An output whose rate is zero has no channel, and writes to the batch of `queue`.
    uint32_t queue;
} Tap;

// Consecutive items that a firing passes on unchanged, each end given by a port and a place in the firing.
typedef struct Move {
    uint32_t input, from, output, to, count;
} Move;

typedef VECTOR(Move) MoveList;

// Kernels are known by their index in the module, or NO_INDEX.
typedef struct Filter {
    VECTOR(Tap) inputs, outputs;
    IndexList variables;
    uint32_t start, work, wide_work; // The last takes all strands at once.
    MoveList moves;                  // If there are any, they stand for both.
    uint32_t rate_site;
    uint32_t cycle_first, cycle_end; // The filters on its cycle. If it is on none, both are its own index.
    uint64_t repetitions;            // Firings in one period of its section.
    PieceList pieces;                // Its own, and those of the redundant operators whose work it does.
} Filter;

// A variable.
typedef struct Slot {
    size_t size;
    const void *image;    // Its first value, or NULL for zero,
    uint32_t initialiser; // unless a kernel computes that.
} Slot;

// A channel as one section sees it.
typedef struct Wire {
    uint32_t channel;
    bool enters, leaves; // It comes from outside the section; it is wanted outside.
    uint64_t period;     // Items in one period.
    IndexList readers;   // Steps, each with its pop rate in `pops`.
    IndexList pops;
} Wire;

// Filters that run together, on one thread at a time.
typedef struct Section Section;
struct Section {
    VECTOR(const Filter *) steps; // Each after those that feed it, cycles aside.
    VECTOR(Wire) wires;
    uint64_t slice; // Periods to do at a time, over all strands, so that the wires stay in the cache.
    bool wide;      // It runs in strands where a block holds enough periods.
    // If it is linear and may be collapsed: one filter that multiplies by a matrix, which is that filter's variable.
    const Section *collapsed;
};

// Where items enter from the rest of the program or leave for it: a queue's batch, or else a raw input or output.
typedef struct Gate {
    uint32_t channel;
    uint32_t queue, endpoint; // One is NO_INDEX.
    uint32_t filter, rate;    // Of an exit: its writer. With no rate, the filter has filled the batch itself.
    size_t size;              // Of an item.
    size_t spacing;           // Of an input: its chunks' bytes for each row. That is more only where all are zeros.
} Gate;

typedef struct Circuit {
    VECTOR(Filter) filters; // In the order of their turns.
    VECTOR(Channel) channels;
    VECTOR(Slot) slots;
    VECTOR(Gate) entries, exits;
    bool stamped; // Operators after it need their items' ticks.
} Circuit;

#endif
