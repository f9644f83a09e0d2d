#include "il/build.h"

#include <assert.h>

// The caller sets whatever the kind keeps in the union.
static Expression *make(Builder *builder, ExpressionKind kind, const Type *type, const Expression *const *operands,
                        uint32_t count) {
    Arena *arena = builder->program->arena;
    Expression *node = ARENA_NEW(arena, Expression);
    node->kind = kind;
    node->type = type;
    node->span = builder->pinned ? *builder->pinned : builder->span;
    node->operands = (ExpressionList){arena_copy(arena, operands, count * sizeof *operands), count, count};
    return node;
}

static const Expression *make_indexed(Builder *builder, ExpressionKind kind, const Type *type, uint32_t index,
                                      const Expression *operand) {
    Expression *node = make(builder, kind, type, &operand, operand != NULL);
    node->index = index;
    return node;
}

const Local *build_declare_local(Builder *builder, const char *name, const Type *type) {
    Arena *arena = builder->program->arena;
    Local *local = ARENA_NEW(arena, Local);
    *local = (Local){.name = arena_string(arena, text_of(name)), .type = type, .index = builder->scope->count};
    VECTOR_PUSH(arena, builder->scope, local);
    return local;
}

const Expression *build_integer(Builder *builder, const Type *type, Int128 value) {
    assert(type_holds_integer(type, value));
    Expression *node = make(builder, EXPRESSION_INTEGER, type, NULL, 0);
    node->integer = value;
    return node;
}

const Expression *build_bool(Builder *builder, bool value) { return build_integer(builder, &type_bool, value); }

const Expression *build_float(Builder *builder, const Type *type, double value) {
    assert(type->kind == TYPE_FLOAT);
    Expression *node = make(builder, EXPRESSION_FLOAT, type, NULL, 0);
    node->real = type == &type_f32 ? (float)value : value;
    return node;
}

static const Expression *make_textual(Builder *builder, const Type *type, Text value) {
    Expression *node = make(builder, EXPRESSION_TEXT, type, NULL, 0);
    node->text = (Text){arena_string(builder->program->arena, value), value.length};
    return node;
}

const Expression *build_text(Builder *builder, Text value) { return make_textual(builder, &type_text, value); }

const Expression *build_bytes(Builder *builder, Text value) { return make_textual(builder, &type_bytes, value); }

const Expression *build_zero(Builder *builder, const Type *type) {
    return make(builder, EXPRESSION_ZERO, type, NULL, 0);
}

const Expression *build_local(Builder *builder, const Local *local) {
    Expression *node = make(builder, EXPRESSION_LOCAL, local->type, NULL, 0);
    node->local = local;
    return node;
}

const Expression *build_variable(Builder *builder, uint32_t index, const Type *type) {
    return make_indexed(builder, EXPRESSION_VARIABLE, type, index, NULL);
}

const Expression *build_field(Builder *builder, const Expression *record, uint32_t index) {
    assert(record->type->kind == TYPE_RECORD && index < record->type->count);
    return make_indexed(builder, EXPRESSION_FIELD, record->type->fields[index].type, index, record);
}

const Expression *build_let(Builder *builder, const Local *local, const Expression *value, const Expression *body) {
    assert(local->type == value->type);
    Expression *node = make(builder, EXPRESSION_LET, body->type, (const Expression *[]){value, body}, 2);
    node->local = local;
    return node;
}

const Expression *build_convert(Builder *builder, const Expression *operand, const Type *type) {
    assert(conversion_exists(operand->type, type));
    return operand->type == type ? operand : make(builder, EXPRESSION_CONVERT, type, &operand, 1);
}

const Expression *build_wrap(Builder *builder, const Expression *operand, const Type *type) {
    assert(type_is_integer(operand->type) && type_is_integer(type));
    return make(builder, EXPRESSION_WRAP, type, &operand, 1);
}

const Expression *build_peek(Builder *builder, uint32_t port, const Type *type, const Expression *position) {
    assert(position->type == &type_i64);
    return make_indexed(builder, EXPRESSION_PEEK, type, port, position);
}

const Expression *build_pop(Builder *builder, uint32_t port, const Type *type) {
    return make_indexed(builder, EXPRESSION_POP, type, port, NULL);
}

const Expression *build_unary(Builder *builder, ExpressionKind kind, const Expression *operand) {
    return build_operation(builder, kind, &operand, 1);
}

const Expression *build_binary(Builder *builder, ExpressionKind kind, const Expression *left, const Expression *right) {
    return build_operation(builder, kind, (const Expression *[]){left, right}, 2);
}

const Expression *build_operation(Builder *builder, ExpressionKind kind, const Expression *const *operands,
                                  uint32_t count) {
    const Type *type = operation_type(builder->program->types, kind, operands, count, NULL);
    assert(type);
    return make(builder, kind, type, operands, count);
}

const Type *compose_operand_type(const Type *type, uint32_t index) {
    if (type->kind == TYPE_RECORD) return type->fields[index].type;
    return type->kind == TYPE_MAP && index % 2 == 0 ? type->key : type->element;
}

const Expression *build_compose(Builder *builder, const Type *type, const Expression *const *operands, uint32_t count) {
    bool fixed = type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
    assert(fixed ? count == type->count : type->kind == TYPE_LIST || (type->kind == TYPE_MAP && count % 2 == 0));
    for (uint32_t i = 0; i < count; i++) assert(operands[i]->type == compose_operand_type(type, i));
    return make(builder, fixed || count ? EXPRESSION_COMPOSE : EXPRESSION_ZERO, type, operands, count);
}

const Type *function_type(Types *types, const Function *function, uint32_t bound) {
    uint32_t count = function->parameter_count - bound;
    Field *parameters = ARENA_ARRAY(types->arena, Field, count);
    for (uint32_t i = 0; i < count; i++) parameters[i].type = function->scope.items[bound + i]->type;
    return type_closure(types, parameters, count, function->result);
}

static const Expression *make_call(Builder *builder, ExpressionKind kind, const Type *type, const Function *function,
                                   const Expression *const *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) assert(operands[i]->type == function->scope.items[i]->type);
    Expression *node = make(builder, kind, type, operands, count);
    node->function = function;
    return node;
}

const Expression *build_call(Builder *builder, const Function *function, const Expression *const *operands,
                             uint32_t count) {
    assert(count == function->parameter_count);
    return make_call(builder, EXPRESSION_CALL, function->result, function, operands, count);
}

const Expression *build_bind(Builder *builder, const Function *function, const Expression *const *operands,
                             uint32_t count) {
    assert(count <= function->parameter_count);
    const Type *type = function_type(builder->program->types, function, count);
    return make_call(builder, EXPRESSION_BIND, type, function, operands, count);
}

const Expression *build_builtin(Builder *builder, BuiltinId builtin, const Expression *const *operands,
                                uint32_t count) {
    const Type *signature = builtin_type(builder->program->types, builtin);
    assert(count == signature->count);
    for (uint32_t i = 0; i < count; i++) assert(operands[i]->type == signature->fields[i].type);
    Expression *node = make(builder, EXPRESSION_BUILTIN, signature->element, operands, count);
    node->builtin = builtin;
    return node;
}

void build_statement(Builder *builder, Statement statement) {
    Arena *arena = builder->program->arena;
    statement.span = builder->pinned ? *builder->pinned : builder->span;
    const Statement *copy = arena_copy(arena, &statement, sizeof statement);
    VECTOR_PUSH(arena, builder->block, copy);
}
