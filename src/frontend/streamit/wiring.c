// Gives each node of the network its operator. A duplicate splitter and an Identity need none, since a queue may have
// several readers.
#include "frontend/streamit/wiring.h"
#include "support/balance.h"

// Where rates are dynamic, a tick counts as this much work, since it may run many rounds.
#define DRIVEN_TICK_ITEMS 4096

static bool only_copies(const Node *node) {
    if (node->kind == NODE_IDENTITY || node->kind == NODE_DUPLICATE) return true;
    return (node->kind == NODE_SPLIT || node->kind == NODE_JOIN) && node->inputs.count + node->outputs.count <= 2 &&
           !node->paced;
}

// The queue from which an input reads, before anything is enqueued.
static uint32_t source_queue(const Wiring *wiring, const End *input) {
    const Node *nodes = wiring->unit->network->nodes.items;
    while (only_copies(&nodes[input->other->node])) input = nodes[input->other->node].inputs.items[0];
    return input->other->queue;
}

static uint32_t wire_input(Wiring *wiring, const End *input) {
    uint32_t queue = source_queue(wiring, input), count = input->enqueued.count;
    if (count == 0) return queue;
    const Type *array = type_array(wiring->unit->program->types, input->type, count);
    const Expression *items = build_compose(&wiring->builder, array, input->enqueued.items, count);
    uint32_t loaded = streamit_wire_queue(wiring, "enqueued", input->type);
    streamit_wire_code(wiring, "Enqueue", streamit_define(wiring, "Enqueue", NULL, array, input->type), QUEUES(queue),
                       QUEUES(loaded), &items);
    return loaded;
}

static uint32_t wire_turns(Wiring *wiring, const Node *node) {
    uint64_t common = greatest_common_divisor(wiring->clock_round, node->firings);
    uint64_t first = node->startup - (node->filter && filter_starts_early(node->filter));
    return streamit_wire_pace(wiring, arena_format(wiring->unit->arena, "%s_turns", node->name), wiring->clock,
                              wiring->clock_round / common, node->firings / common, first);
}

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
    return due;
}

// A copy of the definition with two more inputs: the messages, and the permits that keep it from running ahead of them.
static Definition *add_mail_ports(Wiring *wiring, const Definition *plain, const Filter *filter) {
    Arena *arena = wiring->unit->arena;
    Definition *definition = arena_copy(arena, plain, sizeof *plain);
    uint32_t port = definition->inputs.capacity = definition->inputs.count;
    VECTOR_PUSH(arena, &definition->inputs,
                (Port){.name = arena_format(arena, "due%u", port),
                       .type = filter->message,
                       .timed = true,
                       .on_row = filter->blueprint->on_message});
    VECTOR_PUSH(
        arena, &definition->inputs,
        (Port){.name = arena_format(arena, "permit%u", port), .type = wiring->unit->nothing, .peek = 1, .pop = 1});
    Function *work = arena_copy(arena, plain->on_work, sizeof *work);
    work->body.capacity = work->body.count;
    Builder builder = {.program = wiring->unit->program, .span = work->span, .block = &work->body};
    build_statement(&builder, (Statement){.kind = STATEMENT_EVALUATE,
                                          .value = build_pop(&builder, port + 1, wiring->unit->nothing)});
    definition->on_work = work;
    return definition;
}

// Receivers of one blueprint and as many links share a definition too.
static Definition *with_one_more_link(Wiring *wiring, const Definition *plain, const Filter *filter) {
    TableEntry *entry = table_enter_address(&wiring->definitions, plain);
    if (!entry->value) entry->value = add_mail_ports(wiring, plain, filter);
    return entry->value;
}

static void declare_definition(Wiring *wiring, Definition *definition, const char *name) {
    Program *program = wiring->unit->program;
    if (table_enter_address(&wiring->definitions, definition)->number++) return;
    definition->name = arena_format(program->arena, "%s_%u", name, program->definitions.count + 1);
    VECTOR_PUSH(program->arena, &program->definitions, definition);
}

static const Expression *initial_value(Wiring *wiring, const Filter *filter, Seed seed) {
    if (seed.kind == SYMBOL_STATIC) return streamit_build_static(&wiring->builder, wiring->unit, seed.index);
    if (seed.kind != SYMBOL_PARAMETER) return NULL;
    const Symbol *parameter = filter->instance.parameters.items[seed.index];
    return streamit_build_literal(&wiring->builder, parameter->type, parameter->value);
}

static void wire_filter(Wiring *wiring, uint32_t index, IndexList inputs, const IndexList *outputs) {
    Unit *unit = wiring->unit;
    const Node *node = &unit->network->nodes.items[index];
    const Blueprint *blueprint = node->filter->blueprint;
    Definition *definition = blueprint->definition;
    FOR_EACH(link, unit->network->links) {
        if (link->receiver != index) continue;
        uint32_t due = wire_courier(wiring, link, outputs[link->sender].items[link->outbox.port]);
        VECTOR_PUSH(unit->arena, &inputs, due);
        VECTOR_PUSH(unit->arena, &inputs, due + 1);
        definition = with_one_more_link(wiring, definition, node->filter);
    }
    declare_definition(wiring, definition, node->name);
    ExpressionList initials = {0};
    FOR_EACH(seed, blueprint->seeds) VECTOR_PUSH(unit->arena, &initials, initial_value(wiring, node->filter, *seed));
    streamit_wire_code(wiring, node->name, definition, inputs, outputs[index], initials.items);
    for (size_t i = 0; i < COUNT_OF(wiring->printed); i++)
        if (blueprint->print_ports[i] >= 0)
            VECTOR_PUSH(unit->arena, &wiring->printed[i], outputs[index].items[blueprint->print_ports[i]]);
}

static void wire_node(Wiring *wiring, uint32_t index, const IndexList *outputs) {
    Unit *unit = wiring->unit;
    const Node *node = &unit->network->nodes.items[index];
    if (only_copies(node) || node->kind == NODE_READER) return;
    wiring->builder.span = node->span;
    IndexList inputs = {0};
    FOR_EACH(input, node->inputs) VECTOR_PUSH(unit->arena, &inputs, wire_input(wiring, *input));
    if (node->paced) VECTOR_PUSH(unit->arena, &inputs, wire_turns(wiring, node));
    if (node->kind == NODE_FILTER)
        wire_filter(wiring, index, inputs, outputs);
    else if (node->kind == NODE_WRITER)
        streamit_wire_writer(wiring, node, source_queue(wiring, node->inputs.items[0]));
    else
        streamit_wire_code(wiring, node->name, streamit_define_router(wiring, node), inputs, outputs[index], NULL);
}

static IndexList make_output_queues(Wiring *wiring, const Node *node) {
    Arena *arena = wiring->unit->arena;
    IndexList queues = {0};
    if (only_copies(node) || node->kind == NODE_READER) return queues;
    FOR_EACH(output, node->outputs)
        VECTOR_PUSH(arena, &queues, (*output)->queue = streamit_wire_queue(wiring, node->name, (*output)->type));
    while (node->filter && queues.count < node->filter->blueprint->definition->outputs.count) {
        const Port *port = &node->filter->blueprint->definition->outputs.items[queues.count];
        uint32_t queue = streamit_wire_queue(wiring, arena_format(arena, "%s_%s", node->name, port->name), port->type);
        VECTOR_PUSH(arena, &queues, queue);
    }
    return queues;
}

// The inputs of the sinks that have a dynamic rate somewhere before them.
static EndList find_dynamic_sinks(Unit *unit) {
    const Network *network = unit->network;
    bool *dynamic = ARENA_ARRAY(unit->arena, bool, network->nodes.count);
    EndList sinks = {0};
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        const Node *node = &network->nodes.items[i];
        FOR_EACH(input, node->inputs) dynamic[i] |= dynamic[(*input)->other->node] || !channel_is_fixed(*input);
        if (dynamic[i] && node->outputs.count == 0) VECTOR_PUSH(unit->arena, &sinks, node->inputs.items[0]);
    }
    return sinks;
}

// With dynamic rates no number of rounds is sure to reach the sinks, so in each tick the driver runs rounds until
// one of them is fed. It comes last, so that each round has gone through the graph before it decides on the next.
static void wire_driver(Wiring *wiring, EndList sinks, uint32_t ticks) {
    Unit *unit = wiring->unit;
    IndexList gauges = {0};
    FOR_EACH(sink, sinks) {
        uint32_t pop = (*sink)->rate.least ? (*sink)->rate.least : 1;
        VECTOR_PUSH(unit->arena, &gauges, streamit_wire_pace(wiring, "fed", source_queue(wiring, *sink), pop, 1, 0));
    }
    uint32_t fed = streamit_wire_merge(wiring, "fed", gauges),
             asked = streamit_wire_queue(wiring, "asked", unit->nothing);
    streamit_wire_code(wiring, "Echo", streamit_define(wiring, "Echo", NULL, unit->nothing, unit->nothing),
                       QUEUES(wiring->clock), QUEUES(asked), NULL);
    streamit_wire_code(wiring, "Drive", streamit_define(wiring, "Drive", NULL, unit->nothing, unit->nothing),
                       QUEUES(fed, ticks, asked), QUEUES(wiring->clock), NULL);
    EndpointSettings *settings = &unit->program->inputs.items[0].settings;
    if (settings->items < DRIVEN_TICK_ITEMS) settings->items = DRIVEN_TICK_ITEMS;
}

void streamit_network_wire(Unit *unit) {
    const Network *network = unit->network;
    Table empty = {.arena = unit->arena};
    Span span = network->nodes.items[0].span;
    Wiring wiring = {.unit = unit,
                     .builder = {.program = unit->program, .span = span},
                     .queue_names = empty,
                     .variable_names = empty,
                     .operator_names = empty,
                     .endpoint_names = empty,
                     .definitions = empty};
    streamit_wire_inputs(&wiring);
    if (unit->muted) return;
    uint32_t ticks = wiring.clock;
    EndList sinks = queue_type(&wiring, ticks) == unit->nothing ? find_dynamic_sinks(unit) : (EndList){0};
    if (sinks.count) wiring.clock = streamit_wire_queue(&wiring, "driven", unit->nothing);
    IndexList *outputs = ARENA_ARRAY(unit->arena, IndexList, network->nodes.count);
    for (uint32_t i = 0; i < network->nodes.count; i++)
        outputs[i] = make_output_queues(&wiring, &network->nodes.items[i]);
    for (uint32_t i = 0; i < network->nodes.count; i++) wire_node(&wiring, i, outputs);
    wiring.builder.span = span;
    if (sinks.count) wire_driver(&wiring, sinks, ticks);
    wiring.clock = ticks;
    streamit_wire_printing(&wiring);
}
