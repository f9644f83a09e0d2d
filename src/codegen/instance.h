// An instance is one operator as part of one kernel. It prints its own static functions, under its prefix:
//     row0(turn, stamp, row) ...    for the rows of each input;
//     mark0(turn, stamp) ...        for their punctuation, where it heeds that;
//     progress0(turn, stamp, now)   for their progress as it rises, likewise; the kernel then passes that on;
//     start, clock, finish, end     for the events that it heeds.
// The kernel has already printed emit0(turn, stamp, row), punctuate0(turn, stamp) and advance0(turn, stamp, now) ...
// for its outputs.
#ifndef CODEGEN_INSTANCE_H
#define CODEGEN_INSTANCE_H

#include "codegen/body.h"
#include "rewrite/algorithms.h"

typedef enum Event {
    EVENT_START,
    EVENT_CLOCK,
    EVENT_FINISH, // After each block's items.
    EVENT_END,
    EVENT_COUNT
} Event;

// What the instances of a kernel share.
typedef struct Workshop {
    Module *module;
    Printer out;
    FieldList state; // The kernel's.
    uint32_t state_size;
    PieceList pieces;       // What a checkpoint holds of it.
    const char **variables; // For each variable of the program that is here: its place,
    uint32_t *first_users;  // and the member that initialises it.
} Workshop;

struct Instance {
    Workshop *workshop;
    Module *module;
    const Operator *node;
    uint32_t member, first_outlet;
    uint32_t first_port, port_count; // The inputs that it serves: all, but for the two halves of a lookup.
    const char *prefix;
    const char *state;      // Declares `state`, if there is any.
    const char **variables; // The place of each of the definition's.
    const Function *burst;  // If this handler is being printed as a kernel of bursts.h, where little else is set.

    bool heeds[EVENT_COUNT];
    // For each input N, the condition under which it pays to call expectN(turn, stamp, row, step), which fetches the
    // state that a coming row will need. NULL where there is no such function.
    const char **looks_ahead;
    bool *heeds_marks, *heeds_progress; // For each input.
    const char **levels;                // For each input, the address of its latest progress, once that is needed.
};

const Algorithms *instance_algorithms(const Instance *instance);

// Adds to the kernel's state, and returns an expression for the address of the new part. A checkpoint leaves it
// out, so it must do no harm for it to start again from zeros; else see pieces.h.
const char *workshop_allot(Workshop *workshop, const Type *type);
void instance_set_state(Instance *instance, const Type *type);
// What the items of a queue hold: its rows, or the summaries of a partial aggregate.
const Type *carried_type(Module *module, uint32_t queue);
const Type *input_type(const Instance *instance, uint32_t port);

const char *event_name(Event event);
// These open a function, with `state` at hand. `parameters` follow the turn and the stamp, each after a comma.
Body open_function(Instance *instance, const char *name, const char *parameters);
Body open_row(Instance *instance, uint32_t port);
Body open_mark(Instance *instance, uint32_t port);
Body open_progress(Instance *instance, uint32_t port);
Body open_event(Instance *instance, Event event);
// A failure is recorded where it arises, so callers need only stop their own work.
void close_function(Body *body);
// A call of one of the instance's functions. `arguments` are as `parameters` above.
const char *c_call(const Instance *instance, const char *name, const char *arguments);

void print_emit(Body *body, uint32_t port, const Expression *value, const char *stamp);
void print_emit_from(Body *body, uint32_t port, const char *address);
void print_punctuate(Body *body, uint32_t port);
// This tick's row is late.
void print_late(Body *body);
// Counts so many rows as left over at the end.
void print_left_over(Body *body, const char *count);
// EXPRESSION_PEEK and EXPRESSION_POP.
const char *print_waiting_row(Body *body, const Expression *expression);
// The same in a burst, and `emit`.
const char *print_burst_row(Body *body, const Expression *expression);
void print_burst_emission(Body *body, const Statement *statement);

// progress.c
// The latest time that the input has had; at first the least.
const char *c_progress(Instance *instance, uint32_t port);
// After the instance's own functions: prints the *doors* through which the kernel hands it items.
void print_doors(Instance *instance);
// A call that hands over an item. `argument` is the row's address or the time. Empty if the item would change nothing.
const char *c_hand_over(const Instance *instance, uint32_t port, ItemKind kind, const char *argument);

// One for each kind of operator. A source has no handlers, but a loop that becomes the kernel's.
void print_source_loop(Instance *instance);
void print_sink(Instance *instance);
void print_code(Instance *instance);
void print_external(Instance *instance);
void print_tumbling_aggregate(Instance *instance);
void print_sliding_aggregate(Instance *instance);
void print_paned_sliding_aggregate(Instance *instance);
void print_relation_aggregate(Instance *instance);
void print_pane_aggregate(Instance *instance);
void print_session_aggregate(Instance *instance);
void print_partial(Instance *instance);
void print_pane_partial(Instance *instance, const Aggregate *aggregate);
void print_sort(Instance *instance);
void print_join(Instance *instance);
void print_merge(Instance *instance);
void print_split_by_key(Instance *instance);
void print_marker(Instance *instance);

// The entries that a partial of this aggregate emits.
const Type *summary_type(Module *module, const Aggregate *aggregate);
const Type *pane_summary_type(Module *module, const Aggregate *aggregate);

#endif
