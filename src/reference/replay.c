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

static bool races(const Graph *graph, const Component *component) {
    FOR_EACH(member, component->members) {
        const Operator *node = &graph->program->operators.items[*member];
        if (node->kind == OPERATOR_MERGE_ANY || graph->locks_held[*member].count) return true;
    }
    return false;
}

// The first tick that the run does not finish, for a failure or a halt that is known so far.
static uint64_t horizon(const Block *block) {
    return block->stop_tick < block->failure.tick ? block->stop_tick + 1 : block->failure.tick;
}

static void set_tick(Engine *engine, uint64_t tick) {
    engine->origin = tick;
    engine->tick = (uint32_t)tick;
}

typedef VECTOR(Reader) Steps;

// A step that commutes with all the others is no choice, and is taken at once.
static Steps possible_steps(Player *player, const Component *component) {
    Engine *engine = &player->engine;
    Steps steps = {0};
    FOR_EACH(member, component->members) {
        const Node *node = &engine->nodes[*member];
        for (uint32_t port = 0; port < node->written->inputs.count; port++) {
            if (!node->inboxes[port].count || line_at(&node->inboxes[port], 0)->origin >= horizon(&player->block))
                continue;
            bool commutes = node->written->inputs.count == 1 && !engine->graph->locks_held[*member].count;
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
        Node *node = &player->engine.nodes[step.node];
        set_tick(&player->engine, line_at(&node->inboxes[step.port], 0)->origin);
        if (!node_take_next(node, step.port)) return false;
    }
    return true;
}

static void run_racing(Player *player, const Component *component) {
    Engine *engine = &player->engine;
    set_tick(engine, 0);
    FOR_EACH(member, component->members)
        if (!node_run_step(&engine->nodes[*member], engine->nodes[*member].behaviour->start)) return;
    uint64_t end = component->early ? player->replay->recording->early_end : player->replay->recording->end;
    if (!take_freely(player, component) || end >= horizon(&player->block)) return;
    FOR_EACH(member, component->members) {
        set_tick(engine, end);
        if (!node_run_step(&engine->nodes[*member], engine->nodes[*member].behaviour->end) ||
            !take_freely(player, component))
            return;
    }
}

// An inbox, and the items that have yet to reach it.
typedef struct Backlog {
    Ring *inbox;
    Ring items;
} Backlog;

// Gives the component its items tick by tick, as a run does.
static void run_in_order(Player *player, const Component *component) {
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
    // A race comes to rest only when it is over, so a watch for deadlock must not look sooner.
    bool waits = annotation_find(engine->nodes[component->members.items[0]].written->annotations, "Watch");
    for (uint64_t tick = 0; tick <= recording->end && tick < horizon(&player->block); tick++) {
        FOR_EACH(backlog, backlogs)
            while ((!waits || tick == recording->end) && backlog->items.count &&
                   line_at(&backlog->items, 0)->origin <= tick)
                line_push(engine, backlog->inbox, line_take(&backlog->items));
        player->block.kind = tick == 0 ? BLOCK_START : tick == recording->end ? BLOCK_END : BLOCK_ROWS;
        player->block.ends_early = tick == recording->early_end;
        set_tick(engine, tick);
        if (!engine_take_turn(engine, component)) return;
    }
}

static void deliver_inputs(Engine *engine, const Recording *recording) {
    FOR_EACH(delivery, recording->deliveries) {
        engine->origin = delivery->item.origin;
        for (Node *node = engine->nodes; node < engine->nodes + engine->program->operators.count; node++)
            if (node->written->kind == OPERATOR_SOURCE && node->written->endpoint == delivery->input)
                node_send(node, 0, delivery->item);
    }
}

static Text rows_before(const Page *page, uint64_t tick) {
    const RowEnd *ends = (const void *)page->ends.bytes;
    size_t count = 0;
    while (count < page->ends.length / sizeof *ends && ends[count].tick < tick) count++;
    return count ? (Text){page->text.bytes, ends[count - 1].offset} : text_of("");
}

static void note_outcome(Player *player) {
    const Block *block = &player->block;
    Outcome *outcome = &player->outcome;
    if (block->rejects.count && block->rejects.items[0].tick <= block->stop_tick &&
        block->rejects.items[0].tick <= block->failure.tick)
        outcome->failure = arena_string(player->arena, text_of(block->rejects.items[0].reason));
    if (!outcome->failure && block->failure.tick != TICK_NONE && block->failure.tick <= block->stop_tick)
        outcome->failure =
            arena_format(player->arena, "%s, in %s", block->failure.reason, block->failure.operator_name);
    outcome->outputs = ARENA_ARRAY(player->arena, Text, player->engine.program->outputs.count);
    for (uint32_t i = 0; !outcome->failure && i < player->engine.program->outputs.count; i++)
        outcome->outputs[i] = arena_text(player->arena, rows_before(&block->pages[i], horizon(block)));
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
    // After a failure the others go on, since one of them may fail, or halt, in an earlier tick.
    FOR_EACH(component, replay->graph->components)
        if (!player.outcome.failure && horizon(&player.block) > 0)
            (races(replay->graph, component) ? run_racing : run_in_order)(&player, component);
    note_outcome(&player);
    block_free(&player.block, program->inputs.count, program->outputs.count);
    engine_free(engine);
    return player.outcome;
}
