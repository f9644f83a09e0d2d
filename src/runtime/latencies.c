#include "runtime/latencies.h"

// A time is shifted down until it is below twice the steps; the shift and what is left make its bucket.
void latencies_add(Latencies *latencies, uint64_t microseconds, uint64_t rows) {
    if (rows == 0) return;
    uint64_t shift = 0;
    while (microseconds >> shift >= 2 * (uint64_t)LATENCY_STEPS) shift++;
    uint64_t bucket = shift * LATENCY_STEPS + (microseconds >> shift);
    latencies->rows[bucket < LATENCY_BUCKETS ? bucket : LATENCY_BUCKETS - 1] += rows;
    if (microseconds > latencies->longest) latencies->longest = microseconds;
}

static uint64_t top_of(uint64_t bucket) {
    uint64_t shift = bucket < LATENCY_STEPS ? 0 : bucket / LATENCY_STEPS - 1;
    return ((bucket - shift * LATENCY_STEPS + 1) << shift) - 1;
}

uint64_t latencies_quantile(const Latencies *latencies, double share) {
    uint64_t total = 0, passed = 0;
    for (uint32_t i = 0; i < LATENCY_BUCKETS; i++) total += latencies->rows[i];
    for (uint32_t i = 0; i < LATENCY_BUCKETS - 1 && top_of(i) < latencies->longest; i++) {
        passed += latencies->rows[i];
        if (passed && (double)passed >= share * (double)total) return top_of(i);
    }
    return latencies->longest;
}
