// The two ends of a run on a cluster: each rank is sent the program and any checkpoint, and is later told to stop.
#ifndef CLUSTER_LOADING_H
#define CLUSTER_LOADING_H

#include "cluster/shipment.h"

typedef struct Loading {
    Cargo cargo;       // The shipment's, with what this run adds.
    uint32_t *threads; // For each rank.
    const Text *code;
    const Checkpoints *checkpoints; // Or NULL.
} Loading;

Loading loading_plan(Arena *arena, const Cluster *cluster, const Shipment *shipment, const Surroundings *outside);
// Returns once all ranks are ready. Whatever it gives, loading_end must follow.
bool loading_begin(const Loading *loading, Cluster *cluster, Error *error);
// The run's outcome is settled by now, so a rank that is lost only leaves the cluster broken.
void loading_end(Cluster *cluster);

#endif
