#include "analysis/replication.h"

#include "analysis/effects.h"
#include "analysis/keys.h"

static bool has_events(const Definition *definition) {
    return definition->on_start || definition->on_clock || definition->on_end;
}

// To tell whether progress has risen, it must have seen all that came before.
static bool follows_progress(const Operator *node) {
    for (uint32_t port = 0; node->kind == OPERATOR_CODE && port < node->inputs.count; port++)
        if (node->definition->inputs.items[port].on_progress) return true;
    return node->by_time;
}

bool operator_has_state(const Operator *node) {
    if (follows_progress(node)) return true;
    switch (node->kind) {
    case OPERATOR_CODE: return definition_has_state(node->definition);
    case OPERATOR_EXTERNAL:
    case OPERATOR_AGGREGATE:
    case OPERATOR_SORT:
    case OPERATOR_JOIN:
    case OPERATOR_MARK: return true;
    default: return false;
    }
}

bool partials_need_marker(const Aggregate *aggregate) {
    PolicyKind size = aggregate->window.size.kind;
    return size != POLICY_ALL && size != POLICY_SPAN && size != POLICY_HOP;
}

// Windows of different keys never meet, unless one event fires them all. A probe's answer follows its row.
static bool windows_divide(const Aggregate *aggregate) {
    PolicyKind size = aggregate->window.size.kind;
    return size == POLICY_PROBE || (aggregate->window.per_key && aggregate->keys.count && size != POLICY_PUNCTUATION);
}

// A tumbling window needs only a summary of each part, and every fold's summaries merge exactly; a sliding one that
// all keys share needs every row, in order.
static const char *aggregate_obstacle(const Graph *graph, const Operator *node) {
    const Aggregate *aggregate = node->aggregate;
    PolicyKind size = aggregate->window.size.kind;
    if (size == POLICY_SESSION) return "whether a row is late depends on the sessions before it";
    if (size == POLICY_CHANGES) return "it orders the changes of all its groups";
    if (windows_divide(aggregate)) return NULL;
    if (aggregate->window.slide.kind != POLICY_NONE) return "all rows share one sliding window";
    if (size == POLICY_ALL && graph_retractable(graph)[node->inputs.items[0]])
        return "a summary cannot hold a retraction";
    return NULL;
}

static const char *code_obstacle(const Operator *node) {
    const Definition *definition = node->definition;
    if (node->inputs.count > 1) return "it must take the rows of its inputs in turn";
    if (follows_progress(node)) return "it follows the progress of all its rows";
    if (!definition_has_state(definition)) return NULL;
    if (definition->on_work) return "its firings span several rows";
    if (has_events(definition)) return "it acts at the start or the end";
    return NULL;
}

static const char *replication_obstacle(const Graph *graph, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    if (graph->components.items[graph->component_of[index]].cyclic) return "it is on a cycle or shares a variable";
    if (operator_watches_clock(node) || operator_is_erratic(graph->program, node))
        return "it reads the clock or draws random numbers";
    if (node->kind == OPERATOR_SORT) return "it orders all the rows of its window";
    if (node->kind == OPERATOR_JOIN && !graph->lookups[index]) return "it has two inputs";
    if (node->kind == OPERATOR_AGGREGATE) return aggregate_obstacle(graph, node);
    return node->kind == OPERATOR_CODE ? code_obstacle(node) : NULL;
}

// Why no form of replicas fits the operator, safe or not.
static const char *replication_misfit(const Graph *graph, const Lane *lanes, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    if (annotation_find(node->annotations, "Frozen")) return "it is frozen";
    if (lanes[index].opener != NO_OPERATOR) return "it is a replica already";
    switch (node->kind) {
    case OPERATOR_SOURCE:
        if (!graph->program->inputs.items[node->endpoint].external) return NULL;
        // fall through
    case OPERATOR_EXTERNAL: return "it is written in C, whose state cannot be seen";
    case OPERATOR_CODE: return node->inputs.count && node->outputs.count ? NULL : "it has no input or no output";
    case OPERATOR_AGGREGATE:
        if (summarised_aggregate(graph, node->inputs.items[0])) return "it merges partial aggregates";
        return windows_divide(node->aggregate) && !node->aggregate->keys.count ? "all rows share one group" : NULL;
    case OPERATOR_SINK:
    case OPERATOR_SORT:
    case OPERATOR_JOIN: return NULL;
    default: return "it only routes rows";
    }
}

static Replication keyed(Arena *arena, Scope scope, ExpressionList keys) {
    Router router = {.scope = scope, .keys = keys};
    return (Replication){.kind = REPLICATION_KEYED, .router = arena_copy(arena, &router, sizeof router)};
}

static Replication replication_of_state(const Program *program, const Operator *node) {
    Division division = divide_state(program, node);
    if (division.obstacle)
        return (Replication){
            .obstacle = arena_format(program->arena, "it has state that no key divides: %s", division.obstacle)};
    if (node->outputs.count > 1) return (Replication){.obstacle = "lanes by key have only one output"};
    Scope scope = {0};
    VECTOR_PUSH(program->arena, &scope, node->definition->inputs.items[0].on_row->scope.items[0]);
    Replication replication = keyed(program->arena, scope, division.keys);
    replication.fixed_shares = !division.whole;
    return replication;
}

Replication replication_of(const Graph *graph, const Lane *lanes, uint32_t index) {
    const Program *program = graph->program;
    const Operator *node = &program->operators.items[index];
    const char *obstacle = replication_misfit(graph, lanes, index);
    if (!obstacle) obstacle = replication_obstacle(graph, index);
    if (obstacle) return (Replication){.obstacle = obstacle};
    if (node->kind == OPERATOR_CODE && definition_has_state(node->definition))
        return replication_of_state(program, node);
    if (node->kind != OPERATOR_AGGREGATE) return (Replication){.kind = REPLICATION_STATELESS};
    return windows_divide(node->aggregate) ? keyed(program->arena, node->aggregate->scope, node->aggregate->keys)
                                           : (Replication){.kind = REPLICATION_PARTIAL};
}
