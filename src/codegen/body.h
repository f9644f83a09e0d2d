// Prints River's code as the body of a C function.
//
// An expression becomes statements, which may jump to the failure label, and then a piece of C that can be read any
// number of times until the River statement ends. Every function has `turn` at hand and returns false on failure.
//
// Copy on write (see runtime/containers.h) rests on two rules. Reading a container out of something that may be
// changed in place first gives up that place's ownership. And a value stored into such a place is marked shared, or
// copied whole if the place is an operator's variable, which outlives the block.
#ifndef CODEGEN_BODY_H
#define CODEGEN_BODY_H

#include "codegen/module.h"

typedef struct Instance Instance;

typedef struct Body {
    Module *module;
    Printer *out;
    const Instance *instance; // NULL in a function.
    const char *failure;      // The label to jump to.
    const char *finish;       // If set, `return` jumps to this label.
    uint32_t names;           // Temporaries and labels so far.
    bool *mutable;            // For each local, whether a part of it is ever changed in place.
    const Local *lent;        // The function's `inout` parameter, or NULL.
} Body;

// Declares the scope's locals. `statements` are all that will be printed with it.
void body_start(Body *body, Scope scope, StatementList statements);
const char *c_local(Body *body, const Local *local);
// Stores a value in a local.
void print_binding(Body *body, const Local *local, const char *value);
void print_statements(Body *body, StatementList statements);

// A value that may be kept.
const char *print_value(Body *body, const Expression *expression);
// A value that is only looked at, so its containers need not be shared.
const char *print_view(Body *body, const Expression *expression);
// An operation on numbers, or a comparison.
const char *print_arithmetic(Body *body, const Expression *expression);
const char *print_conversion(Body *body, const Expression *expression);
// A condition that reads the plain spellings of a number into `result`; NULL for other types.
const char *c_quick_read(Body *body, const Type *type, const char *text, const char *result);
const char *print_call(Body *body, const Expression *expression);
const char *print_closure(Body *body, const Expression *expression);
const char *print_builtin(Body *body, const Expression *expression);
// NULL if the expression has no shortcut (see analysis/patterns.h).
const char *print_shortcut(Body *body, const Expression *expression);
// Opens the loop of a `for` over the pieces of a text, and gives the piece; or NULL if `items` is another kind of list.
const char *open_cutting(Body *body, const Statement *loop, const Expression *items);
// Prints every function that has been called, and those that they call.
void print_functions(Module *module);

// Declares a temporary; with no value if that is NULL.
const char *print_temporary(Body *body, const Type *type, const char *value);
// A tuple is a record with the fields v0, v1 and so on. It becomes a temporary, under `name` unless that is NULL.
const Type *tuple_of(Module *module, ExpressionList values);
const char *print_tuple(Body *body, ExpressionList values, const char *name);
// Fails at `span` if the condition holds, for a REASON_ of runtime/context.h.
void print_check(Body *body, Span span, const char *condition, const char *reason);
// Fails at `span` if the call, which sets the reason itself, is false.
void print_attempt(Body *body, Span span, const char *call);
void print_bounds_check(Body *body, Span span, const char *index, const char *length);
// Marks the containers at a place as shared.
void print_share(Body *body, const Type *type, const char *place);
// Moves what a place points to into the state's arena.
void print_keep(Body *body, const Type *type, const char *place);
// Of text, an array, a list or a map.
const char *c_length(Module *module, const Type *type, const char *value);
// Of text, an array or a list.
const char *c_element(Module *module, const Type *type, const char *value, const char *index);

#endif
