// What evaluating code can do besides giving a value.
#ifndef ANALYSIS_EFFECTS_H
#define ANALYSIS_EFFECTS_H

#include "il/erratic.h"
#include "il/program.h"

// Calls `visit` on every expression of the operator's handlers or template, but not of the functions that they call.
void operator_walk(const Operator *node, ExpressionVisitor visit, void *data);
// Calls `visit` on each handler that the definition has.
void definition_each_handler(const Definition *definition, void (*visit)(const Function *handler, void *data),
                             void *data);

// See il/erratic.h.
bool operator_is_erratic(const Program *program, const Operator *node);
// Whether it is code that takes about as long as copying its row: no loop, no call, and no work on text or containers.
bool operator_is_light(const Operator *node);
// Whether it only picks out and regroups parts of local 0, the row, and so is quick and cannot fail.
bool expression_only_copies(const Expression *expression);

#endif
