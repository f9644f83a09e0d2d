// Joins, hashed on their keys. On each side a group is the ring of that key's rows, so a probe sees only rows that
// may match, oldest first. A window that the keys share also keeps the line in which their rows arrived.
#include "codegen/windows.h"

typedef struct Side {
    uint32_t port;
    const JoinSide *given;
    const Type *held; // {row, number, matched, measure}
    Groups groups;
    Line line; // Its item is NULL if there is none.
} Side;

static bool keeps_nothing(const Side *side) {
    return side->given->window.size.kind == POLICY_COUNT && side->given->window.size.amount == 0;
}

static Side declare_side(Instance *instance, uint32_t port, FieldList *state) {
    Module *module = instance->module;
    Side side = {.port = port, .given = &instance->node->join->sides[port]};
    const Window *window = &side.given->window;
    FieldList held = {0};
    add_field(module, &held, "row", input_type(instance, port));
    add_field(module, &held, "number", &type_i64);
    add_field(module, &held, "matched", &type_bool);
    if (!window->per_key || window->size.kind == POLICY_TIME) {
        side.line = line_declare(module, state, C(module, "line%u", port), side.given->keys, &window->size);
    } else if (measure_type(&window->size)) {
        add_field(module, &held, "measure", measure_type(&window->size));
    }
    side.held = record_of(module, held);
    side.groups = groups_declare(module, state, C(module, "groups%u", port), side.given->keys,
                                 type_ring(&module->types, side.held));
    return side;
}

static const char *leave_name(Module *module, const Side *side) { return C(module, "leave%u", side->port); }

// The function through which every row goes out of its window.
static void print_leave(Instance *instance, const Side *side) {
    Module *module = instance->module;
    Scope scope = instance->node->join->scope;
    Body body =
        open_function(instance, leave_name(module, side), C(module, ", const %s *held", c_type(module, side->held)));
    if (side->given->unmatched) {
        print(body.out, "if (held->matched_) return true;");
        body_start(&body, scope, (StatementList){0});
        print_binding(&body, scope.items[side->port], "held->row_");
        print_emit(&body, 0, side->given->unmatched, "stamp");
    }
    close_function(&body);
}

static void print_eviction(Body *body, const Side *side) {
    Module *module = body->module;
    const Policy *size = &side->given->window.size;
    if (side->line.item) {
        print(body->out, "while (%s) {", c_must_evict(body, size, side->line.item, side->line.place));
        print_line_pop(body, side->line, side->groups);
    } else {
        print(body->out, "{");
        print_find(body, side->groups, "key");
        print(body->out, "while (entry && %s) {", c_must_evict(body, size, side->held, "entry->value_"));
        print_group(body, side->groups);
    }
    const char *oldest = C(module, ", &%s", c_ring_item(module, side->held, "(*group)", "0"));
    print(body->out, "%s;\nring_drop_first(group);\nif (!group->count) map_remove_entry(&%s, entry);\n}",
          c_call(body->instance, leave_name(module, side), oldest), side->groups.place);
    if (!side->line.item) print(body->out, "}");
}

static void print_probe(Body *body, const Side *other) {
    Module *module = body->module;
    const Join *join = body->instance->node->join;
    print(body->out, "{");
    print_find(body, other->groups, "key");
    print(body->out, "for (uint32_t i = 0; entry && i < entry->value_.count; i++) {\n%s *partner = &%s;",
          c_type(module, other->held), c_ring_item(module, other->held, "entry->value_", "i"));
    print_binding(body, join->scope.items[other->port], "partner->row_");
    if (join->condition) print(body->out, "if (!%s) continue;", print_value(body, join->condition));
    print(body->out, "held.matched_ = %strue;", other->given->unmatched ? "partner->matched_ = " : "");
    print_emit(body, 0, join->yield, "stamp");
    print(body->out, "}\n}\nif (held.matched_) {");
    print_punctuate(body, 0);
    print(body->out, "}");
}

static void print_row(Instance *instance, const Side *side, const Side *other) {
    Module *module = instance->module;
    const Policy *size = &side->given->window.size;
    Body body = open_keyed_row(instance, side->port, instance->node->join->scope, side->given->keys);
    print_measure(&body, size, "measure");
    print(body.out, "%s held = {*row, state->arrivals_++, false%s};", c_type(module, side->held),
          type_find_field(side->held, "measure") >= 0 ? ", measure" : "");
    if (size->kind != POLICY_TIME && !keeps_nothing(side)) print_eviction(&body, side);
    if (!keeps_nothing(other)) print_probe(&body, other);
    if (keeps_nothing(side)) {
        print(body.out, "%s;", c_call(instance, leave_name(module, side), ", &held"));
    } else {
        print_find_or_add(&body, side->groups);
        print_keep(&body, side->held, "held");
        print_ring_push(&body, side->held, "(*group)", "held");
        if (side->line.item) print_line_push(&body, side->line);
    }
    close_function(&body);
}

static void print_last_leaving(Body *body, const Side *side) {
    print(body->out, "{\nsize_t held_count = 0;");
    print_each_group(body, side->groups);
    print(body->out, "held_count += group->count;\n}");
    print_arrivals_start(body, "held_count");
    print_each_group(body, side->groups);
    const char *held = c_ring_item(body->module, side->held, "(*group)", "i");
    print(body->out, "for (uint32_t i = 0; i < group->count; i++) arrivals[count++] = (Arrival){%s.number_, &%s};\n}",
          held, held);
    print_arrivals_visit(body, leave_name(body->module, side));
    print(body->out, "}");
}

// On a cycle, rows can still arrive after the end of input.
static void print_emptying(Body *body, const Side *side) {
    print(body->out, "%s = (Map){0};", side->groups.place);
    if (side->line.item) print(body->out, "%s = (Ring){0};", side->line.place);
}

void print_join(Instance *instance) {
    FieldList state = {0};
    Side sides[2];
    for (uint32_t port = 0; port < 2; port++) sides[port] = declare_side(instance, port, &state);
    add_field(instance->module, &state, "arrivals", &type_i64);
    instance_set_state(instance, record_of(instance->module, state));
    for (uint32_t port = 0; port < 2; port++) {
        print_leave(instance, &sides[port]);
        print_row(instance, &sides[port], &sides[1 - port]);
    }
    Body body = open_event(instance, EVENT_CLOCK);
    print(body.out, "int64_t measure = turn->context.clock;");
    for (uint32_t port = 0; port < 2; port++)
        if (sides[port].given->window.size.kind == POLICY_TIME) print_eviction(&body, &sides[port]);
    close_function(&body);

    body = open_event(instance, EVENT_END);
    for (uint32_t port = 0; port < 2; port++) {
        if (sides[port].given->unmatched) print_last_leaving(&body, &sides[port]);
        print_emptying(&body, &sides[port]);
    }
    close_function(&body);
}
