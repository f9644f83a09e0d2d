// Settles an input's layout from its beginning: the byte-order mark, the format, and for CSV the separator and the
// header. Each step looks at a part that the bytes alone delimit, so the way in which they arrive makes no difference.
#ifndef IO_SURVEY_H
#define IO_SURVEY_H

#include "io/formats.h"

typedef enum SurveyStep { SURVEY_MARK, SURVEY_FORMAT, SURVEY_COLUMNS, SURVEY_DONE } SurveyStep;

// Start with all zeros.
typedef struct Survey {
    SurveyStep step;
    Scan scan;
    size_t start; // Where the rows begin, once it is done; after a failure, where the fault is.
} Survey;

// Goes as far as the input so far allows. `layout` starts with its settings and the format that they give.
// A message does not name the place.
bool survey_advance(Survey *survey, Layout *layout, Arena *arena, Text input, bool ended, Error *error);

#endif
