// Builds typed code for front-ends and rewrites. Callers have checked their own language's types, so a mismatch here
// is a bug and fails an assertion.
#ifndef IL_BUILD_H
#define IL_BUILD_H

#include "il/program.h"

typedef struct Builder {
    Program *program;
    Span span;            // Given to each node as it is made.
    Scope *scope;         // Takes new locals.
    StatementList *block; // Takes new statements.
    const Span *pinned;   // If set, nodes get this span instead.
} Builder;

const Local *build_declare_local(Builder *builder, const char *name, const Type *type);

const Expression *build_integer(Builder *builder, const Type *type, Int128 value);
const Expression *build_bool(Builder *builder, bool value);
const Expression *build_float(Builder *builder, const Type *type, double value);
const Expression *build_text(Builder *builder, Text value);
const Expression *build_bytes(Builder *builder, Text value);
const Expression *build_zero(Builder *builder, const Type *type);
const Expression *build_local(Builder *builder, const Local *local);
const Expression *build_variable(Builder *builder, uint32_t index, const Type *type);
const Expression *build_field(Builder *builder, const Expression *record, uint32_t index);
const Expression *build_let(Builder *builder, const Local *local, const Expression *value, const Expression *body);
// The operand itself, if it has the type already.
const Expression *build_convert(Builder *builder, const Expression *operand, const Type *type);
const Expression *build_wrap(Builder *builder, const Expression *operand, const Type *type);
// `type` is that of the input's rows.
const Expression *build_peek(Builder *builder, uint32_t port, const Type *type, const Expression *position);
const Expression *build_pop(Builder *builder, uint32_t port, const Type *type);
const Expression *build_unary(Builder *builder, ExpressionKind kind, const Expression *operand);
const Expression *build_binary(Builder *builder, ExpressionKind kind, const Expression *left, const Expression *right);

// These copy the array of operands.
const Expression *build_operation(Builder *builder, ExpressionKind kind, const Expression *const *operands,
                                  uint32_t count);
// An empty list or map is made as its type's zero.
const Expression *build_compose(Builder *builder, const Type *type, const Expression *const *operands, uint32_t count);
const Expression *build_call(Builder *builder, const Function *function, const Expression *const *operands,
                             uint32_t count);
const Expression *build_bind(Builder *builder, const Function *function, const Expression *const *operands,
                             uint32_t count);
const Expression *build_builtin(Builder *builder, BuiltinId builtin, const Expression *const *operands, uint32_t count);

// Appends a copy to the builder's block, with the builder's span.
void build_statement(Builder *builder, Statement statement);

// A built-in's signature, as a closure type.
const Type *builtin_type(Types *types, BuiltinId builtin);
// The type of a closure of the function, with its first `bound` parameters fixed.
const Type *function_type(Types *types, const Function *function, uint32_t bound);
// The type that operand `index` must have, to compose a value of this type.
const Type *compose_operand_type(const Type *type, uint32_t index);

#endif
