#include "analysis/flow.h"

#include "analysis/effects.h"

// A handler that only passes punctuation on matters no more than its outputs do.
static bool handler_heeds(const Operator *node, const Function *handler, const bool *matters) {
    if (!handler) return false;
    FOR_EACH(statement, handler->body) {
        if ((*statement)->kind != STATEMENT_PUNCTUATE || matters[node->outputs.items[(*statement)->port]]) return true;
    }
    return false;
}

static bool reader_heeds(const Operator *node, uint32_t port, const bool *matters) {
    switch (node->kind) {
    case OPERATOR_CODE: return handler_heeds(node, node->definition->inputs.items[port].on_punctuation, matters);
    case OPERATOR_EXTERNAL: return true;
    case OPERATOR_AGGREGATE: return node->aggregate->window.size.kind == POLICY_PUNCTUATION;
    case OPERATOR_SORT: return node->sort->window.size.kind == POLICY_PUNCTUATION;
    case OPERATOR_MARK: return node->router->policy.kind == POLICY_PUNCTUATION && matters[node->outputs.items[0]];
    case OPERATOR_JOIN:
    case OPERATOR_SINK: return false;
    default: return matters[node->outputs.items[0]];
    }
}

const bool *punctuation_matters(const Graph *graph) {
    const Program *program = graph->program;
    bool *matters = ARENA_ARRAY(program->arena, bool, program->queues.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->order.count; i-- > 0;) {
            const Operator *node = &program->operators.items[graph->order.items[i]];
            for (uint32_t port = 0; port < node->inputs.count; port++) {
                uint32_t queue = node->inputs.items[port];
                if (!matters[queue] && reader_heeds(node, port, matters)) changed = matters[queue] = true;
            }
        }
    }
    return matters;
}

static int64_t common_grain(int64_t left, int64_t right) { return right ? common_grain(right, left % right) : left; }

static int64_t window_grain(const Policy *size) {
    switch (size->kind) {
    case POLICY_HOP: return common_grain(size->step, size->amount);
    case POLICY_CHANGES:
    case POLICY_UNTIL:
    case POLICY_SPAN:
    case POLICY_SESSION: return 1;
    default: return 0;
    }
}

// What the operator itself makes of this input's progress.
static int64_t own_grain(const Operator *node, uint32_t port) {
    if (node->by_time) return 1;
    switch (node->kind) {
    case OPERATOR_CODE: return node->definition->inputs.items[port].on_progress != NULL;
    case OPERATOR_AGGREGATE: return window_grain(&node->aggregate->window.size);
    case OPERATOR_JOIN: {
        const JoinSide *sides = node->join->sides;
        return port == 0 && (window_grain(&sides[0].window.size) || window_grain(&sides[1].window.size));
    }
    default: return 0;
    }
}

static int64_t reader_grain(const Operator *node, uint32_t port, const int64_t *grains) {
    int64_t grain = own_grain(node, port);
    if (operator_passes_progress(node, port))
        FOR_EACH(output, node->outputs) grain = common_grain(grain, grains[*output]);
    return grain;
}

const int64_t *progress_grains(const Graph *graph) {
    const Program *program = graph->program;
    int64_t *grains = ARENA_ARRAY(program->arena, int64_t, program->queues.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->order.count; i-- > 0;) {
            const Operator *node = &program->operators.items[graph->order.items[i]];
            for (uint32_t port = 0; port < node->inputs.count; port++) {
                int64_t *grain = &grains[node->inputs.items[port]];
                int64_t finer = common_grain(*grain, reader_grain(node, port, grains));
                changed |= finer != *grain;
                *grain = finer;
            }
        }
    }
    return grains;
}

typedef struct Advancing {
    const Operator *node;
    bool *progresses;
} Advancing;

static void note_advance(const Statement *statement, void *data) {
    const Advancing *advancing = data;
    if (statement->kind == STATEMENT_ADVANCE)
        advancing->progresses[advancing->node->outputs.items[statement->port]] = true;
}

static void note_advances(const Function *handler, void *data) {
    statements_walk(handler->body, note_advance, NULL, data);
}

static bool relays_progress(const Operator *node, const bool *progresses) {
    for (uint32_t port = 0; port < node->inputs.count; port++)
        if (progresses[node->inputs.items[port]] && operator_passes_progress(node, node->by_time ? 0 : port))
            return true;
    return false;
}

const bool *queues_with_progress(const Program *program) {
    bool *progresses = ARENA_ARRAY(program->arena, bool, program->queues.count);
    FOR_EACH(node, program->operators) {
        if (node->kind == OPERATOR_CODE)
            definition_each_handler(node->definition, note_advances, &(Advancing){node, progresses});
    }
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH(node, program->operators) {
            FOR_EACH(output, node->outputs) {
                if (!progresses[*output] && relays_progress(node, progresses)) changed = progresses[*output] = true;
            }
        }
    }
    return progresses;
}

const Aggregate *summarised_aggregate(const Graph *graph, uint32_t queue) {
    const Operator *writer = &graph->program->operators.items[graph->queues[queue].writer];
    if (writer->kind == OPERATOR_GATHER) return summarised_aggregate(graph, writer->inputs.items[0]);
    return writer->kind == OPERATOR_PARTIAL ? graph_final_aggregate(graph, writer)->aggregate : NULL;
}

static Lane lane_of_source(const Program *program, uint32_t source) {
    Lane lane = {.opener = NO_OPERATOR, .by_block = true};
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = &program->operators.items[i];
        if (node->kind != OPERATOR_SOURCE || node->endpoint != program->operators.items[source].endpoint) continue;
        if (lane.count++ == 0) lane.opener = i;
        lane.index += i < source;
    }
    return lane.count > 1 ? lane : (Lane){.opener = NO_OPERATOR};
}

static Lane lane_of_queue(const Graph *graph, const Lane *lanes, uint32_t queue) {
    uint32_t writer = graph->queues[queue].writer;
    const Operator *node = &graph->program->operators.items[writer];
    if (node->kind != OPERATOR_SPLIT_BLOCKS && node->kind != OPERATOR_SPLIT_KEYS) return lanes[writer];
    Lane lane = {writer, 0, node->outputs.count, node->kind == OPERATOR_SPLIT_BLOCKS};
    while (node->outputs.items[lane.index] != queue) lane.index++;
    return lane;
}

const Lane *lanes_of(const Graph *graph) {
    const Program *program = graph->program;
    Lane *lanes = ARENA_ARRAY(program->arena, Lane, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) lanes[i].opener = NO_OPERATOR;
    FOR_EACH(index, graph->order) {
        const Operator *node = &program->operators.items[*index];
        if (node->kind == OPERATOR_SOURCE) lanes[*index] = lane_of_source(program, *index);
        if ((node->inputs.count == 1 || graph->lookups[*index]) && node->kind != OPERATOR_GATHER)
            lanes[*index] = lane_of_queue(graph, lanes, node->inputs.items[0]);
    }
    return lanes;
}
