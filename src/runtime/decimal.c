#include "runtime/decimal.h"

#include "runtime/number_text.h"
#include "runtime/scalars.h"
#include "runtime/text_cursor.h"

// Larger exponents all mean the same: too large, or rounded to zero.
#define EXPONENT_MAX ((int64_t)1 << 40)

Int128 power_of_ten(unsigned exponent) {
    Int128 power = 1;
    for (; exponent > 18; exponent -= 18) power *= small_power_of_ten(18);
    return power * small_power_of_ten(exponent);
}

typedef struct Numeral {
    bool negative;
    Text whole, fraction;
    int64_t exponent;
} Numeral;

// exponent := ("e" | "E") [sign] digit+
static bool take_exponent(Text *rest, int64_t *exponent) {
    if (!take_byte(rest, 'e') && !take_byte(rest, 'E')) return true;
    bool negative = take_sign(rest) < 0;
    Text digits = take_digits(rest);
    for (size_t i = 0; i < digits.length && *exponent < EXPONENT_MAX; i++)
        *exponent = *exponent * 10 + (digits.bytes[i] - '0');
    if (negative) *exponent = -*exponent;
    return digits.length > 0;
}

// numeral := [sign] digit* ["." digit*] [exponent], with at least one digit before the exponent
static bool split_numeral(Text rest, Numeral *numeral) {
    *numeral = (Numeral){.negative = take_sign(&rest) < 0};
    numeral->whole = take_digits(&rest);
    if (take_byte(&rest, '.')) numeral->fraction = take_digits(&rest);
    if (numeral->whole.length + numeral->fraction.length == 0) return false;
    return take_exponent(&rest, &numeral->exponent) && rest.length == 0;
}

// Counting from the first digit, as if zeros went on for ever on both sides.
static int digit_at(const Numeral *numeral, int64_t index) {
    if (index < 0) return 0;
    size_t place = (size_t)index;
    if (place < numeral->whole.length) return numeral->whole.bytes[place] - '0';
    place -= numeral->whole.length;
    return place < numeral->fraction.length ? numeral->fraction.bytes[place] - '0' : 0;
}

DecimalReading decimal_read(Text text, unsigned scale, Int128 *result) {
    Numeral numeral;
    if (!split_numeral(text, &numeral)) return DECIMAL_MALFORMED;
    int64_t written = (int64_t)(numeral.whole.length + numeral.fraction.length);
    int64_t kept = (int64_t)numeral.whole.length + numeral.exponent + scale;
    Int128 number = 0;
    for (int64_t i = 0, significant = 0; i < kept && (i < written || number); i++) {
        int digit = digit_at(&numeral, i);
        if ((number || digit) && ++significant > DECIMAL_DIGITS_MAX) return DECIMAL_TOO_LARGE;
        number = number * 10 + digit;
    }
    number += digit_at(&numeral, kept) >= 5;
    *result = numeral.negative ? -number : number;
    for (int64_t i = kept < 0 ? 0 : kept; i < written; i++)
        if (digit_at(&numeral, i)) return DECIMAL_ROUNDED;
    return DECIMAL_EXACT;
}

// `scale` is at most 8.
static char *write_small(char *out, int64_t number, unsigned scale) {
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number, unit = small_power_of_ten(scale);
    *out = '-';
    out = write_u64(out + (number < 0), size / unit);
    if (scale == 0) return out;
    *out = '.';
    digits_write(out + 1, digits_of_value((uint32_t)(size % unit)) >> 8 * (8 - scale));
    return out + 1 + scale;
}

char *decimal_write(char *out, Int128 number, unsigned scale) {
    if (number == (int64_t)number && scale <= 8) return write_small(out, (int64_t)number, scale);
    char reversed[NUMBER_TEXT_MAX];
    unsigned count = 0;
    Int128 rest = number < 0 ? -number : number;
    for (; rest > UINT64_MAX; rest /= 10) reversed[count++] = (char)('0' + rest % 10);
    for (uint64_t low = (uint64_t)rest; low || count <= scale; low /= 10) reversed[count++] = (char)('0' + low % 10);
    if (number < 0) *out++ = '-';
    while (count) {
        if (count == scale) *out++ = '.';
        *out++ = reversed[--count];
    }
    return out;
}

bool decimal_rescale(Int128 number, unsigned from, unsigned to, Int128 *result) {
    if (to >= from) return !__builtin_mul_overflow(number, power_of_ten(to - from), result);
    Int128 unit = power_of_ten(from - to), remainder = number % unit;
    *result = number / unit + (remainder >= unit / 2) - (remainder <= -unit / 2);
    return true;
}

bool decimal_compute(Context *context, char operation, const Type *type, Int128 left, Int128 right, Int128 *result) {
    Int128 number;
    bool overflowed = operation == '+'   ? __builtin_add_overflow(left, right, &number)
                      : operation == '-' ? __builtin_sub_overflow(left, right, &number)
                                         : __builtin_mul_overflow(left, right, &number);
    if (overflowed || !integer_fits(type, number)) return context_fail(context, REASON_OVERFLOW);
    *result = number;
    return true;
}
