#include "runtime/statistics.h"

#include "runtime/decimal.h"

#include <math.h>

double decimal_sum_average(DecimalSum sum, unsigned scale, int64_t count) {
    return ((double)sum.low + (double)sum.carries * 0x1p128) / ((double)count * (double)power_of_ten(scale));
}

void moments_merge(Arena *arena, Moments *moments, const Moments *other) {
    exact_sum_merge(arena, &moments->values, &other->values);
    exact_sum_merge(arena, &moments->squares, &other->squares);
    exact_sum_merge(arena, &moments->residues, &other->residues);
}

enum {
    DOUBLE_SPAN_BITS = 2098,
    DIGITS_MAX = DOUBLE_SPAN_BITS / 53 + 2,
};

// A sum as its nearest double, the nearest to what that leaves, and so on: the same however the sum came about.
typedef struct Digits {
    double items[DIGITS_MAX];
    uint32_t count;
} Digits;

static void spell_out(Arena *scratch, ExactSum *sum, Digits *digits) {
    digits->items[0] = exact_sum_round(sum);
    digits->count = 1;
    if (!sum->wide.count) {
        two_sum(sum->high, sum->low, &digits->items[1]);
        digits->count = 2;
        return;
    }
    ExactSum rest = {0};
    exact_sum_merge(scratch, &rest, sum);
    for (double digit = digits->items[0]; isfinite(digit) && digits->count < DIGITS_MAX;) {
        exact_sum_add(scratch, &rest, digit, -1);
        digit = exact_sum_round(&rest);
        if (digit == 0) return;
        digits->items[digits->count++] = digit;
    }
}

// An exact sum as doubles whose bits do not overlap, least first (Shewchuk's expansion). For a few terms that
// cancel, it is far quicker than a spilt ExactSum.
typedef struct Expansion {
    double parts[DOUBLE_SPAN_BITS + 1];
    uint32_t count;
    bool overflowed;
} Expansion;

static void expansion_add(Expansion *sum, double term) {
    if (term == 0 || sum->overflowed) return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        double lost;
        term = two_sum(term, sum->parts[i], &lost);
        if (lost != 0) sum->parts[count++] = lost;
    }
    if (term != 0) sum->parts[count++] = term;
    sum->count = count;
    sum->overflowed = !isfinite(term);
}

static void expansion_add_products(Expansion *sum, const Digits *digits, double factor) {
    for (uint32_t i = 0; i < digits->count; i++) {
        double lost, product = two_product(digits->items[i], factor, &lost);
        expansion_add(sum, lost);
        expansion_add(sum, product);
    }
}

// (n * sum of x² - (sum of x)²) / n, with no rounding before the subtraction.
double moments_squared_deviations(Arena *scratch, Moments *moments, int64_t count) {
    Expansion total;
    total.count = 0;
    total.overflowed = false;
    Digits digits = {0};
    spell_out(scratch, &moments->squares, &digits);
    expansion_add_products(&total, &digits, (double)count);
    spell_out(scratch, &moments->values, &digits);
    for (uint32_t i = 0; i < digits.count; i++) expansion_add_products(&total, &digits, -digits.items[i]);
    spell_out(scratch, &moments->residues, &digits);
    expansion_add_products(&total, &digits, (double)count);
    if (total.overflowed) return NAN;
    double rounded = 0;
    for (uint32_t i = 0; i < total.count; i++) rounded += total.parts[i];
    // Only squares that underflow can make it negative.
    return rounded > 0 ? rounded / (double)count : 0;
}
