// Finds every result that Brooklet's semantics allow: a step takes the first item of any one queue, and fires its
// reader on that item, atomically.
//
// Only two things make the choice of queue matter: a merge by arrival, and a variable that operators share. Any other
// operator has one input, or takes its inputs in an order that they fix. So the graph is run a component at a time,
// each on all of its input, and choices are made only inside the components that race. That loses no result, since a
// component's input does not depend on when it runs. Each schedule is replayed from the start.
#ifndef REFERENCE_EXPLORE_H
#define REFERENCE_EXPLORE_H

#include "il/program.h"
#include "runtime/commit.h"

#define EXPLORED_ROWS_MAX 10000

typedef struct Firing {
    const char *operator_name, *queue;
    const char *item;
} Firing;

// What some schedules give: a text for each output, or else a failure.
typedef struct Outcome {
    Text *outputs;
    const char *failure;
    uint64_t schedules;
    VECTOR(Firing) trace; // Of the first of them.
} Outcome;

typedef struct Exploration {
    VECTOR(Outcome) outcomes; // In the order found.
    uint64_t schedules;
    bool complete;     // No schedule was left out.
    StringList racers; // The operators between whose firings there was a choice.
} Exploration;

// For a program with no replicas, no external operator, and nothing that reads the clock or draws random numbers.
// Reads the sources to their end, and tries up to `limit` schedules. The sinks only encode. The exploration lives in
// the program's arena. Call it on a thread from thread_start.
bool explore(const Program *program, const Surroundings *surroundings, uint64_t limit, Exploration *exploration,
             Error *error);

#endif
