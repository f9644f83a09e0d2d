// What generated code keeps its windows in event time in: panes for `span` and `hop`, and sessions.
// Each structure here is also a Type (see codegen/pane_aggregate.c and session_aggregate.c), and all zeros is its empty
// state.
#ifndef RUNTIME_EVENT_WINDOWS_H
#define RUNTIME_EVENT_WINDOWS_H

#include "runtime/window_parts.h"

// A *pane* holds the rows that have the same open windows: the first of those ends at `end`, and the last starts at
// `start`. Where windows do not overlap, a pane is a window and these are its bounds.
typedef struct Bounds {
    int64_t end, start;
} Bounds;

// These two take a heap of Bounds.
ALWAYS_INLINE int64_t bounds_first_end(const Ring *heap) {
    return ((const Bounds *)ring_at(heap, sizeof(Bounds), 0))->end;
}
ALWAYS_INLINE bool bounds_are_due(const Ring *heap, int64_t time) {
    return heap->count && bounds_first_end(heap) <= time;
}

typedef struct Pane {
    Bounds bounds;
    Map groups;
    List ticks; // In a partial: the tick of each row, in case the final finds the pane late.
} Pane;

// A pane lies in a list of one, so that it stays where it is until the block is over.
typedef struct Panes {
    // Times from `low`, for `width`, fall in `current`. Between blocks the width is zero, since state may move.
    int64_t low;
    uint64_t width;
    Pane *current;
    Map open;   // From Bounds to the pane.
    Ring order; // A heap of those Bounds.
    List spare; // An emptied pane, whose storage the next one takes over.
} Panes;

// How rows are placed at present.
typedef struct Hop {
    int64_t step, size; // Zero for a span.
    int64_t progress;
} Hop;

typedef enum Placing {
    PLACING_OLD, // In `current`,
    PLACING_NEW, // which may just have been opened.
    PLACING_NOWHERE,
    PLACING_LATE,
    PLACING_OVERFLOW,
} Placing;

// In these two, `type` is that of `open`.
// Finds the pane for a row with these bounds, which are as a pane's but take no account of progress.
Placing panes_enter(Turn *turn, Panes *panes, const Type *type, Hop hop, Bounds bounds);
// Likewise for a row at this time, and notes the times that share its pane.
Placing panes_enter_at(Turn *turn, Panes *panes, const Type *type, Hop hop, int64_t time);
// Closes and returns the first pane. There must be one.
Pane *panes_take(Turn *turn, Panes *panes);
// Empties a pane that was taken, for use again. `type` is that of its groups.
void panes_recycle(Panes *panes, const Type *type, Pane *pane);

ALWAYS_INLINE void pane_note_tick(Turn *turn, Pane *pane, const Type *u32, uint32_t tick) {
    List *ticks = &pane->ticks;
    if (UNLIKELY(ticks->count == ticks->capacity)) list_reserve(turn->state_arena, ticks, u32, ticks->count * 4 + 16);
    ((uint32_t *)ticks->items)[ticks->count++] = tick;
}

// While entry `index` of one map is merged into another, fetches what the next few will need there.
ALWAYS_INLINE void map_expect_merge(const Map *into, size_t into_size, const Map *from, size_t from_size,
                                    uint32_t index) {
    enum { SLOT_AHEAD = 8, ENTRY_AHEAD = 4 };
    if (into->count < PREFETCH_ENTRIES_MIN || index + SLOT_AHEAD >= from->used) return;
    const char *entry = (const char *)from->entries + index * from_size;
    map_expect(into, into_size, load_word(entry + SLOT_AHEAD * from_size), 0);
    map_expect(into, into_size, load_word(entry + ENTRY_AHEAD * from_size), 1);
}

// The start of a record that goes on with the session's key and folds. One key's sessions form a treap, by time.
typedef struct Session {
    int64_t start, end;
    int64_t first;           // The number of its first row.
    uint32_t earlier, later; // Sessions are known by their place in the pool plus one, and zero is none.
    bool absorbed;           // By another. It waits only for its turn in the heap.
} Session;

typedef struct Sessions {
    List pool;
    Ring ends; // A heap of Bounds: an end that a session once had, and that session's number.
    uint32_t free;
} Sessions;

// In these, `size` is that of the whole record, and `root` the key's treap.
ALWAYS_INLINE Session *sessions_at(const Sessions *sessions, size_t size, uint32_t number) {
    return (Session *)((char *)sessions->pool.items + (number - 1) * size);
}

// The earliest session that ends after this time, or NULL.
ALWAYS_INLINE Session *sessions_after(const Sessions *sessions, size_t size, uint32_t root, int64_t time) {
    Session *found = NULL;
    while (root) {
        Session *session = sessions_at(sessions, size, root);
        if (session->end > time) found = session;
        root = session->end > time ? session->earlier : session->later;
    }
    return found;
}

// Adds a session that overlaps none, with the rest of its record zero. Sessions may move.
Session *sessions_open(Turn *turn, Sessions *sessions, const Type *record, uint32_t *root, Bounds bounds);
void sessions_unlink(Sessions *sessions, size_t size, uint32_t *root, const Session *session);
// Pointers to the sessions that end by this time, in the order of closing. Each must be unlinked and released.
List sessions_take_due(Turn *turn, Sessions *sessions, size_t size, int64_t time);
void sessions_release(Sessions *sessions, size_t size, Session *session);

// Sorts by number, in linear time. It returns either the same array or a new one.
Arrival *arrivals_sort(Arena *arena, Arrival *arrivals, size_t count);

#endif
