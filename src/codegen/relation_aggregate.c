// Aggregates whose windows are `all`, `changes` or `probe`. Where no retraction can arrive, groups keep only running
// folds, and may be fed the summaries of partials.
//
// `changes` lists the entries that have had an item in the state's `touched`. Each group has its place in that list,
// plus one, as `listed`, and the row that it last yielded as `shown`.
#include "codegen/folds.h"

#include "analysis/flow.h"

typedef struct Relation {
    Instance *instance;
    Module *module;
    const Aggregate *aggregate;
    PolicyKind policy;
    Folds folds;
    Groups groups;
    bool queues;       // Its groups keep their samples, since the oldest leave first.
    bool lasting;      // It has its one group even without rows.
    const char *count; // Of `group`.
} Relation;

static Departure departure_of(const Instance *instance) {
    if (!instance->module->retractable[instance->node->inputs.items[0]]) return DEPARTURE_NONE;
    return instance->node->aggregate->window.fifo ? DEPARTURE_OLDEST : DEPARTURE_ANY;
}

static void declare(Relation *relation, Departure departure) {
    Module *module = relation->module;
    FieldList state = {0}, group = {0};
    if (!relation->queues) add_field(module, &group, "count", &type_i64);
    relation->folds = folds_plan_for(relation->instance, departure, &group);
    if (relation->queues) {
        Field sample = {.name = "sample", .type = tuple_of(module, relation->folds.arguments)};
        relation->folds.row = type_record(&module->types, &sample, 1);
        add_field(module, &group, "rows", type_ring(&module->types, relation->folds.row));
        add_field(module, &group, "taken", &type_i64);
    }
    if (relation->policy == POLICY_CHANGES) {
        add_field(module, &group, "listed", &type_u32);
        add_field(module, &group, "showing", &type_bool);
        add_field(module, &group, "shown", relation->aggregate->yield->type);
        add_field(module, &state, "touched", type_list(&module->types, &type_u32));
        add_field(module, &state, "begun", &type_bool);
    }
    relation->groups =
        groups_indexed(relation->instance,
                       groups_declare(module, &state, "groups", relation->aggregate->keys, record_of(module, group)));
    instance_set_state(relation->instance, record_of(module, state));
}

static const char *c_entry_type(const Relation *relation) {
    return c_type(relation->module, relation->groups.type->entry);
}

static void print_touch(Body *body, const Relation *relation) {
    if (relation->policy != POLICY_CHANGES) return;
    print(body->out, "if (!group->listed_) {");
    print_list_push(
        body, type_list(&body->module->types, &type_u32), "state->touched_",
        C(body->module, "(uint32_t)(entry - (%s *)%s.entries)", c_entry_type(relation), relation->groups.place));
    print(body->out, "group->listed_ = state->touched_.count;\n}");
}

static void print_retraction(Body *body, const Relation *relation) {
    print(body->out, "if (stamp_kind(stamp) == ITEM_RETRACTION) {");
    if (!relation->queues) print_folds_sample(body, &relation->folds);
    print_find(body, relation->groups, "key");
    print(body->out, "if (!entry) return true;");
    print_group(body, relation->groups);
    print(body->out, "if (!%s) return true;", relation->count);
    print_folds_remove(body, &relation->folds);
    print(body->out, "%s;", relation->queues ? "ring_drop_first(&group->rows_)" : "group->count_--");
    print_touch(body, relation);
    if (relation->policy != POLICY_CHANGES)
        print(body->out, "if (!%s) map_remove_entry(&%s, entry);", relation->count, relation->groups.place);
    print(body->out, "return true;\n}");
}

static void print_probe(Body *body, const Relation *relation) {
    print(body->out, "if (%s) {", print_value(body, relation->aggregate->window.size.measure));
    print_find(body, relation->groups, "key");
    print(body->out, "%s none;\nif (!entry) entry = __builtin_memset(&none, 0, sizeof none);", c_entry_type(relation));
    print_group(body, relation->groups);
    print_folds_results(body, &relation->folds);
    print_emit(body, 0, relation->aggregate->yield, "stamp");
    print(body->out, "return true;\n}");
}

static void print_row(const Relation *relation) {
    const Aggregate *aggregate = relation->aggregate;
    const Folds *folds = &relation->folds;
    Body body = open_keyed_row(relation->instance, 0, aggregate->scope, aggregate->keys);
    if (folds->departure != DEPARTURE_NONE) print_retraction(&body, relation);
    if (relation->policy == POLICY_PROBE) print_probe(&body, relation);
    print_folds_sample(&body, folds);
    print_find_or_add(&body, relation->groups);
    if (relation->queues) print_keep(&body, folds->row->fields[0].type, "sample");
    print_folds_add(&body, folds);
    if (relation->queues)
        print_ring_push(&body, folds->row, "group->rows_",
                        C(body.module, "(%s){sample}", c_type(body.module, folds->row)));
    print(body.out, "group->%s_++;", relation->queues ? "taken" : "count");
    print_touch(&body, relation);
    close_function(&body);
    print_expectation(relation->instance, 0, relation->groups, aggregate->scope, aggregate->keys,
                      relation->queues ? "ring_expect(&entry->value_.rows_)" : NULL);
}

static void print_summary(const Relation *relation) {
    Body body = open_row(relation->instance, 0);
    print_find_or_add_like(&body, relation->groups, "row");
    print_folds_merge(&body, &relation->folds, "row->value_.");
    print(body.out, "group->count_ += row->value_.count_;");
    close_function(&body);
    print_summary_expectation(relation->instance, relation->groups);
}

// Declares `entry` and `group` for the one group of an aggregate without keys.
static void print_only_group(Body *body, const Relation *relation) {
    print_tuple(body, relation->aggregate->keys, "key");
    print_find_or_add(body, relation->groups);
}

static void print_ending(const Relation *relation) {
    print_folds_yield(relation->instance, &relation->folds, relation->groups);
    Body body = open_event(relation->instance, EVENT_END);
    // A partial that fails on one of this tick's items must be blamed before any yield.
    print(body.out, "stamp = stamp_as(stamp | UINT32_MAX, ITEM_ROW);");
    if (relation->lasting) print_only_group(&body, relation);
    print_each_group(&body, relation->groups);
    print(body.out, "if (!%s) return false;\n}", c_call(body.instance, "yield", ", entry"));
    close_function(&body);
}

static void print_change(const Relation *relation) {
    Module *module = relation->module;
    const Expression *yield = relation->aggregate->yield;
    const char *withdraw =
        C(module, "if (group->showing_) %s_emit0(turn, stamp_as(stamp, ITEM_RETRACTION), &group->shown_);",
          relation->instance->prefix);
    Body body = open_function(relation->instance, "change", entry_parameter(module, relation->groups));
    body_start(&body, relation->aggregate->scope, (StatementList){0});
    print_group(&body, relation->groups);
    print(body.out, "group->listed_ = 0;");
    if (!relation->lasting && relation->folds.departure != DEPARTURE_NONE)
        print(body.out, "if (!%s) {\n%s\nmap_remove_entry(&%s, entry);\nreturn true;\n}", relation->count, withdraw,
              relation->groups.place);
    print_folds_results(&body, &relation->folds);
    const char *row = print_temporary(&body, yield->type, print_value(&body, yield));
    print(body.out, "if (group->showing_ && %s) return true;\n%s", c_same(module, yield->type, "group->shown_", row),
          withdraw);
    print(body.out, "group->showing_ = true;\ngroup->shown_ = %s;", row);
    print_keep(&body, yield->type, "group->shown_");
    print_emit_from(&body, 0, C(module, "&%s", row));
    close_function(&body);
}

static void print_changes(const Relation *relation) {
    Instance *instance = relation->instance;
    const char *entry = c_entry_type(relation);
    print_change(relation);
    Body body = open_function(instance, "flush", "");
    if (relation->lasting) {
        print(body.out, "if (state->begun_ && !%s.count) {", relation->groups.place);
        print_only_group(&body, relation);
        print_touch(&body, relation);
        print(body.out, "}\nstate->begun_ = true;");
    }
    print(
        body.out,
        "for (uint32_t i = 0; i < state->touched_.count; i++) {\n"
        "%s *entry = map_listed(&%s, sizeof *entry, offsetof(%s, value_.listed_), state->touched_.items, i);\n%s;\n}\n"
        "state->touched_.count = 0;",
        entry, relation->groups.place, entry, c_call(instance, "change", ", entry"));
    close_function(&body);

    body = open_progress(instance, 0);
    print(body.out, "%s;", c_call(instance, "flush", ""));
    close_function(&body);
    body = open_event(instance, EVENT_END);
    print(body.out, "state->begun_ = true;\n%s;", c_call(instance, "flush", ""));
    close_function(&body);
}

void print_relation_aggregate(Instance *instance) {
    const Aggregate *aggregate = instance->node->aggregate;
    Departure departure = departure_of(instance);
    Relation relation = {.instance = instance,
                         .module = instance->module,
                         .aggregate = aggregate,
                         .policy = aggregate->window.size.kind,
                         .queues = departure == DEPARTURE_OLDEST,
                         .lasting = aggregate->window.eager && !aggregate->keys.count,
                         .count = departure == DEPARTURE_OLDEST ? "group->rows_.count" : "group->count_"};
    declare(&relation, departure);
    bool summarised = summarised_aggregate(instance->module->optimised->graph, instance->node->inputs.items[0]);
    (summarised ? print_summary : print_row)(&relation);
    if (relation.policy == POLICY_ALL) print_ending(&relation);
    if (relation.policy == POLICY_CHANGES) print_changes(&relation);
}
