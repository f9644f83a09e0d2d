// Aggregates whose windows tumble keep no rows, only each group's running folds. So does a partial aggregate, whose
// groups then travel as summaries to the aggregate that merges them.
#include "codegen/folds.h"

#include "analysis/flow.h"

static void evaluate_sample(Body *body, void *data) { print_folds_sample(body, data); }

// A partial that finds its first rows' keys mostly different would gain little by looking up the rest of the block's.
// It passes each of them on as a summary by itself, unless that might have to cross a network.
static void evaluate_for_partial(Body *body, void *data) {
    enum { TRIAL_ROWS = 1024, TRIAL_GROUPS_MAX = TRIAL_ROWS / 4 * 3 };
    const Folds *folds = data;
    Module *module = body->module;
    const Type *entry = summary_type(module, folds->aggregate);
    print_folds_sample(body, folds);
    if (!folds->aggregate->keys.count || plan_ranks(&module->optimised->plan) > 1) return;
    print(body->out,
          "if (UNLIKELY(state->count_ == %d) && state->groups_.count > %d) {\n%s;\nstate->passing_ = true;\n}",
          TRIAL_ROWS, TRIAL_GROUPS_MAX, c_call(body->instance, "flush", ""));
    print(body->out, "if (state->passing_) {\n%s single = {map_mark(%s), key};\n%s *group = &single.value_;",
          c_type(module, entry), c_hash(module, entry->fields[1].type, "key"), c_type(module, entry->fields[2].type));
    print_folds_add(body, folds);
    print(body->out, "group->count_ = 1;");
    print_emit_from(body, 0, "&single");
    print(body->out, "return true;\n}");
}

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
    // A group is the same whether or not a marker has taken over the window that all of them share.
    bool own_window = aggregate->window.per_key && aggregate->keys.count;
    tumbling_fields(module, own_window ? &aggregate->window : &(Window){0}, &group);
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
    tumbling.evaluate = evaluate_for_partial;
    Body body = open_function(instance, "yield", entry_parameter(instance->module, tumbling.groups));
    print_emit_from(&body, 0, "entry");
    close_function(&body);
    print_tumbling(&tumbling);
    // The next block may go to another replica, so nothing stays behind.
    body = open_event(instance, EVENT_FINISH);
    print(body.out, "stamp = state->latest_;\n%s;", c_call(instance, "flush", ""));
    close_function(&body);
}
