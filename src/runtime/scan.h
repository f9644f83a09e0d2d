// Finds the structure of delimited text, 64 bytes at a time.
#ifndef RUNTIME_SCAN_H
#define RUNTIME_SCAN_H

#include "support/text.h"

// A scan may write this many positions beyond those that it finds.
#define SCAN_SLACK 66

typedef struct Marks {
    uint32_t count; // Of positions.
    uint32_t line_feeds;
    bool special; // There is a quote or a carriage return.
} Marks;

typedef struct Borders {
    uint32_t count, row_ends; // Of positions; and of those that are line feeds.
    uint32_t line_feeds;      // Within quotes too.
    uint32_t doubles;
    bool quoted; // There is a quote.
    bool proper; // Each quote opens a field, ends one or is doubled. If not, the rest means nothing.
} Borders;

// Both take padded text from `start` to `end`, and list offsets in order.
typedef struct Scanner {
    // Lists the separators, quotes and line feeds. Passing a line feed as the separator or the quote means that there
    // is none.
    Marks (*marks)(const char *bytes, uint32_t start, uint32_t end, char separator, char quote, uint32_t *positions);
    // From the start of a row, lists the separators and line feeds that are outside double quotes. `doubled` gets, for
    // each doubled quote, the number of those that come before it.
    Borders (*borders)(const char *bytes, uint32_t start, uint32_t end, char separator, uint32_t *positions,
                       uint32_t *doubled);
} Scanner;

#define SCANNERS_MAX 4
// Lists the scanners that this processor can run, from the portable one to the fastest, and counts them.
uint32_t scanners_available(Scanner scanners[SCANNERS_MAX]);

// Each bit becomes the parity of itself and those below it.
ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

#endif
