// Evaluates once a costly expression that a handler has twice:
//     f(e); g(e)   =>   let t = e; f(t); g(t)
// If `e` may fail, t is `try(e)`, and where that is absent `e` is evaluated in its own place again, to fail there as it
// did. It pays only if the first `e` is always evaluated, or would be but for a missing value.
#include "analysis/conduct.h"
#include "analysis/expense.h"
#include "analysis/patterns.h"
#include "analysis/steps.h"
#include "il/remake.h"
#include "rewrite/driver.h"

// In one handler. Each costs a walk of it.
enum { CANDIDATES_MAX = 64 };

typedef struct Sharing {
    Builder builder;
    Optimised *optimised;
    uint32_t subject; // Of remarks.
    uint32_t candidates, shared;
    const char *obstacle; // The latest.
    // Of the expression in hand.
    StatementList range; // The statement that evaluates it first, and those after.
    const Expression *wanted;
    const Local *holder;
    uint32_t count;
    bool unsteady;
} Sharing;

static void count_repeat(const Expression *expression, void *data) {
    Sharing *sharing = data;
    sharing->count += expression_equal(expression, sharing->wanted);
}

static void note_binding(const Expression *expression, void *data) {
    const Local **local = data;
    if (expression->kind == EXPRESSION_LET && expression->local == *local) *local = NULL;
}

static void note_operand(const Expression *expression, void *data) {
    Sharing *sharing = data;
    if (expression->kind != EXPRESSION_LOCAL) return;
    const Local *outer = expression->local;
    expression_walk(sharing->range.items[0]->value, note_binding, (void *)&outer);
    sharing->unsteady |= !outer || statements_change(sharing->range, outer);
}

static const char *repeat_obstacle(Sharing *sharing) {
    sharing->unsteady = false;
    expression_walk(sharing->wanted, note_operand, sharing);
    if (sharing->unsteady) return "its operands may change in between";
    if (expression_conduct(sharing->wanted) & ~(Conduct)CONDUCT_FAILS)
        return "it reads a variable, has an effect or may not end";
    return NULL;
}

static bool is_worth_sharing(Sharing *sharing, const Expression *expression) {
    if ((expression->kind != EXPRESSION_BUILTIN && expression->kind != EXPRESSION_CALL) ||
        expression_lent(expression) || expression->type == &type_void || expression->type->kind == TYPE_OPTIONAL ||
        sharing->candidates == CANDIDATES_MAX ||
        expression_expense(sharing->builder.program->arena, expression) == EXPENSE_SLIGHT)
        return false;
    sharing->candidates++;
    sharing->wanted = expression;
    sharing->count = 0;
    statements_walk(sharing->range, NULL, count_repeat, sharing);
    if (sharing->count < 2) return false;
    const char *obstacle = repeat_obstacle(sharing);
    if (obstacle && obstacle != sharing->obstacle)
        remark(sharing->optimised, OPTIMISATION_REDUNDANCY, false, sharing->subject,
               "it has a costly expression twice, but %s", obstacle);
    if (obstacle) sharing->obstacle = obstacle;
    return !obstacle;
}

static bool only_tests_presence(const Expression *condition) {
    if (condition->kind != EXPRESSION_AND) return condition->kind == EXPRESSION_PRESENT;
    return only_tests_presence(condition->operands.items[0]) && only_tests_presence(condition->operands.items[1]);
}

// Looks among what is evaluated whenever the expression is, and leaves what it finds as `wanted`.
static bool find_repeat(Sharing *sharing, const Expression *expression) {
    ShortcutKind shortcut = shortcut_for(sharing->builder.program->arena, expression).kind;
    if (shortcut == SHORTCUT_PREFIX || shortcut == SHORTCUT_SEARCH) return false;
    if (is_worth_sharing(sharing, expression)) return true;
    ExpressionKind kind = expression->kind;
    uint32_t count = expression->operands.count;
    if (kind == EXPRESSION_AND || kind == EXPRESSION_OR || kind == EXPRESSION_SELECT)
        count = kind != EXPRESSION_OR && only_tests_presence(expression->operands.items[0]) ? 2 : 1;
    for (uint32_t i = 0; i < count; i++)
        if (find_repeat(sharing, expression->operands.items[i])) return true;
    return false;
}

static const Expression *use_holder(const Expression *expression, void *data) {
    Sharing *sharing = data;
    if (!expression_equal(expression, sharing->wanted)) return NULL;
    Builder *builder = &sharing->builder;
    builder->span = expression->span;
    const Expression *held = build_local(builder, sharing->holder);
    if (held->type == expression->type) return held;
    const Expression *operands[] = {build_unary(builder, EXPRESSION_PRESENT, held),
                                    build_unary(builder, EXPRESSION_UNWRAP, held), expression};
    return build_operation(builder, EXPRESSION_SELECT, operands, COUNT_OF(operands));
}

// Adds the `let` to the block, and returns the range with its uses.
static StatementList hold(Sharing *sharing, StatementList *block) {
    Builder *builder = &sharing->builder;
    const Expression *value = sharing->wanted;
    builder->span = value->span;
    builder->block = block;
    if (expression_conduct(value)) value = build_unary(builder, EXPRESSION_TRY, value);
    sharing->holder = build_declare_local(builder, "common", value->type);
    build_statement(builder, (Statement){.kind = STATEMENT_DECLARE, .local = sharing->holder, .value = value});
    sharing->shared++;
    return remake_statements(&(Remaker){.arena = builder->program->arena, .replace = use_holder, .data = sharing},
                             sharing->range);
}

static StatementList share_in(Sharing *sharing, StatementList statements);

static bool is_bare_if(const Statement *statement) {
    return statement->kind == STATEMENT_IF && !statement->otherwise.count;
}

// Undoes the split below, unless a `let` has come in between.
static const Statement *rejoined(Sharing *sharing, const Statement *outer) {
    if (outer->body.count != 1 || !is_bare_if(outer->body.items[0])) return outer;
    Statement *whole = arena_copy(sharing->builder.program->arena, outer->body.items[0], sizeof *whole);
    sharing->builder.span = whole->span;
    whole->value = build_binary(&sharing->builder, EXPRESSION_AND, outer->value, whole->value);
    return whole;
}

// `if a && b { s }` is `if a { if b { s } }`, in which `b` comes first in a block.
static const Statement *share_inside(Sharing *sharing, const Statement *statement) {
    Arena *arena = sharing->builder.program->arena;
    Statement *copy = arena_copy(arena, statement, sizeof *copy);
    if (is_bare_if(copy) && copy->value->kind == EXPRESSION_AND) {
        Statement *inner = arena_copy(arena, statement, sizeof *inner);
        inner->value = statement->value->operands.items[1];
        copy->value = statement->value->operands.items[0];
        copy->body = (StatementList){0};
        VECTOR_PUSH(arena, &copy->body, inner);
        return rejoined(sharing, share_inside(sharing, copy));
    }
    copy->body = share_in(sharing, copy->body);
    // After a `try`, the latest failure can be read, and another `try` might replace it.
    if (copy->kind != STATEMENT_TRY) copy->otherwise = share_in(sharing, copy->otherwise);
    return copy;
}

static StatementList share_in(Sharing *sharing, StatementList statements) {
    StatementList block = {0};
    while (statements.count) {
        const Statement *first = statements.items[0];
        sharing->range = statements;
        if (first->value && first->kind != STATEMENT_WHILE && first->kind != STATEMENT_FOR &&
            find_repeat(sharing, first->value)) {
            statements = hold(sharing, &block);
            continue;
        }
        const Statement *done = share_inside(sharing, first);
        VECTOR_PUSH(sharing->builder.program->arena, &block, done);
        statements.items++;
        statements.count--;
    }
    return block;
}

static void share_in_handler(Rewriting *rewriting, Reader reader, const Function *handler) {
    Optimised *optimised = rewriting->optimised;
    Function copy = *handler;
    copy.scope = scope_copy(rewriting->program->arena, handler->scope);
    Sharing sharing = {.builder = {.program = rewriting->program, .scope = &copy.scope},
                       .optimised = optimised,
                       .subject = rewriting->roles.items[reader.node].node};
    copy.body = share_in(&sharing, handler->body);
    if (!sharing.shared) return;
    bool allowed = !optimised->plan.disabled[OPTIMISATION_REDUNDANCY];
    remark(optimised, OPTIMISATION_REDUNDANCY, allowed, sharing.subject, "%s",
           allowed ? "a costly expression that it has twice is evaluated once"
                   : "switched off, so it evaluates a costly expression twice");
    if (allowed) rewriting_set_handler(rewriting, reader, arena_copy(rewriting->program->arena, &copy, sizeof copy));
}

void share_expressions(Rewriting *rewriting) { rewriting_each_handler(rewriting, share_in_handler); }
