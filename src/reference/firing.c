// When windows fire: the table of policies in docs/river.md, column by column. Also the `window` template, which
// only marks those moments.
#include "reference/windows.h"

static bool tumbles(const Windows *windows) { return windows->policies.slide.kind == POLICY_NONE; }

static bool tumble_one(Windows *windows, const void *key, Firing fire) {
    HeldList rows = holding_rows(windows, windows_open(windows, key));
    windows_close(windows, key);
    return fire(windows->node, rows);
}

static bool tumble_all(Windows *windows, Firing fire) {
    HeldList rows = windows_all_rows(windows);
    windows->holdings = (Map){0};
    return fire(windows->node, rows);
}

static bool take_tumbling(Windows *windows, Held *held, Firing fire) {
    Policy size = windows->policies.size;
    Holding *holding = windows_find(windows, held->key);
    if (size.kind == POLICY_DELTA && holding &&
        measure_exceeds(size, held->size_measure, (*holding_at(holding, 0))->size_measure) &&
        !tumble_one(windows, held->key, fire))
        return false;
    holding = windows_open(windows, held->key);
    holding_add(windows, holding, held);
    return size.kind != POLICY_COUNT || holding->rows.count < size.amount || tumble_one(windows, held->key, fire);
}

static bool has_filled(const Windows *windows, const Holding *holding) {
    Policy size = windows->policies.size;
    if (windows->policies.eager) return true;
    return size.kind == POLICY_TIME ? windows->node->engine->interpreter.context.clock >= size.amount : holding->filled;
}

static bool slide_one(Windows *windows, const Holding *holding, Firing fire) {
    return !has_filled(windows, holding) || fire(windows->node, holding_rows(windows, holding));
}

static bool take_sliding(Windows *windows, Held *held, Firing fire) {
    Policy size = windows->policies.size, slide = windows->policies.slide;
    Holding *holding = windows_open(windows, held->key);
    if (holding->rows_taken++ == 0) holding->slid_at = held->slide_measure;
    if (slide.kind == POLICY_DELTA && measure_exceeds(slide, held->slide_measure, holding->slid_at)) {
        holding->slid_at = held->slide_measure;
        if (!slide_one(windows, holding, fire)) return false;
    }
    if (holding_make_room(windows, holding, held).count) holding->filled = true;
    holding_add(windows, holding, held);
    if (size.kind == POLICY_COUNT && holding->rows.count == size.amount) holding->filled = true;
    if (slide.kind != POLICY_COUNT || holding->rows_taken % (uint64_t)slide.amount) return true;
    return slide_one(windows, holding, fire);
}

bool windows_take(Windows *windows, Item item, Firing fire) {
    if (item.kind == ITEM_PUNCTUATION)
        return windows->policies.size.kind != POLICY_PUNCTUATION || tumble_all(windows, fire);
    Held *held = windows_admit(windows, item.row);
    return held && (tumbles(windows) ? take_tumbling : take_sliding)(windows, held, fire);
}

bool windows_watch_clock(Windows *windows, Firing fire) {
    if (tumbles(windows)) return !windows_period_passed(windows, windows->policies.size) || tumble_all(windows, fire);
    windows_expire(windows);
    return !windows_period_passed(windows, windows->policies.slide) || fire(windows->node, windows_all_rows(windows));
}

void windows_count_left_over(const Windows *windows) {
    const Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(windows, &index));)
        if (tumbles(windows) || !has_filled(windows, holding))
            windows->node->engine->interpreter.context.rows_left +=
                (uint64_t)holding->rows.count * operator_sharers(windows->node->written);
}

static void prepare_mark(Node *node) {
    const Router *router = node->written->router;
    node->state = windows_create((Windows){.node = node, .scope = router->scope, .policies = {.size = router->policy}});
}

static bool mark(Node *node, HeldList rows) {
    (void)rows;
    node_punctuate(node, 0);
    return true;
}

// A count fires after its row is passed on; the others fire before.
static bool take_marking(Node *node, uint32_t port, Item item) {
    (void)port;
    bool counts = node->written->router->policy.kind == POLICY_COUNT;
    if (item.row && counts) node_pass(node, 0, item.kind, item.row);
    if (!windows_take(node->state, item, mark)) return false;
    if (item.row && !counts) node_pass(node, 0, item.kind, item.row);
    return true;
}

static bool mark_by_clock(Node *node) { return windows_watch_clock(node->state, mark); }

void node_relocate_windows(Node *node) { windows_relocate(node->state); }

const Behaviour behaviour_mark = {
    .prepare = prepare_mark, .clock = mark_by_clock, .take = take_marking, .relocate = node_relocate_windows};
