// The engine's nodes, queues and heap.
#include "reference/engine.h"

#include "il/floods.h"
#include "runtime/memory_limit.h"

#define HEAP_LIMIT_MIN ((size_t)1 << 20)

// Rows arrive at the start of their tick, so a source has nothing to do in its turn.
static const Behaviour behaviour_source = {0};

static const Behaviour *const behaviours[] = {
    [OPERATOR_SOURCE] = &behaviour_source,
    [OPERATOR_SINK] = &behaviour_sink,
    [OPERATOR_CODE] = &behaviour_code,
    [OPERATOR_EXTERNAL] = &behaviour_external,
    [OPERATOR_AGGREGATE] = &behaviour_aggregate,
    [OPERATOR_SORT] = &behaviour_sort,
    [OPERATOR_JOIN] = &behaviour_join,
    [OPERATOR_MERGE] = &behaviour_pass,
    [OPERATOR_MERGE_ANY] = &behaviour_pass,
    [OPERATOR_SPLIT_BLOCKS] = &behaviour_split_blocks,
    [OPERATOR_SPLIT_KEYS] = &behaviour_split_keys,
    [OPERATOR_GATHER] = &behaviour_gather,
    [OPERATOR_MARK] = &behaviour_mark,
    [OPERATOR_PARTIAL] = &behaviour_pass,
};

static const Behaviour *behaviour_of(const Operator *node) {
    if (node->kind == OPERATOR_AGGREGATE && policy_holds_relation(node->aggregate->window.size.kind))
        return &behaviour_relation_aggregate;
    if (node->kind == OPERATOR_AGGREGATE && policy_in_event_time(node->aggregate->window.size.kind))
        return &behaviour_event_aggregate;
    return behaviours[node->kind];
}

void engine_prepare(Engine *engine) {
    const Program *program = engine->program;
    interpreter_initialize(&engine->interpreter, &engine->heap, &engine->lasting);
    engine->heap_limit = HEAP_LIMIT_MIN;
    engine->variables = ARENA_ARRAY(&engine->lasting, void *, program->variables.count);
    engine->nodes = ARENA_ARRAY(&engine->lasting, Node, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *written = &program->operators.items[i];
        Node *node = &engine->nodes[i];
        *node = (Node){.engine = engine, .written = written, .behaviour = behaviour_of(written)};
        node->inboxes = ARENA_ARRAY(&engine->lasting, Ring, written->inputs.count);
        node->progress = ARENA_ARRAY(&engine->lasting, int64_t, written->inputs.count);
        for (uint32_t port = 0; port < written->inputs.count; port++) node->progress[port] = INT64_MIN;
        if (component_is_limited(engine->graph, &engine->graph->components.items[engine->graph->component_of[i]]))
            node->row_limits = ARENA_ARRAY(&engine->lasting, uint64_t, written->outputs.count);
        if (written->by_time) node->timetable = timetable_create(node);
        if (node->behaviour->prepare) node->behaviour->prepare(node);
    }
}

void engine_free(Engine *engine) {
    interpreter_free(&engine->interpreter);
    arena_free(&engine->heap);
    arena_free(&engine->lasting);
}

void *heap_relocate(Engine *engine, const Type *type, const void *value) {
    void *copy = arena_copy(&engine->heap, value, type->size);
    value_relocate(&engine->heap, type, copy);
    return copy;
}

void engine_collect_if_due(Engine *engine) {
    if (arena_used(&engine->heap) < engine->heap_limit) return;
    const Program *program = engine->program;
    Arena old = engine->heap;
    engine->heap = (Arena){0};
    size_t *sizes = ARENA_ARRAY(&old, size_t, program->variables.count);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        size_t before = arena_used(&engine->heap);
        if (engine->variables[i]) value_relocate(&engine->heap, program->variables.items[i].type, engine->variables[i]);
        sizes[i] = arena_used(&engine->heap) - before;
    }
    for (Node *node = engine->nodes; node < engine->nodes + program->operators.count; node++) {
        size_t before = arena_used(&engine->heap);
        for (uint32_t port = 0; port < node->written->inputs.count; port++)
            line_relocate(engine, &node->inboxes[port], node_input_type(node, port));
        if (node->timetable) timetable_relocate(node);
        if (node->behaviour->relocate) node->behaviour->relocate(node);
        node->held = arena_used(&engine->heap) - before;
        FOR_EACH(variable, node->written->variables) node->held += sizes[*variable];
    }
    arena_free(&old);
    engine->heap_limit = HEAP_LIMIT_MIN + 2 * arena_used(&engine->heap);
}

// The heap doubles between collections, and each needs room for a copy.
bool engine_check_memory(Engine *engine, Error *error) {
    size_t limit = engine->surroundings->memory_limit;
    if (!limit || arena_used(&engine->lasting) + 2 * arena_used(&engine->heap) <= limit) return true;
    engine->heap_limit = 0;
    engine_collect_if_due(engine);
    if (arena_used(&engine->lasting) + 3 * arena_used(&engine->heap) <= limit) return true;
    const Node *largest = engine->nodes;
    for (const Node *node = engine->nodes; node < engine->nodes + engine->program->operators.count; node++)
        if (node->held > largest->held) largest = node;
    return fail_on_memory(limit, operator_name(engine->program, largest->written), largest->held, error);
}

void line_push(Engine *engine, Ring *line, Item item) {
    *(Item *)ring_push(&engine->lasting, line, sizeof item) = item;
}

Item line_take(Ring *line) {
    Item first = *line_at(line, 0);
    ring_drop_first(line);
    return first;
}

void line_relocate(Engine *engine, Ring *line, const Type *row) {
    for (uint32_t i = 0; i < line->count; i++) {
        Item *item = line_at(line, i);
        if (item->row) item->row = heap_relocate(engine, row, item->row);
    }
}

const Type *node_input_type(const Node *node, uint32_t port) {
    return node->engine->program->queues.items[node->written->inputs.items[port]].type;
}

void node_send(Node *node, uint32_t port, Item item) {
    Engine *engine = node->engine;
    uint32_t queue = node->written->outputs.items[port];
    engine->tally->queue_rows[queue] += item.row != NULL;
    item.origin = engine->origin;
    FOR_EACH(reader, engine->graph->queues[queue].readers)
        line_push(engine, &engine->nodes[reader->node].inboxes[reader->port], item);
}

void node_pass(Node *node, uint32_t port, ItemKind kind, const void *row) {
    node_send(node, port, (Item){.kind = kind, .row = row});
}

void node_advance(Node *node, uint32_t port, int64_t time) {
    if (node->engine->block && graph_reads_source(node->engine->graph, node->written))
        block_note_watermark(node->engine->block, time);
    node_send(node, port, (Item){.kind = ITEM_PROGRESS, .time = time});
}

void node_late(Node *node) { block_note_late(node->engine->block, node->engine->tick); }

bool node_take(Node *node, uint32_t port, Item item) {
    const Behaviour *behaviour = node->behaviour;
    OperatorKind kind = node->written->kind;
    if (node->engine->observe) node->engine->observe(node, port, item);
    // A split chooses a lane for progress as for any item.
    if (item.kind != ITEM_PROGRESS || kind == OPERATOR_SPLIT_BLOCKS || kind == OPERATOR_SPLIT_KEYS)
        return behaviour->take(node, port, item);
    if (item.time <= node->progress[port]) return true;
    node->progress[port] = item.time;
    if (behaviour->progress && !behaviour->progress(node, port, item.time)) return false;
    if (operator_passes_progress(node->written, port))
        for (uint32_t output = 0; output < node->written->outputs.count; output++)
            node_advance(node, output, item.time);
    return true;
}

void node_emit(Node *node, uint32_t port, ItemKind kind, const void *row) {
    const Type *type = node->engine->program->queues.items[node->written->outputs.items[port]].type;
    node_pass(node, port, kind, store_on_heap(&node->engine->interpreter, type, row));
}

void node_punctuate(Node *node, uint32_t port) { node_pass(node, port, ITEM_PUNCTUATION, NULL); }

Frame node_frame(Node *node, Scope scope, uint32_t local, const void *row) {
    Frame frame = frame_create(&node->engine->interpreter, scope);
    frame.locals[local] = (Binding){(void *)row, true};
    return frame;
}
