#include "codegen/instance.h"
#include "codegen/pieces.h"

#include "analysis/flow.h"

const Algorithms *instance_algorithms(const Instance *instance) {
    const Optimised *optimised = instance->module->optimised;
    return &optimised->algorithms[optimised->origins[instance->node - optimised->program->operators.items].node];
}

const char *workshop_allot(Workshop *workshop, const Type *type) {
    Module *module = workshop->module;
    uint32_t offset = (workshop->state_size + type->alignment - 1) / type->alignment * type->alignment;
    workshop->state_size = offset + type->size;
    add_field(module, &workshop->state, C(module, "part%u", workshop->state.count), type);
    return C(module, "(%s *)((char *)turn->state + %u)", c_type(module, type), offset);
}

void instance_set_state(Instance *instance, const Type *type) {
    instance->state =
        C(instance->module, "%s *state = %s;", c_type(instance->module, type), allot_fields(instance, type));
}

const Type *carried_type(Module *module, uint32_t queue) {
    const Aggregate *aggregate = summarised_aggregate(module->optimised->graph, queue);
    return aggregate ? summary_type(module, aggregate) : module->program->queues.items[queue].type;
}

const Type *input_type(const Instance *instance, uint32_t port) {
    return carried_type(instance->module, instance->node->inputs.items[port]);
}

const char *event_name(Event event) {
    static const char *const names[EVENT_COUNT] = {"start", "clock", "finish", "end"};
    return names[event];
}

Body open_function(Instance *instance, const char *name, const char *parameters) {
    Body body = {
        .module = instance->module, .out = &instance->workshop->out, .instance = instance, .failure = "failed"};
    print(body.out, "static inline bool %s_%s(Turn *turn, Stamp stamp%s) {", instance->prefix, name, parameters);
    if (instance->state) print(body.out, "%s", instance->state);
    return body;
}

Body open_row(Instance *instance, uint32_t port) {
    Module *module = instance->module;
    return open_function(instance, C(module, "row%u", port),
                         C(module, ", const %s *row", c_type(module, input_type(instance, port))));
}

Body open_mark(Instance *instance, uint32_t port) {
    instance->heeds_marks[port] = true;
    return open_function(instance, C(instance->module, "mark%u", port), "");
}

Body open_progress(Instance *instance, uint32_t port) {
    instance->heeds_progress[port] = true;
    return open_function(instance, C(instance->module, "progress%u", port), ", int64_t now");
}

Body open_event(Instance *instance, Event event) {
    instance->heeds[event] = true;
    return open_function(instance, event_name(event), "");
}

void close_function(Body *body) {
    print(body->out, "return true;\nfailed:\nturn_fail(turn, %u, stamp);\nreturn false;\n}\n", body->instance->member);
}

const char *c_call(const Instance *instance, const char *name, const char *arguments) {
    return C(instance->module, "%s_%s(turn, stamp%s)", instance->prefix, name, arguments);
}

void print_emit(Body *body, uint32_t port, const Expression *value, const char *stamp) {
    const char *row = print_temporary(body, value->type, print_value(body, value));
    print(body->out, "%s_emit%u(turn, %s, &%s);", body->instance->prefix, port, stamp, row);
}

void print_emit_from(Body *body, uint32_t port, const char *address) {
    print(body->out, "%s_emit%u(turn, stamp, %s);", body->instance->prefix, port, address);
}

void print_late(Body *body) { print(body->out, "turn_note_late(turn, stamp);"); }

void print_left_over(Body *body, const char *count) {
    print(body->out, "turn->context.rows_left += (uint64_t)(%s) * %uU;", count, operator_sharers(body->instance->node));
}

void print_punctuate(Body *body, uint32_t port) {
    print(body->out, "%s_punctuate%u(turn, stamp_as(stamp, ITEM_ROW));", body->instance->prefix, port);
}
