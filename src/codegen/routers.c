// Operators that pass rows on unchanged: merges, splits by key and window markers.
#include "codegen/windows.h"

#include "analysis/effects.h"

// The kernel reads a head's inputs in order, so all that is left is to pass the items on.
void print_merge(Instance *instance) {
    for (uint32_t port = 0; port < instance->node->inputs.count; port++) {
        Body body = open_row(instance, port);
        print_emit_from(&body, 0, "row");
        close_function(&body);
        body = open_mark(instance, port);
        print_punctuate(&body, 0);
        close_function(&body);
    }
}

static void print_numbering(Body *body) { print(body->out, "stamp = turn_number(turn, stamp);"); }

// As open_keyed_row, but a key that fails does so under the row's new number.
static Body open_numbered_row(Instance *instance, ExpressionList keys) {
    Scope scope = instance->node->router->scope;
    Body body = open_row(instance, 0);
    print_numbering(&body);
    body_start(&body, scope, (StatementList){0});
    print_binding(&body, scope.items[0], "*row");
    print_tuple(&body, keys, "key");
    return body;
}

void print_split_by_key(Instance *instance) {
    const Router *router = instance->node->router;
    Module *module = instance->module;
    uint32_t outlet = instance->first_outlet;
    Body body = open_numbered_row(instance, router->keys);
    const char *hash = c_hash(module, tuple_of(module, router->keys), "key");
    print(
        body.out,
        "*(%s *)batch_add(turn->outlets[%u][hash_partition(%s, turn->outlet_widths[%u])], stamp, sizeof *row) = *row;",
        c_type(module, input_type(instance, 0)), outlet, hash, outlet);
    close_function(&body);

    body = open_mark(instance, 0);
    print_numbering(&body);
    print(body.out, "batch_add(turn->outlets[%u][0], stamp_as(stamp, ITEM_PUNCTUATION), %u);", outlet,
          input_type(instance, 0)->size);
    close_function(&body);

    body = open_progress(instance, 0);
    print_numbering(&body);
    print(body.out, "batch_add_progress(turn->outlets[%u][0], stamp, %u, now);", outlet, input_type(instance, 0)->size);
    close_function(&body);
}

// An aggregate evaluates its keys before its measure. Its marker must too, where both might fail.
static ExpressionList keys_before_measure(const Instance *marker) {
    const Optimised *optimised = marker->module->optimised;
    Origin origin = optimised->origins[marker->node - optimised->program->operators.items];
    const Operator *written = &optimised->rewritten->operators.items[origin.node];
    const Expression *measure = marker->node->router->policy.measure;
    bool needed = written->kind == OPERATOR_AGGREGATE && measure && !expression_only_copies(measure);
    return needed ? written->aggregate->keys : (ExpressionList){0};
}

void print_marker(Instance *instance) {
    Module *module = instance->module;
    const Router *router = instance->node->router;
    FieldList state = {0};
    tumbling_fields(module, &(Window){.size = router->policy}, &state);
    add_field(module, &state, "periods", &type_i64);
    instance_set_state(instance, record_of(module, state));

    const char *fire = C(module, "%s;\nstate->count_ = 0;", c_call(instance, "punctuate0", ""));
    Body body = open_numbered_row(instance, keys_before_measure(instance));
    print_measure(&body, &router->policy, "measure");
    print_fire_before(&body, &router->policy, "state", fire);
    print_emit_from(&body, 0, "row");
    print(body.out, "state->count_++;");
    print_fire_after(&body, &router->policy, "state", fire);
    close_function(&body);
    print_fire_on_events(instance, &router->policy, fire);
}
