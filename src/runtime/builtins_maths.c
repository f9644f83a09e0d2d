// The built-in functions that are the C library's. Generated code calls these, so that no compiler folds a
// transcendental function with arithmetic of its own.
#include "runtime/builtins.h"

#include <math.h>

#define FUNCTION_OF_ONE(name)                                                                                          \
    bool builtin_##name(Context *context, double number, double *result) {                                             \
        (void)context;                                                                                                 \
        *result = name(number);                                                                                        \
        return true;                                                                                                   \
    }

#define FUNCTION_OF_TWO(name)                                                                                          \
    bool builtin_##name(Context *context, double first, double second, double *result) {                               \
        (void)context;                                                                                                 \
        *result = name(first, second);                                                                                 \
        return true;                                                                                                   \
    }

FUNCTION_OF_ONE(sqrt)
FUNCTION_OF_ONE(exp)
FUNCTION_OF_ONE(log)
FUNCTION_OF_ONE(log2)
FUNCTION_OF_ONE(log10)
FUNCTION_OF_ONE(sin)
FUNCTION_OF_ONE(cos)
FUNCTION_OF_ONE(tan)
FUNCTION_OF_ONE(asin)
FUNCTION_OF_ONE(acos)
FUNCTION_OF_ONE(atan)
FUNCTION_OF_ONE(sinh)
FUNCTION_OF_ONE(cosh)
FUNCTION_OF_ONE(tanh)
FUNCTION_OF_ONE(asinh)
FUNCTION_OF_ONE(acosh)
FUNCTION_OF_ONE(atanh)
FUNCTION_OF_ONE(cbrt)
FUNCTION_OF_ONE(trunc)
FUNCTION_OF_ONE(rint)
FUNCTION_OF_ONE(floor)
FUNCTION_OF_ONE(ceil)
FUNCTION_OF_ONE(round)
FUNCTION_OF_TWO(pow)
FUNCTION_OF_TWO(atan2)
