// One block's dealings with other ranks: the batches that it waits for here, and those that it must send. A batch on
// its way is a *parcel*.
#ifndef CLUSTER_PASSAGE_H
#define CLUSTER_PASSAGE_H

#include "cluster/packing.h"
#include "cluster/report.h"
#include "cluster/route.h"

// What all blocks of a run share.
typedef struct Exchange {
    Arena *arena;
    Post *post;
    uint64_t run;
    Route route;
    Packing *packings; // For each batch.
} Exchange;

Exchange exchange_create(Arena *arena, Post *post, uint64_t run, const Cargo *cargo);

typedef struct Parcel {
    struct Parcel *next;
    uint64_t block;
    uint32_t batch;
    size_t length;
    char bytes[];
} Parcel;

// A copy of the message's body; or NULL if it is of a run that failed, and has come after the next began.
Parcel *parcel_receive(const Exchange *exchange, Text body);
// These take a whole list, and free it.
bool parcels_open(const Exchange *exchange, Parcel *parcels, Load *load, Error *error);
void parcels_free(Parcel *parcels);

// A batch that another rank reads.
typedef struct Consignment {
    uint32_t batch, rank;
} Consignment;

// What a flight has here beside its own. It numbers only this rank's blocks.
typedef struct Passage {
    uint64_t block;      // The leader's number.
    uint32_t *needed_by; // For each batch that comes from elsewhere, the first stage here to read it; else NO_INDEX.
    VECTOR(Consignment) consignments;
    Parcel *arrived; // And not yet opened.
    Effort effort;
    bool begun;
} Passage;

// Sets what the flight awaits, from the lanes in its load. One thread makes all these calls.
void passage_plan(Passage *passage, Exchange *exchange, Flight *flight, uint64_t block, bool streaming);
// Takes over the parcel. False if the flight has no use for it.
bool passage_deliver(Passage *passage, Flight *flight, Parcel *parcel);
// To whoever else reads the batch. `letter` is scratch.
bool passage_send(Passage *passage, const Exchange *exchange, const Load *load, uint32_t batch, Buffer *letter,
                  Error *error);

#endif
