#include "analysis/expense.h"

#include "analysis/patterns.h"

// In comparisons of two numbers, about.
enum { COST_OF_TEST = 1, COST_OF_PASS = 20, COST_OF_PATTERN = 100, CALLS_FOLLOWED = 2 };

typedef struct Bill {
    Arena *arena;
    uint64_t total;
    uint32_t depth;
} Bill;

static uint64_t builtin_cost(BuiltinId builtin) {
    switch (builtin) {
    case BUILTIN_ID_sqrt:
    case BUILTIN_ID_floor:
    case BUILTIN_ID_ceil:
    case BUILTIN_ID_trunc:
    case BUILTIN_ID_rint:
    case BUILTIN_ID_round: return COST_OF_TEST;
    case BUILTIN_ID_regex_test:
    case BUILTIN_ID_regex_match:
    case BUILTIN_ID_regex_pieces:
    case BUILTIN_ID_regex_replace:
    case BUILTIN_ID_szl_match_texts:
    case BUILTIN_ID_szl_match_positions:
    case BUILTIN_ID_szl_saw: return COST_OF_PATTERN;
    default: return COST_OF_PASS;
    }
}

static void add_expression(Bill *bill, const Expression *expression);

static void add_statement(const Statement *statement, void *data) {
    Bill *bill = data;
    if (statement->kind == STATEMENT_WHILE || statement->kind == STATEMENT_FOR) bill->total += COST_OF_PATTERN;
    if (statement->value) add_expression(bill, statement->value);
}

static void add_call(Bill *bill, const Function *function) {
    if (bill->depth++ < CALLS_FOLLOWED)
        statements_walk(function->body, add_statement, NULL, bill);
    else
        bill->total += COST_OF_PASS;
    bill->depth--;
}

static void add_expression(Bill *bill, const Expression *expression) {
    if (bill->total >= COST_OF_PATTERN) return;
    Shortcut shortcut = shortcut_for(bill->arena, expression);
    if (shortcut.kind == SHORTCUT_PREFIX || shortcut.kind == SHORTCUT_SEARCH) {
        bill->total += shortcut.kind == SHORTCUT_PREFIX ? COST_OF_TEST : COST_OF_PASS;
        add_expression(bill, shortcut.subject);
        return;
    }
    ExpressionKind kind = expression->kind;
    const Type *first = expression->operands.count ? expression->operands.items[0]->type : expression->type;
    if (kind == EXPRESSION_CALL) add_call(bill, expression->function);
    if (kind == EXPRESSION_BUILTIN) bill->total += builtin_cost(expression->builtin);
    if (kind >= EXPRESSION_NEGATE && kind <= EXPRESSION_GREATER_EQUAL) bill->total += COST_OF_TEST;
    if (kind == EXPRESSION_CONCATENATE || kind == EXPRESSION_CONTAINS || kind == EXPRESSION_SORTED ||
        (kind == EXPRESSION_CONVERT && type_is_textual(first) != type_is_textual(expression->type)))
        bill->total += COST_OF_PASS;
    FOR_EACH(operand, expression->operands) add_expression(bill, *operand);
}

Expense expression_expense(Arena *arena, const Expression *expression) {
    Bill bill = {.arena = arena};
    add_expression(&bill, expression);
    return bill.total >= COST_OF_PATTERN ? EXPENSE_GREAT
           : bill.total >= COST_OF_PASS  ? EXPENSE_MODERATE
                                         : EXPENSE_SLIGHT;
}
