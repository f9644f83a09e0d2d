// Finds the cycles that could deadlock: those on which an operator with rates may wait for rows that can only come of
// its own firing. Results live in the program's arena.
#ifndef ANALYSIS_CYCLES_H
#define ANALYSIS_CYCLES_H

#include "il/graph.h"

// An input of an operator that fires only when it is given rows.
typedef struct Wait {
    uint32_t queue;
    uint32_t reader;    // Among the members.
    int32_t writer;     // Likewise; or -1 for any other operator, whose rows may yet come.
    uint32_t peek, pop; // Zero unless its rows wait for a firing.
    bool timed;
} Wait;

typedef struct Knot {
    IndexList members;  // Operators, of which each could wait for another.
    VECTOR(Wait) waits; // By reader, then port.
    bool certain;       // The rates alone show that it runs out of rows.
} Knot;

// It has no members if the component cannot deadlock. An operator that is @Unwatched is never one.
Knot find_knot(const Graph *graph, const Component *component);

// Whether the rows of a member's input come from outside the knot, and pile up if that deadlocks.
static inline bool wait_piles_up(const Wait *wait) { return wait->writer < 0 && (wait->peek || wait->timed); }

#endif
