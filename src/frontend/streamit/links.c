// Wires teleport messages: a courier for each link, and the inputs that it adds to the receiver.
#include "frontend/streamit/wiring.h"

// Gives the queue of the messages that are due; the next is that of the permits to fire.
static uint32_t wire_courier(Wiring *wiring, const Link *link, uint32_t sent) {
    Unit *unit = wiring->unit;
    Builder *builder = &wiring->builder;
    const Filter *receiver = unit->network->nodes.items[link->receiver].filter;
    ExpressionList steps = {0};
    FOR_EACH(step, link->demand.table) VECTOR_PUSH(unit->arena, &steps, build_i64(builder, *step));
    const Expression *initials[] = {
        build_compose(builder, type_list(unit->program->types, &type_i64), steps.items, steps.count),
        build_i64(builder, link->demand.period),
        build_i64(builder, link->demand.stride),
        build_bool(builder, link->downstream),
        build_i64(builder, link->outbox.least_latency),
        build_i64(builder, filter_starts_early(receiver)),
        NULL,
        NULL,
        NULL};
    uint32_t due = streamit_wire_queue(wiring, "due", receiver->message),
             permits = streamit_wire_queue(wiring, "permits", unit->nothing);
    streamit_wire_code(wiring, "Courier", streamit_define(wiring, "Courier", NULL, receiver->message, unit->nothing),
                       QUEUES(sent), QUEUES(due, permits), initials);
    streamit_leave_unwatched(wiring);
    return due;
}

static Definition *with_input(Arena *arena, const Definition *plain, Port port) {
    Definition *definition = arena_copy(arena, plain, sizeof *plain);
    definition->inputs.capacity = definition->inputs.count;
    port.name = arena_format(arena, "%s%u", port.name, plain->inputs.count);
    VECTOR_PUSH(arena, &definition->inputs, port);
    return definition;
}

// A copy with two more inputs: the messages, and the permits that keep it from running ahead of them. Receivers of one
// blueprint and as many links share it.
static Definition *with_link(Wiring *wiring, const Definition *plain, const Function *on_message) {
    Arena *arena = wiring->unit->arena;
    TableEntry *entry = table_enter_address(&wiring->definitions, plain);
    if (entry->value) return entry->value;
    Definition *definition = with_input(
        arena, plain,
        (Port){.name = "due", .type = on_message->scope.items[0]->type, .timed = true, .on_row = on_message});
    definition =
        with_input(arena, definition, (Port){.name = "permit", .type = wiring->unit->nothing, .peek = 1, .pop = 1});
    Function *work = arena_copy(arena, plain->on_work, sizeof *work);
    work->body.capacity = work->body.count;
    Builder builder = {.program = wiring->unit->program, .span = work->span, .block = &work->body};
    build_statement(&builder,
                    (Statement){.kind = STATEMENT_EVALUATE,
                                .value = build_pop(&builder, definition->inputs.count - 1, wiring->unit->nothing)});
    definition->on_work = work;
    return entry->value = definition;
}

bool streamit_is_receiver(const Network *network, uint32_t node) {
    FOR_EACH(link, network->links)
        if (link->receiver == node) return true;
    return false;
}

// Adds the receiver's links to an operator with rates.
static Definition *wire_links(Wiring *wiring, uint32_t receiver, Definition *definition, const Function *on_message,
                              IndexList *inputs) {
    FOR_EACH(link, wiring->unit->network->links) {
        if (link->receiver != receiver) continue;
        uint32_t due = wire_courier(wiring, link, wiring->outputs[link->sender].items[link->outbox.port]);
        VECTOR_PUSH(wiring->unit->arena, inputs, due);
        VECTOR_PUSH(wiring->unit->arena, inputs, due + 1);
        definition = with_link(wiring, definition, on_message);
    }
    return definition;
}

// A resumable filter has no firings for messages to wait for, so this operator fires in its stead: it passes on the
// messages of each firing, and then a mark.
static uint32_t wire_postbox(Wiring *wiring, uint32_t receiver, const Type *message) {
    Arena *arena = wiring->unit->arena;
    Builder builder = wiring->builder;
    Definition *definition = ARENA_NEW(arena, Definition);
    *definition = (Definition){.span = builder.span, .on_work = function_open(&builder, "work")};
    VECTOR_PUSH(arena, &definition->outputs, (Port){.name = "mail", .type = message});
    snippet_statements(&builder, definition, "let mark = zero(Message); mark.handler = -1i32; emit mail <- mark;",
                       HOLES({"Message", .type = message}));
    Function *forward = function_open(&builder, "message");
    build_emit(&builder, 0, function_add_parameter(&builder, forward, "message", message));
    IndexList inputs = {0};
    definition = wire_links(wiring, receiver, definition, forward, &inputs);
    streamit_declare_definition(wiring, definition, "Postbox");
    uint32_t mail = streamit_wire_queue(wiring, "mail", message);
    streamit_wire_code(wiring, "Postbox", definition, inputs, QUEUES(mail), NULL);
    return mail;
}

Definition *streamit_wire_receiver(Wiring *wiring, uint32_t node, IndexList *inputs) {
    Arena *arena = wiring->unit->arena;
    const Filter *filter = wiring->unit->network->nodes.items[node].filter;
    const Blueprint *blueprint = filter->blueprint;
    if (blueprint->definition->on_work)
        return wire_links(wiring, node, blueprint->definition, blueprint->on_message, inputs);
    VECTOR_PUSH(arena, inputs, wire_postbox(wiring, node, filter->message));
    return with_input(arena, blueprint->definition,
                      (Port){.name = "mail", .type = filter->message, .on_row = blueprint->on_message});
}
