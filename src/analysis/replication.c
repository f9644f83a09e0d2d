#include "analysis/replication.h"

#include "analysis/effects.h"

static Replication declined(const char *obstacle) { return (Replication){.obstacle = obstacle}; }

static bool has_events(const Definition *definition) {
    return definition->on_start || definition->on_clock || definition->on_work || definition->on_end;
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

static Replication keyed(Arena *arena, Scope scope, ExpressionList keys) {
    Router *router = ARENA_NEW(arena, Router);
    *router = (Router){.scope = scope, .keys = keys};
    return (Replication){.kind = REPLICATION_KEYED, .router = router};
}

// State is keyed if every mention of a variable picks one entry of a map, always by the same columns of the row.
// `$seen[row.user]` beside `$total = $total + 1`, or beside `$seen[row.friend]`, is not.
typedef struct KeySearch {
    const Expression *key;
    uint32_t mentions, keyed_mentions;
    bool row_changes;
} KeySearch;

static void note_entry(KeySearch *search, const Expression *map, const Expression *key) {
    if (map->kind != EXPRESSION_VARIABLE || map->type->kind != TYPE_MAP || !expression_only_copies(key)) return;
    if (!search->key) search->key = key;
    search->keyed_mentions += expression_equal(search->key, key);
}

static void note_expression(const Expression *expression, void *data) {
    KeySearch *search = data;
    search->mentions += expression->kind == EXPRESSION_VARIABLE;
    if (expression->kind == EXPRESSION_INDEX || expression->kind == EXPRESSION_CONTAINS)
        note_entry(search, expression->operands.items[0], expression->operands.items[1]);
}

static void note_statement(const Statement *statement, void *data) {
    KeySearch *search = data;
    if (statement->kind == STATEMENT_REMOVE) note_entry(search, statement->place, statement->value);
    const Expression *root = statement->value ? expression_lent(statement->value) : NULL;
    if (!root) root = statement->place;
    while (root && root->operands.count) root = root->operands.items[0];
    search->row_changes |= root && root->kind == EXPRESSION_LOCAL && root->local->index == 0;
}

static Replication replication_of_state(Arena *arena, const Port *port) {
    KeySearch rows = {0}, marks = {0};
    statements_walk(port->on_row->body, note_statement, note_expression, &rows);
    if (port->on_punctuation) statements_walk(port->on_punctuation->body, NULL, note_expression, &marks);
    if (!rows.key || rows.keyed_mentions != rows.mentions || rows.row_changes || marks.mentions)
        return declined("it has state that no key divides");
    Scope scope = {0};
    ExpressionList keys = {0};
    VECTOR_PUSH(arena, &scope, port->on_row->scope.items[0]);
    VECTOR_PUSH(arena, &keys, rows.key);
    return keyed(arena, scope, keys);
}

static Replication replication_of_code(Arena *arena, const Operator *node) {
    if (node->inputs.count == 1 && node->outputs.count > 0 && !follows_progress(node) &&
        !definition_has_state(node->definition))
        return (Replication){.kind = REPLICATION_STATELESS};
    if (node->inputs.count != 1 || node->outputs.count != 1) return declined("it has not one input and one output");
    if (follows_progress(node)) return declined("it follows the progress of all its rows");
    if (node->definition->on_work) return declined("its firings span several rows");
    if (has_events(node->definition)) return declined("it acts at the start or the end");
    return replication_of_state(arena, &node->definition->inputs.items[0]);
}

bool partials_need_marker(const Aggregate *aggregate) {
    PolicyKind size = aggregate->window.size.kind;
    return size != POLICY_ALL && size != POLICY_SPAN && size != POLICY_HOP;
}

// Windows of different keys never meet, unless one event fires them all. A tumbling window needs only a summary of
// each part, and every fold's summaries merge exactly; a sliding one that all keys share needs every row, in order.
static Replication replication_of_aggregate(Arena *arena, const Aggregate *aggregate) {
    const Window *window = &aggregate->window;
    if (window->size.kind == POLICY_SESSION) return declined("whether a row is late depends on the sessions before it");
    if (window->per_key && aggregate->keys.count && window->size.kind != POLICY_PUNCTUATION)
        return keyed(arena, aggregate->scope, aggregate->keys);
    if (window->slide.kind == POLICY_NONE) return (Replication){.kind = REPLICATION_PARTIAL};
    return declined("all rows share one sliding window");
}

// A probe's answer follows its row. The others yield many groups at one event, in an order that spans their keys.
static Replication replication_of_relation(const Graph *graph, const Operator *node) {
    const Aggregate *aggregate = node->aggregate;
    if (aggregate->window.size.kind == POLICY_CHANGES) return declined("it orders the changes of all its groups");
    if (aggregate->window.size.kind == POLICY_PROBE)
        return aggregate->keys.count ? keyed(graph->program->arena, aggregate->scope, aggregate->keys)
                                     : declined("all rows share one group");
    if (graph_retractable(graph)[node->inputs.items[0]]) return declined("a summary cannot hold a retraction");
    return (Replication){.kind = REPLICATION_PARTIAL};
}

Replication replication_of(const Graph *graph, const Lane *lanes, uint32_t index) {
    const Program *program = graph->program;
    const Operator *node = &program->operators.items[index];
    if (annotation_find(node->annotations, "Frozen")) return declined("it is frozen");
    if (lanes[index].opener != NO_OPERATOR) return declined("it is a replica already");
    if (graph->components.items[graph->component_of[index]].cyclic)
        return declined("it is on a cycle or shares a variable");
    if (operator_watches_clock(node) || operator_is_erratic(program, node))
        return declined("it reads the clock or draws random numbers");
    switch (node->kind) {
    case OPERATOR_SOURCE:
        if (!program->inputs.items[node->endpoint].external) return (Replication){.kind = REPLICATION_STATELESS};
        // fall through
    case OPERATOR_EXTERNAL: return declined("it is written in C, whose state cannot be seen");
    case OPERATOR_SINK: return (Replication){.kind = REPLICATION_STATELESS};
    case OPERATOR_CODE: return replication_of_code(program->arena, node);
    case OPERATOR_AGGREGATE:
        if (summarised_aggregate(graph, node->inputs.items[0])) return declined("it merges partial aggregates");
        if (policy_holds_relation(node->aggregate->window.size.kind)) return replication_of_relation(graph, node);
        return replication_of_aggregate(program->arena, node->aggregate);
    case OPERATOR_SORT: return declined("it orders all the rows of its window");
    case OPERATOR_JOIN:
        return graph->lookups[index] ? (Replication){.kind = REPLICATION_STATELESS} : declined("it has two inputs");
    default: return declined("it only routes rows");
    }
}
