// Which columns of each queue matter, worked backwards from the outputs. Reading a column uses it, unless it is only
// copied, unchanged, to a column that does not matter. The answer decides which input rows are bad, so it is found
// once, on the program as lowered, and holds for both engines and every plan.
#include "analysis/checks.h"

#include "il/graph.h"

typedef struct Usage {
    const Program *program;
    bool **used; // For each queue of records, for each field.
    bool changed;
} Usage;

// Code in which one local is a row of one queue.
typedef struct Reading {
    Usage *usage;
    const Operator *node;
    uint32_t queue, local;
} Reading;

static uint32_t column_count(const Usage *usage, uint32_t queue) {
    const Type *type = usage->program->queues.items[queue].type;
    return type->kind == TYPE_RECORD ? type->count : 0;
}

static void use_column(Usage *usage, uint32_t queue, uint32_t column) {
    usage->changed |= !usage->used[queue][column];
    usage->used[queue][column] = true;
}

static void use_all(Usage *usage, uint32_t queue) {
    for (uint32_t i = 0; i < column_count(usage, queue); i++) use_column(usage, queue, i);
}

static void use_like(Usage *usage, uint32_t queue, uint32_t output) {
    for (uint32_t i = 0; i < column_count(usage, queue); i++)
        if (usage->used[output][i]) use_column(usage, queue, i);
}

static bool is_row(const Reading *reading, const Expression *expression) {
    return expression->kind == EXPRESSION_LOCAL && expression->local->index == reading->local;
}

static bool is_column(const Reading *reading, const Expression *expression) {
    return expression->kind == EXPRESSION_FIELD && is_row(reading, expression->operands.items[0]);
}

static void read_expression(const Reading *reading, const Expression *expression) {
    if (!expression) return;
    if (is_column(reading, expression)) {
        use_column(reading->usage, reading->queue, expression->index);
    } else if (is_row(reading, expression)) {
        use_all(reading->usage, reading->queue);
    } else {
        FOR_EACH(operand, expression->operands) read_expression(reading, *operand);
    }
}

static void read_emitted(const Reading *reading, const Expression *value, uint32_t port) {
    uint32_t output = reading->node->outputs.items[port];
    if (is_row(reading, value)) {
        use_like(reading->usage, reading->queue, output);
    } else if (value->kind == EXPRESSION_COMPOSE && value->type->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < value->operands.count; i++)
            if (reading->usage->used[output][i] || !is_column(reading, value->operands.items[i]))
                read_expression(reading, value->operands.items[i]);
    } else {
        read_expression(reading, value);
    }
}

static void read_statement(const Statement *statement, void *data) {
    StatementKind kind = statement->kind;
    if (kind == STATEMENT_EMIT || kind == STATEMENT_INSERT || kind == STATEMENT_RETRACT) {
        read_emitted(data, statement->value, statement->port);
    } else {
        read_expression(data, statement->value);
        read_expression(data, statement->place);
    }
}

static void read_window(const Reading *reading, const Window *window, ExpressionList keys) {
    FOR_EACH(key, keys) read_expression(reading, *key);
    read_expression(reading, window->size.measure);
    read_expression(reading, window->size.end);
    read_expression(reading, window->slide.measure);
}

static void read_join(Reading *reading, const Join *join, uint32_t port) {
    const JoinSide *side = &join->sides[port];
    reading->local = port;
    read_window(reading, &side->window, side->keys);
    read_expression(reading, join->condition);
    if (join->yield) read_emitted(reading, join->yield, 0);
    if (side->matched) read_emitted(reading, side->matched, 0);
    if (side->unmatched) read_emitted(reading, side->unmatched, 0);
}

static void read_time(Usage *usage, const Operator *source) {
    const Function *time_of = usage->program->inputs.items[source->endpoint].time_of;
    if (time_of)
        statements_walk(time_of->body, read_statement, NULL, &(Reading){usage, source, source->outputs.items[0], 0});
}

static void read_input(Usage *usage, const Operator *node, uint32_t port) {
    Reading reading = {usage, node, node->inputs.items[port], 0};
    switch (node->kind) {
    case OPERATOR_CODE: {
        const Function *handler = node->definition->inputs.items[port].on_row;
        if (handler) statements_walk(handler->body, read_statement, NULL, &reading);
        if (!handler || node->definition->inputs.items[port].timed) use_all(usage, reading.queue);
        return;
    }
    case OPERATOR_SINK:
    case OPERATOR_EXTERNAL: use_all(usage, reading.queue); return;
    case OPERATOR_JOIN: read_join(&reading, node->join, port); return;
    case OPERATOR_AGGREGATE:
        read_window(&reading, &node->aggregate->window, node->aggregate->keys);
        FOR_EACH(fold, node->aggregate->folds) {
            read_expression(&reading, fold->filter);
            read_expression(&reading, fold->argument);
            FOR_EACH(key, fold->order) read_expression(&reading, key->value);
        }
        if (node->aggregate->window.size.kind == POLICY_PROBE) read_emitted(&reading, node->aggregate->yield, 0);
        return;
    case OPERATOR_SORT:
        read_window(&reading, &node->sort->window, node->sort->keys);
        FOR_EACH(key, node->sort->order) read_expression(&reading, key->value);
        break;
    case OPERATOR_SPLIT_KEYS:
    case OPERATOR_MARK: read_window(&reading, &(Window){.size = node->router->policy}, node->router->keys); break;
    default: break;
    }
    FOR_EACH(output, node->outputs) use_like(usage, reading.queue, *output);
}

void mark_used_columns(Program *program) {
    const Graph *graph = graph_create(program);
    Usage usage = {program, ARENA_ARRAY(program->arena, bool *, program->queues.count), true};
    for (uint32_t i = 0; i < program->queues.count; i++)
        usage.used[i] = ARENA_ARRAY(program->arena, bool, column_count(&usage, i));
    while (usage.changed) {
        usage.changed = false;
        for (uint32_t i = graph->order.count; i-- > 0;) {
            const Operator *node = &program->operators.items[graph->order.items[i]];
            for (uint32_t port = 0; port < node->inputs.count; port++) read_input(&usage, node, port);
        }
    }
    // The lanes of one input hold the same operators, so any of its sources will do.
    FOR_EACH(node, program->operators) {
        if (node->kind != OPERATOR_SOURCE) continue;
        read_time(&usage, node);
        program->inputs.items[node->endpoint].settings.used = usage.used[node->outputs.items[0]];
    }
}
