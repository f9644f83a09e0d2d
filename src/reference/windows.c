// Keeping and evicting windows' rows.
#include "reference/windows.h"

#include <string.h>

Windows *windows_create(Windows given) {
    Engine *engine = given.node->engine;
    Types *types = &engine->interpreter.types;
    given.key_type = tuple_type(&engine->interpreter, given.keys);
    given.values_type = tuple_type(&engine->interpreter, given.values);
    // The map takes a Holding for plain words; windows_relocate moves what they point to.
    given.holdings_type = type_map(types, given.policies.per_key ? given.key_type : type_record(types, NULL, 0),
                                   type_array(types, &type_u64, sizeof(Holding) / sizeof(uint64_t)));
    engine->timed |= given.policies.size.kind == POLICY_TIME || given.policies.slide.kind == POLICY_TIME;
    return arena_copy(&engine->lasting, &given, sizeof given);
}

static Held *relocate_held(const Windows *windows, const Held *old) {
    Engine *engine = windows->node->engine;
    Held *held = arena_copy(&engine->heap, old, sizeof *old);
    held->row = heap_relocate(engine, node_input_type(windows->node, windows->port), old->row);
    held->key = heap_relocate(engine, windows->key_type, old->key);
    held->values = heap_relocate(engine, windows->values_type, old->values);
    return held;
}

void windows_relocate(Windows *windows) {
    value_relocate(&windows->node->engine->heap, windows->holdings_type, &windows->holdings);
    Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(windows, &index));) {
        Holding old = *holding;
        holding->rows = (Ring){0};
        for (uint32_t i = 0; i < old.rows.count; i++)
            holding_add(windows, holding, relocate_held(windows, *holding_at(&old, i)));
    }
}

// Evaluates an i64 or f64, if there is one.
static bool take_number(Frame *frame, const Expression *expression, void *number) {
    if (!expression) return true;
    const void *value = evaluate(frame, expression);
    return value && memcpy(number, value, sizeof(Measure));
}

static bool take_measure(Frame *frame, Policy policy, Measure *measure) {
    return policy.kind == POLICY_PROBE || take_number(frame, policy.measure, measure);
}

Held *windows_admit(Windows *windows, const void *row) {
    Engine *engine = windows->node->engine;
    Frame frame = node_frame(windows->node, windows->scope, windows->port, row);
    Held *held = ARENA_NEW(&engine->heap, Held);
    *held = (Held){.row = row, .serial = windows->arrivals++, .clock = engine->interpreter.context.clock};
    held->key = evaluate_tuple(&frame, windows->keys, windows->key_type);
    if (!held->key || !take_measure(&frame, windows->policies.size, &held->size_measure) ||
        !take_number(&frame, windows->policies.size.end, &held->end) ||
        !take_measure(&frame, windows->policies.slide, &held->slide_measure))
        return NULL;
    held->values = windows->sample ? windows->sample(windows, &frame)
                                   : evaluate_tuple(&frame, windows->values, windows->values_type);
    return held->values ? held : NULL;
}

// Any key will serve as the empty tuple, since nothing of that is compared.
Holding *windows_find(const Windows *windows, const void *key) {
    const void *entry = map_find(&windows->holdings, windows->holdings_type, key);
    return entry ? entry_value(windows->holdings_type, entry) : NULL;
}

Holding *windows_open(Windows *windows, const void *key) {
    return map_place(&windows->node->engine->heap, &windows->holdings, windows->holdings_type, key, false);
}

void windows_close(Windows *windows, const void *key) {
    map_remove(&windows->node->engine->heap, &windows->holdings, windows->holdings_type, key);
}

Holding *windows_next(const Windows *windows, uint32_t *index) {
    while (*index < windows->holdings.used) {
        const void *entry = map_entry(&windows->holdings, windows->holdings_type, (*index)++);
        if (entry_mark(entry)) return entry_value(windows->holdings_type, entry);
    }
    return NULL;
}

void holding_add(const Windows *windows, Holding *holding, Held *held) {
    *(Held **)ring_push(&windows->node->engine->heap, &holding->rows, sizeof(Held *)) = held;
}

static void list_rows(const Windows *windows, const Holding *holding, HeldList *rows) {
    for (uint32_t i = 0; i < holding->rows.count; i++)
        VECTOR_PUSH(&windows->node->engine->heap, rows, *holding_at(holding, i));
}

static int compare_arrivals(const void *left, const void *right) {
    uint64_t first = (*(Held *const *)left)->serial, second = (*(Held *const *)right)->serial;
    return (first > second) - (first < second);
}

static HeldList oldest_first(HeldList rows) {
    items_sort(rows.items, rows.count, sizeof(Held *), compare_arrivals);
    return rows;
}

HeldList holding_rows(const Windows *windows, const Holding *holding) {
    HeldList rows = {0};
    list_rows(windows, holding, &rows);
    return rows;
}

HeldList windows_all_rows(const Windows *windows) {
    HeldList rows = {0};
    const Holding *holding;
    for (uint32_t index = 0; (holding = windows_next(windows, &index));) list_rows(windows, holding, &rows);
    return oldest_first(rows);
}

bool measure_exceeds(Policy policy, Measure later, Measure earlier) {
    if (policy.measure->type->kind == TYPE_FLOAT) return later.real - earlier.real > policy.delta->real;
    return (Int128)later.integer - earlier.integer > policy.delta->integer;
}

static void evict_oldest(const Windows *windows, Holding *holding, HeldList *evicted) {
    VECTOR_PUSH(&windows->node->engine->heap, evicted, *holding_at(holding, 0));
    ring_drop_first(&holding->rows);
}

HeldList holding_make_room(const Windows *windows, Holding *holding, const Held *arriving) {
    Policy size = windows->policies.size;
    HeldList evicted = {0};
    if (size.kind == POLICY_COUNT && holding->rows.count && holding->rows.count == size.amount)
        evict_oldest(windows, holding, &evicted);
    while (size.kind == POLICY_DELTA && holding->rows.count &&
           measure_exceeds(size, arriving->size_measure, (*holding_at(holding, 0))->size_measure))
        evict_oldest(windows, holding, &evicted);
    return evicted;
}

HeldList windows_expire(Windows *windows) {
    Policy size = windows->policies.size, slide = windows->policies.slide;
    int64_t now = windows->node->engine->interpreter.context.clock;
    HeldList evicted = {0};
    Holding *holding;
    for (uint32_t index = 0; size.kind == POLICY_TIME && (holding = windows_next(windows, &index));) {
        while (holding->rows.count && now - (*holding_at(holding, 0))->clock > size.amount) {
            const void *key = (*holding_at(holding, 0))->key;
            evict_oldest(windows, holding, &evicted);
            // An empty window is forgotten, unless it has a slide of its own to remember.
            if (!holding->rows.count && slide.kind != POLICY_COUNT && slide.kind != POLICY_DELTA)
                windows_close(windows, key);
        }
    }
    return oldest_first(evicted);
}

bool windows_period_passed(Windows *windows, Policy policy) {
    if (policy.kind != POLICY_TIME) return false;
    int64_t before = windows->periods_passed;
    windows->periods_passed = windows->node->engine->interpreter.context.clock / policy.amount;
    return windows->periods_passed > before;
}

Groups windows_group(const Windows *windows, HeldList rows) {
    Engine *engine = windows->node->engine;
    const Type *type = type_map(&engine->interpreter.types, windows->key_type, &type_u32);
    Map numbers = {0}; // Of each key's group, from 1.
    Groups groups = {0};
    FOR_EACH(held, rows) {
        uint32_t *number = map_place(&engine->heap, &numbers, type, (*held)->key, false);
        if (*number == 0 || !groups.items) {
            VECTOR_PUSH(&engine->heap, &groups, (HeldList){0});
            *number = groups.count;
        }
        VECTOR_PUSH(&engine->heap, &groups.items[*number - 1], *held);
    }
    return groups;
}
