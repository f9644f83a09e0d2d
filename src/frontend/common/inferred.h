// Turns what a survey found into River's types.
#ifndef FRONTEND_COMMON_INFERRED_H
#define FRONTEND_COMMON_INFERRED_H

#include "il/types.h"
#include "io/inference.h"

// The type itself is not optional; every field and item inside it is. A date is a time.
const Type *type_of_shape(Types *types, const Shape *shape);

#endif
