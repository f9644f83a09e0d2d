#include "analysis/steps.h"

#include "analysis/conduct.h"

const Function *step_handler(const Operator *node) {
    bool step = node->kind == OPERATOR_CODE && node->inputs.count == 1 && node->outputs.count == 1 && !node->by_time &&
                !node->definition->on_work;
    return step ? node->definition->inputs.items[0].on_row : NULL;
}

bool only_passes_punctuation(const Function *handler) {
    return handler && handler->body.count == 1 && handler->body.items[0]->kind == STATEMENT_PUNCTUATE;
}

bool only_handles_rows(const Definition *definition) {
    const Port *port = &definition->inputs.items[0];
    return !definition->on_start && !definition->on_clock && !definition->on_end && !port->on_progress &&
           (!port->on_punctuation || only_passes_punctuation(port->on_punctuation));
}

static bool is_local(const Expression *expression, const Local *local) {
    return expression->kind == EXPRESSION_LOCAL && expression->local == local;
}

uint32_t copied_field(const Expression *record, const Local *row, uint32_t field) {
    if (is_local(record, row)) return field;
    const Expression *value = record->kind == EXPRESSION_COMPOSE ? record->operands.items[field] : NULL;
    return value && value->kind == EXPRESSION_FIELD && is_local(value->operands.items[0], row) ? value->index
                                                                                               : NO_FIELD;
}

bool is_whole_row(const Expression *value, const Local *row) {
    if (value->type != row->type || value->type->kind != TYPE_RECORD) return is_local(value, row);
    for (uint32_t i = 0; i < value->type->count; i++)
        if (copied_field(value, row, i) != i) return false;
    return value->kind == EXPRESSION_COMPOSE || is_local(value, row);
}

typedef struct Copying {
    const Local *row;
    uint32_t field, source, emits;
} Copying;

static void note_copy(const Statement *statement, void *data) {
    Copying *copying = data;
    if (!statement_emits(statement->kind)) return;
    uint32_t source = copied_field(statement->value, copying->row, copying->field);
    copying->source = !copying->emits++ || source == copying->source ? source : NO_FIELD;
}

uint32_t step_copied_field(const Function *handler, uint32_t field) {
    Copying copying = {handler->scope.items[0], field, NO_FIELD, 0};
    if (!statements_change(handler->body, copying.row)) statements_walk(handler->body, note_copy, NULL, &copying);
    return copying.source;
}

static void note_emit(const Statement *statement, void *emits) { *(bool *)emits |= statement_emits(statement->kind); }

bool handler_emits(const Function *handler) {
    bool emits = false;
    if (handler) statements_walk(handler->body, note_emit, NULL, &emits);
    return emits;
}

static bool expression_is_within(const Expression *expression, uint32_t depth) {
    if (!expression) return true;
    FOR_EACH(operand, expression->operands) {
        if (!depth || !expression_is_within(*operand, depth - 1)) return false;
    }
    return true;
}

static bool statements_are_within(StatementList statements, uint32_t depth) {
    FOR_EACH(each, statements) {
        const Statement *statement = *each;
        if (!depth || !expression_is_within(statement->value, depth) ||
            !expression_is_within(statement->place, depth) || !statements_are_within(statement->body, depth - 1) ||
            !statements_are_within(statement->otherwise, depth - 1))
            return false;
    }
    return true;
}

bool handler_is_shallow(const Function *handler) { return statements_are_within(handler->body, CODE_DEPTH_MAX / 4); }

void note_reading(const Expression *expression, void *data) {
    FieldReads *reads = data;
    reads->whole += is_local(expression, reads->row);
    if (expression->kind != EXPRESSION_FIELD || !is_local(expression->operands.items[0], reads->row)) return;
    reads->fields[expression->index] = true;
    reads->whole--;
}
