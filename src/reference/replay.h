// One schedule of an exploration (see explore.h).
#ifndef REFERENCE_REPLAY_H
#define REFERENCE_REPLAY_H

#include "reference/engine.h"
#include "reference/explore.h"

// An item of an input. Its `origin` is its tick, counted from the start, which is 0.
typedef struct Delivery {
    uint32_t input;
    Item item;
} Delivery;

typedef struct Recording {
    VECTOR(Delivery) deliveries;
    uint64_t early_end, end; // Those two ticks.
} Recording;

// Which of so many steps was taken.
typedef struct Choice {
    uint32_t taken, count;
} Choice;

typedef struct Replay {
    const Graph *graph;
    const Surroundings *surroundings;
    const Recording *recording;
    VECTOR(Choice) choices; // Those to make first. After them it takes the first step each time, and adds that here.
    bool *raced;            // For each operator, set if it was among the steps of a choice.
} Replay;

// A trace names queues too, so it calls an operator after its definition, as Brooklet does.
const char *firing_name(const Program *program, const Operator *node);
// The outcome's texts lie in `arena`. It has a trace only if `traced`.
Outcome replay_run(Replay *replay, Arena *arena, bool traced);

#endif
