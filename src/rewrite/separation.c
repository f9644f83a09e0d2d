// Takes a filter apart, and out of the handler that it shares with a map:
//     on rows(row) { if a && b { rest } }   =>   guard a -> guard b -> on rows(row) { rest }
// A guard is tested ahead of all that stays in the handler, so the search stops at the first thing that may fail or has
// an effect. (The other separation, of an aggregate into partials and a final, is part of fission.c.)
#include "analysis/conduct.h"
#include "analysis/replication.h"
#include "analysis/steps.h"
#include "il/remake.h"
#include "rewrite/driver.h"
#include "rewrite/guards.h"

// How many conjuncts back a test may look for those that it needs.
enum { PROTECTORS_MAX = 4 };

static void flatten(Arena *arena, const Expression *condition, ExpressionList *tests) {
    if (condition->kind == EXPRESSION_AND) {
        FOR_EACH(operand, condition->operands) flatten(arena, *operand, tests);
    } else {
        VECTOR_PUSH(arena, tests, condition);
    }
}

const Expression *conjunction_of(Program *program, ExpressionList conjuncts) {
    const Expression *whole = NULL;
    FOR_EACH(conjunct, conjuncts) {
        Builder builder = {.program = program, .span = (*conjunct)->span};
        whole = whole ? build_binary(&builder, EXPRESSION_AND, whole, *conjunct) : *conjunct;
    }
    return whole;
}

static void join_protectors(Program *program, ExpressionList *conjuncts) {
    for (uint32_t count = 1; count <= conjuncts->count && count <= PROTECTORS_MAX + 1; count++) {
        uint32_t first = conjuncts->count - count;
        const Expression *joined = conjunction_of(program, (ExpressionList){conjuncts->items + first, count, count});
        if (expression_conduct(joined) & CONDUCT_FAILS) continue;
        conjuncts->items[first] = joined;
        conjuncts->count = first + 1;
        return;
    }
}

ExpressionList conjuncts_of(Program *program, const Expression *condition) {
    ExpressionList tests = {0}, conjuncts = {0};
    flatten(program->arena, condition, &tests);
    if (tests.count > 2 * GUARDS_MAX) {
        VECTOR_PUSH(program->arena, &conjuncts, condition);
        return conjuncts;
    }
    FOR_EACH(test, tests) {
        VECTOR_PUSH(program->arena, &conjuncts, *test);
        join_protectors(program, &conjuncts);
    }
    return conjuncts;
}

const char *conjunct_obstacle(const Expression *conjunct) {
    Conduct conduct = expression_conduct(conjunct);
    if (conduct & (CONDUCT_FAILS | CONDUCT_SPINS)) return "it may fail, so moving it would add or hide an error";
    if (conduct & (CONDUCT_ERRATIC | CONDUCT_REPORTS | CONDUCT_COUNTS))
        return "it has an effect, or does not always give the same";
    return NULL;
}

typedef struct Separation {
    Rewriting *rewriting;
    uint32_t node, parts;
    const Local *row;
    GuardList guards;
    bool stopped;
    bool preceded; // By a conjunct that stays, ahead of which a costly one would be a loss.
} Separation;

typedef struct Mentions {
    const Local *row;
    VECTOR(const Local *) bound;
    Arena *arena;
    bool foreign;
} Mentions;

static void note_mention(const Expression *expression, void *data) {
    Mentions *mentions = data;
    if (expression->kind == EXPRESSION_LET) VECTOR_PUSH(mentions->arena, &mentions->bound, expression->local);
    if (expression->kind != EXPRESSION_LOCAL || expression->local == mentions->row) return;
    FOR_EACH(local, mentions->bound) {
        if (*local == expression->local) return;
    }
    mentions->foreign = true;
}

static bool reads_only_row(const Separation *separation, const Expression *conjunct) {
    Mentions mentions = {.row = separation->row, .arena = separation->rewriting->program->arena};
    expression_walk(conjunct, note_mention, &mentions);
    return !mentions.foreign && !(expression_conduct(conjunct) & CONDUCT_READS);
}

static bool lift(Separation *separation, const Expression *conjunct) {
    Rewriting *rewriting = separation->rewriting;
    if (separation->stopped) return false;
    Guard guard = {separation->node, ++separation->parts, separation->row, conjunct,
                   expression_expense(rewriting->program->arena, conjunct)};
    const char *obstacle = conjunct_obstacle(conjunct);
    if (obstacle)
        remark(rewriting->optimised, OPTIMISATION_SEPARATION, false, separation->node,
               "conjunct %u stays in place, with all that follows: %s", guard.part, obstacle);
    separation->stopped = obstacle || separation->parts == GUARDS_MAX;
    if (obstacle || !reads_only_row(separation, conjunct) ||
        (separation->preceded && guard.expense != EXPENSE_SLIGHT)) {
        separation->preceded = true;
        return false;
    }
    guard = guard_for(rewriting->program, guard, separation->row->type, NULL);
    VECTOR_PUSH(rewriting->program->arena, &separation->guards, guard);
    return true;
}

// What stays of a condition; NULL if nothing does.
static const Expression *lift_conjuncts(Separation *separation, const Expression *condition) {
    Program *program = separation->rewriting->program;
    Optimised *optimised = separation->rewriting->optimised;
    ExpressionList conjuncts = conjuncts_of(program, condition), rest = {0};
    if (conjuncts.count > 1 && optimised->plan.disabled[OPTIMISATION_SEPARATION]) {
        remark(optimised, OPTIMISATION_SEPARATION, false, separation->node, "switched off, so its filter stays whole");
        return lift(separation, condition) ? NULL : condition;
    }
    FOR_EACH(conjunct, conjuncts) {
        if (!lift(separation, *conjunct)) VECTOR_PUSH(program->arena, &rest, *conjunct);
    }
    if (conjuncts.count > 1 && rest.count < conjuncts.count)
        remark(optimised, OPTIMISATION_SEPARATION, true, separation->node,
               "its filter comes apart into %u conjuncts, of which %u can move", conjuncts.count,
               conjuncts.count - rest.count);
    return conjunction_of(program, rest);
}

// The first statement as an `if` that holds all the others, if it is one or is `if c { return; }`.
static Statement *as_filter(Program *program, StatementList statements) {
    const Statement *first = statements.items[0];
    if (first->kind != STATEMENT_IF || first->otherwise.count) return NULL;
    Statement *filter = arena_copy(program->arena, first, sizeof *first);
    if (statements.count == 1) return filter;
    if (first->body.count != 1 || first->body.items[0]->kind != STATEMENT_RETURN) return NULL;
    filter->value =
        first->value->kind == EXPRESSION_NOT
            ? first->value->operands.items[0]
            : build_unary(&(Builder){.program = program, .span = first->span}, EXPRESSION_NOT, first->value);
    filter->body = (StatementList){statements.items + 1, statements.count - 1, statements.count - 1};
    return filter;
}

// Of a statement that a guard would overtake.
static const char *overtaking_obstacle(const Statement *declaration) {
    if (expression_lent(declaration->value)) return "a function may change the row before it is tested";
    if (expression_conduct(declaration->value) & ~(Conduct)CONDUCT_READS)
        return "what comes before its filter may fail, or has an effect";
    return NULL;
}

// Adds what stays of the statements, which end the handler, to `rest`.
static void lift_from(Separation *separation, StatementList statements, StatementList *rest) {
    Program *program = separation->rewriting->program;
    const char *obstacle = NULL;
    for (; statements.count && statements.items[0]->kind == STATEMENT_DECLARE; statements.items++, statements.count--) {
        if (!obstacle) obstacle = overtaking_obstacle(statements.items[0]);
        VECTOR_PUSH(program->arena, rest, statements.items[0]);
    }
    Statement *filter = statements.count && !separation->stopped ? as_filter(program, statements) : NULL;
    if (filter && obstacle)
        remark(separation->rewriting->optimised, OPTIMISATION_SEPARATION, false, separation->node, "%s", obstacle);
    if (!filter || obstacle) {
        FOR_EACH(statement, statements) VECTOR_PUSH(program->arena, rest, *statement);
        return;
    }
    StatementList body = filter->body;
    filter->value = lift_conjuncts(separation, filter->value);
    filter->body = (StatementList){0};
    lift_from(separation, body, filter->value ? &filter->body : rest);
    if (filter->value) VECTOR_PUSH(program->arena, rest, filter);
}

static void note_reject(const Statement *statement, void *rejects) {
    *(bool *)rejects |= statement->kind == STATEMENT_REJECT;
}

static void separate_filter(Rewriting *rewriting, uint32_t index) {
    const Function *handler = rewriting_step(rewriting, index);
    bool rejects = false; // Then nothing may come between it and its input.
    if (handler) statements_walk(handler->body, note_reject, NULL, &rejects);
    if (!handler || rejects || rewriting->roles.items[index].node != index) return;
    Separation separation = {.rewriting = rewriting, .node = index, .row = handler->scope.items[0]};
    Function rest = *handler;
    rest.body = (StatementList){0};
    lift_from(&separation, handler->body, &rest.body);
    if (!separation.guards.count) return;
    Sieve *sieve = sieve_at(rewriting, (Reader){index, 0});
    sieve->guards = separation.guards;
    sieve->whole = rewriting_operator(rewriting, index)->definition;
    rewriting_set_handler(rewriting, (Reader){index, 0}, arena_copy(rewriting->program->arena, &rest, sizeof rest));
    sieve->rest = rewriting_operator(rewriting, index)->definition;
}

void separate_filters(Rewriting *rewriting) {
    const Program *program = rewriting->program;
    rewriting->sieve_count = 2 * program->operators.count;
    rewriting->sieves = ARENA_ARRAY(program->arena, Sieve, rewriting->sieve_count);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = &program->operators.items[i];
        for (uint32_t port = 0; port < node->inputs.count && port < 2; port++) {
            uint32_t feeder = rewriting->graph->queues[node->inputs.items[port]].writer;
            sieve_at(rewriting, (Reader){i, port})->peer =
                rewriting->roles.items[operator_has_state(node) ? feeder : i].peer;
        }
        separate_filter(rewriting, i);
    }
}
