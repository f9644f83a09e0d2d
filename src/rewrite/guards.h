// Filters on the move. Separation lifts conjuncts out of handlers, and they then stand, as *guards*, before the inputs
// of operators: a row reaches an input only if it meets each guard there. A guard depends on its row alone and cannot
// fail, so those before one input can be tested in any order. `settle_guards` turns them back into code.
#ifndef REWRITE_GUARDS_H
#define REWRITE_GUARDS_H

#include "analysis/expense.h"
#include "rewrite/rewriting.h"

// Before one input. It bounds how deeply their code nests.
enum { GUARDS_MAX = 32 };

typedef struct Guard {
    uint32_t node, part; // As in Origin.
    const Local *row;    // Local 0 of a scope of its own.
    const Expression *condition;
    Expense expense;
} Guard;

typedef VECTOR(Guard) GuardList;

// What stands before one input.
typedef struct Sieve {
    GuardList guards;
    // If separation took guards from this operator: its definitions before and after, and whether they have stayed
    // as they were.
    const Definition *whole, *rest;
    bool disturbed;
    bool measurable; // Which order is best depends on the data.
    uint32_t peer;   // Of any operator that is made of them; see Role.
} Sieve;

// Only an operator's first two inputs have one.
static inline Sieve *sieve_at(const Rewriting *rewriting, Reader reader) {
    return &rewriting->sieves[2 * reader.node + reader.port];
}

// The same test of a row of another type, whose fields `sources` hold those that it reads. NULL keeps them in place.
Guard guard_for(Program *program, Guard guard, const Type *row, const uint32_t *sources);
// For remarks: "conjunct 2 of Name".
const char *guard_name(const Rewriting *rewriting, const Guard *guard);
// A knob's subject, such as "order.2", that only this guard has.
const char *guard_subject(Arena *arena, const char *stem, const Guard *guard);
void sieve_drop(Sieve *sieve, uint32_t index);
// Adds an operator that filters what `reader` reads, and returns its output, which nothing reads yet.
uint32_t add_filter(Rewriting *rewriting, Reader reader, GuardList guards);

// The conjuncts of a condition, in order. A test stays with those just before it if it needs them in order not to
// fail, as `unwrap(x) > 0` needs `present(x)`.
ExpressionList conjuncts_of(Program *program, const Expression *condition);
// NULL for none.
const Expression *conjunction_of(Program *program, ExpressionList conjuncts);
// Why a conjunct must be evaluated exactly when it was, or NULL.
const char *conjunct_obstacle(const Expression *conjunct);

#endif
