// The exceptions to "same bytes" and to "memory follows the windows" that a program asks for.
#include "analysis/checks.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/keys.h"
#include "io/network/address.h"

static const char *unrepeatable_cause(const Program *program, const Operator *node) {
    if (node->kind == OPERATOR_MERGE_ANY) return "takes its inputs in any order";
    if (operator_watches_clock(node)) return "follows the clock";
    return operator_is_erratic(program, node) ? "reads the clock or draws random numbers" : NULL;
}

bool program_is_repeatable(const Program *program) {
    FOR_EACH(node, program->operators) {
        if (unrepeatable_cause(program, node)) return false;
    }
    return true;
}

static const char *window_growth(const Window *window, ExpressionList keys, bool keeps_rows) {
    if (window->size.kind == POLICY_PUNCTUATION)
        return keeps_rows || keys.count ? "holds its window until punctuation comes" : NULL;
    bool outlives_rows = window->size.kind != POLICY_TIME || (window->slide.kind && window->slide.kind != POLICY_TIME);
    return window->per_key && keys.count && outlives_rows ? "keeps a window for every key that it has seen" : NULL;
}

static bool fold_keeps_rows(const Fold *fold) {
    if (fold_is_distinct(fold)) return !fold_forgets_repeats(fold);
    return (fold->kind == FOLD_COLLECT || fold->kind == FOLD_HISTOGRAM) && !fold->limit;
}

static bool aggregate_keeps_rows(const Aggregate *aggregate) {
    FOR_EACH(fold, aggregate->folds) {
        if (fold_keeps_rows(fold)) return true;
    }
    return false;
}

// Where rows are retracted, the state follows the relation, and whatever makes that answers for its size.
static const char *relation_growth(const Aggregate *aggregate, bool retracted) {
    if (retracted) return NULL;
    if (aggregate_keeps_rows(aggregate)) return "keeps values from all the rows that it has seen";
    return aggregate->keys.count ? "keeps a group for every key that it has seen" : NULL;
}

typedef struct Growth {
    bool grows, shrinks;
} Growth;

static void note_growth(const Statement *statement, void *data) {
    Growth *growth = data;
    const Expression *place = statement->place;
    if (!place) return;
    bool adds_key = false;
    for (; place->operands.count; place = place->operands.items[0])
        adds_key |= place->operands.items[0]->type->kind == TYPE_MAP;
    if (place->kind != EXPRESSION_VARIABLE) return;
    bool assigns = statement->kind == STATEMENT_ASSIGN;
    bool extends = assigns && statement->value->kind == EXPRESSION_CONCATENATE &&
                   expression_equal(statement->value->operands.items[0], statement->place);
    bool replaces = assigns && !extends && !adds_key && statement->value->type->holds_container;
    growth->grows |= statement->kind == STATEMENT_APPEND || adds_key || extends;
    growth->shrinks |= statement->kind == STATEMENT_REMOVE || statement_shortens(statement->kind) || replaces;
}

static void note_handler_growth(const Function *handler, void *data) {
    statements_walk(handler->body, note_growth, NULL, data);
}

static const char *code_growth(const Definition *definition, bool by_time) {
    // What is filled once, at the start, is bounded.
    Definition running = *definition;
    running.on_start = running.on_end = NULL;
    Growth growth = {0};
    definition_each_handler(&running, note_handler_growth, &growth);
    if (growth.grows && definition->inputs.count > 1 && !by_time)
        return "holds the rows of one input while it waits for another";
    return growth.grows && !growth.shrinks ? "adds to its state and never takes away" : NULL;
}

// What is known of each queue.
typedef struct Queues {
    const Graph *graph;
    const bool *retractable, *progresses;
} Queues;

// A table is as large as it is; only what follows a stream can grow without bound.
static bool is_table(const Graph *graph, uint32_t queue) {
    return graph->components.items[graph->component_of[graph->queues[queue].writer]].early;
}

#define NO_PROGRESS "waits for a watermark that never comes"

static const char *aggregate_growth(const Queues *queues, const Aggregate *aggregate, uint32_t queue) {
    PolicyKind size = aggregate->window.size.kind;
    if (policy_in_event_time(size)) return queues->progresses[queue] ? NULL : "has no watermark to close its windows";
    if (!policy_holds_relation(size))
        return window_growth(&aggregate->window, aggregate->keys, aggregate_keeps_rows(aggregate));
    return relation_growth(aggregate, queues->retractable[queue]);
}

static const char *side_growth(const Queues *queues, const Operator *node, uint32_t port) {
    const JoinSide *side = &node->join->sides[port];
    uint32_t queue = node->inputs.items[port];
    if (is_table(queues->graph, queue)) return NULL;
    switch (side->window.size.kind) {
    case POLICY_ALL: return queues->retractable[queue] ? NULL : "keeps every row of a stream";
    case POLICY_UNTIL: return queues->progresses[node->inputs.items[0]] ? NULL : NO_PROGRESS;
    default: return window_growth(&side->window, side->keys, true);
    }
}

static const char *growth_cause(const Queues *queues, const Operator *node) {
    for (uint32_t port = 0; node->by_time && node->inputs.count > 1 && port < node->inputs.count; port++)
        if (!queues->progresses[node->inputs.items[port]]) return NO_PROGRESS;
    const Annotation *stated = annotation_find(node->annotations, "Growth");
    const char *cause = stated ? annotation_text(queues->graph->program->arena, stated, 0) : NULL;
    if (cause) return *cause ? cause : NULL;
    switch (node->kind) {
    case OPERATOR_CODE: return code_growth(node->definition, node->by_time);
    case OPERATOR_AGGREGATE: return aggregate_growth(queues, node->aggregate, node->inputs.items[0]);
    case OPERATOR_SORT: return window_growth(&node->sort->window, node->sort->keys, true);
    case OPERATOR_JOIN: {
        const char *left = side_growth(queues, node, 0);
        return left ? left : side_growth(queues, node, 1);
    }
    default: return NULL;
    }
}

static void warn_of_shared_variables(const Graph *graph, Diagnostics *diagnostics) {
    FOR_EACH(lock, graph->locks) {
        FOR_EACH(index, lock->variables) {
            const Variable *variable = &graph->program->variables.items[*index];
            diagnose_warning(diagnostics, variable->span,
                             "$%s is shared, so the output depends on the order in which its operators fire",
                             variable->name);
        }
    }
}

static bool is_live(const EndpointSettings *settings) {
    if (settings->paced || settings->initial_delay > 0 || settings->rows_per_second > 0) return true;
    const char *path = settings->path ? settings->path : "";
    return text_is(text_of(path), "-") || text_is(text_of(path), "/dev/stdin") || __builtin_strstr(path, "://");
}

// Whether streams meet only in operators by time, which do not care how their rows fall into ticks.
static bool streams_meet_by_time(const Graph *graph) {
    FOR_EACH(component, graph->components) {
        const Operator *node = &graph->program->operators.items[component->members.items[0]];
        uint32_t streams = 0;
        FOR_EACH(queue, node->inputs) streams += !is_table(graph, *queue);
        if (component->cyclic || (streams > 1 && !node->by_time && node->kind != OPERATOR_GATHER)) return false;
    }
    return graph->program->outputs.count == 1;
}

static bool races(const Graph *graph, const Endpoint *input) {
    uint32_t rivals = 0;
    FOR_EACH(other, graph->program->inputs) rivals += other != input && other->settings.first == input->settings.first;
    return rivals && is_live(&input->settings) && !(input->time_of && streams_meet_by_time(graph));
}

void warn_of_hazards(const Program *program, Diagnostics *diagnostics) {
    const Graph *graph = graph_create(program);
    Queues queues = {graph, graph_retractable(graph), queues_with_progress(program)};
    FOR_EACH(node, program->operators) {
        const char *name = operator_name(program, node);
        const char *cause = unrepeatable_cause(program, node);
        if (cause) diagnose_warning(diagnostics, node->span, "%s %s, so runs may differ", name, cause);
        if (keys_are_trusted(program, node))
            diagnose_warning(diagnostics, node->span,
                             "@Keys cannot be proved of %s; if it is wrong, the output depends on the plan", name);
        bool early = graph->components.items[graph->component_of[node - program->operators.items]].early;
        cause = early ? NULL : growth_cause(&queues, node);
        if (cause)
            diagnose_warning(diagnostics, node->span, "%s %s, so its memory can grow without bound", name, cause);
    }
    warn_of_shared_variables(graph, diagnostics);
    FOR_EACH(input, program->inputs) {
        if (races(graph, input))
            diagnose_warning(diagnostics, input->span, "%s is live and races with the other inputs, so runs may differ",
                             input->settings.name);
        if (partitions_race(&input->settings))
            diagnose_warning(diagnostics, input->span, "the partitions of %s race with each other, so runs may differ",
                             input->settings.name);
    }
}
