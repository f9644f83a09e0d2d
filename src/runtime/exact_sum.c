// The wide accumulator: a fixed-point number whose lowest bit is the least double, 2^-1074, in digits of 32 bits.
// Each digit has an int64_t to itself, so that carries wait until many terms have been added.
#include "runtime/exact_sum.h"

#include <math.h>
#include <string.h>

enum {
    DIGIT_BITS = 32,
    DIGIT_COUNT = 68, // The 2098 bits that doubles span, and room for 2^64 terms.
    LEAST_EXPONENT = -1074,
    FRACTION_BITS = 52,
    UNCARRIED_MAX = 1 << 29,
};

#define DIGIT_MASK INT64_C(0xFFFFFFFF)

__extension__ typedef unsigned __int128 Unsigned128;

typedef struct Wide {
    int64_t digits[DIGIT_COUNT];
    int64_t uncarried; // Terms since the last carry.
    int64_t positive_infinities, negative_infinities, nans;
} Wide;

static Wide *own_wide(Arena *arena, ExactSum *sum) {
    static const Type word = {.kind = TYPE_SIGNED, .size = 8, .alignment = 8, .flat = true};
    const uint32_t words = sizeof(Wide) / sizeof(int64_t);
    list_reserve(arena, &sum->wide, &word, words);
    if (sum->wide.count == 0) memset(sum->wide.items, 0, sizeof(Wide));
    sum->wide.count = words;
    return sum->wide.items;
}

// Leaves every digit from 0 to DIGIT_MASK, except the top one, which has the sign.
static void carry(Wide *wide) {
    for (int i = 0; i + 1 < DIGIT_COUNT; i++) {
        wide->digits[i + 1] += wide->digits[i] >> DIGIT_BITS;
        wide->digits[i] &= DIGIT_MASK;
    }
    wide->uncarried = 0;
}

static void add_finite(Wide *wide, double term) {
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    uint64_t exponent = bits >> FRACTION_BITS & 0x7FF, leading_bit = (uint64_t)1 << FRACTION_BITS;
    uint64_t significand = (bits & (leading_bit - 1)) | (exponent ? leading_bit : 0);
    uint64_t position = exponent ? exponent - 1 : 0;
    Unsigned128 shifted = (Unsigned128)significand << position % DIGIT_BITS;
    for (int64_t *digit = wide->digits + position / DIGIT_BITS; shifted; digit++, shifted >>= DIGIT_BITS) {
        int64_t part = (int64_t)(shifted & DIGIT_MASK);
        *digit += term < 0 ? -part : part;
    }
    if (++wide->uncarried >= UNCARRIED_MAX) carry(wide);
}

void exact_sum_spill(Arena *arena, ExactSum *sum, double term, int sign) {
    Wide *wide = own_wide(arena, sum);
    if (isnan(term)) {
        wide->nans += sign;
    } else if (isinf(term)) {
        *(term > 0 ? &wide->positive_infinities : &wide->negative_infinities) += sign;
    } else {
        add_finite(wide, sign > 0 ? term : -term);
    }
}

// Of carried digits that are not negative.
static double round_magnitude(const int64_t *digits) {
    int top = DIGIT_COUNT - 1;
    while (top > 2 && digits[top] == 0) top--;
    // Three digits hold more than the 54 bits that rounding looks at; the rest only break ties. With top at 2 they
    // are the whole number, and if that is subnormal it is exact.
    Unsigned128 leading = 0;
    for (int i = top; i >= top - 2; i--) leading = leading << DIGIT_BITS | (uint64_t)digits[i];
    for (int i = 0; i < top - 2; i++) leading |= digits[i] != 0;
    return ldexp((double)leading, (top - 2) * DIGIT_BITS + LEAST_EXPONENT);
}

static double round_finite(Wide *wide) {
    carry(wide);
    if (wide->digits[DIGIT_COUNT - 1] >= 0) return round_magnitude(wide->digits);
    Wide negated = {0};
    for (int i = 0; i < DIGIT_COUNT; i++) negated.digits[i] = -wide->digits[i];
    carry(&negated);
    return -round_magnitude(negated.digits);
}

double exact_sum_round_wide(ExactSum *sum) {
    Wide rest = *(const Wide *)sum->wide.items;
    if (rest.nans || (rest.positive_infinities && rest.negative_infinities)) return NAN;
    if (rest.positive_infinities) return INFINITY;
    if (rest.negative_infinities) return -INFINITY;
    add_finite(&rest, sum->high);
    add_finite(&rest, sum->low);
    double high = round_finite(&rest);
    if (isinf(high)) return high;

    add_finite(&rest, -high);
    double low = round_finite(&rest);
    add_finite(&rest, -low);
    if (round_finite(&rest) == 0) *sum = (ExactSum){high, low, {sum->wide.items, 0, sum->wide.capacity}};
    return high;
}

void exact_sum_merge(Arena *arena, ExactSum *sum, const ExactSum *other) {
    double high = other->high, low = other->low;
    if (other->wide.count) {
        Wide *wide = own_wide(arena, sum);
        const Wide *added = other->wide.items;
        for (int i = 0; i < DIGIT_COUNT; i++) wide->digits[i] += added->digits[i];
        wide->positive_infinities += added->positive_infinities;
        wide->negative_infinities += added->negative_infinities;
        wide->nans += added->nans;
        carry(wide);
    }
    exact_sum_add(arena, sum, high, 1);
    exact_sum_add(arena, sum, low, 1);
}
