// From a sample's bytes to the shape of its rows. A column takes the narrowest type that holds all its values in the
// sample and loses nothing of them.
#ifndef IO_SHAPES_H
#define IO_SHAPES_H

#include "io/inference.h"
#include "support/vector.h"

enum { INFERRED_COLUMNS_MAX = 10000 };

// Whether the beginning of an input holds a whole row, besides any header.
bool sample_has_row(const EndpointSettings *settings, Text sample);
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
    SEEN_THOUSANDS = 1 << 11, // 12.500, which is a float unless the input has decimal commas.
} Sighting;

Sighting sight_number(Text text);
Sighting sight_time(const EndpointSettings *settings, Text text);
ShapeKind shape_kind_of(unsigned sightings);

// These take whole rows, and are as sample_infer.
const Shape *csv_infer(Arena *arena, EndpointSettings *settings, Text rows, bool ended, Error *error);
const Shape *json_infer(Arena *arena, const EndpointSettings *settings, Text rows, Error *error);

#endif
