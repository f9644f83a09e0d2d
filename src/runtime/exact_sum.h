// A sum of doubles with no rounding until it is read, so that the order and grouping of the terms cannot matter.
// Two doubles hold nearly every real sum; what they cannot hold exactly goes to a wide accumulator. Infinities and
// NaNs are counted there too, so removing a term undoes adding it. All zeros is the empty sum.
#ifndef RUNTIME_EXACT_SUM_H
#define RUNTIME_EXACT_SUM_H

#include "runtime/containers.h"

// As a type, the record {high: f64, low: f64, wide: [i64]}, so that it moves and is saved like any value.
typedef struct ExactSum {
    double high, low;
    List wide;
} ExactSum;

// Adds (sign 1) or removes (sign -1) a term in the wide accumulator, which is made in `arena` on first use.
void exact_sum_spill(Arena *arena, ExactSum *sum, double term, int sign);
// Rounds a sum that has spilled, and returns it to two doubles if it now fits.
double exact_sum_round_wide(ExactSum *sum);
void exact_sum_merge(Arena *arena, ExactSum *sum, const ExactSum *other);

// Returns the rounded sum, and what rounding lost.
ALWAYS_INLINE double two_sum(double left, double right, double *lost) {
    double sum = left + right, right_part = sum - left;
    *lost = (left - (sum - right_part)) + (right - right_part);
    return sum;
}

ALWAYS_INLINE void exact_sum_add(Arena *arena, ExactSum *sum, double term, int sign) {
    double carry, lost;
    double high = two_sum(sum->high, sign > 0 ? term : -term, &carry);
    double low = two_sum(sum->low, carry, &lost);
    // An overflow, infinity or NaN anywhere above makes `lost` NaN.
    if (UNLIKELY(lost != 0)) {
        exact_sum_spill(arena, sum, term, sign);
    } else {
        sum->high = high;
        sum->low = low;
    }
}

// The nearest double, ties to even. A sum of zero is +0.
ALWAYS_INLINE double exact_sum_round(ExactSum *sum) {
    return UNLIKELY(sum->wide.count) ? exact_sum_round_wide(sum) : sum->high + sum->low;
}

#endif
