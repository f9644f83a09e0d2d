// Infers an input's columns from a sample of it. A program is lowered again for each plan and thread, so a survey
// remembers its answers; and it keeps what it has read of a pipe or a socket, for the run to begin with.
#ifndef IO_INFERENCE_H
#define IO_INFERENCE_H

#include "io/connector.h"
#include "runtime/feed.h"

typedef enum ShapeKind {
    SHAPE_BOOL,
    SHAPE_INTEGER,      // Fits 64 bits.
    SHAPE_WIDE_INTEGER, // Up to 38 digits.
    SHAPE_FLOAT,
    SHAPE_DATE, // A time, and none in the sample has a time of day.
    SHAPE_TIME,
    SHAPE_TEXT,
    SHAPE_RECORD, // `count` named parts, at least one.
    SHAPE_LIST,   // One part.
} ShapeKind;

// What a column holds. Any value, at any depth, may be absent.
typedef struct Shape {
    const char *name;
    ShapeKind kind;
    const struct Shape *parts;
    uint32_t count;
} Shape;

typedef struct Survey Survey;

// The attendant's interrupt ends a wait for a live input's first row.
Survey *survey_create(const Attendant *attendant);
// Does nothing with NULL.
void survey_free(Survey *survey);
// From now on the input of this name, or with NULL the only one, is sampled at `path`. Both strings outlive the survey.
void survey_redirect(Survey *survey, const char *name, const char *path);
// These options, which outlive the survey, count for every input.
void survey_set_options(Survey *survey, const FileOptions *options);

// Gives the row's shape, a record that lasts as long as the survey, or NULL. `settings` has all but `row`, and gains
// what the sample has settled: the format, the header, the separator. Safe from any thread.
const Shape *survey_columns(Survey *survey, EndpointSettings *settings, Error *error);
// Hands over the open connector of a path that can be read only once, if the survey has it.
bool survey_release(Survey *survey, const char *path, Connector *connector);

#endif
