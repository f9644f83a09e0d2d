// Walks and compares trees of code.
#include "il/code.h"

#include <math.h>

void expression_walk(const Expression *expression, ExpressionVisitor visit, void *data) {
    visit(expression, data);
    FOR_EACH(operand, expression->operands) expression_walk(*operand, visit, data);
}

void statements_walk(StatementList statements, StatementVisitor visit_statement, ExpressionVisitor visit_expression,
                     void *data) {
    FOR_EACH(item, statements) {
        const Statement *statement = *item;
        if (visit_statement) visit_statement(statement, data);
        if (visit_expression && statement->value) expression_walk(statement->value, visit_expression, data);
        if (visit_expression && statement->place) expression_walk(statement->place, visit_expression, data);
        statements_walk(statement->body, visit_statement, visit_expression, data);
        statements_walk(statement->otherwise, visit_statement, visit_expression, data);
    }
}

static bool same_float(double left, double right) {
    return !signbit(left) == !signbit(right) && (left == right || (isnan(left) && isnan(right)));
}

static bool same_payload(const Expression *left, const Expression *right) {
    switch (left->kind) {
    case EXPRESSION_INTEGER: return left->integer == right->integer;
    case EXPRESSION_FLOAT: return same_float(left->real, right->real);
    case EXPRESSION_TEXT: return text_equal(left->text, right->text);
    case EXPRESSION_LOCAL:
    case EXPRESSION_LET: return left->local->index == right->local->index;
    case EXPRESSION_CALL:
    case EXPRESSION_BIND: return left->function == right->function;
    case EXPRESSION_BUILTIN: return left->builtin == right->builtin;
    case EXPRESSION_VARIABLE:
    case EXPRESSION_FIELD:
    case EXPRESSION_PEEK:
    case EXPRESSION_POP: return left->index == right->index;
    default: return true;
    }
}

bool expression_equal(const Expression *left, const Expression *right) {
    if (left == right) return true;
    if (!left || !right || left->kind != right->kind || left->type != right->type ||
        left->operands.count != right->operands.count || !same_payload(left, right))
        return false;
    for (uint32_t i = 0; i < left->operands.count; i++)
        if (!expression_equal(left->operands.items[i], right->operands.items[i])) return false;
    return true;
}
