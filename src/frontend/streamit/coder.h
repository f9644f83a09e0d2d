// Lowers StreamIt's expressions and statements to River. The same coder serves a filter's functions, the statics, and
// the code that builds the graph, which is run at once on the reference interpreter.
//
// StreamIt's types are River's: `bit` and `int` are both i32, and `complex` is {real: f32, imag: f32}. After a fault,
// a stand-in of the wanted type takes the value's place, and further faults are muted.
#ifndef FRONTEND_STREAMIT_CODER_H
#define FRONTEND_STREAMIT_CODER_H

#include "frontend/common/scaffold.h"
#include "frontend/streamit/tree.h"
#include "il/snippet.h"
#include "il/table.h"

typedef enum SymbolKind {
    SYMBOL_LOCAL,     // Has a `place`.
    SYMBOL_KNOWN,     // A local of the code that builds the graph. Has a `value`.
    SYMBOL_PARAMETER, // Of a stream, or captured by an anonymous one. Has a `value`.
    SYMBOL_FIELD,
    SYMBOL_STATIC,
} SymbolKind;

// A scope is its innermost symbol.
typedef struct Symbol Symbol;

struct Symbol {
    const char *name;
    const Type *type;
    SymbolKind kind;
    Symbol *outer;
    const Expression *place;
    void *value;
    uint32_t index; // Among the stream's parameters, or the statics.
    bool shapes;    // Its value went into the code, so only instances that agree on it can share that code.
    // One that is never assigned is zero or `origin`, which is worked out if a constant needs it.
    bool fixed;
    const Syntax *origin;
    Symbol *origin_scope;
};

// What print and random() keep, under names that no program can spell.
#define PRINTED_NAME "printed so far"
#define SEED_NAME "random seed"

typedef struct Evaluator Evaluator;
typedef struct Network Network;

// The whole program.
typedef struct Unit {
    Arena *arena;
    Diagnostics *diagnostics;
    Program *program;
    Tree tree;
    bool muted;
    const Type *complex, *nothing, *printed_row, *texts;
    Table streams, structures, portal_types, functions;
    Symbol *statics;              // The outermost scope.
    const Function *make_statics; // Gives a record of them all, and then of what they printed.
    bool statics_print;
    Evaluator *evaluator;
    Buffer printed;      // While the graph was built.
    uint32_t expansions; // Of helpers.
    Network *network;
} Unit;

typedef struct Loop Loop;
typedef struct Expansion Expansion;
typedef struct Trial Trial;
typedef struct Worker Worker;

// The filter whose helpers can be called, if any, and their scope.
typedef struct Owner {
    const Stream *filter;
    Symbol *scope;
} Owner;

typedef struct Coder {
    Unit *unit;
    Builder builder;
    Symbol *scope;
    Trial *trial;   // Set if the code runs at compile time.
    Worker *worker; // Set if it is a handler of a filter's operator.
    Owner owner;
    const Loop *loop;
    Expansion *expansion;
    const Expression *fields; // Set in the function of a recursive helper.
    bool folds;               // Integer parameters become literals.
} Coder;

extern const char embedded_streamit_library[];

// ---- unit.c
// Whether it was reported, so that a hint may follow.
bool streamit_fault(Unit *unit, Span span, const char *format, ...) PRINTF_LIKE(3);
// Reports a name that is not known, with the nearest that is.
void streamit_fault_name(Unit *unit, const Token *name, const char *what, const Suggestion *suggestion);
Symbol *streamit_scope_add(Unit *unit, Symbol **scope, Symbol symbol);
Symbol *streamit_scope_find(Symbol *scope, const char *name);
// Likewise, with a fault if there is none.
Symbol *streamit_find_symbol(Coder *coder, const Token *name);
// Calls a function of library.river.
const Expression *streamit_call_library(Coder *coder, const char *name, const Expression *first,
                                        const Expression *second);
static inline const Expression *build_int(Coder *coder, int64_t value) {
    return build_integer(&coder->builder, &type_i32, value);
}

// ---- types.c
const Type *streamit_resolve_channel_type(Coder *coder, TypeSyntax syntax); // May be void.
const Type *streamit_resolve_type(Coder *coder, TypeSyntax syntax);
// The filter that a portal of this type sends to; NULL for any other type.
const Stream *streamit_portal_receiver(Unit *unit, const Type *type);
// As StreamIt spells it.
const char *streamit_spell_type(Unit *unit, const Type *type);
// From 1 for boolean up to complex; zero for all else.
int streamit_type_rank(const Unit *unit, const Type *type);
// Between any two types with a rank.
const Expression *streamit_cast(Coder *coder, const Expression *value, const Type *type);
// As assignment converts: only by widening.
const Expression *streamit_coerce(Coder *coder, const Expression *value, const Type *type, Span span);
// An array argument keeps its own sizes, whatever the parameter declares.
const Type *streamit_parameter_type(const Type *declared, const Type *given);

// ---- evaluate.c
Evaluator *streamit_evaluator_create(void);
void streamit_evaluator_free(Evaluator *evaluator);
// These run code now, in the coder's scope. A value lives as long as the unit, and is zero after a fault.
void streamit_evaluate_step(const Coder *coder, const Step *step);
// `syntax` may be an initialiser, or NULL for zero.
void *streamit_evaluate_as(const Coder *coder, const Syntax *syntax, const Type *type);
// Settles `*type` as streamit_parameter_type does; if it is NULL, it becomes the value's own.
void *streamit_evaluate_argument(const Coder *coder, const Syntax *syntax, const Type **type);
int32_t streamit_evaluate_int(const Coder *coder, const Syntax *syntax);
bool streamit_evaluate_condition(const Coder *coder, const Syntax *syntax);
// Zero, with a fault at `span`, if it is not known before the program runs.
void *streamit_symbol_value(const Coder *coder, Symbol *symbol, Span span);
// A place in the trial's code that is the symbol's value.
const Expression *streamit_trial_bind(Coder *coder, Symbol *symbol, Span span);
const Expression *streamit_build_literal(Builder *builder, const Type *type, const void *value);

// ---- expression.c
// NULL for a call with no result.
const Expression *streamit_lower_expression(Coder *coder, const Syntax *syntax);
const Expression *streamit_lower_value(Coder *coder, const Syntax *syntax);
// `syntax` may be an initialiser, or NULL for zero.
const Expression *streamit_lower_as(Coder *coder, const Syntax *syntax, const Type *type);
const Expression *streamit_lower_condition(Coder *coder, const Syntax *syntax);
const Expression *streamit_lower_index(Coder *coder, const Syntax *syntax); // An i64.
// Left to right, whatever statements they need.
ExpressionList streamit_lower_values(Coder *coder, const Syntax *const *syntaxes, uint32_t count);
const Expression *streamit_lower_symbol(Coder *coder, Symbol *symbol, Span span);
// Something that can be assigned, and read, any number of times; NULL after a fault.
const Expression *streamit_lower_place(Coder *coder, const Syntax *syntax);
// The same place, with its indexes worked out now.
const Expression *streamit_pin_place(Coder *coder, const Expression *place);
// A new place that holds the value.
const Expression *streamit_hold(Coder *coder, const char *name, const Expression *value);
// The value as it is now, whatever statements follow.
const Expression *streamit_freeze(Coder *coder, const Expression *value);
// Lowers into `aside` rather than the present block, to which streamit_append_statements can then add it.
const Expression *streamit_lower_aside(Coder *coder, const Syntax *syntax, StatementList *aside);
void streamit_append_statements(Coder *coder, StatementList statements);
bool streamit_expression_pops(const Expression *expression);

// ---- literals.c
const Expression *streamit_lower_number(Coder *coder, const Token *token);
// `true`, `false`, `pi` or a character; else NULL.
const Expression *streamit_lower_named_literal(Coder *coder, const Token *token);
// init_array_1D_int or init_array_1D_float
const Expression *streamit_lower_array_file(Coder *coder, const Syntax *call, const Type *element);

// ---- arithmetic.c
const Expression *streamit_apply_prefix(Coder *coder, const OperatorRule *rule, const Expression *operand);
// Any but && and ||.
const Expression *streamit_apply_infix(Coder *coder, const OperatorRule *rule, const Expression *left,
                                       const Expression *right);
const Expression *streamit_as_condition(Coder *coder, const Expression *value, Span span);
const Expression *streamit_as_text(Coder *coder, const Expression *value);
// The type in which two values meet, or NULL.
const Type *streamit_common_type(const Unit *unit, const Type *left, const Type *right);

// ---- calls.c, maths.c, helpers.c
const Expression *streamit_lower_call(Coder *coder, const Syntax *call);
// A message, or a call into a helper package. `latency` may be NULL.
const Expression *streamit_lower_method(Coder *coder, const Syntax *call, const Syntax *latency);
bool streamit_check_argument_count(Unit *unit, const Token *name, uint32_t given, uint32_t wanted);
const Member *streamit_find_member(MemberList members, const char *name, Suggestion *suggestion);
// NULL if there is no such function, whose names have then been offered.
const Expression *streamit_lower_maths(Coder *coder, const Syntax *call, Suggestion *suggestion);
const Expression *streamit_call_helper(Coder *coder, Owner owner, const Member *helper, const Token *name,
                                       const Syntax *const *arguments, uint32_t count);
// Lowers a member in place, with its parameters already in the coder's scope. Gives its result, or NULL.
const Expression *streamit_expand_member(Coder *coder, const Member *member);
void streamit_lower_return(Coder *coder, const Step *step);
// Follows a loop that holds a `return`.
void streamit_continue_returning(Coder *coder);

// ---- statement.c
void streamit_lower_step(Coder *coder, const Step *step);
Symbol *streamit_declare_local(Coder *coder, const Declarator *declarator, const Expression *value);
void streamit_build_break(Coder *coder);

// ---- statics.c
void streamit_lower_statics(Unit *unit);
const Expression *streamit_build_static(Builder *builder, const Unit *unit, uint32_t index);

#endif
