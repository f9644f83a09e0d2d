// Counts i64s or f64s in a bounded number of bars. At first each value has its own. Beyond the limit, values share a
// bar if, as f64s, they differ only in their lowest bits, and as few bits are ignored as will do. Such buckets nest,
// so the result depends on the values alone, and not on their order or on how histograms were merged.
#ifndef RUNTIME_HISTOGRAM_H
#define RUNTIME_HISTOGRAM_H

#include "runtime/containers.h"

// As a type, {bars: [{least: u64, count: i64}], settled: u32, level: u32}. All zeros is empty.
typedef struct Histogram {
    List bars;
    uint32_t settled; // So many bars are in order, and in different buckets. The rest are yet to be sorted in.
    uint32_t level;   // Zero while it is exact, and then one more than the bits ignored.
} Histogram;

typedef struct HistogramShape {
    bool real;      // The values are f64s.
    uint32_t limit; // At least 2.
} HistogramShape;

void histogram_add(Arena *arena, Histogram *histogram, HistogramShape shape, const void *value, int64_t count);
void histogram_merge(Arena *arena, Histogram *histogram, HistogramShape shape, const Histogram *other);
// A list of {value, count}, in order. Each value is the least in its bar.
List histogram_bars(Arena *arena, Histogram *histogram, HistogramShape shape);

#endif
