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

// Lists, in order, the offsets of the separators, quotes and line feeds of padded text from `start` to `end`.
// Passing a line feed as the separator or the quote means that there is none.
typedef Marks (*Scanner)(const char *bytes, uint32_t start, uint32_t end, char separator, char quote,
                         uint32_t *positions);

#define SCANNERS_MAX 3
// Lists the scanners that this processor can run, from the portable one to the fastest, and counts them.
uint32_t scanners_available(Scanner scanners[SCANNERS_MAX]);

#endif
