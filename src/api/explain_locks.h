// The part of an explanation that gives the lock classes of shared variables.
#ifndef API_EXPLAIN_LOCKS_H
#define API_EXPLAIN_LOCKS_H

#include "il/graph.h"

// Prints nothing if there are none.
void explain_print_locks(const Graph *graph, Buffer *out);
struct json_t *explain_describe_locks(const Graph *graph);

#endif
