// The operators that only send items on: sinks, merges, splits, and the user's C.
#include "reference/engine.h"

static bool write_row(Node *node, uint32_t port, Item item) {
    (void)port;
    if (item.kind == ITEM_PUNCTUATION) return true;
    Engine *engine = node->engine;
    const Sink *sink = engine->surroundings->sinks[node->written->endpoint];
    Page *page = &engine->block->pages[node->written->endpoint];
    sink->encode(sink, &engine->interpreter.context, item.row, item.kind, &page->text);
    page_end_row(page, engine->tick);
    return true;
}

const Behaviour behaviour_sink = {.take = write_row};

static bool pass(Node *node, uint32_t port, Item item) {
    (void)port;
    node_send(node, 0, item);
    return true;
}

const Behaviour behaviour_pass = {.take = pass};

// All of a tick's items take one lane, so their origins need not differ.
static bool split_by_block(Node *node, uint32_t port, Item item) {
    (void)port;
    node->engine->origin = 0;
    node_send(node, (uint32_t)(node->engine->row_number % node->written->outputs.count), item);
    return true;
}

const Behaviour behaviour_split_blocks = {.take = split_by_block};

static void prepare_counter(Node *node) { node->state = ARENA_NEW(&node->engine->lasting, uint64_t); }

static bool split_by_key(Node *node, uint32_t port, Item item) {
    (void)port;
    const Router *router = node->written->router;
    uint64_t *items_seen = node->state, hash = 0;
    if (item.row) {
        Frame frame = node_frame(node, router->scope, 0, item.row);
        FOR_EACH(key, router->keys) {
            const void *value = evaluate(&frame, *key);
            if (!value) return false;
            hash = hash_join(hash, value_hash((*key)->type, value));
        }
    }
    node->engine->origin = ++*items_seen;
    node_send(node, hash_partition(hash, node->written->outputs.count), item);
    return true;
}

const Behaviour behaviour_split_keys = {.prepare = prepare_counter, .take = split_by_key};

// The lanes have all had their turns, and each has its items in order.
static bool gather(Node *node) {
    for (;;) {
        Ring *earliest = NULL;
        for (Ring *inbox = node->inboxes; inbox < node->inboxes + node->written->inputs.count; inbox++)
            if (inbox->count && (!earliest || line_at(inbox, 0)->origin < line_at(earliest, 0)->origin))
                earliest = inbox;
        if (!earliest) return true;
        pass(node, 0, line_take(earliest));
    }
}

const Behaviour behaviour_gather = {.take_all = gather};

static bool fire_foreign(Node *node, ForeignEvent event, uint32_t port, const void *row) {
    Engine *engine = node->engine;
    ForeignResult result;
    if (!foreign_fire(engine->foreigns[node - engine->nodes], &engine->interpreter.context, event, port, row, &result))
        return interpreter_blame(&engine->interpreter, node->written->span);
    for (uint32_t i = 0; i < result.count; i++) {
        ForeignItem item = result.items[i];
        node_pass(node, item.port, item.row ? ITEM_ROW : ITEM_PUNCTUATION, item.row);
    }
    return true;
}

static bool start_foreign(Node *node) { return fire_foreign(node, FOREIGN_START, 0, NULL); }

static bool give_foreign(Node *node, uint32_t port, Item item) {
    return fire_foreign(node, item.row ? FOREIGN_ROW : FOREIGN_PUNCTUATION, port, item.row);
}

static bool end_foreign(Node *node) { return fire_foreign(node, FOREIGN_END, 0, NULL); }

const Behaviour behaviour_external = {.start = start_foreign, .take = give_foreign, .end = end_foreign};
