// Chooses a block's lanes before it leaves, and so its ranks. It evens out the time for which each rank's threads have
// been busy, so one that is slower, or has a stage with state to serve, gets fewer blocks. Later lanes stay on the rank
// of the first where they can, so that rows need not move.
#ifndef CLUSTER_DEALER_H
#define CLUSTER_DEALER_H

#include "cluster/report.h"
#include "cluster/route.h"

typedef struct Player {
    uint32_t threads;
    uint32_t holding; // Blocks that it has been dealt and has not reported.
    double busy;      // Nanoseconds.
    double for_block; // A running average.
} Player;

typedef struct Dealer {
    const Pipeline *pipeline;
    Player *players;  // For each rank.
    IndexList *homes; // For each stage that deals, the rank of each lane.
    uint64_t dealt;
    uint32_t *turns; // For each rank, the blocks that it has had.
} Dealer;

// `threads` has a count for each rank.
Dealer dealer_create(Arena *arena, const Route *route, const uint32_t *threads);
// Fills in the lanes, and gives the rank that holds the block, or RANK_NONE if there was no choice.
uint32_t dealer_deal(Dealer *dealer, uint32_t *lanes);
void dealer_note_report(Dealer *dealer, uint32_t rank, bool held, Effort effort);

#endif
