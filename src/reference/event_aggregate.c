// Aggregates in event time. A row is held once for each of its open windows, marked with that window's bounds.
#include "reference/folds.h"

static void prepare(Node *node) {
    Window policies = node->written->aggregate->window;
    policies.per_key = policies.size.kind == POLICY_SESSION;
    Windows *windows = node->state = folds_windows(node, policies);
    windows->earliest_end = END_OF_TIME;
}

static void hold(Windows *windows, Held held, int64_t start, int64_t end) {
    held.start = start;
    held.end = end;
    holding_add(windows, windows_open(windows, held.key), arena_copy(&windows->node->engine->heap, &held, sizeof held));
    if (end < windows->earliest_end) windows->earliest_end = end;
}

static bool fail_on_bounds(const Windows *windows) {
    return interpreter_fail(&windows->node->engine->interpreter, windows->policies.size.measure->span,
                            REASON_WINDOW_BOUNDS);
}

static bool take_in_span(Windows *windows, const Held *held) {
    if (held->end > windows->node->progress[0]) {
        hold(windows, *held, held->size_measure.integer, held->end);
    } else {
        node_late(windows->node);
    }
    return true;
}

static bool take_in_hops(Windows *windows, const Held *held) {
    Int128 time = held->size_measure.integer, step = windows->policies.size.step, size = windows->policies.size.amount;
    Int128 last = time - (time % step + step) % step;
    if (last + size > time && last + size <= windows->node->progress[0]) node_late(windows->node);
    for (Int128 start = last; start + size > time; start -= step) {
        if (start < INT64_MIN || start + size > INT64_MAX) return fail_on_bounds(windows);
        if (start + size > windows->node->progress[0]) hold(windows, *held, (int64_t)start, (int64_t)(start + size));
    }
    return true;
}

static bool take_in_session(Windows *windows, const Held *held) {
    int64_t time = held->size_measure.integer, until;
    if (__builtin_add_overflow(time, windows->policies.size.amount, &until)) return fail_on_bounds(windows);
    const Holding *holding = windows_find(windows, held->key);
    int64_t start = time, end = until;
    for (uint32_t i = 0; holding && i < holding->rows.count; i++) {
        const Held *other = *holding_at(holding, i);
        if (other->start >= until || other->end <= time) continue;
        if (other->start < start) start = other->start;
        if (other->end > end) end = other->end;
    }
    if (end <= windows->node->progress[0]) {
        node_late(windows->node);
        return true;
    }
    for (uint32_t i = 0; holding && i < holding->rows.count; i++) {
        Held *other = *holding_at(holding, i);
        if (other->start < start || other->end > end) continue;
        other->start = start;
        other->end = end;
    }
    hold(windows, *held, start, end);
    return true;
}

static bool take(Node *node, uint32_t port, Item item) {
    (void)port;
    if (!item.row) return true;
    Windows *windows = node->state;
    const Held *held = windows_admit(windows, item.row);
    if (!held) return false;
    switch (windows->policies.size.kind) {
    case POLICY_SPAN: return take_in_span(windows, held);
    case POLICY_HOP: return take_in_hops(windows, held);
    default: return take_in_session(windows, held);
    }
}

// Moves to `due` the rows whose windows end by this time.
static void take_due(Windows *windows, Holding *holding, int64_t now, HeldList *due) {
    const void *key = (*holding_at(holding, 0))->key;
    for (uint32_t left = holding->rows.count; left > 0; left--) {
        Held *held = *holding_at(holding, 0);
        ring_drop_first(&holding->rows);
        if (held->end <= now) {
            VECTOR_PUSH(&windows->node->engine->heap, due, held);
        } else {
            holding_add(windows, holding, held);
            if (held->end < windows->earliest_end) windows->earliest_end = held->end;
        }
    }
    if (!holding->rows.count) windows_close(windows, key);
}

static int closing_order(const void *left, const void *right) {
    const Held *first = *(Held *const *)left, *second = *(Held *const *)right;
    if (first->end != second->end) return first->end < second->end ? -1 : 1;
    if (first->start != second->start) return first->start < second->start ? -1 : 1;
    return (first->serial > second->serial) - (first->serial < second->serial);
}

static bool yield_window(Windows *windows, HeldList rows) {
    Groups groups = windows_group(windows, rows);
    FOR_EACH(group, groups) {
        const void *row =
            folds_row(windows, *group, (FoldSetting){.start = rows.items[0]->start, .end = rows.items[0]->end});
        if (!row) return false;
        node_pass(windows->node, 0, ITEM_ROW, row);
    }
    return true;
}

static bool close_windows(Node *node, uint32_t port, int64_t now) {
    (void)port;
    Windows *windows = node->state;
    if (now < windows->earliest_end) return true;
    windows->earliest_end = END_OF_TIME;
    HeldList due = {0};
    Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(windows, &index));) take_due(windows, holding, now, &due);
    items_sort(due.items, due.count, sizeof(Held *), closing_order);
    for (uint32_t first = 0, next = 0; first < due.count; first = next) {
        const Held *model = due.items[first];
        while (next < due.count && due.items[next]->start == model->start && due.items[next]->end == model->end) next++;
        if (!yield_window(windows, (HeldList){due.items + first, next - first, 0})) return false;
    }
    return true;
}

static bool end(Node *node) { return close_windows(node, 0, END_OF_TIME); }

const Behaviour behaviour_event_aggregate = {
    .prepare = prepare, .take = take, .progress = close_windows, .end = end, .relocate = node_relocate_windows};
