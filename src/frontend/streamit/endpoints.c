// The program's inputs and outputs: its files, its printing, and the ticks that drive it if it reads no file.
//
// Files advance in step, a row of each in every tick. So that none runs ahead, the rows of a file that is read faster
// than the others hold that many more items.
#include "frontend/streamit/wiring.h"
#include "il/spelling.h"
#include "support/balance.h"

#include <string.h>

// "data/radio.f32" is called "radio".
static const char *file_stem(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    char *stem = arena_string(arena, (Text){base, strcspn(base, ".")});
    for (char *byte = stem; *byte; byte++)
        if (!is_name_byte(*byte)) *byte = '_';
    return *stem ? stem : "file";
}

static const Type *row_of(Unit *unit, const Type *item) {
    return type_record(unit->program->types, &(Field){.name = "item", .type = item}, 1);
}

// A struct is its own row.
static const Type *file_row(Unit *unit, const Node *node, const Type *item) {
    const Type *row = node->bits ? row_of(unit, &type_u8) : item->kind == TYPE_RECORD ? item : row_of(unit, item);
    bool plain = row->count > 0;
    for (uint32_t i = 0; i < row->count; i++) plain &= type_is_number(row->fields[i].type);
    if (!plain)
        streamit_fault(unit, node->span, "a file can hold only numbers, or structs of them, and not %s",
                       streamit_spell_type(unit, item));
    if (!node->path[0]) streamit_fault(unit, node->span, "the file's name is empty");
    return row;
}

static uint32_t add_input(Wiring *wiring, EndpointSettings settings) {
    Program *program = wiring->unit->program;
    settings.name = streamit_unique_name(&wiring->endpoint_names, settings.name);
    uint32_t rows = streamit_wire_queue(wiring, settings.name, settings.row);
    streamit_wire_operator(
        wiring, NULL, (Operator){.kind = OPERATOR_SOURCE, .endpoint = program->inputs.count, .outputs = QUEUES(rows)},
        NULL);
    VECTOR_PUSH(program->arena, &program->inputs, (Endpoint){.settings = settings, .span = wiring->builder.span});
    return rows;
}

static void add_output(Wiring *wiring, EndpointSettings settings, uint32_t rows) {
    Program *program = wiring->unit->program;
    settings.name = streamit_unique_name(&wiring->endpoint_names, settings.name);
    settings.row = queue_type(wiring, rows);
    streamit_wire_operator(
        wiring, NULL, (Operator){.kind = OPERATOR_SINK, .endpoint = program->outputs.count, .inputs = QUEUES(rows)},
        NULL);
    VECTOR_PUSH(program->arena, &program->outputs, (Endpoint){.settings = settings, .span = wiring->builder.span});
}

// Gives the queue of the file's rows.
static uint32_t wire_reader(Wiring *wiring, const Node *node) {
    Unit *unit = wiring->unit;
    End *output = node->outputs.items[0];
    uint64_t items = node->firings / wiring->clock_round;
    wiring->builder.span = node->span;
    EndpointSettings settings = {.name = file_stem(unit->arena, node->path),
                                 .path = node->path,
                                 .format = FORMAT_RAW,
                                 .row = file_row(unit, node, output->type),
                                 .lead = wiring->lead,
                                 .round = wiring->clock_round};
    bool whole = settings.row == output->type;
    if (items > 1 && (whole || items > ITEMS_MAX))
        streamit_fault(unit, node->span,
                       "a file of structs, or at over %d times the rate, must be read as fast as the other files",
                       ITEMS_MAX);
    if (unit->muted) return 0;
    const Type *row = settings.row;
    if (items > 1) {
        settings.items = (uint32_t)items;
        settings.row = row_of(unit, type_list(unit->program->types, row->fields[0].type));
    }
    uint32_t rows = add_input(wiring, settings), single = rows;
    if (items > 1) {
        single = streamit_wire_queue(wiring, settings.name, row);
        streamit_wire_code(wiring, "Spread", streamit_define(wiring, "Spread", NULL, settings.row, row), QUEUES(rows),
                           QUEUES(single), NULL);
    }
    output->queue = whole ? single : streamit_wire_queue(wiring, node->name, output->type);
    if (!whole)
        streamit_wire_code(wiring, node->name,
                           streamit_define(wiring, node->bits ? "ReadBits" : "Read", NULL, row, output->type),
                           QUEUES(single), QUEUES(output->queue), NULL);
    return rows;
}

static void wire_ticks(Wiring *wiring) {
    uint64_t firings = 0;
    FOR_EACH(node, wiring->unit->network->nodes) firings += node->firings;
    EndpointSettings settings = {.name = "rounds",
                                 .path = TICKS_PATH,
                                 .row = wiring->unit->nothing,
                                 .round = 1,
                                 .items = firings < ITEMS_MAX ? (uint32_t)firings : ITEMS_MAX};
    wiring->clock_round = 1;
    wiring->clock = add_input(wiring, settings);
}

static void spread_clock(Network *network, uint32_t index, uint32_t rows) {
    Node *node = &network->nodes.items[index];
    if (node->clock) return;
    node->clock = rows + 1;
    FOR_EACH(input, node->inputs) spread_clock(network, (*input)->other->node, rows);
    FOR_EACH(output, node->outputs) spread_clock(network, (*output)->other->node, rows);
}

void streamit_wire_inputs(Wiring *wiring) {
    Network *network = wiring->unit->network;
    FOR_EACH(node, network->nodes)
        if (node->kind == NODE_READER)
            wiring->clock_round = greatest_common_divisor(wiring->clock_round, node->firings);
    if (wiring->clock_round == 0) {
        wire_ticks(wiring);
        return;
    }
    FOR_EACH(node, network->nodes) {
        if (node->kind != NODE_READER) continue;
        uint64_t items = node->firings / wiring->clock_round, lead = (node->startup + items - 1) / items;
        if (lead > wiring->lead) wiring->lead = lead;
    }
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        if (network->nodes.items[i].kind != NODE_READER) continue;
        wiring->clock = wire_reader(wiring, &network->nodes.items[i]);
        spread_clock(network, i, wiring->clock);
    }
}

void streamit_wire_writer(Wiring *wiring, const Node *node, uint32_t items) {
    Unit *unit = wiring->unit;
    const Type *item = queue_type(wiring, items), *row = file_row(unit, node, item);
    if (unit->muted) return;
    const char *name = file_stem(unit->arena, node->path);
    uint32_t rows = row == item ? items : streamit_wire_queue(wiring, name, row);
    if (row != item)
        streamit_wire_code(wiring, node->name,
                           streamit_define(wiring, node->bits ? "WriteBits" : "Write", NULL, item, row), QUEUES(items),
                           QUEUES(rows), NULL);
    add_output(wiring, (EndpointSettings){.name = name, .path = node->path, .format = FORMAT_RAW}, rows);
}

// What the statics print, and then what was printed while the graph was built.
static uint32_t wire_announcement(Wiring *wiring) {
    Unit *unit = wiring->unit;
    Builder *builder = &wiring->builder;
    const Expression *text = build_text(builder, buffer_text(&unit->printed));
    text = build_compose(builder, unit->texts, &text, 1);
    if (unit->statics_print)
        text = build_binary(builder, EXPRESSION_CONCATENATE,
                            streamit_build_static(builder, unit, unit->tree.statics.count), text);
    uint32_t announced = streamit_wire_queue(wiring, "announced", unit->printed_row);
    streamit_wire_code(wiring, "Announce",
                       streamit_define(wiring, "Announce", NULL, queue_type(wiring, wiring->clock), unit->printed_row),
                       QUEUES(wiring->clock), QUEUES(announced), &text);
    return announced;
}

void streamit_wire_printing(Wiring *wiring) {
    Unit *unit = wiring->unit;
    IndexList all = {0};
    if (unit->printed.length || unit->statics_print) VECTOR_PUSH(unit->arena, &all, wire_announcement(wiring));
    for (size_t i = 0; i < COUNT_OF(wiring->printed); i++)
        FOR_EACH(queue, wiring->printed[i]) VECTOR_PUSH(unit->arena, &all, *queue);
    if (all.count)
        add_output(wiring, (EndpointSettings){.name = "print", .path = "-", .format = FORMAT_TEXT},
                   streamit_wire_merge(wiring, "printed", all));
}
