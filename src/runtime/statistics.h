// The arithmetic of the folds that is more than a sum. Nothing here depends on the order or the grouping of the terms.
#ifndef RUNTIME_STATISTICS_H
#define RUNTIME_STATISTICS_H

#include "runtime/exact_sum.h"

// A sum of decimals, which may pass 128 bits on its way: `low` + `carries` * 2^128.
typedef struct DecimalSum {
    Int128 low;
    int64_t carries;
} DecimalSum;

ALWAYS_INLINE void decimal_sum_add(DecimalSum *sum, Int128 term, int64_t carries) {
    if (UNLIKELY(__builtin_add_overflow(sum->low, term, &sum->low))) carries += term < 0 ? -1 : 1;
    sum->carries += carries;
}

ALWAYS_INLINE bool decimal_sum_fits(DecimalSum sum) {
    const Int128 root = UINT64_C(10000000000000000000);
    return !sum.carries && sum.low < root * root && sum.low > -root * root;
}

double decimal_sum_average(DecimalSum sum, unsigned scale, int64_t count);

// Returns the rounded product, and what rounding lost: exactly, barring overflow and underflow (Dekker's method).
ALWAYS_INLINE double two_product(double left, double right, double *lost) {
    const double splitter = 0x1p27 + 1;
    double left_high = left * splitter - (left * splitter - left), left_low = left - left_high;
    double right_high = right * splitter - (right * splitter - right), right_low = right - right_high;
    double product = left * right;
    *lost = ((left_high * right_high - product) + left_high * right_low + left_low * right_high) + left_low * right_low;
    return product;
}

// A square takes two doubles, and a sum of whole squares would always spill, so the halves are summed apart.
// As a type, an array of three ExactSums.
typedef struct Moments {
    ExactSum values, squares, residues;
} Moments;

ALWAYS_INLINE void moments_add(Arena *arena, Moments *moments, double value, int sign) {
    double residue, square = two_product(value, value, &residue);
    exact_sum_add(arena, &moments->values, value, sign);
    exact_sum_add(arena, &moments->squares, square, sign);
    exact_sum_add(arena, &moments->residues, residue, sign);
}

void moments_merge(Arena *arena, Moments *moments, const Moments *other);
// The sum of (x - mean)², or NaN if a value is not finite or the squares overflow. `scratch` takes what is temporary.
double moments_squared_deviations(Arena *scratch, Moments *moments, int64_t count);

#endif
