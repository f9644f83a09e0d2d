// The sort template.
#include "reference/windows.h"

#include <stdlib.h>

static void prepare(Node *node) {
    const Sort *sort = node->written->sort;
    ExpressionList values = {0};
    FOR_EACH(key, sort->order) VECTOR_PUSH(&node->engine->lasting, &values, key->value);
    node->state = windows_create(
        (Windows){.node = node, .scope = sort->scope, .policies = sort->window, .keys = sort->keys, .values = values});
}

static bool slides(const Node *node) { return node->written->sort->window.slide.kind != POLICY_NONE; }

// Of two Held pointers. On a tie the older comes first.
static int compare_rows(const void *left, const void *right, void *data) {
    const Node *node = data;
    const Type *tuple = ((const Windows *)node->state)->values_type;
    const Held *first = *(Held *const *)left, *second = *(Held *const *)right;
    for (uint32_t i = 0; i < tuple->count; i++) {
        int order = value_compare(tuple->fields[i].type, record_field(tuple, first->values, i),
                                  record_field(tuple, second->values, i));
        if (order) return (order < 0) == node->written->sort->order.items[i].descending ? 1 : -1;
    }
    return (first->serial > second->serial) - (first->serial < second->serial);
}

static void emit_in_order(Node *node, HeldList rows) {
    if (rows.count) qsort_r(rows.items, rows.count, sizeof(Held *), compare_rows, node);
    FOR_EACH(held, rows) node_pass(node, 0, ITEM_ROW, (*held)->row);
}

static bool fire(Node *node, HeldList rows) {
    Groups groups = windows_group(node->state, rows);
    FOR_EACH(group, groups) emit_in_order(node, *group);
    node_punctuate(node, 0);
    return true;
}

// The oldest row takes the place of the least: rows carry their age with them.
static void push_out_least(Node *node, Holding *holding) {
    Held **least = holding_at(holding, 0);
    for (uint32_t i = 1; i < holding->rows.count; i++)
        if (compare_rows(holding_at(holding, i), least, node) < 0) least = holding_at(holding, i);
    node_pass(node, 0, ITEM_ROW, (*least)->row);
    *least = *holding_at(holding, 0);
    ring_drop_first(&holding->rows);
}

static bool take(Node *node, uint32_t port, Item item) {
    (void)port;
    Windows *windows = node->state;
    if (!slides(node)) return windows_take(windows, item, fire);
    if (item.kind == ITEM_PUNCTUATION) return true;
    Held *held = windows_admit(windows, item.row);
    if (!held) return false;
    Holding *holding = windows_open(windows, held->key);
    if (holding->rows.count == windows->policies.size.amount) push_out_least(node, holding);
    holding_add(windows, holding, held);
    return true;
}

static bool watch_clock(Node *node) { return slides(node) || windows_watch_clock(node->state, fire); }

static bool end(Node *node) {
    if (!slides(node)) {
        windows_count_left_over(node->state);
        return true;
    }
    const Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(node->state, &index));)
        emit_in_order(node, holding_rows(node->state, holding));
    ((Windows *)node->state)->holdings = (Map){0};
    return true;
}

const Behaviour behaviour_sort = {
    .prepare = prepare, .clock = watch_clock, .take = take, .end = end, .relocate = node_relocate_windows};
