// What the parts of River's verifier share.
#ifndef IL_VERIFIER_H
#define IL_VERIFIER_H

#include "il/graph.h"
#include "il/table.h"

typedef struct Verifier {
    const Program *program;
    Diagnostics *diagnostics;
    Arena *scratch;
    Table declared;      // By address, with a `number` of 1: the program's functions and definitions.
    Table checked_types; // Likewise.
} Verifier;

// One function, handler, template or initial value, while it is checked.
typedef struct Body {
    Verifier *verifier;
    Scope scope;
    bool *visible;                // For each local.
    const Function *function;     // NULL where there are only expressions.
    const Definition *definition; // Of a handler; else NULL.
    uint32_t depth, loops, rescues;
    bool too_deep;
    const Expression *lender; // The one expression in hand that may be a call with an `inout` parameter.
} Body;

void verify_fault(Verifier *verifier, Span span, const char *format, ...) PRINTF_LIKE(3);

static inline bool verdict(bool holds) { return holds; }

// Reports the fault, a span and a format with its arguments, unless the rule holds; and gives whether it does.
#define VERIFY_THAT(verifier, holds, ...) verdict((holds) || (verify_fault(verifier, __VA_ARGS__), false))

// `what` is the subject of "must be i64, but is text".
bool verify_same_type(Verifier *verifier, const Type *found, const Type *wanted, Span span, const char *what);
// That values can have this type.
void verify_type(Verifier *verifier, const Type *type, Span span);
bool is_declared(Verifier *verifier, const void *function_or_definition);

// verify_code.c
// No local is visible at first.
Body body_open(Verifier *verifier, Scope scope, Span span);
// Brings a local into scope; false after a fault.
bool body_show(Body *body, const Local *local, Span span);
void verify_value(Body *body, const Expression *expression);
void verify_function(Verifier *verifier, const Function *function, const Definition *definition);

// verify_templates.c; for an operator whose queues exist.
void verify_template(Verifier *verifier, const Operator *node);

// verify_retractions.c, verify_lanes.c and verify_time.c; for a program that meets all other rules.
void verify_retractions(Verifier *verifier, const Graph *graph);
void verify_lanes(Verifier *verifier, const Graph *graph);
void verify_event_time(Verifier *verifier, const Graph *graph);

#endif
