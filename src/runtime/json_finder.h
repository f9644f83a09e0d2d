// Finds the used values in a window of JSON Lines, and checks all the rest. As with CSV, it takes the plain rows: those
// that are well-formed, and whose objects and nulls are where the row's type allows them. `decode` takes the others.
//
// One row is parsed in full, and leaves a *pattern*: the bytes between its values. Most other rows differ from it in
// their values alone. They are matched a value at a time, all rows together, so that each loop does one thing and its
// rounds do not wait for one another. Rows that do not match make the next pattern.
#ifndef RUNTIME_JSON_FINDER_H
#define RUNTIME_JSON_FINDER_H

#include "runtime/endpoint.h"
#include "support/vector.h"

enum { JSON_WINDOW_ROWS = 256 };

// A used field, at any depth of records. They are in the order of PlainRows' slots.
typedef struct JsonPart {
    Text name;
    const Type *type; // Less any optional.
    bool optional;
    uint32_t after; // The first part that is not inside this one.
} JsonPart;

#define PART_NONE UINT32_MAX

// Some fixed bytes, and then a value; or, in a pattern's last step, nothing more.
typedef struct JsonStep {
    uint32_t start, length; // Of those bytes, in the row that made the pattern.
    uint32_t part;
} JsonStep;

// A row that is being matched.
typedef struct JsonCursor {
    uint32_t at, row;
} JsonCursor;

typedef struct JsonFinder JsonFinder;

// The loops that use vectors (see json_match.c).
typedef struct JsonMatcher {
    // Fills in `starts` and `count` from `start` on, going no further than the first row end from `goal`.
    void (*find_lines)(JsonFinder *finder, uint32_t start, uint32_t goal);
    // Takes the cursors through the pattern, keeps those that match, and counts them.
    uint32_t (*match)(JsonFinder *finder, JsonCursor *cursors, uint32_t count);
} JsonMatcher;

// One thread's. All zeros is ready to start.
struct JsonFinder {
    const JsonMatcher *matcher;
    Arena arena; // For one chunk.
    Text text;
    VECTOR(JsonPart) parts;
    VECTOR(JsonStep) steps;
    // The row's type, if it was inferred, until the chunk has shown a key that it lacks. `decode` warns of that.
    const Type *inferred;
    uint32_t likely_field;
    uint8_t *found; // For each part, how the pattern has it.

    uint32_t count; // The window's lines.
    uint32_t starts[JSON_WINDOW_ROWS + 64 + 2];
    bool plain[JSON_WINDOW_ROWS];
    uint32_t *bounds; // For each line, a pair for each part, and then the offset before the line.
    uint32_t stride, rows_max;
};

// `text` is padded, and ends with a line feed.
void json_finder_start(JsonFinder *finder, const EndpointSettings *settings, Text text);
// Makes the window begin with the line at `offset`.
void json_finder_fill(JsonFinder *finder, uint32_t offset);

// Checks the value at each cursor, and if it is for a part, that it suits and where its bounds are. Puts the cursors
// that pass at `out`, moved past their values, and gives the end of those.
JsonCursor *json_take_values(const JsonFinder *finder, uint32_t part, const JsonCursor *cursor, const JsonCursor *end,
                             JsonCursor *out);

#define JSON_MATCHERS_MAX 2
// Lists the matchers that this processor can run, from the portable one to the fastest, and counts them.
uint32_t json_matchers_available(const JsonMatcher *matchers[JSON_MATCHERS_MAX]);

#endif
