// The balance equations of a graph with fixed rates: how often each node must fire for every edge to be left as full
// as it was. Time and memory are nearly linear in the size of the graph.
#ifndef SUPPORT_BALANCE_H
#define SUPPORT_BALANCE_H

#include "support/arena.h"

// No node fires more often than this in a solution, and no edge carries more items.
#define BALANCE_MAX ((uint64_t)1 << 40)

// One with a rate of zero is ignored.
typedef struct BalanceEdge {
    uint32_t from, to;
    uint64_t push, pop;
} BalanceEdge;

typedef enum BalanceOutcome { BALANCE_FOUND, BALANCE_IMPOSSIBLE, BALANCE_TOO_LARGE } BalanceOutcome;

typedef struct Balance {
    BalanceOutcome outcome;
    // For each node, the smallest solution of its connected part. After BALANCE_IMPOSSIBLE, it solves the edges
    // before `edge`.
    uint64_t *firings;
    uint32_t edge; // Without a solution, the first edge that the earlier ones leave no room for.
} Balance;

Balance balance_solve(Arena *arena, uint32_t node_count, const BalanceEdge *edges, uint32_t edge_count);

uint64_t greatest_common_divisor(uint64_t left, uint64_t right);

#endif
