// The pieces from which generated code builds a join side whose rows leave in any order. All its rows lie in one list,
// the *pool*, and are known by their place in it, from 1. Those of one key form a chain, oldest first.
#ifndef RUNTIME_CHAINS_H
#define RUNTIME_CHAINS_H

#include "runtime/window_parts.h"

// The start of each item of a pool. Zero stands for none.
typedef struct Link {
    uint32_t next, previous;
} Link;

typedef struct Chain {
    uint32_t first, last;
} Chain;

typedef struct RowPool {
    List items;
    uint32_t spare; // The first of the unused items, which are zeros but for their `next`.
} RowPool;

ALWAYS_INLINE Link *pool_at(const RowPool *pool, size_t size, uint32_t place) {
    return (Link *)((char *)pool->items.items + (place - 1) * size);
}

ALWAYS_INLINE void pool_expect(const RowPool *pool, size_t size, uint32_t place) {
    if (!place) return;
    __builtin_prefetch(pool_at(pool, size, place));
    __builtin_prefetch((const char *)pool_at(pool, size, place) + size - 1);
}

// Returns the place of a new last item, of which only the link is set. Items may move.
ALWAYS_INLINE uint32_t chain_append(Turn *turn, RowPool *pool, size_t size, const Type *item, Chain *chain) {
    uint32_t place = pool->spare;
    if (place) {
        pool->spare = pool_at(pool, size, place)->next;
    } else {
        if (UNLIKELY(pool->items.count >= pool->items.capacity))
            list_reserve(turn->state_arena, &pool->items, item, pool->items.count + 1);
        place = ++pool->items.count;
    }
    *pool_at(pool, size, place) = (Link){0, chain->last};
    *(chain->last ? &pool_at(pool, size, chain->last)->next : &chain->first) = place;
    return chain->last = place;
}

ALWAYS_INLINE void chain_remove(RowPool *pool, size_t size, Chain *chain, uint32_t place) {
    Link *link = pool_at(pool, size, place);
    *(link->previous ? &pool_at(pool, size, link->previous)->next : &chain->first) = link->next;
    *(link->next ? &pool_at(pool, size, link->next)->previous : &chain->last) = link->previous;
    __builtin_memset(link, 0, size);
    link->next = pool->spare;
    pool->spare = place;
}

// A retraction looks at this many of its key's oldest rows. If that is ever too few, the side starts an index from a
// hash of the whole row to its *twins*: a second chain, which runs through the word that follows each link.
#define RETRACTION_TRIES 8

ALWAYS_INLINE uint32_t *twin_after(const RowPool *pool, size_t size, uint32_t place) {
    return (uint32_t *)(pool_at(pool, size, place) + 1);
}

ALWAYS_INLINE void twins_append(const RowPool *pool, size_t size, Chain *twins, uint32_t place) {
    *(twins->last ? twin_after(pool, size, twins->last) : &twins->first) = place;
    twins->last = place;
}

ALWAYS_INLINE void twins_remove(const RowPool *pool, size_t size, Chain *twins, uint32_t before, uint32_t place) {
    *(before ? twin_after(pool, size, before) : &twins->first) = *twin_after(pool, size, place);
    if (twins->last == place) twins->last = before;
}

// When a row must leave an `until` window.
typedef struct Expiry {
    int64_t until, number;
    uint32_t place;
} Expiry;

// Those that come in order stand in line, and only the rest pay for a heap.
typedef struct Expiries {
    Ring line, heap;
} Expiries;

static inline bool expiry_precedes(Turn *turn, const void *left, const void *right) {
    (void)turn;
    const Expiry *first = left, *second = right;
    return first->until != second->until ? first->until < second->until : first->number < second->number;
}

// The heap gets a copy, since an expiry whose own address is taken cannot stay in registers.
ALWAYS_INLINE void expiries_add(Turn *turn, Expiries *expiries, Expiry expiry) {
    Ring *line = &expiries->line;
    if (line->count && expiry.until < ((const Expiry *)ring_at(line, sizeof expiry, line->count - 1))->until)
        heap_push(turn, &expiries->heap, sizeof expiry, expiry_precedes,
                  &(Expiry){expiry.until, expiry.number, expiry.place});
    else
        *(Expiry *)ring_push(turn->state_arena, line, sizeof expiry) = expiry;
}

// The earliest, if `now` is above it; else NULL. Whatever is in the heap precedes the last in line.
ALWAYS_INLINE const Expiry *expiries_due(const Expiries *expiries, int64_t now) {
    if (!expiries->line.count) return NULL;
    const Expiry *first = ring_at(&expiries->line, sizeof(Expiry), 0);
    const Expiry *other = expiries->heap.count ? ring_at(&expiries->heap, sizeof(Expiry), 0) : first;
    if (expiry_precedes(NULL, other, first)) first = other;
    return first->until < now ? first : NULL;
}

// Takes away what expiries_due gave, and returns its place.
ALWAYS_INLINE uint32_t expiries_take(Turn *turn, Expiries *expiries, const Expiry *due) {
    uint32_t place = due->place;
    if (due == ring_at(&expiries->line, sizeof *due, 0))
        ring_drop_first(&expiries->line);
    else
        heap_pop(turn, &expiries->heap, sizeof *due, expiry_precedes, &(Expiry){0});
    return place;
}

#endif
