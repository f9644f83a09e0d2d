#include "runtime/number_text.h"

#include "runtime/float_digits.h"

#include <math.h>
#include <string.h>

enum { EIGHT_DIGITS = 100000000 };

bool read_f64_fully(Text text, double *result) {
    return text.length && float_digits_read_f64(text.bytes, text.bytes + text.length, result);
}

bool read_f32_fully(Text text, float *result) {
    return text.length && float_digits_read_f32(text.bytes, text.bytes + text.length, result);
}

bool read_i64_fully(Text text, int64_t *result) {
    if (text.length == 0) return false;
    bool negative = text.bytes[0] == '-' && text.length > 1;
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

ALWAYS_INLINE char *write_digits(char *out, uint64_t value) {
    if (value < EIGHT_DIGITS) return write_u64(out, value);
    uint64_t high = value / EIGHT_DIGITS;
    if (high < EIGHT_DIGITS) {
        out = write_u64(out, high);
    } else {
        out = write_u64(out, high / EIGHT_DIGITS);
        digits_write(out, digits_of_value((uint32_t)(high % EIGHT_DIGITS)));
        out += 8;
    }
    digits_write(out, digits_of_value((uint32_t)(value % EIGHT_DIGITS)));
    return out + 8;
}

char *write_u64_fully(char *out, uint64_t value) { return write_digits(out, value); }

// Opens a gap for the point after `whole` digits; at most 16 follow it.
static void insert_point(char *digits, int whole) {
    char fraction[16];
    memcpy(fraction, digits + whole, sizeof fraction);
    memcpy(digits + whole + 1, fraction, sizeof fraction);
    digits[whole] = '.';
}

static char *lay_out_with_exponent(char *digits, int count, int exponent) {
    char *out = digits + count + (count > 1);
    insert_point(digits, 1);
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    unsigned size = (unsigned)(exponent < 0 ? -exponent : exponent);
    *out = '0';
    return write_u64(out + (size < 10), size);
}

ALWAYS_INLINE char *write_decimal(char *out, struct FloatDigits decimal) {
    int count = (int)(write_digits(out, decimal.significand) - out);
    int whole = count + decimal.exponent;
    while (out[count - 1] == '0') count--;
    if (whole > 16 || whole < -3) return lay_out_with_exponent(out, count, whole - 1);
    if (whole <= 0) {
        memmove(out + 2 - whole, out, (size_t)count);
        memset(out, '0', (size_t)(2 - whole));
        out[1] = '.';
        return out + 2 - whole + count;
    }
    if (count <= whole) {
        memset(out + count, '0', (size_t)(whole + 1 - count));
        count = whole + 1;
    }
    insert_point(out, whole);
    return out + count + 1;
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
