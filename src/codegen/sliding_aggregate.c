// Aggregates whose windows slide. Each group keeps its rows' samples in a ring, beside its running folds. A window
// that several keys share also keeps the line in which their rows arrived, to know whose row leaves next.
#include "codegen/folds.h"

#include <inttypes.h>

typedef struct Sliding {
    Instance *instance;
    Module *module;
    const Aggregate *aggregate;
    const Policy *size, *slide;
    Folds folds;
    Groups groups;
    Line line;          // Its item is NULL if there is none.
    bool individual;    // Each group is a window.
    bool fires_all;     // A firing yields every group, in the order of their oldest rows.
    const char *holder; // `group` or `state`: whichever has the window's own fields.
} Sliding;

static void add_window_fields(const Sliding *sliding, FieldList *fields) {
    if (sliding->size->kind == POLICY_DELTA) add_field(sliding->module, fields, "full", &type_bool);
    if (sliding->slide->kind == POLICY_DELTA)
        add_field(sliding->module, fields, "fired_at", measure_type(sliding->slide));
}

static void declare(Sliding *sliding) {
    Module *module = sliding->module;
    ExpressionList keys = sliding->aggregate->keys;
    FieldList state = {0}, group = {0}, accumulators = {0}, row = {0};
    sliding->folds = folds_plan_for(sliding->instance, DEPARTURE_OLDEST, &accumulators);
    bool lined = !sliding->individual || sliding->size->kind == POLICY_TIME;
    add_field(module, &row, "sample", tuple_of(module, sliding->folds.arguments));
    if (sliding->fires_all) add_field(module, &row, "number", &type_i64);
    if (!lined && measure_type(sliding->size)) add_field(module, &row, "measure", measure_type(sliding->size));
    sliding->folds.row = record_of(module, row);

    add_field(module, &group, "rows", type_ring(&module->types, sliding->folds.row));
    add_field(module, &group, "taken", &type_i64);
    FOR_EACH(field, accumulators) add_field(module, &group, field->name, field->type);
    add_window_fields(sliding, sliding->individual ? &group : &state);
    sliding->groups =
        groups_indexed(sliding->instance, groups_declare(module, &state, "groups", keys, record_of(module, group)));
    if (lined) sliding->line = line_declare(module, &state, "line", keys, sliding->size);
    add_field(module, &state, "taken", &type_i64);
    add_field(module, &state, "periods", &type_i64);
    instance_set_state(sliding->instance, record_of(module, state));
}

static const char *c_full(const Sliding *sliding) {
    if (sliding->aggregate->window.eager) return "true";
    if (sliding->size->kind == POLICY_DELTA) return C(sliding->module, "%s->full_", sliding->holder);
    const char *progress =
        sliding->size->kind == POLICY_TIME ? "turn->context.clock" : C(sliding->module, "%s->taken_", sliding->holder);
    return C(sliding->module, "%s >= %" PRId64, progress, sliding->size->amount);
}

static void print_fire(const Sliding *sliding) {
    Module *module = sliding->module;
    Body body =
        open_function(sliding->instance, "fire", sliding->fires_all ? "" : entry_parameter(module, sliding->groups));
    if (sliding->fires_all) {
        print_arrivals_start(&body, C(module, "%s.count", sliding->groups.place));
        print_each_group(&body, sliding->groups);
        print(body.out, "arrivals[count++] = (Arrival){%s.number_, entry};\n}",
              c_ring_item(module, sliding->folds.row, "group->rows_", "0"));
        print_arrivals_visit(&body, "yield");
    } else {
        print(body.out, "if (entry->value_.rows_.count) %s;", c_call(body.instance, "yield", ", entry"));
    }
    print_punctuate(&body, 0);
    close_function(&body);
}

// A group without rows is forgotten, unless it has a slide of its own to remember.
static void print_eviction(Body *body, const Sliding *sliding) {
    bool lined = sliding->line.item != NULL;
    print(body->out, "%s (%s) {", sliding->size->kind == POLICY_COUNT ? "if" : "while",
          c_must_evict(body, sliding->size, lined ? sliding->line.item : sliding->folds.row,
                       lined ? sliding->line.place : "group->rows_"));
    if (sliding->size->kind == POLICY_DELTA) print(body->out, "%s->full_ = true;", sliding->holder);
    if (lined) print_line_pop(body, sliding->line, sliding->groups);
    print_folds_remove(body, &sliding->folds);
    print(body->out, "ring_drop_first(&group->rows_);");
    if (lined && sliding->fires_all)
        print(body->out, "if (!group->rows_.count) map_remove_entry(&%s, entry);", sliding->groups.place);
    print(body->out, "}");
}

static void print_insertion(Body *body, const Sliding *sliding) {
    Module *module = body->module;
    const Type *row = sliding->folds.row;
    print_keep(body, row->fields[0].type, "sample");
    print_folds_add(body, &sliding->folds);
    print_ring_push(body, row, "group->rows_",
                    C(module, "(%s){sample%s%s}", c_type(module, row), sliding->fires_all ? ", state->taken_++" : "",
                      type_find_field(row, "measure") >= 0 ? ", measure" : ""));
    print(body->out, "group->taken_++;");
    if (sliding->line.item) print_line_push(body, sliding->line);
}

static void print_row(const Sliding *sliding) {
    const char *holder = sliding->holder,
               *fire = c_call(sliding->instance, "fire", sliding->fires_all ? "" : ", entry");
    Body body = open_keyed_row(sliding->instance, 0, sliding->aggregate->scope, sliding->aggregate->keys);
    print_measure(&body, sliding->size, "measure");
    print_measure(&body, sliding->slide, "pace");
    print_folds_sample(&body, &sliding->folds);
    if (sliding->individual) print_find_or_add(&body, sliding->groups);
    if (sliding->slide->kind == POLICY_DELTA)
        print(body.out, "if (!%s->taken_) %s->fired_at_ = pace;\nif (%s) {\n%s->fired_at_ = pace;\nif (%s) %s;\n}",
              holder, holder, c_exceeds(&body, sliding->slide, "pace", C(body.module, "%s->fired_at_", holder)), holder,
              c_full(sliding), fire);
    if (sliding->size->kind != POLICY_TIME) print_eviction(&body, sliding);
    if (!sliding->individual) print_find_or_add(&body, sliding->groups);
    print_insertion(&body, sliding);
    if (sliding->slide->kind == POLICY_COUNT)
        print(body.out, "if (%s && %s->taken_ %% %" PRId64 " == 0) %s;", c_full(sliding), holder,
              sliding->slide->amount, fire);
    close_function(&body);
}

static void print_clock(const Sliding *sliding) {
    Body body = open_event(sliding->instance, EVENT_CLOCK);
    if (sliding->size->kind == POLICY_TIME) {
        print_measure(&body, sliding->size, "measure");
        print_eviction(&body, sliding);
    }
    if (sliding->slide->kind == POLICY_TIME)
        print(body.out, "if (period_passed(turn->context.clock, %" PRId64 ", &state->periods_)) %s;",
              sliding->slide->amount, c_call(body.instance, "fire", ""));
    close_function(&body);
}

void print_sliding_aggregate(Instance *instance) {
    if (instance_algorithms(instance)->window == WINDOW_PANES) {
        print_paned_sliding_aggregate(instance);
        return;
    }
    const Aggregate *aggregate = instance->node->aggregate;
    const Window *window = &aggregate->window;
    Sliding sliding = {instance,      instance->module, aggregate,
                       &window->size, &window->slide,   .individual = window->per_key || aggregate->keys.count == 0};
    sliding.fires_all = !sliding.individual || window->slide.kind == POLICY_TIME;
    sliding.holder = sliding.individual ? "group" : "state";
    declare(&sliding);
    print_folds_yield(instance, &sliding.folds, sliding.groups);
    print_fire(&sliding);
    print_row(&sliding);
    print_expectation(instance, 0, sliding.groups, aggregate->scope, aggregate->keys,
                      "ring_expect(&entry->value_.rows_)");
    if (window->size.kind == POLICY_TIME || window->slide.kind == POLICY_TIME) print_clock(&sliding);
    Body body = open_event(instance, EVENT_END);
    print_each_group(&body, sliding.groups);
    print_left_over(&body, C(body.module, "%s ? 0 : group->rows_.count", c_full(&sliding)));
    print(body.out, "}");
    close_function(&body);
}
