// Copies of code with some expressions replaced. What does not change is shared with the original.
#ifndef IL_REMAKE_H
#define IL_REMAKE_H

#include "il/build.h"

typedef struct Remaker {
    Arena *arena;
    // Gives what stands in the expression's place, or NULL to keep it and look at its operands.
    const Expression *(*replace)(const Expression *expression, void *data);
    void *data;
    void (*adjust)(Statement *copy, void *data); // Sees each statement's copy. Either function may be NULL.
} Remaker;

// NULL gives NULL.
const Expression *remake_expression(const Remaker *remaker, const Expression *expression);
StatementList remake_statements(const Remaker *remaker, StatementList statements);
// These may then be changed further; their scopes and ports are copies too. A definition's copy is not yet declared.
Function *remake_function(const Remaker *remaker, const Function *function);
Definition remake_definition(const Remaker *remaker, const Definition *definition);
Aggregate *remake_aggregate(const Remaker *remaker, const Aggregate *aggregate);
Join *remake_join(const Remaker *remaker, const Join *join);
Scope scope_copy(Arena *arena, Scope scope);

// Copies an expression into the builder's scope, where its `let`s get new locals. Its only other local is `row`, for
// which `value` stands; a field of a record that `value` composes is picked out at once.
const Expression *expression_moved(Builder *builder, const Expression *expression, const Local *row,
                                   const Expression *value);

#endif
