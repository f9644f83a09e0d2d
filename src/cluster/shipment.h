// A program's compiled code, for each kind of processor in a cluster. A host with the leader's own kind gets the very
// code that the leader would run, and another gets code for the widest family that it belongs to.
#ifndef CLUSTER_SHIPMENT_H
#define CLUSTER_SHIPMENT_H

#include "cluster/cargo.h"
#include "cluster/cluster.h"

typedef struct Shipment {
    Cargo cargo;
    Text *code;       // For each rank: the program's library and then each foreign's, counted.
    uint32_t threads; // Of each rank; zero for as many as suit it.
} Shipment;

// Compiles here, or finds in the cache, and sets the code. The cargo is set already.
bool shipment_compile(Shipment *shipment, Arena *arena, const Cluster *cluster, Text source, Error *error);
// Has the ranks that can compile some of these sources, and puts the results in the cache. What fails is left out.
// Gives how many they made.
uint32_t shipments_share_compiles(Cluster *cluster, const Text *sources, uint32_t count);

#endif
