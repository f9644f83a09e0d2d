// A burst is many firings of one operator with static rates, over flat arrays. Its kernel finds it at turn->state, so
// all instances of a definition share their code.
#ifndef RUNTIME_BURST_H
#define RUNTIME_BURST_H

#include "runtime/batch.h"

// Operators without state work on this many stretches of their input at once, each in one element of a vector. The
// items that the strands have at one position lie side by side.
#define STRANDS 8

typedef struct Burst {
    void *const *variables;
    char **inputs, **outputs; // Where the first firing reads and writes.
    Batch **batches;          // For outputs without a rate; at the start, for all.
    size_t stride;            // Items from one position to the next, for a kernel that takes one strand.
    size_t count;             // Firings to do.
    size_t done;              // The kernel's answer: fewer if one failed, or if vectors could not do them all.
    int64_t firing;           // The first one's number in the run,
    uint32_t serial;          // and in the block, which stands for the tick in stamps until that is known.
    uint32_t rate_site;       // Where a broken rate is reported.
} Burst;

#endif
