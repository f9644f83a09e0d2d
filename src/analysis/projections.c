#include "analysis/projections.h"

#include "analysis/conduct.h"
#include "analysis/effects.h"
#include "analysis/steps.h"
#include "il/remake.h"

// A value is written out wherever it is used, so formulas could double in size with every step.
enum { FORMULA_PARTS_MAX = 400 };

static const Expression *local_value(const Expression *expression, void *data) {
    const Expression *const *values = data;
    if (expression->kind == EXPRESSION_LOCAL) return values[expression->local->index];
    if (expression->kind != EXPRESSION_FIELD || expression->operands.items[0]->kind != EXPRESSION_LOCAL) return NULL;
    const Expression *record = values[expression->operands.items[0]->local->index];
    return record && record->kind == EXPRESSION_COMPOSE ? record->operands.items[expression->index] : NULL;
}

static bool is_formula(const Expression *expression, uint32_t *room) {
    if (expression->kind == EXPRESSION_LET || !*room) return false;
    --*room;
    FOR_EACH(operand, expression->operands) {
        if (!is_formula(*operand, room)) return false;
    }
    return true;
}

// What a handler of the form `let ...; let ...; emit ...;` emits for this row. NULL for any other.
static const Expression *projected(Arena *arena, const Function *handler, const Expression *row) {
    const Expression **values = ARENA_ARRAY(arena, const Expression *, handler->scope.count), *value = NULL;
    values[0] = row;
    for (uint32_t i = 0; i < handler->body.count; i++) {
        const Statement *statement = handler->body.items[i];
        if (statement->kind != (i + 1 < handler->body.count ? STATEMENT_DECLARE : STATEMENT_EMIT)) return NULL;
        value = remake_expression(&(Remaker){.arena = arena, .replace = local_value, .data = (void *)values},
                                  statement->value);
        if (!is_formula(value, &(uint32_t){FORMULA_PARTS_MAX})) return NULL;
        if (statement->local) values[statement->local->index] = value;
    }
    return value;
}

static bool is_projection(const Graph *graph, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    return step_handler(node) && !node->variables.count && operator_is_light(node) &&
           only_handles_rows(node->definition) && !handler_conduct(step_handler(node));
}

const Expression *derived_row(const Program *program, Derivation derivation, const Expression *row) {
    for (uint32_t i = derivation.projections.count; row && i-- > 0;)
        row = projected(program->arena, step_handler(&program->operators.items[derivation.projections.items[i]]), row);
    return row;
}

Derivation derivation_of(const Graph *graph, uint32_t reader) {
    const Program *program = graph->program;
    Derivation derivation = {.queue = program->operators.items[reader].inputs.items[0]};
    for (;;) {
        const Wiring *wiring = &graph->queues[derivation.queue];
        if (wiring->writer >= reader || !is_projection(graph, wiring->writer)) break;
        reader = wiring->writer;
        const Operator *node = &program->operators.items[reader];
        Derivation longer = {node->inputs.items[0], derivation.projections,
                             derivation.drops_punctuation || !node->definition->inputs.items[0].on_punctuation};
        VECTOR_PUSH(program->arena, &longer.projections, reader);
        const Expression *row =
            build_local(&(Builder){.program = (Program *)program}, step_handler(node)->scope.items[0]);
        if (!derived_row(program, longer, row)) break;
        derivation = longer;
    }
    return derivation;
}
