// What one rank made of a block, less its batches. The leader merges the reports of all ranks into one load, which it
// commits as if its own threads had filled it.
#ifndef CLUSTER_REPORT_H
#define CLUSTER_REPORT_H

#include "cluster/wire.h"
#include "runtime/traffic.h"

// What a rank counts beside the flight's own figures.
typedef struct Effort {
    int64_t busy;       // Nanoseconds by the wall, over all threads.
    int64_t lanes_busy; // Those of them in lanes.
    uint64_t footprint, rows_left, bytes_sent;
} Effort;

// It zeroes the flight's counts, and takes the state that the block's snapshot has gathered.
void report_put(const Traffic *traffic, Flight *flight, Effort effort, Buffer *out);
Effort report_take(const Traffic *traffic, Perusal *perusal, Flight *flight);

#endif
