// Which block may go where, and which thread had best take it there. The caller holds the pool's lock.
//
// What may happen follows from each stage's access alone. Who does it is a matter of caches: a stage with state
// prefers the *keeper* of its place (placement.h), the thread that last worked there, because state is read at random
// and is slow to change cores. A thread with no place relieves one that has several. Everywhere else a block prefers
// the thread that had it last.
#ifndef RUNTIME_TRAFFIC_H
#define RUNTIME_TRAFFIC_H

#include "runtime/worker.h"

#define STAGE_ELSEWHERE UINT32_MAX

typedef struct Flight {
    Load load;
    uint64_t number;
    size_t bytes;    // Asked of the feed.
    int64_t read_at; // On the stopwatches' wall clock.
    int64_t reading_nanoseconds;
    Usage *usages;     // For each fused group: what the block has added. State that shrinks wraps round.
    uint32_t position; // Its next stage; after the last comes the commit.
    bool flying, claimed;
    const Worker *carrier; // The latest.
    // NULL, unless a cluster's leader has chosen its lanes. Then for each stage, and the commit: STAGE_ELSEWHERE, or
    // the number of things that must yet come from other processes before it runs here.
    uint32_t *awaited;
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

    uint32_t *places;       // For each task.
    const Worker **keepers; // For each place; NULL at first.
    uint32_t *holdings;     // For each worker, the places that it keeps.
    uint64_t review_at;     // Blocks retired.
} Traffic;

void traffic_start(Traffic *traffic, const Pipeline *pipeline, const Surroundings *surroundings, uint32_t flight_count);
void traffic_free(Traffic *traffic);

StageState *traffic_state(const Traffic *traffic, uint32_t stage);
// Now and then, places the stages afresh by what has been measured so far.
void traffic_review_places(Traffic *traffic, const Usage *usages, const uint64_t *queue_rows);

// NULL if none is in flight.
const Block *traffic_oldest(const Traffic *traffic);
// The block with this number, which is in flight.
Flight *traffic_flight(const Traffic *traffic, uint64_t number);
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
