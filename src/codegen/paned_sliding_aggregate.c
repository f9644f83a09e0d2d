// Aggregates whose windows slide by count, under WINDOW_PANES. Every window begins and ends at a multiple of a pane's
// rows, so a key keeps no rows: only the subtotal of the pane that is filling, and those of the window's full panes.
#include "codegen/subtotals.h"

#include <inttypes.h>

static Groups declare(Instance *instance, const Subtotals *subtotals) {
    Module *module = instance->module;
    FieldList state = {0}, group = {0};
    add_field(module, &group, "filling", subtotals->type);
    add_field(module, &group, "panes", type_ring(&module->types, subtotals->type));
    add_field(module, &group, "taken", &type_i64); // The rows of all the panes that ever filled.
    Groups groups = groups_declare(module, &state, "groups", instance->node->aggregate->keys, record_of(module, group));
    instance_set_state(instance, record_of(module, state));
    return groups_indexed(instance, groups);
}

static void print_fire(Instance *instance, const Subtotals *subtotals, Groups groups) {
    Module *module = instance->module;
    Body body = open_function(instance, "fire", entry_parameter(module, groups));
    print_group(&body, groups);
    print(body.out, "%s total = {.key_ = entry->key_};\nfor (uint32_t i = 0; i < group->panes_.count; i++) %s;\n%s;",
          c_type(module, subtotals_by_key(subtotals, NULL).type->entry),
          c_absorb(instance, "absorb", "total.value_", c_ring_item(module, subtotals->type, "group->panes_", "i")),
          c_call(instance, "yield", ", &total"));
    print_punctuate(&body, 0);
    close_function(&body);
}

static void print_row(Instance *instance, const Subtotals *subtotals, Groups groups) {
    const Aggregate *aggregate = instance->node->aggregate;
    const Window *window = &aggregate->window;
    const char *subtotal = c_type(instance->module, subtotals->type);
    int64_t rows = pane_rows(window);
    Body body = open_keyed_row(instance, 0, aggregate->scope, aggregate->keys);
    print_folds_sample(&body, &subtotals->folds);
    print_find_or_add(&body, groups);
    print(body.out, "{\n%s *group = &entry->value_.filling_;", subtotal);
    print_subtotal_add(&body, subtotals);
    print(body.out,
          "if (group->count_ < %" PRId64 ") return true;\n}\n"
          "if (group->panes_.count == %" PRId64 ") ring_drop_first(&group->panes_);",
          rows, window->size.amount / rows);
    print_ring_push(&body, subtotals->type, "group->panes_", "group->filling_");
    print(body.out,
          "group->filling_ = (%s){0};\ngroup->taken_ += %" PRId64 ";\n"
          "if (group->taken_ >= %" PRId64 " && group->taken_ %% %" PRId64 " == 0) %s;",
          subtotal, rows, window->eager ? 0 : window->size.amount, window->slide.amount,
          c_call(instance, "fire", ", entry"));
    close_function(&body);
}

void print_paned_sliding_aggregate(Instance *instance) {
    const Aggregate *aggregate = instance->node->aggregate;
    Subtotals subtotals = subtotals_plan(instance->module, aggregate);
    Groups groups = declare(instance, &subtotals);
    print_subtotals_yield(instance, &subtotals, false);
    print_absorb(instance, &subtotals, "absorb", true);
    print_fire(instance, &subtotals, groups);
    print_row(instance, &subtotals, groups);
    print_expectation(instance, 0, groups, aggregate->scope, aggregate->keys, NULL);
    if (aggregate->window.eager) return;
    Body body = open_event(instance, EVENT_END);
    print_each_group(&body, groups);
    print_left_over(&body, C(body.module, "group->taken_ < %" PRId64 " ? group->taken_ + group->filling_.count_ : 0",
                             aggregate->window.size.amount));
    print(body.out, "}");
    close_function(&body);
}
