#include "reference/replay.h"

// A racing cycle may go round for ever under some schedules.
enum { RACING_STEPS_MAX = 100000 };

typedef struct Player {
    Engine engine;
    Block block;
    Replay *replay;
    uint32_t choices_made;
    Arena *arena;
    Outcome outcome;
} Player;

static const char *item_text(Arena *arena, const Type *row, Item item) {
    if (item.kind == ITEM_PUNCTUATION) return "punctuation";
    if (item.kind == ITEM_PROGRESS)
        return item.time == END_OF_TIME ? "the end of time"
                                        : arena_format(arena, "progress %lld", (long long)item.time);
    if (!type_has_equality(row)) return "a row with a closure";
    Buffer text = {0};
    if (item.kind == ITEM_RETRACTION) buffer_append(&text, text_of("a retraction of "));
    value_print(row, item.row, &text);
    const char *copy = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

const char *firing_name(const Program *program, const Operator *node) {
    bool named = node->kind != OPERATOR_CODE || annotation_find(node->annotations, "Name");
    return named ? operator_name(program, node) : node->definition->name;
}

static void note_firing(Node *node, uint32_t port, Item item) {
    Player *player = (Player *)node->engine;
    const Program *program = player->engine.program;
    Firing firing = {firing_name(program, node->written), program->queues.items[node->written->inputs.items[port]].name,
                     item_text(player->arena, node_input_type(node, port), item)};
    if (node->written->kind != OPERATOR_SINK) VECTOR_PUSH(player->arena, &player->outcome.trace, firing);
}

static bool shares_variable(const Graph *graph, const Operator *node) {
    FOR_EACH(other, graph->program->operators) {
        FOR_EACH(theirs, other->variables) {
            FOR_EACH(own, node->variables)
                if (other != node && *own == *theirs && !graph->constant[*own]) return true;
        }
    }
    return false;
}

static bool races(const Graph *graph, const Component *component) {
    FOR_EACH(member, component->members) {
        const Operator *node = &graph->program->operators.items[*member];
        if (node->kind == OPERATOR_MERGE_ANY || (component->cyclic && shares_variable(graph, node))) return true;
    }
    return false;
}

typedef VECTOR(Reader) Steps;

// A step that commutes with all the others is no choice, and is taken at once.
static Steps possible_steps(Player *player, const Component *component) {
    Engine *engine = &player->engine;
    Steps steps = {0};
    FOR_EACH(member, component->members) {
        const Node *node = &engine->nodes[*member];
        for (uint32_t port = 0; port < node->written->inputs.count; port++) {
            if (!node->inboxes[port].count) continue;
            bool commutes = node->written->inputs.count == 1 && !shares_variable(engine->graph, node->written);
            if (commutes) steps.count = 0;
            VECTOR_PUSH(&engine->lasting, &steps, (Reader){*member, port});
            if (commutes) return steps;
        }
    }
    return steps;
}

static Reader choose(Player *player, Steps steps) {
    if (steps.count == 1) return steps.items[0];
    Replay *replay = player->replay;
    FOR_EACH(step, steps) replay->raced[step->node] = true;
    if (player->choices_made == replay->choices.count)
        VECTOR_PUSH(replay->graph->program->arena, &replay->choices, (Choice){0, steps.count});
    return steps.items[replay->choices.items[player->choices_made++].taken];
}

static bool take_freely(Player *player, const Component *component) {
    Steps steps;
    for (uint32_t taken = 0; (steps = possible_steps(player, component)).count; taken++) {
        if (taken == RACING_STEPS_MAX) {
            player->outcome.failure = arena_format(player->arena, "still going after %d firings", RACING_STEPS_MAX);
            return false;
        }
        Reader step = choose(player, steps);
        if (!node_take_next(&player->engine.nodes[step.node], step.port)) return false;
    }
    return true;
}

static bool run_racing(Player *player, const Component *component) {
    Engine *engine = &player->engine;
    engine->origin = 0;
    FOR_EACH(member, component->members)
        if (!node_run_step(&engine->nodes[*member], engine->nodes[*member].behaviour->start)) return false;
    if (!take_freely(player, component)) return false;
    FOR_EACH(member, component->members) {
        engine->origin = component->early ? player->replay->recording->early_end : player->replay->recording->end;
        if (!node_run_step(&engine->nodes[*member], engine->nodes[*member].behaviour->end) ||
            !take_freely(player, component))
            return false;
    }
    return true;
}

// An inbox, and the items that have yet to reach it.
typedef struct Backlog {
    Ring *inbox;
    Ring items;
} Backlog;

// Gives the component its items tick by tick, as a run does.
static bool run_in_order(Player *player, const Component *component) {
    Engine *engine = &player->engine;
    const Recording *recording = player->replay->recording;
    VECTOR(Backlog) backlogs = {0};
    FOR_EACH(member, component->members) {
        Node *node = &engine->nodes[*member];
        for (Ring *inbox = node->inboxes; inbox < node->inboxes + node->written->inputs.count; inbox++) {
            VECTOR_PUSH(&engine->lasting, &backlogs, (Backlog){inbox, *inbox});
            *inbox = (Ring){0};
        }
    }
    for (uint64_t tick = 0; tick <= recording->end; tick++) {
        FOR_EACH(backlog, backlogs)
            while (backlog->items.count && line_at(&backlog->items, 0)->origin <= tick)
                line_push(engine, backlog->inbox, line_take(&backlog->items));
        player->block.kind = tick == 0 ? BLOCK_START : tick == recording->end ? BLOCK_END : BLOCK_ROWS;
        player->block.ends_early = tick == recording->early_end;
        engine->origin = tick;
        if (!engine_take_turn(engine, component)) return false;
    }
    return true;
}

static void deliver_inputs(Engine *engine, const Recording *recording) {
    FOR_EACH(delivery, recording->deliveries) {
        engine->origin = delivery->item.origin;
        for (Node *node = engine->nodes; node < engine->nodes + engine->program->operators.count; node++)
            if (node->written->kind == OPERATOR_SOURCE && node->written->endpoint == delivery->input)
                node_send(node, 0, delivery->item);
    }
}

static void note_outcome(Player *player) {
    const Block *block = &player->block;
    Outcome *outcome = &player->outcome;
    if (block->rejects.count) outcome->failure = arena_string(player->arena, text_of(block->rejects.items[0].reason));
    if (!outcome->failure && block->failure.tick != TICK_NONE)
        outcome->failure =
            arena_format(player->arena, "%s, in %s", block->failure.reason, block->failure.operator_name);
    outcome->outputs = ARENA_ARRAY(player->arena, Text, player->engine.program->outputs.count);
    for (uint32_t i = 0; !outcome->failure && i < player->engine.program->outputs.count; i++)
        outcome->outputs[i] = arena_text(player->arena, buffer_text(&block->pages[i].text));
}

Outcome replay_run(Replay *replay, Arena *arena, bool traced) {
    const Program *program = replay->graph->program;
    Tally tally = {.queue_rows = ARENA_ARRAY(arena, uint64_t, program->queues.count)};
    Player player = {{program, replay->graph, replay->surroundings, .tally = &tally}, .replay = replay, .arena = arena};
    Engine *engine = &player.engine;
    engine_prepare(engine);
    // Backlogs hold items that a collection would not find.
    engine->heap_limit = SIZE_MAX;
    engine->block = &player.block;
    engine->observe = traced ? note_firing : NULL;
    block_initialize(&player.block, program->inputs.count, program->outputs.count);
    deliver_inputs(engine, replay->recording);
    FOR_EACH(component, replay->graph->components)
        if (!(races(replay->graph, component) ? run_racing : run_in_order)(&player, component)) break;
    note_outcome(&player);
    block_free(&player.block, program->inputs.count, program->outputs.count);
    engine_free(engine);
    return player.outcome;
}
