#include "frontend/common/scaffold.h"

#include <assert.h>

const Expression *build_i64(Builder *builder, int64_t value) { return build_integer(builder, &type_i64, value); }

const Expression *build_length(Builder *builder, const Expression *value) {
    return build_unary(builder, EXPRESSION_LENGTH, value);
}

const Expression *build_select(Builder *builder, const Expression *condition, const Expression *then,
                               const Expression *otherwise) {
    return build_operation(builder, EXPRESSION_SELECT, (const Expression *[]){condition, then, otherwise}, 3);
}

const Expression *build_slice(Builder *builder, const Expression *value, const Expression *start,
                              const Expression *length) {
    return build_operation(builder, EXPRESSION_SLICE, (const Expression *[]){value, start, length}, 3);
}

const Expression *build_let_statement(Builder *builder, const char *name, const Expression *value) {
    const Local *local = build_declare_local(builder, name, value->type);
    build_statement(builder, (Statement){.kind = STATEMENT_DECLARE, .local = local, .value = value});
    return build_local(builder, local);
}

void build_assign(Builder *builder, const Expression *place, const Expression *value) {
    build_statement(builder, (Statement){.kind = STATEMENT_ASSIGN, .place = place, .value = value});
}

void build_increment(Builder *builder, const Expression *place) {
    build_assign(builder, place, build_binary(builder, EXPRESSION_ADD, place, build_integer(builder, place->type, 1)));
}

void build_append(Builder *builder, const Expression *place, const Expression *value) {
    build_statement(builder, (Statement){.kind = STATEMENT_APPEND, .place = place, .value = value});
}

void build_emit(Builder *builder, uint32_t port, const Expression *row) {
    build_statement(builder, (Statement){.kind = STATEMENT_EMIT, .port = port, .value = row});
}

void build_punctuate(Builder *builder, uint32_t port) {
    build_statement(builder, (Statement){.kind = STATEMENT_PUNCTUATE, .port = port});
}

void build_fail_if(Builder *builder, const Expression *condition, const char *reason) {
    const Nest *block = nest_open_if(builder, condition);
    build_statement(builder, (Statement){.kind = STATEMENT_FAIL, .value = build_text(builder, text_of(reason))});
    nest_close(builder, block);
}

static Nest *nest_open(Builder *builder, StatementKind kind, const Expression *value) {
    Nest *block = ARENA_NEW(builder->program->arena, Nest);
    *block = (Nest){.statement = {.kind = kind, .span = builder->span, .value = value}, .outer = builder->block};
    builder->block = &block->statement.body;
    return block;
}

Nest *nest_open_if(Builder *builder, const Expression *condition) {
    return nest_open(builder, STATEMENT_IF, condition);
}

void nest_else(Builder *builder, Nest *block) { builder->block = &block->statement.otherwise; }

Nest *nest_open_while(Builder *builder, const Expression *condition) {
    return nest_open(builder, STATEMENT_WHILE, condition);
}

Nest *nest_open_for(Builder *builder, const Expression *list) {
    Nest *block = nest_open(builder, STATEMENT_FOR, list);
    block->statement.local = build_declare_local(builder, "item", list->type->element);
    block->item = build_local(builder, block->statement.local);
    return block;
}

void nest_close(Builder *builder, const Nest *block) {
    builder->block = block->outer;
    builder->span = block->statement.span;
    build_statement(builder, block->statement);
}

Function *function_open(Builder *builder, const char *name) {
    Function *function = ARENA_NEW(builder->program->arena, Function);
    *function = (Function){.name = name, .span = builder->span, .result = &type_void};
    builder->scope = &function->scope;
    builder->block = &function->body;
    return function;
}

const Expression *function_add_parameter(Builder *builder, Function *function, const char *name, const Type *type) {
    function->parameter_count++;
    return build_local(builder, build_declare_local(builder, name, type));
}

Routine routine_open(Builder *builder, const char *name, const Expression *const *arguments, uint32_t count) {
    static const char *const names[ROUTINE_PARAMETERS_MAX] = {"a", "b", "c", "d"};
    assert(count <= ROUTINE_PARAMETERS_MAX);
    Routine routine = {.caller = *builder};
    routine.function = function_open(builder, name);
    for (uint32_t i = 0; i < count; i++) {
        routine.arguments[i] = arguments[i];
        routine.parameters[i] = function_add_parameter(builder, routine.function, names[i], arguments[i]->type);
    }
    return routine;
}

const Expression *routine_close(Builder *builder, const Routine *routine, const Expression *result) {
    Program *program = builder->program;
    Function *function = routine->function;
    build_statement(builder, (Statement){.kind = STATEMENT_RETURN, .value = result});
    function->result = result->type;
    function->name = arena_format(program->arena, "%s_%u", function->name, program->functions.count + 1);
    VECTOR_PUSH(program->arena, &program->functions, function);
    *builder = routine->caller;
    return build_call(builder, function, routine->arguments, function->parameter_count);
}
