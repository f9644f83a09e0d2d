// Follows retractions from the statements that make them to every operator that they can reach.
#include "il/verifier.h"

typedef struct Flow {
    const Program *program;
    Arena *arena;
    bool *reached;     // For each queue.
    IndexList waiting; // Reached queues whose readers have not been looked at.
    const Operator *node;
    StatementKind carrier; // The statement that gives its output retractions, in the handler in hand.
} Flow;

static void reach(Flow *flow, uint32_t queue) {
    if (!flow->reached[queue]) VECTOR_PUSH(flow->arena, &flow->waiting, queue);
    flow->reached[queue] = true;
}

static void note_carrier(const Statement *statement, void *data) {
    Flow *flow = data;
    if (statement->kind == flow->carrier) reach(flow, flow->node->outputs.items[statement->port]);
}

static void follow_handler(Flow *flow, const Operator *node, const Function *handler, StatementKind carrier) {
    flow->node = node;
    flow->carrier = carrier;
    if (handler) statements_walk(handler->body, note_carrier, NULL, flow);
}

static void follow_retract_statements(Flow *flow, const Operator *node) {
    const Definition *definition = node->definition;
    const Function *handlers[] = {definition->on_start, definition->on_clock, definition->on_work, definition->on_end};
    for (size_t i = 0; i < COUNT_OF(handlers); i++) follow_handler(flow, node, handlers[i], STATEMENT_RETRACT);
    FOR_EACH(port, definition->inputs) {
        follow_handler(flow, node, port->on_row, STATEMENT_RETRACT);
        follow_handler(flow, node, port->on_punctuation, STATEMENT_RETRACT);
        follow_handler(flow, node, port->on_progress, STATEMENT_RETRACT);
    }
}

// A changing aggregate's retractions are its own.
static const char *aggregate_obstacle(const Aggregate *aggregate) {
    if (!policy_holds_relation(aggregate->window.size.kind)) return "a window cannot take them";
    FOR_EACH(fold, aggregate->folds) {
        if (!aggregate->window.fifo && fold->argument && !type_has_equality(fold->argument->type))
            return "a fold cannot find an equal closure to drop";
    }
    return NULL;
}

static const char *follow_join(Flow *flow, const Operator *node, uint32_t port) {
    const JoinSide *side = &node->join->sides[port];
    bool keeps = !join_side_keeps_nothing(side);
    if (keeps && side->window.size.kind != POLICY_ALL) return "a join takes them only with a window of all or count(0)";
    if (keeps && !type_has_equality(node->join->scope.items[port]->type)) return "a join cannot find an equal closure";
    const JoinSide *other = &node->join->sides[1 - port];
    if (node->join->yield || side->matched || (side->unmatched && !keeps) || (other->window.eager && other->matched))
        reach(flow, node->outputs.items[0]);
    return NULL;
}

// A match takes back a row that stood as unmatched.
static bool join_retracts(const Join *join) {
    return (join->sides[0].window.eager && join->sides[0].unmatched) ||
           (join->sides[1].window.eager && join->sides[1].unmatched);
}

// Passes retractions through the operator, or says why it cannot take them.
static const char *follow_reader(Flow *flow, const Operator *node, uint32_t port) {
    switch (node->kind) {
    case OPERATOR_SINK:
        return flow->program->outputs.items[node->endpoint].settings.changes
                   ? NULL
                   : "an output needs changes = true for them";
    case OPERATOR_CODE: {
        const Port *input = &node->definition->inputs.items[port];
        if (input->peek || input->timed) return "an input that has rates or is timed cannot take them";
        follow_handler(flow, node, input->on_row, STATEMENT_EMIT);
        return NULL;
    }
    case OPERATOR_EXTERNAL: return "an external operator cannot take them";
    case OPERATOR_AGGREGATE: return aggregate_obstacle(node->aggregate);
    case OPERATOR_PARTIAL: return "\"partial\" cannot take them";
    case OPERATOR_JOIN: return follow_join(flow, node, port);
    case OPERATOR_SORT:
    case OPERATOR_MARK: return "a window cannot take them";
    default:
        FOR_EACH(output, node->outputs) reach(flow, *output);
        return NULL;
    }
}

static const bool *follow_all(Arena *arena, const Graph *graph, Diagnostics *diagnostics) {
    const Program *program = graph->program;
    Flow flow = {.program = program, .arena = arena, .reached = ARENA_ARRAY(arena, bool, program->queues.count)};
    FOR_EACH(node, program->operators) {
        if (node->kind == OPERATOR_CODE) follow_retract_statements(&flow, node);
        if (node->kind == OPERATOR_JOIN && join_retracts(node->join)) reach(&flow, node->outputs.items[0]);
        if (node->kind == OPERATOR_AGGREGATE && node->aggregate->window.size.kind == POLICY_CHANGES)
            reach(&flow, node->outputs.items[0]);
    }
    for (uint32_t next = 0; next < flow.waiting.count; next++) {
        uint32_t queue = flow.waiting.items[next];
        FOR_EACH(reader, graph->queues[queue].readers) {
            const Operator *node = &program->operators.items[reader->node];
            const char *obstacle = follow_reader(&flow, node, reader->port);
            if (obstacle && diagnostics)
                diagnose_error(diagnostics, node->span, "retractions can arrive on \"%s\", and %s",
                               program->queues.items[queue].name, obstacle);
        }
    }
    return flow.reached;
}

void verify_retractions(Verifier *verifier, const Graph *graph) {
    follow_all(verifier->scratch, graph, verifier->diagnostics);
}

const bool *graph_retractable(const Graph *graph) { return follow_all(graph->program->arena, graph, NULL); }
