// A function can stand as an expression if it only declares and returns:
//     let a = x; if c { return y; } return z;   =>   let a = x in c ? y : z
#include "analysis/inlining.h"

enum { DEPTH_MAX = 3, FUNCTION_NODES_MAX = 48, ADDED_LOCALS_MAX = 512 };

typedef struct Inlining {
    Arena *arena;
    Scope *scope;
    const Local **renamed; // For each local of the function being copied; NULL in the handler.
    uint32_t depth;
} Inlining;

static bool is_expression(StatementList statements) {
    FOR_EACH(each, statements) {
        const Statement *statement = *each;
        if (statement->kind == STATEMENT_RETURN) return statement->value != NULL;
        if (statement->kind == STATEMENT_DECLARE) continue;
        if (statement->kind != STATEMENT_IF || !is_expression(statement->body)) return false;
        if (statement->otherwise.count) return is_expression(statement->otherwise);
    }
    return false;
}

// Vectors of wider numbers would gain nothing over a call for each element.
static bool is_narrow(const Type *type) {
    if (type->kind != TYPE_RECORD) return type->size <= sizeof(float) && type_is_scalar(type);
    for (uint32_t i = 0; i < type->count; i++)
        if (!is_narrow(type->fields[i].type)) return false;
    return true;
}

static void weigh(const Expression *expression, void *data) {
    bool fits = (is_narrow(expression->type) || expression->kind == EXPRESSION_INTEGER) && !expression_lent(expression);
    *(uint32_t *)data += fits ? 1 : FUNCTION_NODES_MAX + 1;
}

static bool is_worth_inlining(const Inlining *inlining, const Function *function) {
    if (inlining->depth == DEPTH_MAX || inlining->scope->count > ADDED_LOCALS_MAX || function->inout ||
        !is_expression(function->body))
        return false;
    uint32_t weight = 0;
    statements_walk(function->body, NULL, weigh, &weight);
    return weight <= FUNCTION_NODES_MAX;
}

static const Local *renamed(const Inlining *inlining, const Local *local) {
    if (!inlining->renamed) return local;
    if (!inlining->renamed[local->index]) {
        Local *fresh = arena_copy(inlining->arena, local, sizeof *local);
        fresh->index = inlining->scope->count;
        VECTOR_PUSH(inlining->arena, inlining->scope, fresh);
        inlining->renamed[local->index] = fresh;
    }
    return inlining->renamed[local->index];
}

// It has the type and span of its last operand.
static Expression *combine(Arena *arena, ExpressionKind kind, const Expression *const *operands, uint32_t count) {
    Expression *whole = ARENA_NEW(arena, Expression);
    *whole = (Expression){.kind = kind, .type = operands[count - 1]->type, .span = operands[count - 1]->span};
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(arena, &whole->operands, operands[i]);
    return whole;
}

static const Expression *bind_local(const Inlining *inlining, const Local *local, const Expression *value,
                                    const Expression *body) {
    Expression *let = combine(inlining->arena, EXPRESSION_LET, (const Expression *[]){value, body}, 2);
    let->local = renamed(inlining, local);
    return let;
}

static const Expression *copy_expression(const Inlining *inlining, const Expression *expression);

static const Expression *as_expression(const Inlining *inlining, const Statement *const *statements) {
    const Statement *first = statements[0];
    const Expression *value = copy_expression(inlining, first->value);
    if (first->kind == STATEMENT_RETURN) return value;
    const Expression *rest = as_expression(inlining, first->otherwise.count ? first->otherwise.items : statements + 1);
    if (first->kind == STATEMENT_DECLARE) return bind_local(inlining, first->local, value, rest);
    return combine(inlining->arena, EXPRESSION_SELECT,
                   (const Expression *[]){value, as_expression(inlining, first->body.items), rest}, 3);
}

static const Expression *copy_expression(const Inlining *inlining, const Expression *expression) {
    Arena *arena = inlining->arena;
    Expression *copy = arena_copy(arena, expression, sizeof *copy);
    copy->operands = (ExpressionList){0};
    FOR_EACH(operand, expression->operands) {
        const Expression *own = copy_expression(inlining, *operand);
        VECTOR_PUSH(arena, &copy->operands, own);
    }
    if (copy->kind == EXPRESSION_LOCAL || copy->kind == EXPRESSION_LET) copy->local = renamed(inlining, copy->local);
    if (copy->kind != EXPRESSION_CALL || !is_worth_inlining(inlining, copy->function)) return copy;

    Scope callee = copy->function->scope;
    Inlining inner = {arena, inlining->scope, ARENA_ARRAY(arena, const Local *, callee.count), inlining->depth + 1};
    const Expression *body = as_expression(&inner, copy->function->body.items);
    for (uint32_t i = copy->operands.count; i-- > 0;)
        body = bind_local(&inner, callee.items[i], copy->operands.items[i], body);
    return body;
}

static StatementList copy_statements(const Inlining *inlining, StatementList statements) {
    StatementList copies = {0};
    FOR_EACH(statement, statements) {
        Statement *copy = arena_copy(inlining->arena, *statement, sizeof *copy);
        if (copy->value) copy->value = copy_expression(inlining, copy->value);
        copy->body = copy_statements(inlining, copy->body);
        copy->otherwise = copy_statements(inlining, copy->otherwise);
        VECTOR_PUSH(inlining->arena, &copies, copy);
    }
    return copies;
}

const Function *handler_inlined(Arena *arena, const Function *handler) {
    Function *copy = arena_copy(arena, handler, sizeof *copy);
    copy->scope = (Scope){0};
    FOR_EACH(local, handler->scope) VECTOR_PUSH(arena, &copy->scope, *local);
    copy->body = copy_statements(&(Inlining){.arena = arena, .scope = &copy->scope}, handler->body);
    return copy;
}
