// A histogram of how long rows took, in microseconds. It has a fixed size, and is right to within an eighth.
#ifndef RUNTIME_LATENCIES_H
#define RUNTIME_LATENCIES_H

#include <stdint.h>

enum { LATENCY_STEPS = 8, LATENCY_BUCKETS = 30 * LATENCY_STEPS }; // Steps to each doubling, up to over an hour.

// All zeros is empty.
typedef struct Latencies {
    uint64_t rows[LATENCY_BUCKETS];
    uint64_t longest;
} Latencies;

void latencies_add(Latencies *latencies, uint64_t microseconds, uint64_t rows);
// A time that this share of the rows, from 0 to 1, did not exceed. Zero if there are none.
uint64_t latencies_quantile(const Latencies *latencies, double share);

#endif
