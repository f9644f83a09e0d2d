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
    const Filter *filter = wiring->unit->network->nodes.items[input->node].filter;
    uint32_t queue = source_queue(wiring, input);
    int64_t count = filter ? streamit_prework_padding(filter) : input->enqueued.count;
    if (count <= 0) return queue;
    const Type *array = type_array(wiring->unit->program->types, input->type, (uint32_t)count);
    const Expression *items =
        filter ? NULL : build_compose(&wiring->builder, array, input->enqueued.items, array->count);
    uint32_t loaded = streamit_wire_queue(wiring, "enqueued", input->type);
    streamit_wire_code(wiring, "Enqueue", streamit_define(wiring, "Enqueue", NULL, array, input->type), QUEUES(queue),
                       QUEUES(loaded), &items);
    return loaded;
}

static uint32_t wire_turns(Wiring *wiring, const Node *node) {
    uint64_t common = greatest_common_divisor(wiring->clock_round, node->firings);
    uint64_t first = node->startup - (node->filter && filter_starts_early(node->filter));
    return streamit_wire_pace(wiring, arena_format(wiring->unit->arena, "%s_turns", node->name),
                              node->clock ? node->clock - 1 : wiring->clock, wiring->clock_round / common,
                              node->firings / common, first);
}

static const Expression *initial_value(Wiring *wiring, uint32_t node, Seed seed) {
    const Filter *filter = wiring->unit->network->nodes.items[node].filter;
    if (seed.kind == SYMBOL_KNOWN)
        return build_bool(&wiring->builder, streamit_is_receiver(wiring->unit->network, node));
    if (seed.kind == SYMBOL_STATIC) return streamit_build_static(&wiring->builder, wiring->unit, seed.index);
    if (seed.kind != SYMBOL_PARAMETER) return NULL;
    const Symbol *parameter = filter->instance.parameters.items[seed.index];
    return streamit_build_literal(&wiring->builder, parameter->type, parameter->value);
}

static void wire_filter(Wiring *wiring, uint32_t index, IndexList inputs) {
    Unit *unit = wiring->unit;
    const Node *node = &unit->network->nodes.items[index];
    const Blueprint *blueprint = node->filter->blueprint;
    Definition *definition = blueprint->definition;
    if (streamit_is_receiver(unit->network, index)) definition = streamit_wire_receiver(wiring, index, &inputs);
    streamit_declare_definition(wiring, definition, node->name);
    ExpressionList initials = {0};
    FOR_EACH(seed, blueprint->seeds) VECTOR_PUSH(unit->arena, &initials, initial_value(wiring, index, *seed));
    streamit_wire_code(wiring, node->name, definition, inputs, wiring->outputs[index], initials.items);
    for (size_t i = 0; i < COUNT_OF(wiring->printed); i++)
        if (blueprint->print_ports[i] >= 0)
            VECTOR_PUSH(unit->arena, &wiring->printed[i], wiring->outputs[index].items[blueprint->print_ports[i]]);
}

// Such a loop was tried when the graph was scheduled. Its nodes run from its joiner to the writer of the way back.
static bool closes_fixed_loop(const Network *network, uint32_t joiner) {
    uint32_t end = 0;
    FOR_EACH(input, network->nodes.items[joiner].inputs)
        if ((*input)->other->node >= joiner) end = (*input)->other->node + 1;
    for (uint32_t node = joiner; node < end; node++)
        FOR_EACH(input, network->nodes.items[node].inputs)
            if ((*input)->other->node >= joiner && !channel_is_fixed(*input)) return false;
    return end > 0;
}

static void wire_node(Wiring *wiring, uint32_t index) {
    Unit *unit = wiring->unit;
    const Node *node = &unit->network->nodes.items[index];
    if (only_copies(node) || node->kind == NODE_READER) return;
    wiring->builder.span = node->span;
    IndexList inputs = {0};
    FOR_EACH(input, node->inputs) VECTOR_PUSH(unit->arena, &inputs, wire_input(wiring, *input));
    if (node->paced) VECTOR_PUSH(unit->arena, &inputs, wire_turns(wiring, node));
    if (node->kind == NODE_FILTER)
        wire_filter(wiring, index, inputs);
    else if (node->kind == NODE_WRITER)
        streamit_wire_writer(wiring, node, source_queue(wiring, node->inputs.items[0]));
    else
        streamit_wire_code(wiring, node->name, streamit_define_router(wiring, node), inputs, wiring->outputs[index],
                           NULL);
    if (closes_fixed_loop(unit->network, index)) streamit_leave_unwatched(wiring);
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

// What lies upstream of a node.
typedef struct Ancestry {
    const Node *source; // One of them.
    bool dynamic;       // There is a dynamic rate.
} Ancestry;

// The inputs of the sinks that have a dynamic rate somewhere before them.
static EndList find_dynamic_sinks(Unit *unit) {
    const Network *network = unit->network;
    Ancestry *all = ARENA_ARRAY(unit->arena, Ancestry, network->nodes.count);
    EndList sinks = {0};
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        const Node *node = &network->nodes.items[i];
        bool several = false;
        if (node->paced || node->kind == NODE_READER) all[i].source = node;
        FOR_EACH(input, node->inputs) {
            Ancestry before = all[(*input)->other->node];
            several |= all[i].source && before.source && all[i].source != before.source;
            all[i] = (Ancestry){all[i].source ? all[i].source : before.source,
                                all[i].dynamic || before.dynamic || !channel_is_fixed(*input)};
        }
        if (several && all[i].dynamic)
            diagnose_warning(
                unit->diagnostics, node->span,
                "sources meet here behind a dynamic rate, so the items of the faster can pile up without bound");
        if (all[i].dynamic && node->outputs.count == 0) VECTOR_PUSH(unit->arena, &sinks, node->inputs.items[0]);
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
    streamit_leave_unwatched(wiring);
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
    EndList sinks = find_dynamic_sinks(unit);
    if (queue_type(&wiring, ticks) != unit->nothing) sinks.count = 0;
    if (sinks.count) wiring.clock = streamit_wire_queue(&wiring, "driven", unit->nothing);
    wiring.outputs = ARENA_ARRAY(unit->arena, IndexList, network->nodes.count);
    for (uint32_t i = 0; i < network->nodes.count; i++)
        wiring.outputs[i] = make_output_queues(&wiring, &network->nodes.items[i]);
    for (uint32_t i = 0; i < network->nodes.count; i++) wire_node(&wiring, i);
    wiring.builder.span = span;
    if (sinks.count) wire_driver(&wiring, sinks, ticks);
    wiring.clock = ticks;
    streamit_wire_printing(&wiring);
}
