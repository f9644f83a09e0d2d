#include "runtime/backlog.h"

#include "support/clock.h"

#include <math.h>

// Shedding makes no read larger than this.
#define SHED_READ_BYTES_MAX 262144.0

static double in_seconds(int64_t microseconds) { return (double)microseconds / 1e6; }

Backlog backlog_start(Source *source) {
    const EndpointSettings *settings = source->settings;
    int64_t now = clock_microseconds();
    return (Backlog){.source = source,
                     .caught_up_at = now,
                     .sheds = source->live && settings->shed_after > 0 && !shedding_obstacle(settings),
                     .shedder = shedder_start(settings->shed_after, in_seconds(now))};
}

static void ask_for_more(Demand *demand, double share) {
    demand->bytes = (size_t)fmax((double)demand->bytes, fmin((double)demand->bytes / share, SHED_READ_BYTES_MAX));
}

bool backlog_offer(Backlog *backlog, Demand demand, Offer *offer, Error *error) {
    Source *source = backlog->source;
    if (!source->live) return source->methods->offer(source, demand, offer, error);
    int64_t now = clock_microseconds();
    // An input that has had to wait for a table has made the job late, but shedding would not have helped.
    if (!backlog->asked_at) backlog->caught_up_at = now;
    backlog->block_bytes = demand.bytes;
    if (backlog->sheds)
        ask_for_more(&demand, shedder_decide(&backlog->shedder, in_seconds(backlog->caught_up_at), in_seconds(now)));
    backlog->demand = demand;
    backlog->asked_at = now;
    if (!source->methods->offer(source, demand, offer, error)) return false;
    backlog->empty = offer->rows == 0;
    if (backlog->empty) backlog->caught_up_at = now;
    return true;
}

void backlog_note_taken(Backlog *backlog, size_t rows, const Chunk *chunk, Block *block) {
    if (!backlog->source->live) return;
    if (!block->waiting_since || backlog->caught_up_at < block->waiting_since)
        block->waiting_since = backlog->caught_up_at;
    // A source that gives far less than it was asked for had no more.
    bool limited = rows != ROWS_UNCOUNTED && rows >= backlog->demand.rows;
    bool drained = !limited && chunk->bytes.length < backlog->demand.bytes / 2;
    if (drained) backlog->caught_up_at = backlog->asked_at;
    shedder_count(&backlog->shedder, chunk->bytes.length, drained && chunk->bytes.length <= backlog->block_bytes);
}

void backlog_note_wait(Backlog *backlog) {
    if (backlog->empty) backlog->caught_up_at = clock_microseconds();
}

void backlog_thin(Backlog *backlog, Chunk *chunk, Arena *arena) {
    if (backlog->sheds) shedder_thin(&backlog->shedder, backlog->source, chunk, arena);
}
