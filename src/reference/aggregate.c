// The aggregate template, with windows that tumble or slide.
#include "reference/folds.h"

static void prepare(Node *node) { node->state = folds_windows(node, node->written->aggregate->window); }

static bool fire(Node *node, HeldList rows) {
    Groups groups = windows_group(node->state, rows);
    FOR_EACH(group, groups) {
        const void *row = folds_row(node->state, *group, (FoldSetting){0});
        if (!row) return false;
        node_pass(node, 0, ITEM_ROW, row);
    }
    node_punctuate(node, 0);
    return true;
}

static bool take(Node *node, uint32_t port, Item item) {
    (void)port;
    return windows_take(node->state, item, fire);
}

static bool watch_clock(Node *node) { return windows_watch_clock(node->state, fire); }

static bool end(Node *node) {
    windows_count_left_over(node->state);
    return true;
}

const Behaviour behaviour_aggregate = {
    .prepare = prepare, .clock = watch_clock, .take = take, .end = end, .relocate = node_relocate_windows};
