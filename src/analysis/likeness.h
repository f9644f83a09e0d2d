// Whether two pieces of a program are the same but for their names and spans, and those of the functions that they
// call.
#ifndef ANALYSIS_LIKENESS_H
#define ANALYSIS_LIKENESS_H

#include "il/program.h"

bool expressions_alike(const Expression *left, const Expression *right);
bool keys_alike(ExpressionList left, ExpressionList right);
bool windows_alike(const Window *left, const Window *right);
// Whatever their results are bound to.
bool folds_alike(const Fold *left, const Fold *right);
// Code, templates and merges by row, with their variables' initial values; their queues are not compared.
bool operators_alike(const Program *program, const Operator *left, const Operator *right);

#endif
