// Checks the templates: their ports, their windows, and which rows each of their expressions may see.
#include "il/verifier.h"

#include "il/operations.h"

typedef struct Template {
    Verifier *verifier;
    const Operator *node;
    Body body;
} Template;

static const Type *type_at(const Template *template, IndexList ports, uint32_t port) {
    return template->verifier->program->queues.items[ports.items[port]].type;
}

static bool require(Template *template, bool holds, const char *rule) {
    return VERIFY_THAT(template->verifier, holds, template->node->span, "%s", rule);
}

// Leaves every row in scope.
static bool open_rows(Template *template, Scope scope) {
    const Operator *node = template->node;
    template->body = body_open(template->verifier, scope, node->span);
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        if (!require(template, i < scope.count && scope.items[i]->type == type_at(template, node->inputs, i),
                     "a template's first locals must be the rows of its inputs"))
            return false;
        template->body.visible[i] = true;
    }
    return true;
}

static void verify_result(Template *template, const Expression *value) {
    verify_value(&template->body, value);
    verify_same_type(template->verifier, value->type, type_at(template, template->node->outputs, 0), value->span,
                     "the row");
}

static void verify_keys(Template *template, ExpressionList keys) {
    FOR_EACH(key, keys) {
        verify_value(&template->body, *key);
        VERIFY_THAT(template->verifier, type_has_equality((*key)->type), (*key)->span, "a key cannot hold a closure");
    }
}

static void verify_delta(Template *template, const Policy *policy) {
    const Expression *measure = policy->measure, *delta = policy->delta;
    require(template, measure && delta, "a delta needs a measure and a distance");
    if (!measure || !delta) return;
    verify_value(&template->body, measure);
    if (!VERIFY_THAT(template->verifier, measure->type == &type_i64 || measure->type == &type_f64, measure->span,
                     "a delta's measure must be i64 or f64") ||
        !verify_same_type(template->verifier, delta->type, measure->type, delta->span, "like its measure, the delta"))
        return;
    bool sound =
        delta->kind == EXPRESSION_INTEGER ? delta->integer >= 0 : delta->kind == EXPRESSION_FLOAT && delta->real >= 0;
    VERIFY_THAT(template->verifier, sound, delta->span, "the delta must be a literal number, and not negative");
}

static void verify_time(Template *template, const Expression *time) {
    if (!require(template, time, "this window needs a time")) return;
    verify_value(&template->body, time);
    verify_same_type(template->verifier, time->type, &type_i64, time->span, "a window's time");
}

static void verify_event_policy(Template *template, const Policy *policy) {
    const Window *window = template->node->kind == OPERATOR_AGGREGATE ? &template->node->aggregate->window : NULL;
    require(template,
            window && window->slide.kind == POLICY_NONE && !window->per_key && !window->eager && !window->fifo,
            "span, hop and session are windows of an aggregate, and take no slide, per_key, eager or fifo");
    verify_time(template, policy->measure);
    if (policy->kind == POLICY_SPAN) {
        verify_time(template, policy->end);
    } else {
        require(template, policy->amount >= 1 && (policy->kind != POLICY_HOP || policy->step >= 1),
                "a window's step, size and gap must be at least 1");
    }
}

static void verify_bounds(Template *template, const Aggregate *aggregate) {
    FOR_EACH(fold, aggregate->folds) {
        if (!fold_is_bound(fold->kind)) continue;
        VERIFY_THAT(template->verifier, policy_in_event_time(aggregate->window.size.kind) && !fold->filter, fold->span,
                    "\"%s\" needs a span, hop or session window, and takes no \"where\"", fold_name(fold->kind));
    }
}

static void verify_condition(Template *template, const Expression *condition) {
    verify_value(&template->body, condition);
    verify_same_type(template->verifier, condition->type, &type_bool, condition->span, "the condition");
}

static void verify_relation_policy(Template *template, const Policy *policy) {
    if (template->node->kind == OPERATOR_JOIN && policy->kind == POLICY_ALL) return;
    const Window *window = template->node->kind == OPERATOR_AGGREGATE ? &template->node->aggregate->window : NULL;
    require(template, window && window->slide.kind == POLICY_NONE && !window->per_key,
            "all, changes and probe are windows of an aggregate, and take no slide or per_key");
    if (policy->kind == POLICY_PROBE && require(template, policy->measure, "a probe needs a condition"))
        verify_condition(template, policy->measure);
}

static void verify_policy(Template *template, const Policy *policy, int64_t least_count) {
    if (policy_holds_relation(policy->kind)) verify_relation_policy(template, policy);
    require(template, policy->kind != POLICY_UNTIL || template->node->kind == OPERATOR_JOIN,
            "until is a window of a join");
    if (policy_in_event_time(policy->kind)) verify_event_policy(template, policy);
    if (policy->kind == POLICY_DELTA) verify_delta(template, policy);
    if (policy->kind == POLICY_TIME) require(template, policy->amount >= 1, "a window's time must be at least 1");
    if (policy->kind == POLICY_COUNT)
        VERIFY_THAT(template->verifier, policy->amount >= least_count, template->node->span,
                    "a window's count must be at least %lld", (long long)least_count);
}

static void verify_eagerness(Template *template, const Window *window) {
    bool aggregates = template->node->kind == OPERATOR_AGGREGATE;
    PolicyKind size = window->size.kind;
    require(template,
            !window->eager || size == POLICY_ALL || size == POLICY_CHANGES ||
                (aggregates && window->slide.kind != POLICY_NONE),
            "only an aggregate's sliding window can be eager, or a window of all or changes");
    require(template, !window->fifo || (aggregates && policy_holds_relation(size)),
            "only an aggregate's window of all, changes or probe can be fifo");
}

static void verify_window(Template *template, const Window *window) {
    verify_eagerness(template, window);
    require(template, window->size.kind != POLICY_NONE, "this needs a window");
    verify_policy(template, &window->size, 1);
    verify_policy(template, &window->slide, 1);
    require(template,
            window->slide.kind == POLICY_NONE ||
                (window->size.kind != POLICY_PUNCTUATION && window->slide.kind != POLICY_PUNCTUATION),
            "a window that slides cannot use punctuation");
}

static void verify_order(Template *template, SortKeyList order) {
    FOR_EACH(key, order) {
        verify_value(&template->body, key->value);
        VERIFY_THAT(template->verifier, type_has_order(key->value->type), key->value->span,
                    "maps and closures have no order to sort by");
    }
}

static const char *fold_obstacle(Types *types, const Aggregate *aggregate, const Fold *fold) {
    const Type *argument = fold->argument ? fold->argument->type : NULL;
    if (!fold->result || fold->result->type != fold_result_type(types, fold))
        return "this fold does not suit its argument or its result";
    if (fold->distinct && (!argument || !type_has_equality(argument) || fold->kind == FOLD_HISTOGRAM))
        return "\"distinct\" needs an argument with no closure in it, and does not suit a histogram";
    if (fold->order.count && fold->kind != FOLD_COLLECT) return "only collect takes \"order\"";
    bool suits_buckets = fold->kind == FOLD_HISTOGRAM && (argument == &type_i64 || argument == &type_f64);
    if (fold->limit && fold->limit < (fold->kind == FOLD_COLLECT ? 1 : 2)) return "this limit is too small";
    if (fold->limit && fold->kind != FOLD_COLLECT && !suits_buckets)
        return "only collect, and a histogram of i64 or f64, take \"limit\"";
    const Window *window = &aggregate->window;
    bool may_be_empty = window->size.kind == POLICY_PROBE ||
                        (policy_holds_relation(window->size.kind) && window->eager && !aggregate->keys.count);
    return may_be_empty && !fold->filter && !fold_is_total(fold->kind)
               ? "this window yields groups with no rows, so a fold that is no count or list needs \"where\""
               : NULL;
}

static void verify_fold(Template *template, const Aggregate *aggregate, const Fold *fold) {
    if (fold->filter) verify_condition(template, fold->filter);
    if (fold->argument) verify_value(&template->body, fold->argument);
    verify_order(template, fold->order);
    const char *obstacle = fold_obstacle(template->verifier->program->types, aggregate, fold);
    VERIFY_THAT(template->verifier, !obstacle, fold->span, "%s", obstacle);
}

static void verify_aggregate(Template *template, const Aggregate *aggregate) {
    if (!open_rows(template, aggregate->scope)) return;
    verify_window(template, &aggregate->window);
    verify_keys(template, aggregate->keys);
    verify_bounds(template, aggregate);
    FOR_EACH(fold, aggregate->folds) verify_fold(template, aggregate, fold);
    FOR_EACH(fold, aggregate->folds) body_show(&template->body, fold->result, fold->span);
    template->body.visible[0] = aggregate->window.size.kind == POLICY_PROBE;
    if (!require(template, aggregate->yield, "this aggregate needs a \"yield\"")) return;
    verify_result(template, aggregate->yield);
    require(template, aggregate->window.size.kind != POLICY_CHANGES || type_has_equality(aggregate->yield->type),
            "a window of changes compares its rows, so they cannot hold a closure");
}

static void verify_sort(Template *template, const Sort *sort) {
    if (!open_rows(template, sort->scope)) return;
    const Window *window = &sort->window;
    verify_window(template, window);
    require(template,
            window->slide.kind == POLICY_NONE ||
                (window->size.kind == POLICY_COUNT && window->slide.kind == POLICY_COUNT && window->slide.amount == 1),
            "a sort's only sliding window is count(n) slide count(1)");
    require(template, window->per_key || sort->keys.count == 0, "a sort takes \"key\" only with \"per_key\"");
    verify_keys(template, sort->keys);
    verify_order(template, sort->order);
}

static void verify_side(Template *template, const JoinSide *side) {
    const Window *window = &side->window;
    const Policy *size = &window->size;
    bool of_relation = size->kind == POLICY_ALL || size->kind == POLICY_UNTIL;
    bool slides = size->kind == POLICY_COUNT || size->kind == POLICY_DELTA || size->kind == POLICY_TIME;
    require(template, (of_relation || slides) && window->slide.kind == POLICY_NONE,
            "each side of a join needs a window of count, delta, time, all or until, with no slide");
    require(template, !of_relation || !window->per_key, "a window of all or until cannot be per_key");
    verify_eagerness(template, window);
    if (slides) verify_policy(template, size, 0);
    if (size->kind == POLICY_UNTIL && require(template, size->measure, "until needs a time") && size->measure) {
        verify_value(&template->body, size->measure);
        verify_same_type(template->verifier, size->measure->type, &type_i64, size->measure->span, "the time");
    }
    verify_keys(template, side->keys);
    if (side->unmatched) verify_result(template, side->unmatched);
    if (side->matched) verify_result(template, side->matched);
}

static void verify_join(Template *template, const Join *join) {
    if (!open_rows(template, join->scope)) return;
    for (uint32_t side = 0; side < 2; side++) {
        template->body.visible[1 - side] = false;
        verify_side(template, &join->sides[side]);
        template->body.visible[1 - side] = true;
    }
    ExpressionList left = join->sides[0].keys, right = join->sides[1].keys;
    require(template, left.count == right.count, "both sides of a join need as many keys");
    for (uint32_t i = 0; i < left.count && i < right.count; i++)
        verify_same_type(template->verifier, right.items[i]->type, left.items[i]->type, right.items[i]->span,
                         "like the left key, this");
    if (join->condition) verify_condition(template, join->condition);
    require(template, join->yield || join_side_speaks(&join->sides[0]) || join_side_speaks(&join->sides[1]),
            "this join needs a \"yield\"");
    if (join->yield) verify_result(template, join->yield);
}

static void verify_router(Template *template, const Router *router) {
    if (!open_rows(template, router->scope)) return;
    if (template->node->kind == OPERATOR_SPLIT_KEYS)
        verify_keys(template, router->keys);
    else if (require(template, router->policy.kind != POLICY_NONE, "this needs a policy"))
        verify_policy(template, &router->policy, 1);
}

static void verify_one_type(Template *template) {
    const Operator *node = template->node;
    const Type *first = type_at(template, node->inputs, 0);
    const IndexList sides[] = {node->inputs, node->outputs};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        FOR_EACH(index, sides[side]) {
            const Queue *queue = &template->verifier->program->queues.items[*index];
            if (queue->type != first)
                verify_same_type(
                    template->verifier, queue->type, first, node->span,
                    arena_format(template->verifier->scratch, "like the first input, \"%s\"", queue->name));
        }
    }
}

enum { ANY = 0 }; // One or more.

static const struct {
    uint32_t inputs, outputs;
    const char *words;
} shapes[] = {
    [OPERATOR_AGGREGATE] = {1, 1, "one input and one output"},
    [OPERATOR_SORT] = {1, 1, "one input and one output"},
    [OPERATOR_JOIN] = {2, 1, "two inputs and one output"},
    [OPERATOR_MERGE] = {ANY, 1, "some inputs and one output"},
    [OPERATOR_MERGE_ANY] = {ANY, 1, "some inputs and one output"},
    [OPERATOR_SPLIT_BLOCKS] = {1, ANY, "one input and some outputs"},
    [OPERATOR_SPLIT_KEYS] = {1, ANY, "one input and some outputs"},
    [OPERATOR_GATHER] = {ANY, 1, "some inputs and one output"},
    [OPERATOR_MARK] = {1, 1, "one input and one output"},
    [OPERATOR_PARTIAL] = {1, 1, "one input and one output"},
};

static bool count_suits(uint32_t count, uint32_t wanted) { return wanted == ANY ? count > 0 : count == wanted; }

void verify_template(Verifier *verifier, const Operator *node) {
    Template template = {.verifier = verifier, .node = node};
    OperatorKind kind = node->kind;
    if (!VERIFY_THAT(verifier,
                     count_suits(node->inputs.count, shapes[kind].inputs) &&
                         count_suits(node->outputs.count, shapes[kind].outputs),
                     node->span, "\"%s\" has %s", operator_kind_name(kind), shapes[kind].words))
        return;
    if (kind == OPERATOR_AGGREGATE)
        verify_aggregate(&template, node->aggregate);
    else if (kind == OPERATOR_JOIN)
        verify_join(&template, node->join);
    else
        verify_one_type(&template);
    if (kind == OPERATOR_SORT) verify_sort(&template, node->sort);
    if (kind == OPERATOR_SPLIT_KEYS || kind == OPERATOR_MARK) verify_router(&template, node->router);
}
