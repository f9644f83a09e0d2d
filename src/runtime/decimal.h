// Exact decimal numbers, held as integers in units of 10^-scale, to and from text.
#ifndef RUNTIME_DECIMAL_H
#define RUNTIME_DECIMAL_H

#include "runtime/type.h"

#define DECIMAL_DIGITS_MAX 38

// `exponent` is at most DECIMAL_DIGITS_MAX.
Int128 power_of_ten(unsigned exponent);

typedef enum DecimalReading {
    DECIMAL_EXACT,
    DECIMAL_ROUNDED,   // It had digits beyond the scale; halves went away from zero.
    DECIMAL_TOO_LARGE, // It needs more than DECIMAL_DIGITS_MAX digits.
    DECIMAL_MALFORMED,
} DecimalReading;

// Reads a sign, digits with at most one point, and an exponent.
DecimalReading decimal_read(Text text, unsigned scale, Int128 *result);
// Rounds halves away from zero. False on overflow.
bool decimal_rescale(Int128 number, unsigned from, unsigned to, Int128 *result);

#endif
