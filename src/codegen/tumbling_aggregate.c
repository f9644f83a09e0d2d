// Aggregates whose windows tumble keep no rows, only each group's running folds. So does a partial aggregate, whose
// groups then travel as summaries to the aggregate that merges them.
#include "codegen/folds.h"

#include "analysis/flow.h"

static void evaluate_sample(Body *body, void *data) { print_folds_sample(body, data); }

static void add_sample(Body *body, void *data) {
    print_folds_add(body, data);
    print(body->out, "group->count_++;");
    if (body->instance->node->kind == OPERATOR_PARTIAL) print(body->out, "state->latest_ = stamp;");
}

static void evaluate_summary(Body *body, void *data) {
    (void)data;
    print(body->out, "int64_t summarised = row->value_.count_;");
}

static void add_summary(Body *body, void *data) {
    print_folds_merge(body, data, "row->value_.");
    print(body->out, "group->count_ += summarised;");
}

static const Type *group_type(Module *module, const Aggregate *aggregate, Folds *folds) {
    FieldList group = {0};
    tumbling_fields(module, &aggregate->window, &group);
    *folds = folds_plan(module, aggregate, &group);
    return record_of(module, group);
}

const Type *summary_type(Module *module, const Aggregate *aggregate) {
    if (policy_in_event_time(aggregate->window.size.kind)) return pane_summary_type(module, aggregate);
    const Type *group = group_type(module, aggregate, &(Folds){0});
    return type_map(&module->types, tuple_of(module, aggregate->keys), group)->entry;
}

static Tumbling declare(Instance *instance, const Aggregate *aggregate, Folds *folds) {
    Tumbling tumbling = {
        instance,          aggregate->scope, aggregate->window, aggregate->keys, .evaluate = evaluate_sample,
        .add = add_sample, .data = folds};
    tumbling_declare(&tumbling, group_type(instance->module, aggregate, folds));
    return tumbling;
}

void print_tumbling_aggregate(Instance *instance) {
    Folds folds;
    Tumbling tumbling = declare(instance, instance->node->aggregate, &folds);
    if (summarised_aggregate(instance->module->optimised->graph, instance->node->inputs.items[0])) {
        tumbling.summaries = true;
        tumbling.evaluate = evaluate_summary;
        tumbling.add = add_summary;
    }
    print_folds_yield(instance, &folds, tumbling.groups);
    print_tumbling(&tumbling);
}

void print_partial(Instance *instance) {
    const Aggregate *aggregate = graph_final_aggregate(instance->module->optimised->graph, instance->node)->aggregate;
    if (policy_in_event_time(aggregate->window.size.kind)) {
        print_pane_partial(instance, aggregate);
        return;
    }
    Folds folds;
    Tumbling tumbling = declare(instance, aggregate, &folds);
    Body body = open_function(instance, "yield", entry_parameter(instance->module, tumbling.groups));
    print_emit_from(&body, 0, "entry");
    close_function(&body);
    print_tumbling(&tumbling);
    // The next block may go to another replica, so nothing stays behind.
    body = open_event(instance, EVENT_FINISH);
    print(body.out, "stamp = state->latest_;\n%s;", c_call(instance, "flush", ""));
    close_function(&body);
}
