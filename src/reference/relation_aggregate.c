// The aggregate template, with the windows `all`, `changes` and `probe`. Each group has a Holding, whose `rows_taken`
// counts the rows that are in it now.
#include "reference/folds.h"

typedef struct Relation {
    Windows *windows;
    const Type *shown_type, *touched_type;
    Map shown;   // For each key, the row that `changes` last yielded.
    Map touched; // The keys that have had an item since.
    bool begun;  // The first instant has begun.
} Relation;

static const Window *window_of(const Node *node) { return &node->written->aggregate->window; }

static bool has_lasting_group(const Node *node) {
    return window_of(node)->eager && node->written->aggregate->keys.count == 0;
}

static void prepare(Node *node) {
    Types *types = &node->engine->interpreter.types;
    Relation *relation = node->state = ARENA_NEW(&node->engine->lasting, Relation);
    relation->windows = folds_windows(node, (Window){.per_key = true});
    relation->shown_type = type_map(types, relation->windows->key_type, node->written->aggregate->yield->type);
    relation->touched_type = type_map(types, relation->windows->key_type, &type_bool);
}

static void relocate(Node *node) {
    Relation *relation = node->state;
    windows_relocate(relation->windows);
    value_relocate(&node->engine->heap, relation->shown_type, &relation->shown);
    value_relocate(&node->engine->heap, relation->touched_type, &relation->touched);
}

static const void *row_for(const Windows *windows, const Holding *holding, const void *probe) {
    return folds_row(windows, holding ? holding_rows(windows, holding) : (HeldList){0}, (FoldSetting){.probe = probe});
}

static bool yield(Node *node, const Holding *holding, const void *probe) {
    const void *row = row_for(((Relation *)node->state)->windows, holding, probe);
    if (row) node_pass(node, 0, ITEM_ROW, row);
    return row != NULL;
}

static void touch(Node *node, const void *key) {
    Relation *relation = node->state;
    if (window_of(node)->size.kind == POLICY_CHANGES)
        map_place(&node->engine->heap, &relation->touched, relation->touched_type, key, false);
}

// With no `retracted`, the oldest row goes.
static void retract(Node *node, const void *key, const Held *retracted) {
    Windows *windows = ((Relation *)node->state)->windows;
    Holding *holding = windows_find(windows, key);
    if (!holding) return;
    touch(node, key);
    if (retracted) {
        HeldList rows = holding_rows(windows, holding);
        folds_retract(windows, rows, retracted);
        holding->rows.count = 0;
        FOR_EACH(held, rows)
            if (folds_see(windows, *held)) holding_add(windows, holding, *held);
    } else {
        ring_drop_first(&holding->rows);
    }
    if (--holding->rows_taken == 0) windows_close(windows, key);
}

static bool take(Node *node, uint32_t port, Item item) {
    (void)port;
    if (item.kind == ITEM_PUNCTUATION) return true;
    Windows *windows = ((Relation *)node->state)->windows;
    Frame frame = node_frame(node, windows->scope, 0, item.row);
    Held held = {.row = item.row, .key = evaluate_tuple(&frame, windows->keys, windows->key_type)};
    if (!held.key) return false;
    bool retracts = item.kind == ITEM_RETRACTION, fifo = window_of(node)->fifo;
    if (!retracts && window_of(node)->size.kind == POLICY_PROBE) {
        const bool *asks = evaluate(&frame, window_of(node)->size.measure);
        if (!asks || *asks) return asks && yield(node, windows_find(windows, held.key), item.row);
    }
    if (!retracts || !fifo) held.values = folds_sample(windows, &frame);
    if (!held.values && !(retracts && fifo)) return false;
    if (retracts) {
        retract(node, held.key, fifo ? NULL : &held);
        return true;
    }
    touch(node, held.key);
    Holding *holding = windows_open(windows, held.key);
    holding_add(windows, holding, arena_copy(&node->engine->heap, &held, sizeof held));
    holding->rows_taken++;
    return true;
}

static bool yield_change(Node *node, const void *key) {
    Relation *relation = node->state;
    Arena *heap = &node->engine->heap;
    const Type *type = relation->shown_type;
    const Holding *holding = windows_find(relation->windows, key);
    bool exists = holding || has_lasting_group(node);
    const void *row = exists ? row_for(relation->windows, holding, NULL) : NULL;
    if (exists && !row) return false;
    const void *shown = map_find(&relation->shown, type, key);
    if (shown && row && value_compare(type->element, entry_value(type, shown), row) == 0) return true;
    if (shown) node_emit(node, 0, ITEM_RETRACTION, entry_value(type, shown));
    map_remove(heap, &relation->shown, type, key);
    if (!row) return true;
    store(&node->engine->interpreter, type->element, map_place(heap, &relation->shown, type, key, false), row);
    node_pass(node, 0, ITEM_ROW, row);
    return true;
}

static bool yield_changes(Node *node) {
    Relation *relation = node->state;
    const Type *type = relation->touched_type;
    if (relation->begun && has_lasting_group(node)) touch(node, &(char){0});
    for (uint32_t i = 0; i < relation->touched.used; i++)
        if (!yield_change(node, entry_key(type, map_entry(&relation->touched, type, i)))) return false;
    relation->touched = (Map){0};
    relation->begun = true;
    return true;
}

static bool progress(Node *node, uint32_t port, int64_t now) {
    (void)port;
    (void)now;
    return window_of(node)->size.kind != POLICY_CHANGES || yield_changes(node);
}

static bool end(Node *node) {
    Relation *relation = node->state;
    relation->begun = true;
    if (window_of(node)->size.kind != POLICY_ALL) return progress(node, 0, END_OF_TIME);
    if (has_lasting_group(node) && relation->windows->holdings.count == 0) return yield(node, NULL, NULL);
    const Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(relation->windows, &index));)
        if (!yield(node, holding, NULL)) return false;
    return true;
}

const Behaviour behaviour_relation_aggregate = {
    .prepare = prepare, .take = take, .progress = progress, .end = end, .relocate = relocate};
