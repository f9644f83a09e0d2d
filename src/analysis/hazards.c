// The exceptions to "same bytes" and to "memory follows the windows" that a program asks for.
#include "analysis/checks.h"

#include "analysis/effects.h"
#include "analysis/flow.h"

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

static const char *code_growth(const Definition *definition) {
    // What is filled once, at the start, is bounded.
    Definition running = *definition;
    running.on_start = running.on_end = NULL;
    Growth growth = {0};
    definition_each_handler(&running, note_handler_growth, &growth);
    if (growth.grows && definition->inputs.count > 1) return "holds the rows of one input while it waits for another";
    return growth.grows && !growth.shrinks ? "adds to its state and never takes away" : NULL;
}

static const char *growth_cause(const Operator *node, const bool *retractable) {
    switch (node->kind) {
    case OPERATOR_CODE: return code_growth(node->definition);
    case OPERATOR_AGGREGATE:
        if (policy_holds_relation(node->aggregate->window.size.kind))
            return relation_growth(node->aggregate, retractable[node->inputs.items[0]]);
        return window_growth(&node->aggregate->window, node->aggregate->keys, aggregate_keeps_rows(node->aggregate));
    case OPERATOR_SORT: return window_growth(&node->sort->window, node->sort->keys, true);
    case OPERATOR_JOIN: {
        const JoinSide *sides = node->join->sides;
        const char *left = window_growth(&sides[0].window, sides[0].keys, true);
        return left ? left : window_growth(&sides[1].window, sides[1].keys, true);
    }
    default: return NULL;
    }
}

static bool awaits_progress(const Operator *node, const bool *progresses) {
    return node->kind == OPERATOR_AGGREGATE && policy_in_event_time(node->aggregate->window.size.kind) &&
           !progresses[node->inputs.items[0]];
}

static void warn_of_shared_variables(const Program *program, Diagnostics *diagnostics) {
    uint32_t *users = ARENA_ARRAY(program->arena, uint32_t, program->variables.count);
    FOR_EACH(node, program->operators) {
        FOR_EACH(index, node->variables) {
            const Variable *variable = &program->variables.items[*index];
            if (++users[*index] == 2)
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

void warn_of_hazards(const Program *program, Diagnostics *diagnostics) {
    const bool *progresses = queues_with_progress(program), *retractable = graph_retractable(graph_create(program));
    FOR_EACH(node, program->operators) {
        const char *name = operator_name(program, node);
        const char *cause = unrepeatable_cause(program, node);
        if (cause) diagnose_warning(diagnostics, node->span, "%s %s, so runs may differ", name, cause);
        cause = awaits_progress(node, progresses) ? "has no watermark to close its windows" : growth_cause(node, retractable);
        if (cause)
            diagnose_warning(diagnostics, node->span, "%s %s, so its memory can grow without bound", name, cause);
    }
    warn_of_shared_variables(program, diagnostics);
    FOR_EACH(input, program->inputs) {
        if (program->inputs.count > 1 && is_live(&input->settings))
            diagnose_warning(diagnostics, input->span, "%s is live and races with the other inputs, so runs may differ",
                             input->settings.name);
    }
}
