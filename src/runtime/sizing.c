#include "runtime/sizing.h"

enum {
    FIRST_BLOCK_BYTES = 1 << 10,
    FOOTPRINT_BYTES_MIN = 4 << 20,
    FOOTPRINT_BLOCKS = 16,
    // One slow block may only have closed a window.
    SHRINKING_MAX = 4,
};

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

static size_t larger(size_t left, size_t right) { return left > right ? left : right; }

size_t first_block_bytes(const Sizing *sizing) { return smaller(sizing->largest, FIRST_BLOCK_BYTES); }

static size_t bytes_for_memory(const Sizing *sizing, BlockCost cost) {
    size_t limit = larger(sizing->largest * FOOTPRINT_BLOCKS, FOOTPRINT_BYTES_MIN);
    if (cost.footprint > limit) return cost.asked / 2 + 1;
    return cost.footprint < limit / 2 ? cost.asked * 2 : cost.asked;
}

static size_t bytes_for_time(const Sizing *sizing, BlockCost cost) {
    if (cost.bytes == 0) return cost.asked;
    double fitting = (double)cost.bytes * sizing->milliseconds * 1e6 / (double)(cost.nanoseconds + 1);
    if (fitting >= (double)sizing->largest) return sizing->largest;
    return larger(larger((size_t)fitting, smaller(cost.asked, cost.bytes) / SHRINKING_MAX + 1), sizing->least);
}

size_t next_block_bytes(const Sizing *sizing, BlockCost cost) {
    return smaller(smaller(bytes_for_memory(sizing, cost), bytes_for_time(sizing, cost)), sizing->largest);
}
