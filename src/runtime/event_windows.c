// The rarer steps of windows in event time. Opening and closing a pane or a session take O(log n).
#include "runtime/event_windows.h"

#include "support/vector.h"

#include <string.h>

static bool bounds_precede(Turn *turn, const void *left, const void *right) {
    (void)turn;
    const Bounds *first = left, *second = right;
    return first->end != second->end ? first->end < second->end : first->start < second->start;
}

static void bounds_push(Turn *turn, Ring *heap, Bounds bounds) {
    heap_push(turn, heap, sizeof bounds, bounds_precede, &bounds);
}

static Bounds bounds_pop(Turn *turn, Ring *heap) {
    Bounds least;
    heap_pop(turn, heap, sizeof least, bounds_precede, &least);
    return least;
}

typedef struct PaneEntry {
    uint64_t mark;
    Bounds bounds;
    List box;
} PaneEntry;

static uint64_t bounds_hash(Bounds bounds) {
    return hash_join(hash_word((uint64_t)bounds.end), hash_word((uint64_t)bounds.start));
}

// As map_find, which is too slow for input that keeps changing panes.
static PaneEntry *find_pane(const Map *open, Bounds bounds) {
    if (!open->count) return NULL;
    for (uint32_t slot = (uint32_t)bounds_hash(bounds) & open->mask; open->slots[slot];
         slot = (slot + 1) & open->mask) {
        PaneEntry *entry = (PaneEntry *)open->entries + map_slot_entry(open, open->slots[slot]);
        if (entry->mark && entry->bounds.end == bounds.end && entry->bounds.start == bounds.start) return entry;
    }
    return NULL;
}

static Pane *open_pane(Turn *turn, Panes *panes, const Type *type, Bounds bounds) {
    Pane *pane = panes->spare.count ? panes->spare.items : ARENA_NEW(turn->state_arena, Pane);
    panes->spare = (List){0};
    pane->bounds = bounds;
    PaneEntry *entry = map_add(turn->state_arena, &panes->open, type, bounds_hash(bounds));
    entry->bounds = bounds;
    entry->box = (List){pane, 1, 1};
    bounds_push(turn, &panes->order, bounds);
    return pane;
}

Placing panes_enter(Turn *turn, Panes *panes, const Type *type, Hop hop, Bounds bounds) {
    if (bounds.end <= hop.progress) {
        if (!hop.step || bounds.start + hop.size <= hop.progress) return PLACING_LATE;
        bounds.end += ((hop.progress - bounds.end) / hop.step + 1) * hop.step;
    }
    const PaneEntry *entry = find_pane(&panes->open, bounds);
    panes->current = entry ? entry->box.items : open_pane(turn, panes, type, bounds);
    panes->width = 1;
    return entry ? PLACING_OLD : PLACING_NEW;
}

// Windows start at each multiple of the step and end `cut` after each, so a step has up to two panes.
Placing panes_enter_at(Turn *turn, Panes *panes, const Type *type, Hop hop, int64_t time) {
    int64_t offset = time % hop.step, cut = hop.size % hop.step, last_start, first_start, last_end;
    if (offset < 0) offset += hop.step;
    if (offset >= hop.size) return PLACING_NOWHERE;
    int64_t before_last = hop.size - cut - (offset < cut ? 0 : hop.step);
    if (__builtin_sub_overflow(time, offset, &last_start) ||
        __builtin_sub_overflow(last_start, before_last, &first_start) ||
        __builtin_add_overflow(last_start, hop.size, &last_end))
        return PLACING_OVERFLOW;
    Placing placing = panes_enter(turn, panes, type, hop, (Bounds){first_start + hop.size, last_start});
    if (placing == PLACING_LATE) return placing;
    panes->low = offset < cut ? last_start : last_start + cut;
    panes->width = (uint64_t)(offset < cut ? cut : hop.step - cut);
    return placing;
}

Pane *panes_take(Turn *turn, Panes *panes) {
    PaneEntry *entry = find_pane(&panes->open, bounds_pop(turn, &panes->order));
    map_remove_entry(&panes->open, entry);
    panes->width = 0;
    return entry->box.items;
}

void panes_recycle(Panes *panes, const Type *type, Pane *pane) {
    map_clear(&pane->groups, type);
    panes->spare = (List){pane, 1, 1};
}

typedef struct Treap {
    const Sessions *sessions;
    size_t size;
} Treap;

static Session *node_at(Treap treap, uint32_t number) { return sessions_at(treap.sessions, treap.size, number); }
static bool outranks(uint32_t one, uint32_t other) { return hash_word(one) > hash_word(other); }

// The link that a search for this start takes from a node.
static uint32_t *link_towards(Treap treap, uint32_t number, int64_t start) {
    Session *node = node_at(treap, number);
    return start < node->start ? &node->earlier : &node->later;
}

static void treap_insert(Treap treap, uint32_t *link, uint32_t number) {
    Session *session = node_at(treap, number);
    while (*link && outranks(*link, number)) link = link_towards(treap, *link, session->start);
    uint32_t rest = *link, *earlier = &session->earlier, *later = &session->later;
    *link = number;
    while (rest) {
        uint32_t **side = node_at(treap, rest)->start < session->start ? &earlier : &later;
        **side = rest;
        *side = link_towards(treap, rest, session->start);
        rest = **side;
    }
    *earlier = *later = 0;
}

Session *sessions_open(Turn *turn, Sessions *sessions, const Type *record, uint32_t *root, Bounds bounds) {
    Treap treap = {sessions, record->size};
    uint32_t number = sessions->free;
    if (number) {
        sessions->free = node_at(treap, number)->later;
    } else {
        list_reserve(turn->state_arena, &sessions->pool, record, sessions->pool.count + 1);
        number = ++sessions->pool.count;
    }
    Session *session = memset(node_at(treap, number), 0, record->size);
    session->start = bounds.start;
    session->end = bounds.end;
    treap_insert(treap, root, number);
    bounds_push(turn, &sessions->ends, (Bounds){bounds.end, number});
    return session;
}

void sessions_unlink(Sessions *sessions, size_t size, uint32_t *root, const Session *session) {
    Treap treap = {sessions, size};
    uint32_t *link = root, earlier = session->earlier, later = session->later;
    while (node_at(treap, *link) != session) link = link_towards(treap, *link, session->start);
    while (earlier && later) {
        uint32_t *side = outranks(earlier, later) ? &earlier : &later;
        *link = *side;
        link = link_towards(treap, *side, session->start);
        *side = *link;
    }
    *link = earlier ? earlier : later;
}

void sessions_release(Sessions *sessions, size_t size, Session *session) {
    memset(session, 0, size);
    session->later = sessions->free;
    sessions->free = (uint32_t)((size_t)((char *)session - (char *)sessions->pool.items) / size) + 1;
}

static int closing_order(const void *left, const void *right) {
    const Session *first = *(Session *const *)left, *second = *(Session *const *)right;
    if (first->end != second->end) return first->end < second->end ? -1 : 1;
    if (first->start != second->start) return first->start < second->start ? -1 : 1;
    return (first->first > second->first) - (first->first < second->first);
}

// A row that lengthens a session leaves the heap alone; the session is put back when its old end comes up.
List sessions_take_due(Turn *turn, Sessions *sessions, size_t size, int64_t time) {
    VECTOR(Session *) due = {0};
    while (bounds_are_due(&sessions->ends, time)) {
        int64_t number = bounds_pop(turn, &sessions->ends).start;
        Session *session = sessions_at(sessions, size, (uint32_t)number);
        if (session->absorbed) {
            sessions_release(sessions, size, session);
        } else if (session->end > time) {
            bounds_push(turn, &sessions->ends, (Bounds){session->end, number});
        } else {
            VECTOR_PUSH(turn->context.arena, &due, session);
        }
    }
    items_sort(due.items, due.count, sizeof(Session *), closing_order);
    return (List){due.items, due.count, 0};
}

enum { INSERTION_SORT_MAX = 48, DIGIT_BITS = 8, DIGIT_COUNT = 1 << DIGIT_BITS };

static void sort_by_insertion(Arrival *arrivals, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Arrival moving = arrivals[i];
        size_t hole = i;
        for (; hole && arrivals[hole - 1].number > moving.number; hole--) arrivals[hole] = arrivals[hole - 1];
        arrivals[hole] = moving;
    }
}

static void sort_by_digit(const Arrival *from, Arrival *to, size_t count, int64_t least, int shift) {
    size_t places[DIGIT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++) places[((from[i].number - least) >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++) places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++) to[places[((from[i].number - least) >> shift) % DIGIT_COUNT]++] = from[i];
}

Arrival *arrivals_sort(Arena *arena, Arrival *arrivals, size_t count) {
    if (count <= INSERTION_SORT_MAX) {
        sort_by_insertion(arrivals, count);
        return arrivals;
    }
    int64_t least = arrivals[0].number, greatest = least;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= arrivals[i].number >= greatest;
        if (arrivals[i].number < least) least = arrivals[i].number;
        if (arrivals[i].number > greatest) greatest = arrivals[i].number;
    }
    if (sorted) return arrivals;
    Arrival *other = arena_allocate(arena, count * sizeof *other);
    for (int shift = 0; shift < 64 && (greatest - least) >> shift; shift += DIGIT_BITS) {
        sort_by_digit(arrivals, other, count, least, shift);
        Arrival *done = other;
        other = arrivals;
        arrivals = done;
    }
    return arrivals;
}
