// Turns a checked script into River.
//
// An undefined value is a River failure, which a `try` catches wherever Sawzall allows one. A variable that may be
// undefined has a flag beside it, and a function's result is optional. So a failure that comes out of a call or a ?{}
// is *serious*: it has already passed a statement, and the `try` round it passes it on.
//
// River's functions see only their arguments. All that Sawzall's share lies in one record, the *environment*, which
// each is lent: statics, the program's captured variables, a list of frames for each function whose variables are
// captured, and the rows that functions have emitted. A function as a value is its number and its parent's frame.
#ifndef FRONTEND_SAWZALL_LOWERING_H
#define FRONTEND_SAWZALL_LOWERING_H

#include "frontend/common/scaffold.h"
#include "frontend/sawzall/sawzall.h"
#include "frontend/sawzall/tree.h"
#include "il/snippet.h"
#include "il/table.h"

typedef struct Exit Exit;
typedef struct Guard Guard;

// Where a variable is kept: in locals, or in a field of a frame or the environment with any flag in the next.
typedef struct Slot {
    const Expression *value, *defined;
    uint32_t field;
} Slot;

typedef struct Callee {
    Function *function;
    uint32_t frames; // The environment's field, if it has frames.
    bool has_frames, is_value;
} Callee;

// An output of the operator that runs the program.
typedef struct Channel {
    const char *name;
    const Type *row;
    const char *path;      // If its rows are text for this file,
    const SzlTable *table; // or else the emits of this table.
    bool boxed;            // Its rows wait in the environment's field `box` until the record is done.
    uint32_t port, box;
} Channel;

// The function or handler that is being written.
typedef struct Site {
    const Procedure *procedure;
    const Expression *environment, *statics, *frame, *link;
    Exit *exit;   // The innermost River loop.
    Guard *guard; // The `try` round the expression in hand.
    const Term *block;
    const Expression *block_result, *length; // The second is what $ means.
} Site;

// A function that is made once for each type and purpose.
typedef struct Helper {
    const SzlType *type;
    const void *purpose;
    Function *function;
} Helper;

typedef struct Lowering {
    Arena *arena;
    Builder builder;
    Program *program;
    Diagnostics *diagnostics;
    const Script *script;
    const SawzallOptions *options;
    Table river_types; // By address.
    const Type *environment;
    uint32_t noted_field; // Whether this record has had an undefined value ignored.
    Slot *slots;          // By the variable's number,
    Callee *callees;      // and the procedure's.
    VECTOR(Helper) helpers;
    VECTOR(Channel *) channels;
    Channel **routes; // By the table's number; NULL if its emits come to nothing.
    Site site;
} Lowering;

// ---- representation.c

const Type *szl_river_type(Lowering *lowering, const SzlType *type);
// The list or map of an array or map, which is wrapped in a record if its type recurs; and the reverse.
const Expression *szl_contents(Lowering *lowering, const Expression *value);
const Expression *szl_wrap(Lowering *lowering, const SzlType *type, const Expression *contents);
const Type *szl_contents_type(Lowering *lowering, const SzlType *type);

// River text in which a, b, c and d stand for the operands, wherever they are written.
const Expression *szl_code(Lowering *lowering, const char *text, const Expression *const operands[4]);
void szl_steps(Lowering *lowering, const char *text, const Expression *const operands[4]);
#define CODE(lowering, text, ...) szl_code(lowering, text, (const Expression *[4]){__VA_ARGS__})
#define STEPS(lowering, text, ...) szl_steps(lowering, text, (const Expression *[4]){__VA_ARGS__})

const Expression *szl_text(Lowering *lowering, const char *text);
const Expression *szl_join(Lowering *lowering, ExpressionList texts);
// The value in a new local, out of the reach of later changes.
const Expression *szl_hold(Lowering *lowering, const Expression *value);
// An expression that may be evaluated any number of times, while nothing changes. It copies no list or map that it can
// name.
const Expression *szl_pin(Lowering *lowering, const Expression *value);
// Gives the function that was made before, or else NULL and, in `*fresh`, one for the caller to write.
Function *szl_helper(Lowering *lowering, const SzlType *type, const void *purpose, const char *name, Function **fresh);
Function *szl_new_function(Lowering *lowering, const char *name, const Type *result);

// ---- storage.c

// After the channels are planned.
void szl_plan_storage(Lowering *lowering);
bool szl_needs_environment(const Lowering *lowering);
bool szl_is_stored_static(const SzlVariable *variable);
// The function that a term always means, or NULL.
const Procedure *szl_known_function(const Term *term);
// The frame of the function's parent, as seen from here.
const Expression *szl_link(Lowering *lowering, const Procedure *function);
// Adds the frame of the function in hand, if it has them.
void szl_enter_frame(Lowering *lowering);
// Brings a variable to life; undefined, if there is no value.
void szl_introduce(Lowering *lowering, const SzlVariable *variable, const Expression *value);
// Its places. `defined` is NULL if it always is.
Slot szl_slot(Lowering *lowering, const SzlVariable *variable);
// Its place, after a check that it is defined.
const Expression *szl_read(Lowering *lowering, const SzlVariable *variable);

// ---- control.c

// A River loop that `owner` names. It goes over the list, or else for ever.
const Expression *szl_open_loop(Lowering *lowering, const void *owner, const Expression *list);
// With `once`, it has only the one round.
void szl_close_loop(Lowering *lowering, bool once);
void szl_leave(Lowering *lowering, const void *owner);
void szl_leave_if(Lowering *lowering, const Expression *condition, const void *owner);

// What follows is tried. After szl_rescue come the statements for an undefined value, and then szl_close_guard.
Guard *szl_open_guard(Lowering *lowering);
void szl_rescue(Lowering *lowering, Guard *guard);
void szl_close_guard(Lowering *lowering, const Guard *guard);
void szl_set_serious(Lowering *lowering, bool serious);
// A guard round a statement's own work, or NULL if an undefined value there ends the run. On closing it is counted,
// and leaves any `victim` undefined.
Guard *szl_open_statement(Lowering *lowering);
void szl_close_statement(Lowering *lowering, Guard *guard, Span span, const SzlVariable *victim);
// The term as a part of a statement. `*defined` is NULL, or says whether the statement can go on.
const Expression *szl_attempt(Lowering *lowering, const Term *term, const Expression **defined);

// ---- lower_term.c

// Adds whatever statements must come first. NULL for a term without a value.
const Expression *szl_lower_term(Lowering *lowering, const Term *term);
// In order, with each kept safe from what later ones do.
const Expression **szl_lower_terms(Lowering *lowering, Term *const *terms, uint32_t count);
const Expression *szl_length(Lowering *lowering, const SzlType *type, const Expression *value);
// The term, with $ as the length of this sequence, which is pinned.
const Expression *szl_lower_index(Lowering *lowering, const Term *term, const SzlType *type, const Expression *whole);

// ---- calls.c

void szl_declare_functions(Lowering *lowering);
// After all else that can call them.
void szl_lower_functions(Lowering *lowering);
const Expression *szl_function_value(Lowering *lowering, const Procedure *function);
const Expression *szl_lower_call(Lowering *lowering, const Term *term);

// ---- assign.c, conversions.c, format.c and lower_intrinsic.c

// The value has been evaluated.
void szl_assign(Lowering *lowering, const Term *place, const Expression *value);
void szl_lower_change(Lowering *lowering, const Action *action);
const Expression *szl_lower_conversion(Lowering *lowering, const Term *term);
const Expression *szl_lower_format(Lowering *lowering, const Term *term);
const Expression *szl_lower_intrinsic(Lowering *lowering, const Term *term);

// ---- lower_action.c and lower_when.c

void szl_lower_actions(Lowering *lowering, ActionList actions);
void szl_lower_action(Lowering *lowering, const Action *action);
void szl_lower_when(Lowering *lowering, const Action *action);

// ---- printing.c

typedef enum Style {
    STYLE_VALUE,  // As `string` does.
    STYLE_ECHO,   // As an emit is echoed.
    STYLE_RESULT, // As a table's result.
} Style;

const Expression *szl_print(Lowering *lowering, Style style, const SzlType *type, const Expression *value);
// A line of a table's results, from tuples of its indices and of what to print.
const Expression *szl_result_line(Lowering *lowering, const SzlTable *table, const Expression *index,
                                  const SzlType *type, const Expression *entry);
const Expression *szl_fingerprint(Lowering *lowering, const SzlType *type, const Expression *value);

// ---- emit.c

void szl_plan_channels(Lowering *lowering);
// The tuple of a table's indices, and the type of its values once they are formatted.
const SzlType *szl_index_type(Lowering *lowering, const SzlType *table);
const SzlType *szl_value_type(const SzlType *table);
void szl_lower_emit(Lowering *lowering, const Action *action);
// `index` is NULL if the table has none.
void szl_emit_predeclared(Lowering *lowering, uint32_t number, const Expression *index, const Expression *value);
// Sends on, or else throws away, the rows that wait in the environment.
void szl_empty_boxes(Lowering *lowering, bool sends);

// ---- graph.c

typedef struct Handler {
    Definition *definition;
    const Expression *row;
    uint32_t queue;
} Handler;

// Points the builder at the row handler of a new operator that reads the queue.
Handler szl_open_operator(Lowering *lowering, const char *name, uint32_t queue);
uint32_t szl_add_port(Lowering *lowering, const Handler *handler, const char *name, const Type *row);
// Gives the operator its variable, of which there is at most one.
const Expression *szl_add_variable(Lowering *lowering, const Handler *handler, const char *name, const Type *type);
// Gives the first of its output queues, which are numbered in a row.
uint32_t szl_close_operator(Lowering *lowering, const Handler *handler);
// A queue of {number: i64, row}, counting from 0.
uint32_t szl_number_rows(Lowering *lowering, uint32_t queue);
const Type *szl_text_row(Lowering *lowering);
// A record of these values, under the names that the text lists with spaces between.
const Expression *szl_record(Lowering *lowering, const char *names, const Expression *const *values);
#define RECORD(lowering, names, ...) szl_record(lowering, names, (const Expression *[]){__VA_ARGS__})

// ---- tables.c

// Why the table's types do not suit its kind, or NULL.
const char *szl_table_obstacle(const SzlType *table, bool aggregates);
// From a queue of the table's emits to a queue of its results as text.
uint32_t szl_lower_table(Lowering *lowering, const SzlTable *table, uint32_t queue);

#endif
