// Looks at the eight bytes of a word, its lanes, all at once. Lane 0 is the first byte in memory.
#ifndef RUNTIME_BYTE_LANES_H
#define RUNTIME_BYTE_LANES_H

#include "runtime/value.h"

ALWAYS_INLINE uint64_t byte_in_each_lane(char byte) { return (uint8_t)byte * (uint64_t)0x0101010101010101U; }

// The top bit of each lane that is zero.
ALWAYS_INLINE uint64_t zero_lanes(uint64_t word) {
    const uint64_t low_bits = byte_in_each_lane(0x7F);
    return ~(((word & low_bits) + low_bits) | word | low_bits);
}

// The first lane with a bit set.
ALWAYS_INLINE size_t first_lane(uint64_t lanes) { return (size_t)__builtin_ctzll(lanes) / 8; }

#endif
