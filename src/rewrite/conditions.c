// Puts cheaper conjuncts first in the conditions that stay inside handlers, such as those on a Sawzall program's
// locals:
//     p && q   =>   q && p      if neither can fail or has an effect
// Sawzall spells a conjunction as statements, with a check that a variable is defined before each use of it. Those are
// first put together again:
//     if !ok { fail ...; } ... if !ok { fail ...; }   =>   if !ok { fail ...; } ...      if nothing changes `ok`
//     let h = p; if h { h = q; }                      =>   let h = p && q;
#include "analysis/conduct.h"
#include "analysis/steps.h"
#include "il/remake.h"
#include "rewrite/driver.h"
#include "rewrite/guards.h"

typedef struct Sorting {
    Program *program;
    bool changed;
} Sorting;

// A local that is known to be true, and those known before it.
typedef struct Assurance {
    const Local *local;
    const struct Assurance *earlier;
} Assurance;

static const Local *local_of(const Expression *expression) {
    return expression && expression->kind == EXPRESSION_LOCAL ? expression->local : NULL;
}

// The local `ok` of `if !ok { fail ...; }`, or NULL.
static const Local *checked_local(const Statement *statement) {
    bool checks = statement->kind == STATEMENT_IF && statement->value->kind == EXPRESSION_NOT &&
                  !statement->otherwise.count && statement->body.count == 1 &&
                  statement->body.items[0]->kind == STATEMENT_FAIL;
    return checks ? local_of(statement->value->operands.items[0]) : NULL;
}

static bool is_assured(const Assurance *assurance, const Local *local) {
    while (assurance && assurance->local != local) assurance = assurance->earlier;
    return assurance != NULL;
}

typedef struct Census {
    const Local *local;
    uint32_t mentions;
} Census;

static void count_mention(const Expression *expression, void *data) {
    Census *census = data;
    census->mentions += local_of(expression) == census->local;
}

static uint32_t mentions_in(StatementList statements, const Local *local) {
    Census census = {local, 0};
    statements_walk(statements, NULL, count_mention, &census);
    return census.mentions;
}

// Takes `next` into the `let` before it, if the two make one condition. `later` begins with `next` as it was.
static bool absorb(Program *program, Statement *declaration, const Statement *next, StatementList later) {
    const Local *held = declaration->local;
    if (declaration->kind != STATEMENT_DECLARE || held->type != &type_bool || local_of(next->value) != held ||
        expression_lent(declaration->value))
        return false;
    if (next->kind == STATEMENT_DECLARE && mentions_in(later, held) == 1) {
        declaration->local = next->local;
        return true;
    }
    const Statement *only = next->body.count == 1 ? next->body.items[0] : NULL;
    if (next->kind != STATEMENT_IF || next->otherwise.count || !only || only->kind != STATEMENT_ASSIGN ||
        local_of(only->place) != held || mentions_in(next->body, held) != 1)
        return false;
    declaration->value = build_binary(&(Builder){.program = program, .span = next->span}, EXPRESSION_AND,
                                      declaration->value, only->value);
    return true;
}

static const Expression *sorted(Sorting *sorting, const Expression *condition) {
    if (!condition || condition->kind != EXPRESSION_AND) return condition;
    Arena *arena = sorting->program->arena;
    ExpressionList conjuncts = conjuncts_of(sorting->program, condition);
    const Expression **items = conjuncts.items;
    bool changed = false;
    for (uint32_t i = 0, first = 0; i < conjuncts.count; i++) {
        const Expression *conjunct = items[i];
        if (conjunct_obstacle(conjunct)) first = i + 1;
        Expense expense = expression_expense(arena, conjunct);
        uint32_t at = i;
        for (; at > first && expression_expense(arena, items[at - 1]) > expense; at--) items[at] = items[at - 1];
        items[at] = conjunct;
        changed |= at != i;
    }
    sorting->changed |= changed;
    return changed ? conjunction_of(sorting->program, conjuncts) : condition;
}

static StatementList sort_statements(Sorting *sorting, StatementList statements, const Assurance *assured) {
    Arena *arena = sorting->program->arena;
    VECTOR(Statement *) copies = {0};
    uint32_t absorbed = 0; // Bounds how deep a condition grows.
    for (; statements.count; statements.items++, statements.count--) {
        const Local *checked = checked_local(statements.items[0]);
        if (checked && is_assured(assured, checked)) continue;
        if (checked && !statements_change(statements, checked))
            assured = arena_copy(arena, &(Assurance){checked, assured}, sizeof *assured);
        Statement *copy = arena_copy(arena, statements.items[0], sizeof *copy);
        copy->body = sort_statements(sorting, copy->body, assured);
        // After a `try`, the latest failure can be read, and a conjunct with a `try` of its own might replace it.
        if (copy->kind != STATEMENT_TRY) copy->otherwise = sort_statements(sorting, copy->otherwise, assured);
        bool taken = copies.count && absorbed < GUARDS_MAX &&
                     absorb(sorting->program, copies.items[copies.count - 1], copy, statements);
        absorbed = taken ? absorbed + 1 : 0;
        if (!taken) VECTOR_PUSH(arena, &copies, copy);
    }
    StatementList result = {0};
    FOR_EACH(copy, copies) {
        (*copy)->value = sorted(sorting, (*copy)->value);
        VECTOR_PUSH(arena, &result, *copy);
    }
    return result;
}

static void order_handler(Rewriting *rewriting, Reader reader, const Function *handler) {
    Optimised *optimised = rewriting->optimised;
    Sorting sorting = {.program = rewriting->program};
    Function copy = *handler;
    copy.body = sort_statements(&sorting, handler->body, NULL);
    if (!sorting.changed) return;
    bool allowed =
        !optimised->plan.disabled[OPTIMISATION_REORDERING] && !optimised->plan.disabled[OPTIMISATION_SEPARATION];
    remark(optimised, OPTIMISATION_REORDERING, allowed, rewriting->roles.items[reader.node].node, "%s",
           allowed ? "a condition in its code tests its cheapest conjuncts first"
                   : "this or separation is switched off, so a condition in its code is tested as written");
    if (allowed) rewriting_set_handler(rewriting, reader, arena_copy(rewriting->program->arena, &copy, sizeof copy));
}

void order_conditions(Rewriting *rewriting) { rewriting_each_handler(rewriting, order_handler); }
