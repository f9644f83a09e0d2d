// Settles an input's layout from its beginning: the byte-order mark, the format, and for CSV the separator and the
// header. Each step looks at a part that the bytes alone delimit, so the way in which they arrive makes no difference.
#ifndef IO_OPENING_H
#define IO_OPENING_H

#include "io/formats.h"

typedef enum OpeningStep {
    OPENING_MARK,
    OPENING_TITLE,
    OPENING_FORMAT,
    OPENING_COLUMNS,
    OPENING_SEARCH,
    OPENING_DONE
} OpeningStep;

// Start with all zeros.
typedef struct Opening {
    OpeningStep step;
    Scan scan;
    size_t start; // Where the rows begin, once it is done; after a failure, where the fault is.
    // While the header is looked for below the first row: the `start` to go back to, and that row.
    size_t first_start, first_row, first_length;
    uint32_t rows_searched;
} Opening;

// Goes as far as the input so far allows. `layout` starts with its settings and the format that they give.
// A message does not name the place.
bool opening_advance(Opening *opening, Layout *layout, Arena *arena, Text input, bool ended, Error *error);

// Passes a byte-order mark, and refuses what is plainly not UTF-8 text.
bool find_content(Text input, size_t *start, Error *error);
bool looks_like_json(Text text);
// Of a line such as sep=; which spreadsheets write above the header: the separator. Else zero.
char named_separator(Text row);

#endif
