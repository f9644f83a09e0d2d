// Builds the one aggregate that does the work of several. rewrite/state_sharing.c decides when.
#ifndef REWRITE_SHARING_H
#define REWRITE_SHARING_H

#include "analysis/projections.h"
#include "il/build.h"
#include "rewrite/rewriting.h"

// An aggregate as it would be if it read the queue of its derivation.
typedef struct Sharer {
    uint32_t node;
    Derivation derivation;
    Aggregate *aggregate;
    IndexList folds; // Of a guest that has joined: where each of its folds is among the host's.
} Sharer;

// The *host* is the first aggregate, and keeps the window for itself and its *guests*.
typedef struct Sharing {
    Rewriting *rewriting;
    Sharer host;
    VECTOR(Sharer) guests;
} Sharing;

Sharing sharing_start(Rewriting *rewriting, uint32_t host, Derivation derivation);
// The aggregate in the host's terms. This alone changes nothing in the graph.
Sharer sharing_translate(Sharing *sharing, uint32_t node, Derivation derivation);
// Whether the host has a fold that gives the same as this one.
bool sharing_has_fold(const Sharing *sharing, const Fold *fold);
void sharing_admit(Sharing *sharing, Sharer guest);
// Changes the graph, if there are any guests.
void sharing_finish(Sharing *sharing);

#endif
