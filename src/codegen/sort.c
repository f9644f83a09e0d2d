// Sorts. Each window is a heap of its rows, with their sort keys and, to keep ties in order, their numbers.
#include "codegen/windows.h"

#include <inttypes.h>

typedef struct Sorter {
    const Sort *sort;
    ExpressionList values;
    const Type *item;
} Sorter;

static void print_ordering(Instance *instance, const Sorter *sorter) {
    Module *module = instance->module;
    Printer *out = &instance->workshop->out;
    print(out, "ALWAYS_INLINE bool %s_precedes(Turn *turn, const void *first, const void *second) {", instance->prefix);
    print(out, "const %s *left = first, *right = second;", c_type(module, sorter->item));
    for (uint32_t i = 0; i < sorter->values.count; i++) {
        const Type *type = sorter->values.items[i]->type;
        const char *left = C(module, "left->order_.v%u_", i), *right = C(module, "right->order_.v%u_", i);
        bool descending = sorter->sort->order.items[i].descending;
        print(out, "if (!%s) return %s;", c_same(module, type, left, right),
              c_precedes(module, type, descending ? right : left, descending ? left : right));
    }
    print(out, "return left->number_ < right->number_;\n}\n");
}

static void print_least(Body *body, const Sorter *sorter) {
    const char *least = print_temporary(body, sorter->item, NULL);
    print(body->out, "heap_pop(turn, &group->heap_, sizeof %s, %s_precedes, &%s);", least, body->instance->prefix,
          least);
    print_emit_from(body, 0, C(body->module, "&%s.row_", least));
}

static void evaluate_item(Body *body, void *data) {
    const Sorter *sorter = data;
    const char *order = print_tuple(body, sorter->values, NULL);
    print(body->out, "%s item = {%s, state->arrivals_++, *row};", c_type(body->module, sorter->item), order);
    print_keep(body, sorter->item, "item");
}

static void add_item(Body *body, void *data) {
    (void)data;
    print(body->out, "heap_push(turn, &group->heap_, sizeof item, %s_precedes, &item);\ngroup->count_++;",
          body->instance->prefix);
}

static void print_sliding(const Tumbling *frame, Sorter *sorter) {
    Body body = open_keyed_row(frame->instance, 0, frame->scope, frame->keys);
    evaluate_item(&body, sorter);
    print_find_or_add(&body, frame->groups);
    print(body.out, "if (group->heap_.count == %" PRId64 ") {", frame->window.size.amount);
    print_least(&body, sorter);
    print(body.out, "}");
    add_item(&body, sorter);
    close_function(&body);

    body = open_event(frame->instance, EVENT_END);
    print_each_group(&body, frame->groups);
    print(body.out, "%s;\n}", c_call(frame->instance, "yield", ", entry"));
    close_function(&body);
}

void print_sort(Instance *instance) {
    Module *module = instance->module;
    const Sort *sort = instance->node->sort;
    Sorter sorter = {.sort = sort};
    FOR_EACH(key, sort->order) VECTOR_PUSH(module->arena, &sorter.values, key->value);
    FieldList item = {0}, group = {0};
    add_field(module, &item, "order", tuple_of(module, sorter.values));
    add_field(module, &item, "number", &type_i64);
    add_field(module, &item, "row", input_type(instance, 0));
    sorter.item = record_of(module, item);
    tumbling_fields(module, &sort->window, &group);
    add_field(module, &group, "heap", type_ring(&module->types, sorter.item));

    Tumbling tumbling = {instance,        sort->scope,    sort->window, sort->keys, .evaluate = evaluate_item,
                         .add = add_item, .data = &sorter};
    tumbling_declare(&tumbling, record_of(module, group));
    print_ordering(instance, &sorter);
    Body body = open_function(instance, "yield", entry_parameter(module, tumbling.groups));
    print_group(&body, tumbling.groups);
    print(body.out, "while (group->heap_.count) {");
    print_least(&body, &sorter);
    print(body.out, "}");
    close_function(&body);
    if (sort->window.slide.kind == POLICY_NONE) {
        print_tumbling(&tumbling);
    } else {
        print_sliding(&tumbling, &sorter);
    }
}
