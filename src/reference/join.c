// The join template. An arrival is tried against every row in the other side's window.
#include "reference/windows.h"

enum { SIDE_COUNT = 2 };

static void prepare(Node *node) {
    const Join *join = node->written->join;
    Windows **sides = node->state = ARENA_ARRAY(&node->engine->lasting, Windows *, SIDE_COUNT);
    for (uint32_t port = 0; port < SIDE_COUNT; port++)
        sides[port] = windows_create((Windows){.node = node,
                                               .scope = join->scope,
                                               .port = port,
                                               .policies = join->sides[port].window,
                                               .keys = join->sides[port].keys});
}

static Windows *side(const Node *node, uint32_t port) { return ((Windows **)node->state)[port]; }

static bool leave(Node *node, uint32_t port, HeldList rows) {
    const Join *join = node->written->join;
    if (!join->sides[port].unmatched) return true;
    Frame frame = frame_create(&node->engine->interpreter, join->scope);
    FOR_EACH(held, rows) {
        frame.locals[port].value = (void *)(*held)->row;
        if (!(*held)->matched && !node_yield(node, &frame, join->sides[port].unmatched)) return false;
    }
    return true;
}

static bool try_pair(Node *node, uint32_t port, Held *arrival, Held *other) {
    const Join *join = node->written->join;
    if (value_compare(side(node, port)->key_type, arrival->key, other->key) != 0) return true;
    Frame frame = node_frame(node, join->scope, port, arrival->row);
    frame.locals[1 - port].value = (void *)other->row;
    if (join->condition) {
        const bool *holds = evaluate(&frame, join->condition);
        if (!holds || !*holds) return holds != NULL;
    }
    arrival->matched = other->matched = true;
    return node_yield(node, &frame, join->yield);
}

static bool pair(Node *node, uint32_t port, Held *arrival) {
    const Holding *others = windows_find(side(node, 1 - port), arrival->key);
    uint32_t mark = node->engine->interpreter.temporary_count;
    for (uint32_t i = 0; others && i < others->rows.count; i++) {
        if (!try_pair(node, port, arrival, *holding_at(others, i))) return false;
        node->engine->interpreter.temporary_count = mark;
    }
    if (arrival->matched) node_punctuate(node, 0);
    return true;
}

static bool take(Node *node, uint32_t port, Item item) {
    if (item.kind == ITEM_PUNCTUATION) return true;
    Windows *windows = side(node, port);
    Held *held = windows_admit(windows, item.row);
    if (!held) return false;
    if (windows->policies.size.kind == POLICY_COUNT && windows->policies.size.amount == 0)
        return pair(node, port, held) && leave(node, port, (HeldList){&held, 1, 1});
    Holding *holding = windows_open(windows, held->key);
    if (!leave(node, port, holding_make_room(windows, holding, held)) || !pair(node, port, held)) return false;
    holding_add(windows, holding, held);
    return true;
}

static bool watch_clock(Node *node) {
    return leave(node, 0, windows_expire(side(node, 0))) && leave(node, 1, windows_expire(side(node, 1)));
}

static bool end(Node *node) {
    for (uint32_t port = 0; port < SIDE_COUNT; port++) {
        HeldList rows = windows_all_rows(side(node, port));
        side(node, port)->holdings = (Map){0};
        if (!leave(node, port, rows)) return false;
    }
    return true;
}

static void relocate(Node *node) {
    for (uint32_t port = 0; port < SIDE_COUNT; port++) windows_relocate(side(node, port));
}

const Behaviour behaviour_join = {
    .prepare = prepare, .clock = watch_clock, .take = take, .end = end, .relocate = relocate};
