// The expressions that compute a new value from all their operands, and need no frame.
#ifndef REFERENCE_OPERATIONS_H
#define REFERENCE_OPERATIONS_H

#include "reference/interpreter.h"

// `result` is zero at first. False means failure, with the context's reason set.
bool operate(Context *context, const Expression *expression, const void *const *operands, void *result);
// The part of `operate` for the operators on numbers.
bool operate_on_numbers(Context *context, const Expression *expression, const void *const *operands, void *result);

// The item of an array or list at an index; or NULL, with the context's reason set.
void *sequence_at(Context *context, const Type *type, const void *sequence, int64_t index);

#endif
