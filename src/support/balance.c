// Each node starts as a part of its own that fires once. An edge between two parts scales each by as little as makes
// them agree, which keeps every part's solution the smallest, and unites them. An edge within a part is only checked.
#include "support/balance.h"

// A part is a ring of nodes, known by one of them.
typedef struct Solver {
    uint64_t *firings;
    uint32_t *part, *next, *size;
} Solver;

uint64_t greatest_common_divisor(uint64_t left, uint64_t right) {
    while (right) {
        uint64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

static bool multiply(uint64_t *number, uint64_t factor) {
    return !__builtin_mul_overflow(*number, factor, number) && *number <= BALANCE_MAX;
}

// A node is scaled at most 40 times, since each at least doubles it.
static bool scale_part(Solver *solver, uint32_t first, uint64_t factor) {
    if (factor == 1) return true;
    uint32_t node = first;
    do {
        if (!multiply(&solver->firings[node], factor)) return false;
        node = solver->next[node];
    } while (node != first);
    return true;
}

static void unite(Solver *solver, uint32_t left, uint32_t right) {
    uint32_t small = solver->size[left] < solver->size[right] ? left : right, large = small == left ? right : left;
    for (uint32_t node = small; solver->part[node] != large; node = solver->next[node]) solver->part[node] = large;
    solver->size[large] += solver->size[small];
    uint32_t after_small = solver->next[small];
    solver->next[small] = solver->next[large];
    solver->next[large] = after_small;
}

static BalanceOutcome add_edge(Solver *solver, BalanceEdge edge) {
    if (edge.push == 0 || edge.pop == 0) return BALANCE_FOUND;
    uint64_t given = solver->firings[edge.from], taken = solver->firings[edge.to];
    uint32_t from = solver->part[edge.from], to = solver->part[edge.to];
    if (!multiply(&given, edge.push) || !multiply(&taken, edge.pop)) return BALANCE_TOO_LARGE;
    if (from == to) return given == taken ? BALANCE_FOUND : BALANCE_IMPOSSIBLE;
    uint64_t common = greatest_common_divisor(given, taken);
    if (!scale_part(solver, from, taken / common) || !scale_part(solver, to, given / common)) return BALANCE_TOO_LARGE;
    unite(solver, from, to);
    return BALANCE_FOUND;
}

Balance balance_solve(Arena *arena, uint32_t node_count, const BalanceEdge *edges, uint32_t edge_count) {
    Solver solver = {ARENA_ARRAY(arena, uint64_t, node_count), ARENA_ARRAY(arena, uint32_t, node_count),
                     ARENA_ARRAY(arena, uint32_t, node_count), ARENA_ARRAY(arena, uint32_t, node_count)};
    for (uint32_t node = 0; node < node_count; node++) {
        solver.firings[node] = solver.size[node] = 1;
        solver.part[node] = solver.next[node] = node;
    }
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        BalanceOutcome outcome = add_edge(&solver, edges[edge]);
        if (outcome != BALANCE_FOUND) return (Balance){outcome, solver.firings, edge};
    }
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint64_t items = solver.firings[edges[edge].from];
        if (!multiply(&items, edges[edge].push)) return (Balance){BALANCE_TOO_LARGE, solver.firings, edge};
    }
    return (Balance){.outcome = BALANCE_FOUND, .firings = solver.firings};
}
