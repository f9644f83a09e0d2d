// Operators by time. Every item waits here, marked with its instant, until nothing that precedes it can still arrive.
#include "reference/engine.h"

struct Timetable {
    Ring *items, *times; // For each input: its rows and punctuation; and its progress.
    int64_t *had;        // For each input, its greatest progress.
};

Timetable *timetable_create(Node *node) {
    Arena *lasting = &node->engine->lasting;
    uint32_t count = node->written->inputs.count;
    Timetable *timetable = ARENA_NEW(lasting, Timetable);
    *timetable = (Timetable){ARENA_ARRAY(lasting, Ring, count), ARENA_ARRAY(lasting, Ring, count),
                             ARENA_ARRAY(lasting, int64_t, count)};
    for (uint32_t port = 0; port < count; port++) timetable->had[port] = INT64_MIN;
    return timetable;
}

void timetable_relocate(Node *node) {
    for (uint32_t port = 0; port < node->written->inputs.count; port++)
        line_relocate(node->engine, &node->timetable->items[port], node_input_type(node, port));
}

void timetable_collect(Node *node) {
    Timetable *timetable = node->timetable;
    for (uint32_t port = 0; port < node->written->inputs.count; port++) {
        while (node->inboxes[port].count) {
            Item item = line_take(&node->inboxes[port]);
            if (item.kind != ITEM_PROGRESS) {
                item.time = timetable->had[port];
                line_push(node->engine, &timetable->items[port], item);
            } else if (item.time > timetable->had[port]) {
                timetable->had[port] = item.time;
                line_push(node->engine, &timetable->times[port], item);
            }
        }
    }
}

// Progress is due as an item of the first port would be.
static bool is_due(const Node *node, uint32_t port, int64_t instant) {
    for (uint32_t other = 0; other < node->written->inputs.count; other++) {
        int64_t had = node->timetable->had[other];
        if (other < port ? had <= instant : had < instant) return false;
    }
    return true;
}

// The line whose first item is of the least instant, ties to the earliest; NULL if all are empty.
static Ring *earliest(Ring *lines, uint32_t count) {
    Ring *best = NULL;
    for (Ring *line = lines; line < lines + count; line++)
        if (line->count && (!best || line_at(line, 0)->time < line_at(best, 0)->time)) best = line;
    return best;
}

// A time that several ports have had comes out several times, and the operator ignores the repeats.
bool timetable_next(Node *node, bool last, uint32_t *port, Item *item) {
    Timetable *timetable = node->timetable;
    uint32_t count = node->written->inputs.count;
    Ring *items = earliest(timetable->items, count), *times = earliest(timetable->times, count);
    bool ticks = times && (!items || line_at(times, 0)->time <= line_at(items, 0)->time);
    Ring *line = ticks ? times : items;
    if (!line) return false;
    *port = ticks ? 0 : (uint32_t)(items - timetable->items);
    if (!last && !is_due(node, *port, line_at(line, 0)->time)) return false;
    *item = line_take(line);
    return true;
}
