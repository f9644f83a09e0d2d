#include "codegen/circuits.h"

#include "analysis/routing.h"
#include "codegen/bursts.h"
#include "codegen/pieces.h"
#include "il/snippet.h"
#include "runtime/layout.h"
#include "runtime/pipeline.h"
#include "runtime/scalars.h"

enum {
    SLICE_BYTES = 64 << 10, // On the busiest wire.
    JAMMED_PERIODS = 8,     // A jammed loop takes up to this many firings.
    UNBALANCED_SLICE = 4096,
    // With more ports, code for a splitter or joiner is slow to compile, and no faster than a table.
    COMPILED_ROUTER_PORTS_MAX = 5,
};

typedef struct Printed {
    const Definition *definition;
    bool wide;
    Filter code;
} Printed;

typedef struct Tabulation {
    Module *module;
    const Optimised *optimised;
    const Group *groups;
    Circuit *circuit;
    Section *sections;
    IndexList operators;
    // These hold an index plus one, or zero for none.
    uint32_t *group_of;   // For each operator.
    uint32_t *channel_of; // For each queue.
    uint32_t *slot_of;    // For each variable.
    VECTOR(Printed) printed;
} Tabulation;

static const Operator *operator_at(const Tabulation *tabulation, uint32_t index) {
    return &tabulation->optimised->program->operators.items[index];
}

static uint32_t channel_for(Tabulation *tabulation, uint32_t queue) {
    uint32_t *known = &tabulation->channel_of[tabulation->optimised->originals[queue]];
    if (!*known) {
        Channel channel = {.size = tabulation->optimised->program->queues.items[queue].type->size};
        VECTOR_PUSH(tabulation->module->arena, &tabulation->circuit->channels, channel);
        *known = tabulation->circuit->channels.count;
    }
    return *known - 1;
}

// Literals are data, so that instances which differ in them need no code of their own. False for anything else.
static bool store_literal(const Expression *expression, char *image) {
    const Type *type = expression->type;
    if (expression->kind == EXPRESSION_INTEGER) integer_store(type, image, expression->integer);
    if (expression->kind == EXPRESSION_FLOAT) float_store(type, image, expression->real);
    if (expression->kind != EXPRESSION_COMPOSE)
        return expression->kind == EXPRESSION_INTEGER || expression->kind == EXPRESSION_FLOAT ||
               expression->kind == EXPRESSION_ZERO;
    for (uint32_t i = 0; i < expression->operands.count; i++) {
        size_t offset = type->kind == TYPE_RECORD ? type->fields[i].offset : (size_t)i * type->element->size;
        if (!store_literal(expression->operands.items[i], image + offset)) return false;
    }
    return true;
}

static uint32_t slot_for(Tabulation *tabulation, uint32_t index) {
    if (tabulation->slot_of[index]) return tabulation->slot_of[index] - 1;
    Module *module = tabulation->module;
    const Variable *variable = &module->program->variables.items[index];
    Slot slot = {.size = variable->type->size, .initialiser = NO_INDEX};
    char *image = variable->initial ? arena_zeroed(module->arena, slot.size) : NULL;
    if (image && store_literal(variable->initial, image)) {
        slot.image = image;
    } else if (image) {
        slot.initialiser = print_initialiser_kernel(module, variable);
    }
    VECTOR_PUSH(module->arena, &tabulation->circuit->slots, slot);
    return (tabulation->slot_of[index] = tabulation->circuit->slots.count) - 1;
}

static Filter print_filter(Module *module, const Definition *definition, bool wide) {
    Filter filter = {.start = NO_INDEX, .work = NO_INDEX, .wide_work = NO_INDEX, .repetitions = 1};
    if (definition->on_start) filter.start = print_start_kernel(module, definition);
    if (definition->inputs.count + definition->outputs.count > COMPILED_ROUTER_PORTS_MAX)
        filter.moves = moves_of(module->arena, definition);
    if (filter.moves.count) return filter;
    filter.work = print_work_kernel(module, definition, wide);
    if (wide) filter.wide_work = print_wide_kernel(module, definition);
    return filter;
}

static Filter filter_with_code(Tabulation *tabulation, const Definition *definition, bool wide) {
    FOR_EACH(printed, tabulation->printed) {
        if (printed->definition == definition && printed->wide == wide) return printed->code;
    }
    Printed fresh = {definition, wide, print_filter(tabulation->module, definition, wide)};
    VECTOR_PUSH(tabulation->module->arena, &tabulation->printed, fresh);
    return fresh.code;
}

static void add_taps(Tabulation *tabulation, Filter *filter, const Operator *node) {
    Arena *arena = tabulation->module->arena;
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const Port *port = &node->definition->inputs.items[i];
        Tap tap = {.channel = channel_for(tabulation, node->inputs.items[i]), .rate = port->pop, .peek = port->peek};
        VECTOR_PUSH(arena, &filter->inputs, tap);
    }
    for (uint32_t i = 0; i < node->outputs.count; i++) {
        Tap tap = {.rate = node->definition->outputs.items[i].push, .queue = node->outputs.items[i]};
        if (tap.rate) tap.channel = channel_for(tabulation, tap.queue);
        VECTOR_PUSH(arena, &filter->outputs, tap);
    }
}

static void add_filter(Tabulation *tabulation, uint32_t index) {
    Module *module = tabulation->module;
    const Operator *node = operator_at(tabulation, index);
    const Group *group = &tabulation->groups[tabulation->group_of[index] - 1];
    uint32_t own = tabulation->circuit->filters.count;
    Filter filter = filter_with_code(tabulation, node->definition, group->wide);
    filter.rate_site = module_site(module, node->span);
    if (group->periods)
        filter.repetitions =
            tabulation->optimised->regions.standings[tabulation->optimised->origins[index].node].firings /
            group->periods;
    const Graph *graph = tabulation->optimised->graph;
    const Component *component = &graph->components.items[graph->component_of[index]];
    filter.cycle_first =
        component->members.items[0] == index ? own : tabulation->circuit->filters.items[own - 1].cycle_first;
    filter.cycle_end = filter.cycle_first + (component->cyclic ? component->members.count : 0);
    FOR_EACH(variable, node->variables) {
        uint32_t slot = slot_for(tabulation, *variable);
        VECTOR_PUSH(module->arena, &filter.variables, slot);
    }
    add_taps(tabulation, &filter, node);
    add_filter_pieces(module, &filter, index);
    FOR_EACH(tap, filter.inputs)
        VECTOR_PUSH(module->arena, &tabulation->circuit->channels.items[tap->channel].readers, own);
    VECTOR_PUSH(module->arena, &tabulation->circuit->filters, filter);
    VECTOR_PUSH(module->arena, &tabulation->operators, index);
}

// The operator whose work it repeats comes before it.
static void add_redundant(Tabulation *tabulation, uint32_t index) {
    const Optimised *optimised = tabulation->optimised;
    uint32_t queue = optimised->originals[operator_at(tabulation, index)->outputs.items[0]], filter = 0;
    while (tabulation->operators.items[filter] != optimised->graph->queues[queue].writer) filter++;
    add_filter_pieces(tabulation->module, &tabulation->circuit->filters.items[filter], index);
}

static void add_exits(Tabulation *tabulation, Gate gate, uint32_t queue) {
    Arena *arena = tabulation->module->arena;
    bool batched = !gate.rate;
    gate.size = tabulation->optimised->program->queues.items[queue].type->size;
    FOR_EACH(reader, tabulation->optimised->graph->queues[queue].readers) {
        const Operator *node = operator_at(tabulation, reader->node);
        batched |= !tabulation->group_of[reader->node];
        if (!tabulation->group_of[reader->node] || node->kind != OPERATOR_SINK) continue;
        gate.endpoint = node->endpoint;
        VECTOR_PUSH(arena, &tabulation->circuit->exits, gate);
    }
    gate.endpoint = NO_INDEX;
    gate.queue = queue;
    if (batched) VECTOR_PUSH(arena, &tabulation->circuit->exits, gate);
}

static void add_gates(Tabulation *tabulation) {
    Arena *arena = tabulation->module->arena;
    const Optimised *optimised = tabulation->optimised;
    Circuit *circuit = tabulation->circuit;
    Gate *writers = ARENA_ARRAY(arena, Gate, circuit->channels.count);
    for (uint32_t i = 0; i < circuit->filters.count; i++) {
        FOR_EACH(tap, circuit->filters.items[i].outputs) {
            Gate gate = {.channel = tap->channel, .queue = NO_INDEX, .filter = i, .rate = tap->rate};
            if (tap->rate) writers[tap->channel] = gate;
            if (!tap->rate) add_exits(tabulation, gate, tap->queue);
        }
    }
    for (uint32_t queue = 0; queue < optimised->program->queues.count; queue++) {
        uint32_t channel = tabulation->channel_of[optimised->originals[queue]],
                 writer = optimised->graph->queues[queue].writer;
        if (channel-- == 0) continue;
        bool inside = tabulation->group_of[writer] != 0;
        if (inside) VECTOR_PUSH(arena, &circuit->channels.items[channel].queues, queue);
        if (writers[channel].rate) {
            add_exits(tabulation, writers[channel], queue);
        } else if (optimised->originals[queue] == queue) {
            Gate gate = {channel, inside ? NO_INDEX : queue,
                         inside ? operator_at(tabulation, writer)->endpoint : NO_INDEX,
                         .size = circuit->channels.items[channel].size};
            if (inside) gate.spacing = bytes_per_row(&optimised->program->inputs.items[gate.endpoint].settings);
            VECTOR_PUSH(arena, &circuit->entries, gate);
        }
    }
}

// `wire_of` holds, for each channel, its wire plus one.
static Wire *connect_tap(Arena *arena, Section *section, uint32_t *wire_of, Tap *tap, uint64_t repetitions) {
    if (!wire_of[tap->channel]) {
        VECTOR_PUSH(arena, &section->wires, (Wire){.channel = tap->channel, .enters = true, .period = 1});
        wire_of[tap->channel] = section->wires.count;
    }
    tap->wire = wire_of[tap->channel] - 1;
    Wire *wire = &section->wires.items[tap->wire];
    if (repetitions * tap->rate > wire->period) wire->period = repetitions * tap->rate;
    return wire;
}

static void add_step(Arena *arena, Section *section, uint32_t *wire_of, Filter *filter) {
    FOR_EACH(tap, filter->inputs) {
        Wire *wire = connect_tap(arena, section, wire_of, tap, filter->repetitions);
        VECTOR_PUSH(arena, &wire->readers, section->steps.count);
        VECTOR_PUSH(arena, &wire->pops, tap->rate);
    }
    FOR_EACH(tap, filter->outputs) {
        if (tap->rate) connect_tap(arena, section, wire_of, tap, filter->repetitions)->enters = false;
    }
    VECTOR_PUSH(arena, &section->steps, filter);
}

static void finish_section(const Circuit *circuit, Section *section, bool wide) {
    uint64_t busiest = 1;
    FOR_EACH(wire, section->wires) {
        const Channel *channel = &circuit->channels.items[wire->channel];
        wire->leaves = !wire->enters && wire->readers.count < channel->readers.count;
        FOR_EACH(gate, circuit->exits) wire->leaves |= !wire->enters && gate->rate && gate->channel == wire->channel;
        if (wire->period * channel->size > busiest) busiest = wire->period * channel->size;
    }
    uint64_t periods = SLICE_BYTES / busiest, unit = (uint64_t)JAMMED_PERIODS * STRANDS;
    section->wide = wide;
    section->slice = periods > unit ? periods - periods % unit : periods;
    if (wide && periods < unit && periods >= STRANDS) section->slice = unit;
}

static const Definition *matrix_definition(Module *module, const Segment *segment, const Type *number) {
    uint32_t peek = segment->peek;
    const char *text =
        C(module,
          "operator Matrix(in: Number peek %u pop %u, $weights: [Number; %u]) -> (out: Number push %u) {\n"
          "    on work {\n"
          "        let row = 0;\n"
          "        while row < length($weights) {\n"
          "            let total = $weights[row +%% %u];\n"
          "            let i = 0;\n"
          "            while i < %u { total = total + peek(in, i) * $weights[row +%% i]; i = i +%% 1; }\n"
          "            emit out <- total;\n"
          "            row = row +%% %u;\n"
          "        }\n"
          "        let taken = 0;\n"
          "        while taken < %u { pop(in); taken = taken +%% 1; }\n"
          "    }\n"
          "}\n",
          peek, segment->pop, (peek + 1) * segment->push, segment->push, peek, peek, peek + 1, segment->pop);
    Program apart = {.arena = module->arena, .types = &module->types};
    return snippet_definition(&(Builder){.program = &apart}, text, "Matrix", HOLES({"Number", .type = number}));
}

static const Section *collapse(Tabulation *tabulation, const Section *section, const Segment *segment) {
    Arena *arena = tabulation->module->arena;
    const Circuit *circuit = tabulation->circuit;
    const Type *number =
        circuit->channels.items[section->wires.items->channel].size == sizeof(float) ? &type_f32 : &type_f64;
    Filter *filter = ARENA_NEW(arena, Filter);
    *filter = filter_with_code(tabulation, matrix_definition(tabulation->module, segment, number), section->wide);
    FOR_EACH(wire, section->wires) {
        if (wire->enters)
            VECTOR_PUSH(arena, &filter->inputs,
                        (Tap){.channel = wire->channel, .rate = segment->pop, .peek = segment->peek});
        if (wire->leaves) VECTOR_PUSH(arena, &filter->outputs, (Tap){.channel = wire->channel, .rate = segment->push});
    }
    Section *collapsed = ARENA_NEW(arena, Section);
    add_step(arena, collapsed, ARENA_ARRAY(arena, uint32_t, circuit->channels.count), filter);
    finish_section(circuit, collapsed, section->wide);
    return collapsed;
}

static void add_section(Tabulation *tabulation, uint32_t index) {
    Arena *arena = tabulation->module->arena;
    Circuit *circuit = tabulation->circuit;
    const Group *group = &tabulation->groups[index];
    Section *section = &tabulation->sections[index];
    uint32_t *wire_of = ARENA_ARRAY(arena, uint32_t, circuit->channels.count);
    for (uint32_t i = 0; i < circuit->filters.count; i++)
        if (tabulation->group_of[tabulation->operators.items[i]] == index + 1)
            add_step(arena, section, wire_of, &circuit->filters.items[i]);
    finish_section(circuit, section, group->wide);
    if (!group->periods) section->slice = section->slice < UNBALANCED_SLICE ? section->slice : UNBALANCED_SLICE;
    if (group->segment->kind == SEGMENT_LINEAR) section->collapsed = collapse(tabulation, section, group->segment);
}

// Sinks care for ticks only after a failure, or if they share a destination, and the runtime sees to both.
static bool needs_stamps(const Optimised *optimised, uint32_t level) {
    for (uint32_t i = 0; i < optimised->written->operators.count; i++)
        if (optimised->regions.standings[i].level > level &&
            optimised->written->operators.items[i].kind != OPERATOR_SINK)
            return true;
    return false;
}

Tables tables_of_region(Module *module, const Group *groups, uint32_t count) {
    Arena *arena = module->arena;
    const Optimised *optimised = module->optimised;
    const Program *program = module->program;
    Tabulation tabulation = {.module = module,
                             .optimised = optimised,
                             .groups = groups,
                             .circuit = ARENA_NEW(arena, Circuit),
                             .sections = ARENA_ARRAY(arena, Section, count),
                             .group_of = ARENA_ARRAY(arena, uint32_t, program->operators.count),
                             .channel_of = ARENA_ARRAY(arena, uint32_t, program->queues.count),
                             .slot_of = ARENA_ARRAY(arena, uint32_t, program->variables.count)};
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH(member, groups[i].members) tabulation.group_of[*member] = i + 1;
    FOR_EACH(written, groups->region->filters) {
        uint32_t index = optimised->places[*written];
        (is_redundant(optimised, index) ? add_redundant : add_filter)(&tabulation, index);
    }
    add_gates(&tabulation);
    for (uint32_t i = 0; i < count; i++) add_section(&tabulation, i);
    tabulation.circuit->stamped =
        needs_stamps(optimised, optimised->regions.standings[groups->region->filters.items[0]].level);
    return (Tables){tabulation.circuit, tabulation.sections, tabulation.operators};
}
