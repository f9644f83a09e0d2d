// From a sample's bytes to the shape of its rows. A column takes the narrowest type that holds all its values in the
// sample and loses nothing of them.
#ifndef IO_SHAPES_H
#define IO_SHAPES_H

#include "io/inference.h"
#include "support/vector.h"

enum { INFERRED_COLUMNS_MAX = 10000 };

// Whether the beginning of an input holds a whole row, besides any header.
bool sample_has_row(const EndpointSettings *settings, Text sample);
// Adds another file's sample to those before it, without its header; or not at all, if the header differs.
void sample_join(const EndpointSettings *settings, Buffer *samples, Text sample, bool ended);
// Fills in the settings that were left open. A message does not name the input.
const Shape *sample_infer(Arena *arena, EndpointSettings *settings, Text sample, bool ended, Error *error);

// The kinds of value that a column has been seen to hold, a bit for each.
typedef enum Sighting {
    SEEN_BOOL = 1 << 0,
    SEEN_INTEGER = 1 << 1,      // A double holds it too.
    SEEN_LONG_INTEGER = 1 << 2, // 64 bits do.
    SEEN_WIDE_INTEGER = 1 << 3, // 38 digits do.
    SEEN_FLOAT = 1 << 4,
    SEEN_NON_FINITE = 1 << 5, // NaN or inf, which are words unless numbers come too.
    SEEN_DATE = 1 << 6,
    SEEN_TIME = 1 << 7,
    SEEN_TEXT = 1 << 8,
    SEEN_OBJECT = 1 << 9,
    SEEN_ARRAY = 1 << 10,

    // Evidence of how the input is spelt, beside the above.
    SEEN_DAY_FIRST = 1 << 11,
    SEEN_MONTH_FIRST = 1 << 12,
    SEEN_DECIMAL_COMMA = 1 << 13,
    SEEN_DECIMAL_POINT = 1 << 14,
    SEEN_GROUPS_AND_POINT = 1 << 15, // 1,234.5
    SEEN_EVIDENCE = SEEN_DAY_FIRST | SEEN_MONTH_FIRST | SEEN_DECIMAL_COMMA | SEEN_DECIMAL_POINT | SEEN_GROUPS_AND_POINT,
} Sighting;

Sighting sight_number(Text text);
unsigned sight_time(const EndpointSettings *settings, Text text);
// Sets the order of dates, if it is open and all the evidence agrees.
void settle_date_order(EndpointSettings *settings, unsigned sightings);
ShapeKind shape_kind_of(unsigned sightings);

// Without an unfinished last line, unless the sample has ended.
Text whole_lines(Text sample, bool ended);

// These take whole rows, and are as sample_infer.
const Shape *csv_infer(Arena *arena, EndpointSettings *settings, Text rows, bool ended, Error *error);
const Shape *json_infer(Arena *arena, EndpointSettings *settings, Text rows, Error *error);

#endif
