// How much input the next block may take. Blocks start small, for a prompt first result, and double for as long as one
// takes little time and gives rise to little. On a live input a block holds what has come, up to that size: so it grows
// with the load, and slow operators keep it small.
#ifndef RUNTIME_SIZING_H
#define RUNTIME_SIZING_H

#include <stddef.h>
#include <stdint.h>

enum {
    // The processor time that a block should not exceed. On a live input it adds to each row's latency; on a file it
    // only leaves threads idle at the end, and delays an interrupt.
    LIVE_BLOCK_MILLISECONDS = 4,
    FILE_BLOCK_MILLISECONDS = 100,
};

typedef struct Sizing {
    size_t largest;
    size_t least;     // Time alone makes no block smaller.
    int milliseconds; // One of the above.
} Sizing;

typedef struct BlockCost {
    size_t asked, bytes; // Of input: what the block could have held, and did.
    size_t footprint;    // The bytes that it gave rise to.
    int64_t nanoseconds;
} BlockCost;

size_t first_block_bytes(const Sizing *sizing);
// It follows from the finished block's own size, since those behind it in flight have not yet shown their cost.
size_t next_block_bytes(const Sizing *sizing, BlockCost cost);

#endif
