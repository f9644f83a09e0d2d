// Operators with a definition: their variables and handlers, and the lines in which rows wait for a firing.
#include "codegen/instance.h"
#include "codegen/pieces.h"

static void place_variables(Instance *instance) {
    Module *module = instance->module;
    Workshop *workshop = instance->workshop;
    instance->variables = ARENA_ARRAY(module->arena, const char *, instance->node->variables.count);
    for (uint32_t i = 0; i < instance->node->variables.count; i++) {
        uint32_t variable = instance->node->variables.items[i];
        // Each reader of a constant has its own copy, so that none depends on another's having started.
        if (!workshop->variables[variable] || module->optimised->graph->constant[variable])
            workshop->variables[variable] = C(module, "(*%s)", allot_variable(instance, i));
        instance->variables[i] = workshop->variables[variable];
    }
}

static bool waits(const Port *port) { return port->peek || port->timed; }

static void place_lines(Instance *instance) {
    Module *module = instance->module;
    const Definition *definition = instance->node->definition;
    FieldList fields = {0};
    for (uint32_t i = 0; i < definition->inputs.count; i++) {
        const Port *port = &definition->inputs.items[i];
        if (waits(port)) add_field(module, &fields, C(module, "line%u", i), type_ring(&module->types, port->type));
        if (port->peek) add_field(module, &fields, C(module, "popped%u", i), &type_u64);
    }
    for (uint32_t i = 0; i < definition->outputs.count; i++)
        if (definition->outputs.items[i].push) add_field(module, &fields, C(module, "pushed%u", i), &type_u64);
    if (fields.count == 0) return;
    add_field(module, &fields, "firings", &type_i64);
    instance_set_state(instance, record_of(module, fields));
}

static void print_handler_of(Body body, const Function *handler, const char *argument) {
    body_start(&body, handler->scope, handler->body);
    if (handler->parameter_count) print_binding(&body, handler->scope.items[0], argument);
    print_statements(&body, handler->body);
    close_function(&body);
}

static void print_handler(Body body, const Function *handler) { print_handler_of(body, handler, "*row"); }

static const char *line_item(const Instance *instance, uint32_t port, const char *index) {
    const char *type = c_type(instance->module, input_type(instance, port));
    return C(instance->module, "(*(%s *)ring_at(&state->line%u_, sizeof(%s), %s))", type, port, type, index);
}

const char *print_waiting_row(Body *body, const Expression *expression) {
    Module *module = body->module;
    uint32_t port = expression->index;
    const char *offset = expression->kind == EXPRESSION_PEEK ? print_value(body, expression->operands.items[0]) : "0";
    print_check(body, expression->span,
                C(module, "(uint64_t)%s >= %u - state->popped%u_", offset,
                  body->instance->node->definition->inputs.items[port].peek, port),
                "REASON_PEEK");
    const char *row = print_temporary(body, expression->type, line_item(body->instance, port, offset));
    if (expression->kind == EXPRESSION_POP)
        print(body->out, "ring_drop_first(&state->line%u_);\nstate->popped%u_++;", port, port);
    return row;
}

static void print_enqueue(Body *body, uint32_t port, const char *row) {
    const char *type = c_type(body->module, input_type(body->instance, port));
    print(body->out, "*(%s *)ring_push(turn->state_arena, &state->line%u_, sizeof(%s)) = %s;", type, port, type, row);
}

// Goes once round the line, handling the messages that are due and putting the others back.
static void print_delivery(Body *body, uint32_t port) {
    Module *module = body->module;
    const Type *type = input_type(body->instance, port);
    print(body->out, "for (uint32_t left = state->line%u_.count; left > 0; left--) {", port);
    const char *message = print_temporary(body, type, line_item(body->instance, port, "0"));
    print(body->out, "ring_drop_first(&state->line%u_);\nif (%s.%s != state->firings_) {", port, message,
          c_field(module, type, 0));
    print_enqueue(body, port, message);
    print(body->out, "} else if (!%s) {\nreturn false;\n}\n}",
          c_call(body->instance, C(module, "message%u", port), C(module, ", &%s", message)));
}

static void print_firing_loop(Instance *instance) {
    Module *module = instance->module;
    const Definition *definition = instance->node->definition;
    const char *ready = "true", *broken = "false", *reset = "";
    for (uint32_t i = 0; i < definition->inputs.count; i++) {
        const Port *port = &definition->inputs.items[i];
        if (!port->peek) continue;
        ready = C(module, "%s && state->line%u_.count >= %u", ready, i, port->peek);
        broken = C(module, "%s || state->popped%u_ != %u", broken, i, port->pop);
        reset = C(module, "%sstate->popped%u_ = ", reset, i);
    }
    for (uint32_t i = 0; i < definition->outputs.count; i++) {
        if (!definition->outputs.items[i].push) continue;
        broken = C(module, "%s || state->pushed%u_ != %u", broken, i, definition->outputs.items[i].push);
        reset = C(module, "%sstate->pushed%u_ = ", reset, i);
    }
    Body body = open_function(instance, "fire", "");
    print(body.out, "while (%s) {", ready);
    for (uint32_t i = 0; i < definition->inputs.count; i++)
        if (definition->inputs.items[i].timed) print_delivery(&body, i);
    print(body.out, "%s0;\nif (!%s) return false;", reset, c_call(instance, "work", ""));
    print_check(&body, instance->node->span, broken, "REASON_RATE");
    print(body.out, "state->firings_++;\n}");
    close_function(&body);
}

static void print_arrival(Instance *instance, uint32_t index, const Port *port) {
    Body body = open_row(instance, index);
    if (port->timed)
        print_check(&body, instance->node->span,
                    C(body.module, "row->%s < state->firings_", c_field(body.module, port->type, 0)),
                    "REASON_LATE_MESSAGE");
    const char *row = print_temporary(&body, port->type, "*row");
    print_keep(&body, port->type, row);
    print_enqueue(&body, index, row);
    if (port->peek) print(body.out, "%s;", c_call(instance, "fire", ""));
    close_function(&body);
}

static void print_start(Instance *instance) {
    Module *module = instance->module;
    const Function *on_start = instance->node->definition->on_start;
    StringList steps = {0};
    for (uint32_t i = 0; i < instance->node->variables.count; i++) {
        uint32_t index = instance->node->variables.items[i];
        const Variable *variable = &module->program->variables.items[index];
        bool own =
            module->optimised->graph->constant[index] || instance->workshop->first_users[index] == instance->member;
        if (!variable->initial || !own) continue;
        VECTOR_PUSH(module->arena, &steps, C(module, "initialise%u", i));
        Body body = open_function(instance, steps.items[steps.count - 1], "");
        body_start(&body, variable->scope, (StatementList){0});
        print(body.out, "%s = %s;", instance->variables[i], print_value(&body, variable->initial));
        print_keep(&body, variable->type, instance->variables[i]);
        close_function(&body);
    }
    if (on_start) {
        VECTOR_PUSH(module->arena, &steps, "on_start");
        print_handler(open_function(instance, "on_start", ""), on_start);
    }
    if (steps.count == 0) return;
    Body body = open_event(instance, EVENT_START);
    FOR_EACH(step, steps) print(body.out, "if (!%s) return false;", c_call(instance, *step, ""));
    close_function(&body);
}

void print_code(Instance *instance) {
    Module *module = instance->module;
    const Definition *definition = instance->node->definition;
    place_variables(instance);
    place_lines(instance);
    for (uint32_t i = 0; i < definition->inputs.count; i++) {
        const Port *port = &definition->inputs.items[i];
        if (port->on_punctuation) print_handler(open_mark(instance, i), port->on_punctuation);
        if (port->on_progress) print_handler_of(open_progress(instance, i), port->on_progress, "now");
        if (!waits(port)) print_handler(open_row(instance, i), port->on_row);
        if (port->timed)
            print_handler(open_function(instance, C(module, "message%u", i),
                                        C(module, ", const %s *row", c_type(module, port->type))),
                          port->on_row);
    }
    if (definition->on_work) {
        print_handler(open_function(instance, "work", ""), definition->on_work);
        print_firing_loop(instance);
    }
    for (uint32_t i = 0; i < definition->inputs.count; i++)
        if (waits(&definition->inputs.items[i])) print_arrival(instance, i, &definition->inputs.items[i]);
    print_start(instance);
    if (definition->on_clock) print_handler(open_event(instance, EVENT_CLOCK), definition->on_clock);
    if (definition->on_end) print_handler(open_event(instance, EVENT_END), definition->on_end);
}
