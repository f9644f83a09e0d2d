// The order of docs/river.md: ticks, and in each the operators' turns.
#include "il/floods.h"
#include "reference/engine.h"

// Ends one step of an operator: no temporary or frame outlives it.
static bool finish_step(Node *node, bool succeeded) {
    Engine *engine = node->engine;
    engine->interpreter.temporary_count = 0;
    if (succeeded) {
        engine_collect_if_due(engine);
    } else {
        engine->block->failure =
            (Failure){engine->tick, engine->interpreter.failed_at, operator_name(engine->program, node->written),
                      engine->interpreter.context.reason};
    }
    return succeeded;
}

bool node_run_step(Node *node, bool (*step)(Node *node)) { return !step || finish_step(node, step(node)); }

static bool take_by_time(Node *node, bool last) {
    timetable_collect(node);
    uint32_t port;
    for (Item item; timetable_next(node, last, &port, &item);)
        if (!finish_step(node, node_take(node, port, item))) return false;
    return true;
}

bool node_take_next(Node *node, uint32_t port) {
    Item item = line_take(&node->inboxes[port]);
    node->engine->origin = item.origin;
    return finish_step(node, node_take(node, port, item));
}

static void set_row_limits(Node *node) {
    const Engine *engine = node->engine;
    for (uint32_t port = 0; node->row_limits && port < node->written->outputs.count; port++) {
        uint32_t queue = node->written->outputs.items[port];
        node->row_limits[port] =
            queue_is_on_cycle(engine->graph, queue) ? engine->tally->queue_rows[queue] + FLOOD_ROWS : UINT64_MAX;
    }
}

static bool check_flood(Node *node, const Item *next) {
    for (uint32_t port = 0; node->row_limits && next->row && port < node->written->outputs.count; port++)
        if (node->engine->tally->queue_rows[node->written->outputs.items[port]] > node->row_limits[port])
            return finish_step(node, interpreter_fail(&node->engine->interpreter, node->written->span, REASON_FLOOD));
    return true;
}

static bool take_items(Node *node) {
    if (node->timetable) return take_by_time(node, false);
    if (node->behaviour->take_all) return node_run_step(node, node->behaviour->take_all);
    for (uint32_t port = 0; port < node->written->inputs.count; port++) {
        while (node->inboxes[port].count)
            if (!check_flood(node, line_at(&node->inboxes[port], 0)) || !node_take_next(node, port)) return false;
    }
    return true;
}

static bool items_wait(const Engine *engine, IndexList members) {
    FOR_EACH(member, members) {
        const Node *node = &engine->nodes[*member];
        for (uint32_t port = 0; port < node->written->inputs.count; port++)
            if (node->inboxes[port].count) return true;
    }
    return false;
}

static bool run_rounds(Engine *engine, IndexList members) {
    FOR_EACH(member, members) set_row_limits(&engine->nodes[*member]);
    while (items_wait(engine, members))
        FOR_EACH(member, members)
            if (!take_items(&engine->nodes[*member])) return false;
    return true;
}

// An operator on no cycle is simply a group of one, with one round.
bool engine_take_turn(Engine *engine, const Component *component) {
    IndexList members = component->members;
    BlockKind kind = engine->block->kind;
    FOR_EACH(member, members) {
        Node *node = &engine->nodes[*member];
        if (kind == BLOCK_START && !node_run_step(node, node->behaviour->start)) return false;
        if (kind == BLOCK_ROWS && engine->tick == 0 && !node_run_step(node, node->behaviour->clock)) return false;
    }
    if (!run_rounds(engine, members)) return false;
    if (component->early ? !engine->block->ends_early : kind != BLOCK_END) return true;
    FOR_EACH(member, members) {
        Node *node = &engine->nodes[*member];
        if (node->timetable && !take_by_time(node, true)) return false;
        if (!node_run_step(node, node->behaviour->end) || !run_rounds(engine, members)) return false;
    }
    return true;
}

static bool run_tick(Engine *engine) {
    engine_collect_if_due(engine);
    FOR_EACH(component, engine->graph->components)
        if (!engine_take_turn(engine, component)) return false;
    return true;
}

// The sources of one input take turns at its rows.
static void deliver(Engine *engine, uint32_t input, Item item) {
    Node *end = engine->nodes + engine->program->operators.count;
    uint64_t width = 0, place = 0;
    for (const Node *node = engine->nodes; node < end; node++)
        width += node->written->kind == OPERATOR_SOURCE && node->written->endpoint == input;
    for (Node *node = engine->nodes; width && node < end; node++)
        if (node->written->kind == OPERATOR_SOURCE && node->written->endpoint == input &&
            place++ == engine->row_number % width)
            node_send(node, 0, item);
}

// False if the input's chunk has no more rows.
static bool read_row(Engine *engine, uint32_t input, size_t *offset) {
    const Source *source = engine->surroundings->sources[input];
    const Type *type = engine->program->inputs.items[input].settings.row;
    Context *context = &engine->interpreter.context;
    Block *block = engine->block;
    size_t start = *offset;
    void *row = arena_zeroed(&engine->heap, type->size);
    Decoded decoded = source->decode(source, context, &block->chunks[input], offset, row);
    if (decoded == DECODED_END) return false;
    block->rows_read[input]++;
    if (decoded == DECODED_BAD) {
        const char *reason = arena_string(&block->arena, text_of(context->reason));
        VECTOR_PUSH(&block->arena, &block->rejects, (Reject){input, engine->tick, reason, start, *offset, false});
    } else {
        value_relocate(&engine->heap, type, row); // Out of the chunk.
        deliver(engine, input, (Item){.kind = ITEM_ROW, .row = row});
    }
    return true;
}

static void run_row_ticks(Engine *engine) {
    uint32_t input_count = engine->program->inputs.count;
    size_t *offsets = ARENA_ARRAY(&engine->block->arena, size_t, input_count);
    for (uint32_t input = 0; input < input_count; input++)
        if (engine->block->chunks[input].ends_time)
            deliver(engine, input, (Item){.kind = ITEM_PROGRESS, .time = END_OF_TIME});
    for (;; engine->tick++) {
        bool has_rows = false;
        for (uint32_t input = 0; input < input_count; input++) has_rows |= read_row(engine, input, &offsets[input]);
        if (engine->block->rejects.count && !engine->surroundings->rejects) return;
        // A block with no rows still has its tick 0, for the clock.
        if ((has_rows || engine->tick == 0) && !run_tick(engine)) return;
        if (!has_rows) return;
        engine->row_number++;
    }
}

void engine_run_block(Engine *engine, Block *block) {
    engine->block = block;
    engine->tick = 0;
    engine->interpreter.context.clock = block->clock;
    engine->interpreter.context.horizon = block->horizon;
    engine->interpreter.context.waiting = false;
    if (block->kind == BLOCK_ROWS) {
        run_row_ticks(engine);
    } else {
        run_tick(engine);
    }
}
