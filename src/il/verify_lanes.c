// Checks the rules under which replicas give the same output as one operator. Each split, and each input with several
// queues, is followed down all its lanes in step, until they close.
#include "il/verifier.h"

typedef struct Check {
    Verifier *verifier;
    const Graph *graph;
    bool *accounted;  // For each operator: whether it lies in lanes or closes them.
    IndexList *sinks; // For each output.
} Check;

typedef struct Lanes {
    Span span;
    bool by_key;
    IndexList queues; // How far each lane has been followed.
    uint32_t length;
    bool partial;
} Lanes;

static const Operator *operator_at(const Check *check, uint32_t node) {
    return &check->verifier->program->operators.items[node];
}

static const Reader *only_reader(const Check *check, uint32_t queue) {
    const Wiring *wiring = &check->graph->queues[queue];
    return wiring->readers.count == 1 ? wiring->readers.items : NULL;
}

static bool same_policy(const Policy *left, const Policy *right) {
    return left->kind == right->kind && left->amount == right->amount && left->step == right->step &&
           expression_equal(left->end, right->end) && expression_equal(left->measure, right->measure) &&
           expression_equal(left->delta, right->delta);
}

static bool same_fold(const Fold *left, const Fold *right) {
    bool same = left->kind == right->kind && left->result->index == right->result->index &&
                expression_equal(left->argument, right->argument) && expression_equal(left->filter, right->filter) &&
                left->distinct == right->distinct && left->limit == right->limit &&
                left->order.count == right->order.count;
    for (uint32_t i = 0; same && i < left->order.count; i++)
        same = left->order.items[i].descending == right->order.items[i].descending &&
               expression_equal(left->order.items[i].value, right->order.items[i].value);
    return same;
}

static bool same_aggregate(const Aggregate *left, const Aggregate *right) {
    bool same = same_policy(&left->window.size, &right->window.size) &&
                same_policy(&left->window.slide, &right->window.slide) &&
                left->window.per_key == right->window.per_key && left->window.eager == right->window.eager &&
                left->window.fifo == right->window.fifo && left->keys.count == right->keys.count &&
                left->folds.count == right->folds.count && expression_equal(left->yield, right->yield);
    for (uint32_t i = 0; same && i < left->keys.count; i++)
        same = expression_equal(left->keys.items[i], right->keys.items[i]);
    for (uint32_t i = 0; same && i < left->folds.count; i++)
        same = same_fold(&left->folds.items[i], &right->folds.items[i]);
    return same;
}

static bool same_side(const JoinSide *left, const JoinSide *right) {
    bool same = left->keys.count == right->keys.count && expression_equal(left->matched, right->matched) &&
                expression_equal(left->unmatched, right->unmatched);
    for (uint32_t i = 0; same && i < left->keys.count; i++)
        same = expression_equal(left->keys.items[i], right->keys.items[i]);
    return same;
}

// Being lookups settles their windows.
static bool same_lookup(const Join *left, const Join *right) {
    return same_side(&left->sides[0], &right->sides[0]) && same_side(&left->sides[1], &right->sides[1]) &&
           expression_equal(left->condition, right->condition) && expression_equal(left->yield, right->yield);
}

static bool same_work(const Operator *left, const Operator *right) {
    if (left->kind != right->kind) return false;
    if (left->kind == OPERATOR_JOIN)
        return left->inputs.items[1] == right->inputs.items[1] && same_lookup(left->join, right->join);
    if (left->kind == OPERATOR_CODE) return left->definition == right->definition;
    return left->kind != OPERATOR_AGGREGATE || same_aggregate(left->aggregate, right->aggregate);
}

static const char *definition_obstacle(const Check *check, const Lanes *lanes, const Operator *node) {
    const Definition *definition = node->definition;
    if (definition_has_state(definition) && (definition->on_start || definition->on_clock || definition->on_end))
        return "an operator in a lane cannot have \"on start\", \"on clock\" or \"on end\"";
    if (node->by_time || definition->inputs.items[0].on_progress)
        return "an operator in a lane cannot be by time or have \"on progress\"";
    if (!lanes->by_key && definition_has_state(definition))
        return "after a split by block, an operator cannot have rates, or variables that change after the start";
    if (check->graph->locks_held[node - check->verifier->program->operators.items].count)
        return "an operator in a lane cannot share a variable that changes";
    return NULL;
}

static bool follows_rows(const Policy *policy) { return policy->kind == POLICY_COUNT || policy->kind == POLICY_DELTA; }

static const char *member_obstacle(const Check *check, const Lanes *lanes, const Operator *node) {
    if (check->graph->lookups[node - check->verifier->program->operators.items] && !lanes->by_key && !lanes->partial)
        return NULL;
    if (node->kind != OPERATOR_CODE && node->kind != OPERATOR_AGGREGATE && node->kind != OPERATOR_PARTIAL)
        return "lanes hold only operators with definitions, aggregates and \"partial\"";
    if (node->inputs.count != 1 || node->outputs.count == 0 || (lanes->by_key && node->outputs.count > 1))
        return "an operator in a lane has one input and one output, or more outputs after a split by block";
    if (lanes->partial || (node->kind == OPERATOR_PARTIAL && lanes->by_key))
        return "\"partial\" must be last in its lane, after a split by block";
    if (node->kind != OPERATOR_AGGREGATE)
        return node->kind == OPERATOR_CODE ? definition_obstacle(check, lanes, node) : NULL;
    const Window *window = &node->aggregate->window;
    bool keyed = window->per_key && follows_rows(&window->size) &&
                 (window->slide.kind == POLICY_NONE || follows_rows(&window->slide));
    return lanes->by_key && (keyed || window->size.kind == POLICY_PROBE)
               ? NULL
               : "a window in a lane must follow a split by key, and be per_key by count or delta, or a probe";
}

static bool feeds_final_aggregate(const Check *check, const Lanes *lanes, const Operator *closer) {
    const Reader *reader = closer->kind == OPERATOR_GATHER ? only_reader(check, closer->outputs.items[0]) : NULL;
    const Operator *node = reader ? operator_at(check, reader->node) : NULL;
    PolicyKind size = node && node->kind == OPERATOR_AGGREGATE ? node->aggregate->window.size.kind : POLICY_NONE;
    return size == POLICY_ALL || size == POLICY_SPAN || size == POLICY_HOP ||
           (size == POLICY_PUNCTUATION && lanes->length == 1);
}

static const char *closer_obstacle(const Check *check, const Lanes *lanes, uint32_t closer) {
    const Operator *node = operator_at(check, closer);
    bool merges = node->kind == OPERATOR_GATHER;
    IndexList ends = merges ? node->inputs : check->sinks[node->endpoint];
    if (!merges && lanes->by_key) return "the lanes of a split by key must end in a merge by origin";
    bool in_order = ends.count == lanes->queues.count;
    for (uint32_t i = 0; in_order && i < ends.count; i++)
        in_order =
            lanes->queues.items[i] == (merges ? ends.items[i] : operator_at(check, ends.items[i])->inputs.items[0]);
    if (!in_order) return "all the lanes of one split, and no other queues, must end here, in the split's order";
    if (check->graph->components.items[check->graph->component_of[closer]].cyclic) return "lanes cannot lie on a cycle";
    if (lanes->partial && !feeds_final_aggregate(check, lanes, node))
        return "the lanes of \"partial\" must end in a merge that only an aggregate with a window of all, span or hop reads, or, if it is alone in them, one with \"window punctuation\"";
    return NULL;
}

static bool refuse(Check *check, Span span, const char *obstacle) {
    if (obstacle) diagnose_error(check->verifier->diagnostics, span, "%s", obstacle);
    return obstacle != NULL;
}

static bool has_one_reader_each(Check *check, const Lanes *lanes) {
    FOR_EACH(queue, lanes->queues)
        if (!VERIFY_THAT(check->verifier, only_reader(check, *queue), lanes->span,
                         "\"%s\" is in a lane, so it must have exactly one reader",
                         check->verifier->program->queues.items[*queue].name))
            return false;
    return true;
}

static bool advance(Check *check, Lanes *lanes);

// An operator's further outputs are lanes too, which close by themselves.
static void follow_branch(Check *check, const Lanes *lanes, uint32_t port) {
    Lanes branch = {.span = lanes->span, .length = lanes->length + 1};
    FOR_EACH(queue, lanes->queues)
        VECTOR_PUSH(check->verifier->scratch, &branch.queues,
                    operator_at(check, only_reader(check, *queue)->node)->outputs.items[port]);
    while (advance(check, &branch)) continue;
}

// Moves every lane past its next operator. False if they have closed, or after a fault.
static bool advance(Check *check, Lanes *lanes) {
    if (!has_one_reader_each(check, lanes)) return false;
    FOR_EACH(queue, lanes->queues) check->accounted[only_reader(check, *queue)->node] = true;
    uint32_t first = only_reader(check, lanes->queues.items[0])->node;
    const Operator *model = operator_at(check, first);
    if (model->kind == OPERATOR_GATHER || model->kind == OPERATOR_SINK) {
        refuse(check, model->span, closer_obstacle(check, lanes, first));
        return false;
    }
    FOR_EACH(queue, lanes->queues) {
        const Operator *node = operator_at(check, only_reader(check, *queue)->node);
        if (refuse(check, node->span,
                   same_work(node, model) ? member_obstacle(check, lanes, node)
                                          : "the lanes of a split must hold the same operators"))
            return false;
    }
    for (uint32_t port = 1; port < model->outputs.count; port++) follow_branch(check, lanes, port);
    FOR_EACH(queue, lanes->queues) *queue = operator_at(check, only_reader(check, *queue)->node)->outputs.items[0];
    lanes->length++;
    lanes->partial = model->kind == OPERATOR_PARTIAL;
    return true;
}

static void follow(Check *check, Span span, bool by_key, IndexList queues) {
    Lanes lanes = {.span = span, .by_key = by_key};
    FOR_EACH(queue, queues) VECTOR_PUSH(check->verifier->scratch, &lanes.queues, *queue);
    while (lanes.queues.count && advance(check, &lanes)) continue;
}

static void verify_all_accounted(Check *check) {
    for (uint32_t i = 0; i < check->verifier->program->operators.count; i++) {
        const Operator *node = operator_at(check, i);
        if (check->accounted[i]) continue;
        if (node->kind == OPERATOR_PARTIAL)
            refuse(check, node->span, "\"partial\" must be in a lane of a split by block");
        if (node->kind == OPERATOR_GATHER) refuse(check, node->span, "a merge by origin must end the lanes of a split");
        if (node->kind == OPERATOR_SINK && check->sinks[node->endpoint].count > 1)
            refuse(check, node->span, "an output with several queues must end the lanes of a split by block");
    }
}

void verify_lanes(Verifier *verifier, const Graph *graph) {
    const Program *program = verifier->program;
    Arena *scratch = verifier->scratch;
    Check check = {verifier, graph, ARENA_ARRAY(scratch, bool, program->operators.count),
                   ARENA_ARRAY(scratch, IndexList, program->outputs.count)};
    IndexList *sourced = ARENA_ARRAY(scratch, IndexList, program->inputs.count);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = operator_at(&check, i);
        if (node->kind == OPERATOR_SINK) VECTOR_PUSH(scratch, &check.sinks[node->endpoint], i);
        if (node->kind == OPERATOR_SOURCE) VECTOR_PUSH(scratch, &sourced[node->endpoint], node->outputs.items[0]);
    }
    uint32_t faults = verifier->diagnostics->error_count;
    for (uint32_t i = 0; i < program->inputs.count; i++)
        if (sourced[i].count > 1) follow(&check, program->inputs.items[i].span, false, sourced[i]);
    FOR_EACH(node, program->operators)
        if (node->kind == OPERATOR_SPLIT_BLOCKS || node->kind == OPERATOR_SPLIT_KEYS)
            follow(&check, node->span, node->kind == OPERATOR_SPLIT_KEYS, node->outputs);
    if (faults == verifier->diagnostics->error_count) verify_all_accounted(&check);
}
