// Finds where rows end, without reading their fields. A scan can stop at any byte and go on from there, so the cost
// is linear however the bytes arrive. All bytes must be padded.
#ifndef IO_FRAMING_H
#define IO_FRAMING_H

#include "support/text.h"

typedef enum Blanks { BLANKS_ARE_ROWS, BLANKS_ARE_SKIPPED, BLANKS_MAY_HAVE_SEPARATORS } Blanks;

typedef struct Framing {
    size_t row_size;    // Of binary rows. Zero for text, whose rows end with a line feed outside quotes.
    char separators[5]; // A quote opens at the start of a row or after one of these. With none, quotes are ordinary.
    Blanks blanks;      // A blank line holds at most spaces and tabs, and as a rule no separator.
    bool padded;        // Spaces may stand before an opening quote.
} Framing;

// Offsets are into the bytes being scanned.
typedef struct Scan {
    size_t scanned; // The first byte not yet seen.
    size_t whole;   // The end of the last whole row or blank line.
    size_t rows;    // Found by scan_rows.
    bool quoted;    // `scanned` is inside quotes.
    bool mid_field; // A quote at `scanned` would not open.
} Scan;

// A scan that begins with the row at `offset`.
static inline Scan scan_from(size_t offset) { return (Scan){.scanned = offset, .whole = offset}; }

// Goes on to `end`, as fast as it can, and does not count.
void scan_all(const Framing *framing, Scan *scan, const char *bytes, size_t end);
// Goes on to `end`, or until it has counted `rows_max` rows in all.
void scan_rows(const Framing *framing, Scan *scan, const char *bytes, size_t end, size_t rows_max);
// The first offset from `offset`, the start of a line, that no whole blank line covers.
size_t skip_blanks(const Framing *framing, Text text, size_t offset);

#endif
