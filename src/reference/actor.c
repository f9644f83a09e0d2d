// Operators with a definition: their handlers, variables, rates and timed messages.
#include "reference/engine.h"

struct Actor {
    Node *node;
    const Definition *definition;
    Ring *lines;     // For each input that has rates or is timed, its waiting rows.
    int64_t weight;  // Of the row in hand.
    int64_t firings; // Finished.
    // For each input and each output, in the present firing.
    uint64_t *popped, *pushed;
};

void *actor_variable(const Actor *actor, uint32_t index) {
    return actor->node->engine->variables[actor->node->written->variables.items[index]];
}

int64_t actor_weight(const Actor *actor) { return actor->weight; }

int64_t actor_firing(const Actor *actor) { return actor->firings; }

const void *actor_peek(Actor *actor, uint32_t port, int64_t position) {
    if (position >= 0 && actor->popped[port] + (uint64_t)position < actor->definition->inputs.items[port].peek)
        return line_at(&actor->lines[port], (uint32_t)position)->row;
    context_fail(&actor->node->engine->interpreter.context, REASON_PEEK);
    return NULL;
}

const void *actor_pop(Actor *actor, uint32_t port) {
    if (!actor_peek(actor, port, 0)) return NULL;
    actor->popped[port]++;
    return line_take(&actor->lines[port]).row;
}

void actor_emit(Actor *actor, uint32_t port, const void *row, int64_t weight) {
    if (row) {
        actor->pushed[port]++;
        node_emit(actor->node, port, weight > 0 ? ITEM_ROW : ITEM_RETRACTION, row);
    } else {
        node_punctuate(actor->node, port);
    }
}

void actor_advance(Actor *actor, uint32_t port, int64_t time) { node_advance(actor->node, port, time); }

void actor_note_late(Actor *actor) { node_late(actor->node); }

void actor_stop(Actor *actor) { block_note_stop(actor->node->engine->block, actor->node->engine->tick); }

void actor_warn(Actor *actor, Text warning) {
    block_note_warning(actor->node->engine->block, actor->node->engine->tick, warning);
}

void actor_reject(Actor *actor) {
    Engine *engine = actor->node->engine;
    Block *block = engine->block;
    Reject reject = {.input = graph_source_of(engine->graph, actor->node->written->inputs.items[0])->endpoint,
                     .tick = engine->tick,
                     .reason = arena_string(&block->arena, text_of(engine->interpreter.context.reason))};
    VECTOR_PUSH(&block->arena, &block->rejects, reject);
}

static bool run_handler(Actor *actor, const Function *handler, const void *row, int64_t weight) {
    actor->weight = weight;
    return !handler || run_function(&actor->node->engine->interpreter, handler, actor, &row, NULL);
}

static bool fail(Actor *actor, const char *reason) {
    return interpreter_fail(&actor->node->engine->interpreter, actor->node->written->span, reason);
}

static int64_t firing_named(Item message) { return *(const int64_t *)message.row; }

// Each message goes once round its line, or else to its handler.
static bool deliver_messages(Actor *actor) {
    for (uint32_t port = 0; port < actor->definition->inputs.count; port++) {
        const Port *input = &actor->definition->inputs.items[port];
        for (uint32_t left = input->timed ? actor->lines[port].count : 0; left > 0; left--) {
            Item message = line_take(&actor->lines[port]);
            if (firing_named(message) != actor->firings) {
                line_push(actor->node->engine, &actor->lines[port], message);
            } else if (!run_handler(actor, input->on_row, message.row, 1)) {
                return false;
            }
        }
    }
    return true;
}

static bool can_fire(const Actor *actor) {
    for (uint32_t port = 0; port < actor->definition->inputs.count; port++)
        if (actor->lines[port].count < actor->definition->inputs.items[port].peek) return false;
    return true;
}

static bool kept_rates(const Actor *actor) {
    const Definition *definition = actor->definition;
    for (uint32_t port = 0; port < definition->inputs.count; port++)
        if (actor->popped[port] != definition->inputs.items[port].pop) return false;
    for (uint32_t port = 0; port < definition->outputs.count; port++) {
        uint32_t push = definition->outputs.items[port].push;
        if (push && actor->pushed[port] != push) return false;
    }
    return true;
}

static bool fire(Actor *actor) {
    if (!deliver_messages(actor)) return false;
    for (uint32_t port = 0; port < actor->definition->inputs.count; port++) actor->popped[port] = 0;
    for (uint32_t port = 0; port < actor->definition->outputs.count; port++) actor->pushed[port] = 0;
    if (!run_handler(actor, actor->definition->on_work, NULL, 1)) return false;
    actor->firings++;
    return kept_rates(actor) || fail(actor, REASON_RATE);
}

static bool take(Node *node, uint32_t port, Item item) {
    Actor *actor = node->state;
    const Port *input = &actor->definition->inputs.items[port];
    if (item.kind == ITEM_PUNCTUATION) return run_handler(actor, input->on_punctuation, NULL, 1);
    if (!input->timed && !input->peek)
        return run_handler(actor, input->on_row, item.row, item.kind == ITEM_ROW ? 1 : -1);
    if (input->timed && firing_named(item) < actor->firings) return fail(actor, REASON_LATE_MESSAGE);
    line_push(node->engine, &actor->lines[port], item);
    while (input->peek && can_fire(actor))
        if (!fire(actor)) return false;
    return true;
}

static bool take_progress(Node *node, uint32_t port, int64_t now) {
    return run_handler(node->state, node->written->definition->inputs.items[port].on_progress, &now, 1);
}

static bool initialize_variable(Engine *engine, uint32_t index) {
    const Variable *variable = &engine->program->variables.items[index];
    if (engine->variables[index]) return true;
    engine->variables[index] = arena_zeroed(&engine->lasting, variable->type->size);
    if (!variable->initial) return true;
    Frame frame = frame_create(&engine->interpreter, variable->scope);
    const void *value = evaluate(&frame, variable->initial);
    return value && store(&engine->interpreter, variable->type, engine->variables[index], value);
}

static bool start(Node *node) {
    FOR_EACH(variable, node->written->variables)
        if (!initialize_variable(node->engine, *variable)) return false;
    return run_handler(node->state, node->written->definition->on_start, NULL, 1);
}

static bool watch_clock(Node *node) { return run_handler(node->state, node->written->definition->on_clock, NULL, 1); }

static bool end(Node *node) { return run_handler(node->state, node->written->definition->on_end, NULL, 1); }

static void prepare(Node *node) {
    Arena *lasting = &node->engine->lasting;
    const Definition *definition = node->written->definition;
    Actor *actor = node->state = ARENA_NEW(lasting, Actor);
    *actor = (Actor){.node = node,
                     .definition = definition,
                     .lines = ARENA_ARRAY(lasting, Ring, definition->inputs.count),
                     .popped = ARENA_ARRAY(lasting, uint64_t, definition->inputs.count),
                     .pushed = ARENA_ARRAY(lasting, uint64_t, definition->outputs.count)};
    node->engine->timed |= definition->on_clock != NULL;
}

static void relocate(Node *node) {
    Actor *actor = node->state;
    for (uint32_t port = 0; port < actor->definition->inputs.count; port++)
        line_relocate(node->engine, &actor->lines[port], node_input_type(node, port));
}

const Behaviour behaviour_code = {.prepare = prepare,
                                  .start = start,
                                  .clock = watch_clock,
                                  .take = take,
                                  .progress = take_progress,
                                  .end = end,
                                  .relocate = relocate};
