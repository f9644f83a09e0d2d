// Printing HTML and SVG so that text stays text.
#ifndef TUNE_MARKUP_H
#define TUNE_MARKUP_H

#include "support/json.h"

// As buffer_format, but the format alone is markup: whatever %s brings is escaped, for an element or a quoted
// attribute. The only other conversions are %% and %.Nf.
void markup(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

// An <svg> element for one of a result's graphs, flowing downwards.
void markup_graph(const json_t *graph, const char *title, Buffer *out);

// The page's style has this many colours, as the classes c0, c1 and so on.
enum { COLOUR_COUNT = 6 };

#endif
