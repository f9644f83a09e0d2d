// Expressions and statements inside one operator. As in checker.h, no code means that a fault has been reported.
#ifndef FRONTEND_SPADE_FRAME_H
#define FRONTEND_SPADE_FRAME_H

#include "frontend/spade/checker.h"

typedef struct Term {
    const Expression *code;
    bool adapts; // It is made of numbers without suffixes, and takes the type that its context has.
} Term;

// State, or a local of a block.
typedef struct Binding {
    const char *name;
    const Expression *place; // NULL if its declaration is faulty.
} Binding;

// The variables that hold an attribute of earlier tuples, the latest first.
typedef struct History {
    uint32_t attribute;
    ExpressionList values;
} History;

typedef VECTOR(const Nest *) NestList;

// What names mean at one place in an operator.
typedef struct Frame {
    Site *site;
    Arena *arena;
    Diagnostics *diagnostics;
    Builder *builder;

    const Expression **rows; // For each input. Where there is none, as in an outer join, attributes are zero.
    const Inlet *only;       // If set, the one input that may be read.
    StringList shared;       // Attributes that a Join's keys make equal in both inputs.
    bool initialising;       // In the initial value of state, which can read nothing.

    Definition *definition; // Of an operator that may have state.
    VECTOR(Binding) bindings;
    bool keeps_history;
    VECTOR(History) history;
    const Expression *sequence; // The variable behind seqNum(), once it is used.
    NestList *explosions;       // Where explode may open its loop.
    uint32_t loop_depth;

    Aggregate *aggregate; // In its results, outside any fold.
} Frame;

// frame.c
Frame frame_open(Site *site);
// Declares the input's row as the next local of the builder's scope.
void frame_declare_row(Frame *frame, uint32_t port, const char *name);
const Binding *frame_find_binding(const Frame *frame, const char *name);
// Adds a variable to the frame's definition. `variable.name` is its name there.
const Expression *frame_add_variable(Frame *frame, Variable variable);
// A name or `qualifier.name`.
const Expression *frame_lower_reference(Frame *frame, const Syntax *syntax);
bool frame_has_attribute(const Frame *frame, const char *name);
// The attribute of that name, in whichever input has it.
const Expression *frame_read_attribute(Frame *frame, const char *name, Span span);
// Moves the history and seqNum() on to the next tuple.
void frame_advance(Frame *frame);

// terms.c
// The type in which the terms meet, or NULL.
const Type *terms_meet(Frame *frame, const Term *terms, uint32_t count);
// The term as a type that it is known to meet in.
const Expression *term_widen(Frame *frame, Term term, const Type *type);
// The term as a value for `target`, or a fault at `span`.
const Expression *term_assign(Frame *frame, Term term, const Type *type, const char *target, Span span);

// expression.c
Term spade_lower_term(Frame *frame, const Syntax *syntax);
// `what` names the value, as in "a filter".
const Expression *spade_lower_condition(Frame *frame, const Syntax *syntax, const char *what);
// Applies the operation to the elements of two lists, or of one list and a scalar.
const Expression *spade_lower_elementwise(Frame *frame, const Token *token, ExpressionKind meaning, Term left,
                                          Term right);

// functions.c
Term spade_lower_call(Frame *frame, const Syntax *call);

// aggregate.c
// FOLD_KIND_COUNT if it is none.
FoldKind spade_fold_named(const char *name);
void spade_suggest_folds(Suggestion *suggestion);
const Expression *spade_lower_fold(Frame *frame, const Syntax *call);
// The result of a fold, which is added unless the aggregate has it already.
const Expression *spade_add_fold(Frame *frame, FoldKind kind, const Expression *argument);

// window.c
bool spade_lower_window(Frame *frame, const Inlet *inlet, Window *window);
// Appends the keys of one entry; `a . b` is two.
void spade_lower_keys(Frame *frame, const Syntax *syntax, ExpressionList *keys);

// logic.c
void spade_lower_logic(Frame *frame, LogicList statements);

// tuple.c
// The output tuple that the operator's braces describe.
const Expression *spade_lower_tuple(Frame *frame, const Stream *output);

// definition.c
// Makes the site an operator with a definition, which has its ports and no handlers yet.
Frame spade_open_definition(Site *site);
// Points the builder at a new handler of the input's rows, or of its punctuation.
void spade_open_row_handler(Frame *frame, uint32_t port);
void spade_open_punctuation_handler(Frame *frame, uint32_t port);

#endif
