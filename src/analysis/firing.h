// What the firings of an operator with rates are like.
#ifndef ANALYSIS_FIRING_H
#define ANALYSIS_FIRING_H

#include "il/program.h"

// Why items cannot reach it and leave it in bulk, through flat arrays; or NULL.
const char *bulk_obstacle(const Program *program, const Operator *node);
// Of one that has no such obstacle: why its firings must happen in order, each once; or NULL.
const char *order_obstacle(const Operator *node);
// A guess at the operations in one firing.
double firing_cost(const Definition *definition);

#endif
