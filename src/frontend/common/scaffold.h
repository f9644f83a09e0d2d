// Shorthand over il/build.h for the code that front-ends write themselves: statements, nested blocks, and small
// functions that stand for an expression which needs a loop.
#ifndef FRONTEND_COMMON_SCAFFOLD_H
#define FRONTEND_COMMON_SCAFFOLD_H

#include "il/build.h"

const Expression *build_i64(Builder *builder, int64_t value);
const Expression *build_length(Builder *builder, const Expression *value);
const Expression *build_select(Builder *builder, const Expression *condition, const Expression *then,
                               const Expression *otherwise);
const Expression *build_slice(Builder *builder, const Expression *value, const Expression *start,
                              const Expression *length);

// Declares a local, and gives it as an expression.
const Expression *build_let_statement(Builder *builder, const char *name, const Expression *value);
void build_assign(Builder *builder, const Expression *place, const Expression *value);
void build_increment(Builder *builder, const Expression *place);
void build_append(Builder *builder, const Expression *place, const Expression *value);
void build_emit(Builder *builder, uint32_t port, const Expression *row);
void build_punctuate(Builder *builder, uint32_t port);
void build_fail_if(Builder *builder, const Expression *condition, const char *reason);

// A statement whose body the builder is filling. Nests close in the reverse order of their opening.
typedef struct Nest {
    Statement statement;
    StatementList *outer;
    const Expression *item; // Of a `for`.
} Nest;

Nest *nest_open_if(Builder *builder, const Expression *condition);
void nest_else(Builder *builder, Nest *block);
Nest *nest_open_while(Builder *builder, const Expression *condition);
Nest *nest_open_for(Builder *builder, const Expression *list);
void nest_close(Builder *builder, const Nest *block);

// Points the builder at a new function with no parameters yet and no result, as a handler has.
Function *function_open(Builder *builder, const char *name);
const Expression *function_add_parameter(Builder *builder, Function *function, const char *name, const Type *type);

#define ROUTINE_PARAMETERS_MAX 4

// A function that is called from one place, so that its failures are reported there.
typedef struct Routine {
    Function *function;
    Builder caller;
    const Expression *arguments[ROUTINE_PARAMETERS_MAX], *parameters[ROUTINE_PARAMETERS_MAX];
} Routine;

Routine routine_open(Builder *builder, const char *name, const Expression *const *arguments, uint32_t count);
// Returns `result` from the routine, puts the builder back, and gives the call.
const Expression *routine_close(Builder *builder, const Routine *routine, const Expression *result);

#endif
