// The leader has two threads. One reads blocks and sends out their tickets (dispatch.c); the other takes the ranks'
// reports and commits (leader.c). This is what they share.
#ifndef CLUSTER_DISPATCH_H
#define CLUSTER_DISPATCH_H

#include "cluster/dealer.h"
#include "cluster/leader.h"
#include "cluster/ticket.h"
#include "runtime/admission.h"
#include "runtime/thread.h"

// What a flight has here beside its own.
typedef struct Voyage {
    uint32_t reports_due, holder;
    size_t footprint;
} Voyage;

// An input's latest file that the ranks have been asked about.
typedef struct Sighting {
    const char *path;
    bool *seen; // For each rank.
} Sighting;

typedef struct Leader {
    Cluster *cluster;
    const Cargo *cargo;
    const Surroundings *outside;
    Arena arena;
    Runway runway;
    Voyage *voyages;
    StringList warnings; // Several ranks may give the same.
    Interrupt *halt;     // Raised when the feed has failed, and nothing is left in flight.

    // The feeding thread's.
    Route route;
    bool *involved;       // For each rank.
    Delivery *deliveries; // For each rank, and then each input.
    Buffer tickets;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Traffic traffic;
    Admission admission;
    Dealer dealer;
    Sighting *sightings, *asking;
    uint32_t looks_due;
    uint64_t ticket_bytes; // Not yet in the tally.
    bool done;
} Leader;

static inline Voyage *voyage_of(const Leader *leader, const Flight *flight) {
    return &leader->voyages[flight - leader->traffic.flights];
}

// Takes the leader, and runs until it is done.
void *dispatch_blocks(void *argument);

// A chunk that was left for the ranks to read holds its file open. Both of these let go of that.
bool dispatch_read_chunk(Chunk *chunk, Error *error);
void dispatch_release_chunk(Chunk *chunk);

#endif
