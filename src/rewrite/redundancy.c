// Removes whole operators that the output does not need:
//     a <- f(q); b <- f(q)   =>   a <- f(q), which b's readers read        common
//     a <- f(q); b <- f(a)   =>   a <- f(q), likewise                      idempotent: a filter, or DISTINCT
//     b <- copy(q)           =>   b's readers read q                       no-op
//     b <- f(q), unread      =>   nothing                                  dead
// Of two that are alike, the one whose turn comes first is kept. It would fail first, so the blame does not move.
#include "analysis/conduct.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/likeness.h"
#include "analysis/steps.h"
#include "rewrite/driver.h"

#include <string.h>

typedef struct Weeding {
    Rewriting *rewriting;
    const bool *punctuated; // For each queue, whether its punctuation matters.
    const bool *retractable;
    IndexList *kept;   // For each queue, the operators passed so far whose first input it is.
    uint32_t *readers; // For each queue, how many are left.
} Weeding;

// Says what becomes of an operator that looks needless, and returns whether it is to go.
static bool judge(const Weeding *weeding, uint32_t index, const char *finding, const char *obstacle) {
    Optimised *optimised = weeding->rewriting->optimised;
    if (!obstacle && rewriting_is_pinned(weeding->rewriting, index)) obstacle = "its annotations are about it alone";
    if (!obstacle && optimised->plan.disabled[OPTIMISATION_REDUNDANCY]) obstacle = "this is switched off";
    remark(optimised, OPTIMISATION_REDUNDANCY, !obstacle, index, "%s, %s%s", finding,
           obstacle ? "but it stays, since " : "so it is removed", obstacle ? obstacle : "");
    return !obstacle;
}

static const char *death_obstacle(const Weeding *weeding, uint32_t index) {
    const Operator *node = rewriting_operator(weeding->rewriting, index);
    Conduct conduct = operator_conduct(weeding->rewriting->program, node);
    FOR_EACH(queue, node->inputs)
        if (node->kind == OPERATOR_JOIN && weeding->retractable[*queue]) conduct |= CONDUCT_FAILS;
    if (graph_is_cyclic(weeding->rewriting->graph, index)) return "another operator sees its variables";
    if (conduct & (CONDUCT_FAILS | CONDUCT_SPINS)) return "an error in it would be hidden";
    if (conduct & (CONDUCT_REPORTS | CONDUCT_COUNTS | CONDUCT_ERRATIC)) return "it has an effect on the run";
    return NULL;
}

static void remove_if_dead(const Weeding *weeding, uint32_t index) {
    const Operator *node = rewriting_operator(weeding->rewriting, index);
    if (node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK || node->kind == OPERATOR_EXTERNAL) return;
    FOR_EACH(queue, node->outputs) {
        if (weeding->readers[*queue]) return;
    }
    if (!judge(weeding, index, "nothing reads it", death_obstacle(weeding, index))) return;
    FOR_EACH(queue, node->inputs) weeding->readers[*queue]--;
    rewriting_remove(weeding->rewriting, index);
}

// Of a step that passes on every row that it can get.
static const char *bypass_obstacle(const Weeding *weeding, const Operator *node) {
    if (!only_handles_rows(node->definition)) return "it acts on other events too";
    if (!node->definition->inputs.items[0].on_punctuation && weeding->punctuated[node->outputs.items[0]])
        return "it drops punctuation that would be heeded";
    return NULL;
}

static bool emits_row(const Statement *statement, const Local *row) {
    return statement->kind == STATEMENT_EMIT && is_whole_row(statement->value, row);
}

// Whether the statements only decide whether to emit the row.
static bool only_filter(StatementList statements, const Local *row) {
    uint32_t last = 0;
    while (last + 1 < statements.count && statements.items[last]->kind == STATEMENT_DECLARE) last++;
    if (last + 1 != statements.count) return false;
    const Statement *final = statements.items[last];
    return final->kind == STATEMENT_IF ? !final->otherwise.count && only_filter(final->body, row)
                                       : emits_row(final, row);
}

static bool is_plain_filter(const Function *handler) {
    return only_filter(handler->body, handler->scope.items[0]) &&
           !statements_change(handler->body, handler->scope.items[0]) &&
           !(handler_conduct(handler) & ~(Conduct)CONDUCT_FAILS);
}

// The key, if the step is `let key = ...; if contains($seen, key) { return; } $seen[key] = true; emit out <- key;`.
static const Expression *distinct_key(const Program *program, const Operator *node) {
    StatementList body = step_handler(node)->body;
    const Statement *const *steps = body.items;
    if (body.count != 4 || node->variables.count != 1 || program->variables.items[node->variables.items[0]].initial ||
        steps[0]->kind != STATEMENT_DECLARE || steps[1]->kind != STATEMENT_IF || steps[2]->kind != STATEMENT_ASSIGN ||
        steps[3]->kind != STATEMENT_EMIT || steps[1]->body.count != 1 || steps[1]->otherwise.count ||
        steps[1]->body.items[0]->kind != STATEMENT_RETURN || steps[2]->value->kind != EXPRESSION_INTEGER)
        return NULL;
    const Expression *test = steps[1]->value, *entry = steps[2]->place, *key = steps[3]->value;
    if (test->kind != EXPRESSION_CONTAINS || entry->kind != EXPRESSION_INDEX) return NULL;
    const Expression *seen = entry->operands.items[0];
    bool fits = seen->kind == EXPRESSION_VARIABLE && seen->type->kind == TYPE_MAP && key->kind == EXPRESSION_LOCAL &&
                key->local == steps[0]->local && expression_equal(test->operands.items[0], seen) &&
                expression_equal(test->operands.items[1], key) && expression_equal(entry->operands.items[1], key);
    return fits ? steps[0]->value : NULL;
}

static bool is_identity(const Expression *value, const Local *row) {
    if (value->kind != EXPRESSION_CALL) return is_whole_row(value, row);
    const Function *function = value->function;
    return value->operands.count == 1 && is_whole_row(value->operands.items[0], row) && function->body.count == 1 &&
           function->body.items[0]->kind == STATEMENT_RETURN &&
           is_whole_row(function->body.items[0]->value, function->scope.items[0]);
}

// Why a step would pass on every row that it gets, or NULL.
static const char *idleness_of(const Weeding *weeding, const Operator *node) {
    const Program *program = weeding->rewriting->program;
    const Function *handler = step_handler(node);
    const Local *row = handler->scope.items[0];
    if (!node->variables.count && handler->body.count == 1 && emits_row(handler->body.items[0], row))
        return "it passes its rows on unchanged";
    uint32_t writer = weeding->rewriting->graph->queues[node->inputs.items[0]].writer;
    const Operator *feeder = rewriting_operator(weeding->rewriting, writer);
    if (!step_handler(feeder) || !only_handles_rows(feeder->definition) ||
        graph_is_cyclic(weeding->rewriting->graph, writer))
        return NULL;
    if (operators_alike(program, feeder, node) && is_plain_filter(handler))
        return "its rows have just passed the same filter";
    const Expression *key = distinct_key(program, node);
    return key && is_identity(key, row) && distinct_key(program, feeder) ? "its rows are distinct already" : NULL;
}

static bool counts_left_over(const Operator *node) {
    if (node->kind == OPERATOR_SORT) return node->sort->window.slide.kind == POLICY_NONE;
    return node->kind == OPERATOR_AGGREGATE && node->aggregate->window.size.kind <= POLICY_PUNCTUATION;
}

static const char *twin_obstacle(const Program *program, const Operator *node) {
    Conduct conduct = node->kind == OPERATOR_CODE ? operator_conduct(program, node) : 0;
    if (conduct & CONDUCT_ERRATIC || operator_watches_clock(node) || operator_is_erratic(program, node))
        return "the two may not give the same";
    if (conduct & CONDUCT_COUNTS || counts_left_over(node))
        return "each counts the rows that it rejects or leaves over";
    return NULL;
}

static uint32_t find_twin(const Weeding *weeding, const Operator *node) {
    FOR_EACH(other, weeding->kept[node->inputs.items[0]]) {
        const Operator *twin = rewriting_operator(weeding->rewriting, *other);
        if (operators_alike(weeding->rewriting->program, twin, node) &&
            memcmp(twin->inputs.items, node->inputs.items, node->inputs.count * sizeof *node->inputs.items) == 0)
            return *other;
    }
    return NO_OPERATOR;
}

// Without it, a reader that is written before it would take its turn sooner.
static bool precedes_readers(const Graph *graph, uint32_t index) {
    FOR_EACH(queue, graph->program->operators.items[index].outputs) {
        FOR_EACH(reader, graph->queues[*queue].readers)
            if (reader->node < index) return false;
    }
    return true;
}

static void replace(const Weeding *weeding, uint32_t index, IndexList queues) {
    const Operator *node = rewriting_operator(weeding->rewriting, index);
    for (uint32_t i = 0; i < queues.count; i++)
        rewriting_redirect(weeding->rewriting, node->outputs.items[i], queues.items[i]);
    rewriting_remove(weeding->rewriting, index);
}

static void remove_if_repeated(const Weeding *weeding, uint32_t index) {
    Rewriting *rewriting = weeding->rewriting;
    const Operator *node = rewriting_operator(rewriting, index);
    if (!node->inputs.count || !node->outputs.count || graph_is_cyclic(rewriting->graph, index) ||
        !precedes_readers(rewriting->graph, index))
        return;
    const char *idleness = step_handler(node) ? idleness_of(weeding, node) : NULL;
    if (idleness && judge(weeding, index, idleness, bypass_obstacle(weeding, node))) {
        replace(weeding, index, node->inputs);
        return;
    }
    uint32_t twin = find_twin(weeding, node);
    if (twin == NO_OPERATOR) {
        VECTOR_PUSH(rewriting->program->arena, &weeding->kept[node->inputs.items[0]], index);
        return;
    }
    const char *finding =
        arena_format(rewriting->program->arena, "%s does the same to the same rows", rewriting_name(rewriting, twin));
    if (judge(weeding, index, finding, twin_obstacle(rewriting->program, node)))
        replace(weeding, index, rewriting_operator(rewriting, twin)->outputs);
}

void remove_redundant_operators(Rewriting *rewriting) {
    const Graph *graph = rewriting->graph;
    const Program *program = rewriting->program;
    Weeding weeding = {rewriting, punctuation_matters(graph), graph_retractable(graph),
                       ARENA_ARRAY(program->arena, IndexList, program->queues.count),
                       ARENA_ARRAY(program->arena, uint32_t, program->queues.count)};
    for (uint32_t i = 0; i < program->queues.count; i++) weeding.readers[i] = graph->queues[i].readers.count;
    for (uint32_t i = graph->order.count; i-- > 0;) remove_if_dead(&weeding, graph->order.items[i]);
    FOR_EACH(index, graph->order) remove_if_repeated(&weeding, *index);
}
