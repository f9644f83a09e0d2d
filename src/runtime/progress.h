// The pieces from which generated code handles progress.
#ifndef RUNTIME_PROGRESS_H
#define RUNTIME_PROGRESS_H

#include "runtime/containers.h"
#include "runtime/turn.h"

// A time, kept so that state which starts as zeros holds the least.
typedef uint64_t Level;

ALWAYS_INLINE Level level_of(int64_t time) { return (uint64_t)time ^ (uint64_t)1 << 63; }
ALWAYS_INLINE int64_t level_time(Level level) { return (int64_t)(level ^ (uint64_t)1 << 63); }

// Whether the time is above the level. If so, the level rises over all times short of the next multiple of `grain`,
// bar the end of time.
ALWAYS_INLINE bool level_rises(Level *level, int64_t time, int64_t grain) {
    if (level_of(time) <= *level) return false;
    int64_t past = time % grain, rest = past < 0 ? -1 - past : grain - 1 - past;
    *level = level_of(time < INT64_MAX - rest ? time + rest : time);
    return true;
}

// An operator by time keeps a line for each input, of the items that came before their turn. Each begins like this,
// and its row follows. An item of kind ITEM_PROGRESS stands for an instant that has had no other item yet.
typedef struct Waiting {
    Level instant;
    uint64_t kind;
} Waiting;

ALWAYS_INLINE Level line_instant(const Ring *line, size_t size) {
    return ((const Waiting *)ring_at(line, size, 0))->instant;
}

// Adds an item, whose row is yet to be set.
ALWAYS_INLINE void *line_join(Turn *turn, Ring *line, size_t size, Level instant, ItemKind kind) {
    Waiting *last = line->count && kind != ITEM_PROGRESS ? ring_at(line, size, line->count - 1) : NULL;
    if (!last || last->kind != ITEM_PROGRESS) last = ring_push(turn->state_arena, line, size);
    *last = (Waiting){instant, kind};
    return last;
}

#endif
