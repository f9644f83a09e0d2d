// How a join keeps the rows of one side. Each key has a group, so a probe sees only rows that may match, oldest first.
// Where rows leave in order, a group is a ring; a window that the keys share also keeps the line in which their rows
// arrived. Under `all` and `until` it is a chain (runtime/chains.h). For a nested loop there are no groups: the side is
// one ring, whose rows hold their keys.
//
// The code expects `key`, its `hash`, and the window's `measure`; `own` is the entry of the key's group.
#ifndef CODEGEN_JOIN_SIDE_H
#define CODEGEN_JOIN_SIDE_H

#include "codegen/windows.h"

typedef struct Side {
    Instance *instance;
    uint32_t port;
    const JoinSide *given;
    bool chained, retractable;
    const char *queue; // For a nested loop, the place of the ring; else NULL.
    const Type *held;  // A row with, as needed, its links, `key`, `number`, `measure` and `matches`.
    Groups groups, twins;
    Line line; // Its item is NULL if there is none.
} Side;

Side side_declare(Instance *instance, uint32_t port, FieldList *state);
// The functions that the rest needs. They call the instance's unmatched0(turn, stamp, row) or unmatched1.
void print_side_functions(const Side *side);

// Evicts what the window asks before a row enters, and sets `own`, adding the group if need be.
void print_side_opening(Body *body, const Side *side);
// Stores the row in hand, with `matches`.
void print_side_adding(Body *body, const Side *side);
// Sets `own`, and takes out the oldest row equal to the one in hand as `gone`, or fails.
void print_side_withdrawal(Body *body, const Side *side);
// Whether `own` has no rows, or may have none; and the statement that forgets it if so.
const char *c_side_is_empty(const Side *side);
void print_side_closing(Body *body, const Side *side);
// Opens a loop with `partner` as each row with this key; the caller closes the brace.
void print_each_match(Body *body, const Side *side);

// A call that fetches the first row of the group whose entry is `entry`.
const char *c_side_expect(const Side *side);

// Evicts by the clock, which is `measure`.
void print_side_ageing(Body *body, const Side *side);
// The Expiry that progress to `now` makes due, or NULL; and a call that evicts its row.
const char *c_side_due(const Side *side);
const char *c_side_expire(const Side *side, const char *due);
// Emits the rows that the end of input finds unmatched.
void print_side_ending(Body *body, const Side *side);

#endif
