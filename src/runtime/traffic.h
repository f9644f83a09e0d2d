// Which block may go where, and which thread had best take it there. The caller holds the pool's lock.
//
// What may happen follows from each stage's access alone. Who does it is a matter of caches: a stage with state
// prefers its *keeper*, the thread that ran it last, because state is read at random and is slow to change cores.
// Everywhere else a block prefers the thread that had it last.
#ifndef RUNTIME_TRAFFIC_H
#define RUNTIME_TRAFFIC_H

#include "runtime/worker.h"

typedef struct Flight {
    Load load;
    uint64_t number;
    size_t bytes;    // Asked of the feed.
    int64_t read_at; // On the stopwatches' wall clock.
    int64_t reading_nanoseconds;
    uint32_t position; // Its next stage; after the last comes the commit.
    bool flying, claimed;
    const Worker *carrier; // The latest.
} Flight;

typedef struct Station Station;

typedef struct Traffic {
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Station *stations;
    void **values; // For each stage, its state's.
    Flight *flights;
    Flight **flying; // Block n is at n modulo the count.
    uint32_t flight_count;
    uint64_t retired, admitted;
    uint64_t last_wanted; // A block that failed: later ones are left where they are.
} Traffic;

void traffic_start(Traffic *traffic, const Pipeline *pipeline, const Surroundings *surroundings);
void traffic_free(Traffic *traffic);

bool traffic_is_empty(const Traffic *traffic);
bool traffic_has_room(const Traffic *traffic);
// An empty flight to fill and then admit. There must be room.
Flight *traffic_spare(const Traffic *traffic, const Worker *worker);
void traffic_admit(Traffic *traffic, Flight *flight, const Worker *worker);
void traffic_retire(Traffic *traffic, Flight *flight);

// A block that can take its next step, or NULL: one that prefers this worker, `latest` if that does; one that waits
// for no stage's keeper; or any.
Flight *traffic_own_move(const Traffic *traffic, const Worker *worker, Flight *latest);
Flight *traffic_loose_move(const Traffic *traffic);
Flight *traffic_any_move(const Traffic *traffic);

// These go round the block's turn at its next stage.
StageState *traffic_enter(Traffic *traffic, Flight *flight, const Worker *worker);
void traffic_leave(Traffic *traffic, Flight *flight);

#endif
