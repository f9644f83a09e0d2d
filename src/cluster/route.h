// Which rank runs each stage for one block. Every process works this out for itself from the block's lanes, so each
// knows what to wait for and where to send, and batches go straight from their writer to their readers.
//
// A stage runs at the home of its group, with three exceptions. What only splits or merges runs where its rows are. A
// table is copied to every rank that looks rows up in it. What fills the tables is left out once the streams begin.
#ifndef CLUSTER_ROUTE_H
#define CLUSTER_ROUTE_H

#include "cluster/cargo.h"

#define RANK_NONE UINT32_MAX

// What holds of a stage for every block.
typedef struct Stop {
    uint32_t home;
    IndexList reads, writes; // Batches.
    IndexList inputs;
    bool floats;
    IndexList copies; // Of a table: the other ranks that keep one.
} Stop;

typedef struct Route {
    const Cargo *cargo;
    const Stop *stops; // For each stage.
    // Of the latest block.
    uint32_t *ranks;   // For each stage, or RANK_NONE.
    uint32_t *writers; // For each batch, the rank; or RANK_NONE if it stays empty.
} Route;

Route route_create(Arena *arena, const Cargo *cargo);
// `lanes` is as in a load. `streaming` is whether the block can be of no concern to the tables.
void route_find(Route *route, const uint32_t *lanes, bool streaming);
bool stop_has_copy(const Stop *stop, uint32_t rank);

// Whether the latest block's stage runs on that rank.
static inline bool route_runs(const Route *route, uint32_t stage, uint32_t rank) {
    return route->ranks[stage] == rank ||
           (route->ranks[stage] != RANK_NONE && stop_has_copy(&route->stops[stage], rank));
}

#endif
