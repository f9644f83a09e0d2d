// Finds where a graph has static rates. A *region* is a set of such operators, its *filters*, that no path leaves and
// enters again. It is cut into *segments* that can run one after another, each wholly with or wholly without state.
// Results live in the program's arena.
#ifndef ANALYSIS_REGIONS_H
#define ANALYSIS_REGIONS_H

#include "il/graph.h"

typedef enum SegmentKind {
    SEGMENT_ORDERED,
    SEGMENT_STATELESS, // Balanced, on no cycle, and driven by one of the region's inputs.
    SEGMENT_LINEAR,    // Stateless, and cheaper as one matrix from the queue `entry` to the queue `exit`.
    SEGMENT_KIND_COUNT
} SegmentKind;

typedef struct Segment {
    SegmentKind kind;
    IndexList members; // In the graph's order.
    // Of a linear one, for one period.
    uint32_t entry, exit;
    uint32_t peek, pop, push;
} Segment;

typedef struct Region {
    IndexList filters;   // In the graph's order.
    IndexList endpoints; // Raw sources and sinks, whose bytes serve as they are.
    VECTOR(Segment) segments;
} Region;

// What is known of an operator.
typedef struct Standing {
    // Operators may run in the order of their levels. Those at level 2n + 1 are region n, which may be empty.
    uint32_t level;
    const char *obstacle; // Why an operator with rates is in no region.
    const char *reason;   // Why a filter is in an ordered segment.
    uint64_t firings;     // In a steady state of its region; zero if that has none.
    double cost;          // Of those firings, or else of one.
} Standing;

typedef struct Regions {
    const Graph *graph;
    VECTOR(Region) all;
    Standing *standings; // For each operator.
} Regions;

// Linear segments change how sums are rounded, so there are none without `fast_math`.
Regions find_regions(const Graph *graph, bool fast_math);

static inline bool in_region(const Regions *regions, uint32_t node) { return regions->standings[node].level % 2 == 1; }

// How many periods, the least steady states of these filters alone, make one of their region. Zero if there is none.
uint64_t periods_of(const Regions *regions, IndexList filters);

// In an input's chunks, if those can serve as arrays of its rows. Otherwise zero.
size_t bytes_per_row(const EndpointSettings *input);

// Fills in a region's segments, and its filters' standings.
void find_segments(Regions *regions, Region *region, bool fast_math);

#endif
