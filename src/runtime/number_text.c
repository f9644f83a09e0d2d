#include "runtime/number_text.h"

#include "runtime/byte_lanes.h"
#include "runtime/decimal.h"
#include "runtime/float_digits.h"

#include <math.h>
#include <string.h>

enum { EIGHT_DIGITS = 100000000 };

enum { QUICK_DIGITS_MAX = 18 };

// Adds one or more digits to the end of `*number`.
ALWAYS_INLINE bool append_digits(Text text, uint64_t *number) {
    uint64_t flaws = 0;
    for (; text.length > 8; text = (Text){text.bytes + 8, text.length - 8}) {
        uint64_t digits = digits_of_text((Text){text.bytes, 8});
        flaws |= digits_flaws(digits);
        *number = *number * EIGHT_DIGITS + digits_value(digits);
    }
    *number = *number * small_power_of_ten((unsigned)text.length) + digits_value(digits_of_text(text));
    return !(flaws | digits_flaws(digits_of_text(text)));
}

typedef struct Numeral {
    bool negative;
    uint64_t digits;
    unsigned places;
} Numeral;

// numeral := ["-"] digit+ ["." digit+], in at most QUICK_DIGITS_MAX bytes after the sign
ALWAYS_INLINE bool read_numeral(Text text, Numeral *numeral) {
    if (text.length == 0) return false;
    *numeral = (Numeral){.negative = text.bytes[0] == '-'};
    text = (Text){text.bytes + numeral->negative, text.length - numeral->negative};
    if (text.length - 1 >= QUICK_DIGITS_MAX) return false;
    size_t point = 0;
    uint64_t points = 0;
    while (point < text.length && !(points = zero_lanes(load_word(text.bytes + point) ^ EACH_BYTE('.')))) point += 8;
    if (points) point += first_lane(points);
    if (point >= text.length) return append_digits(text, &numeral->digits);
    numeral->places = (unsigned)(text.length - point - 1);
    return point > 0 && numeral->places > 0 && append_digits((Text){text.bytes, point}, &numeral->digits) &&
           append_digits((Text){text.bytes + point + 1, numeral->places}, &numeral->digits);
}

bool read_decimal_fully(Text text, unsigned precision, unsigned scale, Int128 *result) {
    Numeral numeral;
    if (!read_numeral(text, &numeral) || numeral.places > scale) return false;
    unsigned room = precision - (scale - numeral.places);
    if (room <= QUICK_DIGITS_MAX && numeral.digits >= small_power_of_ten(room)) return false;
    *result =
        (numeral.negative ? -(int64_t)numeral.digits : (int64_t)numeral.digits) * power_of_ten(scale - numeral.places);
    return true;
}

bool read_f64_fully(Text text, double *result) {
    Numeral numeral;
    if (read_numeral(text, &numeral) && numeral.digits <= (uint64_t)1 << 53) {
        double size = (double)(int64_t)numeral.digits / (double)(int64_t)small_power_of_ten(numeral.places);
        *result = size * (1 - 2 * numeral.negative);
        return true;
    }
    return text.length && float_digits_read_f64(text.bytes, text.bytes + text.length, result);
}

bool read_f32_fully(Text text, float *result) {
    return text.length && float_digits_read_f32(text.bytes, text.bytes + text.length, result);
}

bool read_i64_fully(Text text, int64_t *result) {
    if (text.length == 0) return false;
    bool negative = text.bytes[0] == '-' && text.length > 1;
    uint64_t digits = 0;
    if (text.length - negative <= QUICK_DIGITS_MAX) {
        if (!append_digits((Text){text.bytes + negative, text.length - negative}, &digits)) return false;
        *result = negative ? -(int64_t)digits : (int64_t)digits;
        return true;
    }
    // Built up below zero, where there is room for one more number.
    int64_t value = 0;
    for (size_t i = negative; i < text.length; i++) {
        int digit = text.bytes[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_sub_overflow(value, digit, &value))
            return false;
    }
    return !__builtin_mul_overflow(value, negative ? 1 : -1, result);
}

char *write_u64_fully(char *out, uint64_t value) {
    if (value < EIGHT_DIGITS) return write_u64(out, value);
    out = write_u64(out, value / EIGHT_DIGITS);
    digits_write(out, digits_of_value((uint32_t)(value % EIGHT_DIGITS)));
    return out + 8;
}

__extension__ typedef unsigned __int128 SixteenDigits;

// A float's significant digits, padded with zeros to 17. They stay in registers, since reading back what was just
// written in other pieces stalls the processor, and the number of digits is too random to branch on.
typedef struct Significand {
    char first;
    SixteenDigits rest;
    int count; // Less the zeros at the end.
    int whole; // How many stand before the point; zero or less if zeros follow it.
} Significand;

ALWAYS_INLINE Significand significand_of(struct FloatDigits decimal) {
    const uint64_t least = (uint64_t)EIGHT_DIGITS * EIGHT_DIGITS;
    uint64_t digits = decimal.significand;
    int whole = 17 + decimal.exponent;
    for (; UNLIKELY(digits < least / 100); whole--) digits *= 10;
    static const uint64_t scales[] = {1, 10, 100};
    int missing = (digits < least) + (digits < least / 10);
    digits *= scales[missing];
    uint64_t high = digits_of_value((uint32_t)(digits / EIGHT_DIGITS % EIGHT_DIGITS));
    uint64_t low = digits_of_value((uint32_t)(digits % EIGHT_DIGITS));
    int count = low ? 17 - __builtin_clzll(low) / 8 : high ? 9 - __builtin_clzll(high) / 8 : 1;
    return (Significand){(char)('0' + digits / least), (SixteenDigits)low << 64 | high, count, whole - missing};
}

ALWAYS_INLINE void write_sixteen(char *out, SixteenDigits digits) {
    digits_write(out, (uint64_t)digits);
    digits_write(out + 8, (uint64_t)(digits >> 64));
}

static char *write_exponent(char *out, int exponent) {
    unsigned size = (unsigned)(exponent < 0 ? -exponent : exponent);
    out[0] = 'e';
    out[1] = exponent < 0 ? '-' : '+';
    out[2] = '0';
    return write_u64(out + 2 + (size < 10), size);
}

ALWAYS_INLINE char *write_decimal(char *out, struct FloatDigits decimal) {
    Significand digits = significand_of(decimal);
    bool scientific = digits.whole > 16 || digits.whole < -3;
    int whole = scientific ? 1 : digits.whole;
    if (whole <= 0) {
        digits_write(out, 0);
        out[1] = '.';
        out += 2 - whole;
    }
    out[0] = digits.first;
    write_sixteen(out + 1, digits.rest);
    if (whole <= 0) return out + digits.count;
    out[whole] = '.';
    write_sixteen(out + whole + 1, digits.rest >> 8 * (whole - 1));
    if (scientific) return write_exponent(out + digits.count + (digits.count > 1), digits.whole - 1);
    return out + 1 + (digits.count > whole ? digits.count : whole + 1);
}

static char *write_special(char *out, double value) {
    memcpy(out, isnan(value) ? "nan" : isinf(value) ? "inf" : "0.0", 4);
    return out + 3;
}

static char *write_sign(char *out, double value) {
    *out = '-';
    return out + (signbit(value) && !isnan(value));
}

char *write_f64_fully(char *out, double value) {
    out = write_sign(out, value);
    return isfinite(value) && value != 0 ? write_decimal(out, float_digits_of_f64(value)) : write_special(out, value);
}

char *write_f32(char *out, float value) {
    out = write_sign(out, value);
    return isfinite(value) && value != 0 ? write_decimal(out, float_digits_of_f32(value)) : write_special(out, value);
}
