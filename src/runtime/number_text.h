// Numbers to and from text, on the row path. The readers take only the plainest spellings, and return false for the
// caller to try value_parse. The writers give the one spelling that Hirundo prints. Text is padded.
#ifndef RUNTIME_NUMBER_TEXT_H
#define RUNTIME_NUMBER_TEXT_H

#include "runtime/value.h"

// A writer may scribble on this many bytes.
#define NUMBER_TEXT_MAX 48

// Correctly rounded; all of the text must be a number in the syntax of C's strtod, less hexadecimal, leading spaces
// and a plus sign. False too if it is finite but beyond the type's range.
bool read_f64_fully(Text text, double *result);
bool read_f32_fully(Text text, float *result);
// Decimal digits, perhaps after a minus sign.
bool read_i64_fully(Text text, int64_t *result);

// Up to 18 digits, with perhaps a minus sign and a point among them, that a decimal of this size holds exactly.
bool read_decimal_fully(Text text, unsigned precision, unsigned scale, Int128 *result);

// These return the end of what they wrote. A float takes the fewest digits that read back: 3.0, 0.1, 1e+300, 1e-05,
// inf, nan; with an exponent below 0.0001 and from 1e+16.
char *write_f64_fully(char *out, double value);
char *write_f32(char *out, float value);
char *write_u64_fully(char *out, uint64_t value);
// With `scale` digits after the point.
char *decimal_write(char *out, Int128 number, unsigned scale);

#define EACH_BYTE(byte) (0x0101010101010101U * (byte))

// Eight digits are held one to a byte, as values from 0 to 9, with the most significant first in memory.
ALWAYS_INLINE uint64_t digits_of_text(Text text) {
    return (load_word(text.bytes) ^ EACH_BYTE('0')) << (64 - 8 * text.length);
}

// The top bit of each byte that is no digit, and perhaps of bytes after one.
ALWAYS_INLINE uint64_t digits_flaws(uint64_t digits) { return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80); }

// Neighbours are joined into pairs, fours and then the whole, with one multiplication for each step.
ALWAYS_INLINE uint32_t digits_value(uint64_t digits) {
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFU;
    return (uint32_t)(digits * ((uint64_t)10000 << 32 | 1) >> 32);
}

// The reverse, for a value below 10^8. The multiplications divide every lane by 100 and then by 10.
ALWAYS_INLINE uint64_t digits_of_value(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (pairs - tens * 10) << 8;
}

ALWAYS_INLINE void digits_write(char *out, uint64_t digits) {
    digits |= EACH_BYTE('0');
    __builtin_memcpy(out, &digits, sizeof digits);
}

ALWAYS_INLINE bool read_i64_plainly(Text text, int64_t *result) {
    if (text.length - 1 < 8 && !digits_flaws(digits_of_text(text))) {
        *result = digits_value(digits_of_text(text));
        return true;
    }
    int64_t slowly = 0;
    bool read = read_i64_fully(text, &slowly);
    *result = slowly;
    return read;
}

// Up to eight characters, of digits and at most one point: the digits as one number, and how many follow the point.
ALWAYS_INLINE bool read_short_digits(Text text, uint32_t *number, unsigned *places) {
    if (text.length - 1 >= 8) return false;
    uint64_t digits = digits_of_text(text), flaws = digits_flaws(digits);
    if (!flaws) {
        *number = digits_value(digits);
        *places = 0;
        return true;
    }
    unsigned point = (unsigned)__builtin_ctzll(flaws) / 8;
    if (flaws & (flaws - 1) || (digits >> 8 * point & 0xFF) != ('.' ^ '0') || text.length == 1) return false;
    uint64_t before = (flaws >> 7) - 1;
    *number = digits_value((digits & before) << 8 | (digits & ~(before << 8 | 0xFF)));
    *places = 7 - point;
    return true;
}

// The digits and the power of ten are both exact doubles, so one division rounds correctly.
ALWAYS_INLINE bool read_short_decimal(Text text, double *result) {
    static const double divisors[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    uint32_t number = 0;
    unsigned places = 0;
    if (!read_short_digits(text, &number, &places)) return false;
    *result = number / divisors[places];
    return true;
}

// `exponent` is at most 18.
ALWAYS_INLINE uint64_t small_power_of_ten(unsigned exponent) {
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000};
    return powers[exponent];
}

ALWAYS_INLINE bool read_decimal_plainly(Text text, unsigned precision, unsigned scale, Int128 *result) {
    uint32_t number = 0;
    unsigned places = 0;
    if (scale <= 10 && read_short_digits(text, &number, &places) && places <= scale) {
        uint64_t scaled = number * small_power_of_ten(scale - places);
        *result = scaled;
        return precision > 18 || scaled < small_power_of_ten(precision);
    }
    Int128 slowly = 0;
    bool read = read_decimal_fully(text, precision, scale, &slowly);
    *result = slowly;
    return read;
}

ALWAYS_INLINE bool read_bool_plainly(Text text, bool *result) {
    if (text.length - 1 >= 5) return false;
    uint64_t word = short_text_word(text) | text.length;
    int is_true = (word == load_word("\4\0\0\0true")) + (word == load_word("\1\0\0\0\0\0\0001"));
    int is_false = (word == load_word("\5\0\0false")) + (word == load_word("\1\0\0\0\0\0\0000"));
    *result = is_true;
    return is_true | is_false;
}

ALWAYS_INLINE bool read_f64_plainly(Text text, double *result) {
    if (read_short_decimal(text, result)) return true;
    double slowly = 0;
    bool read = read_f64_fully(text, &slowly);
    *result = slowly;
    return read;
}

ALWAYS_INLINE char *write_u64(char *out, uint64_t value) {
    if (value >= 100000000) return write_u64_fully(out, value);
    uint64_t digits = digits_of_value((uint32_t)value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    digits_write(out, digits >> 8 * zeros);
    return out + 8 - zeros;
}

ALWAYS_INLINE char *write_i64(char *out, int64_t value) {
    *out = '-';
    return write_u64(out + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

ALWAYS_INLINE char *write_bool(char *out, bool value) {
    __builtin_memcpy(out, value ? "true\0\0\0" : "false\0\0", 8);
    return out + 5 - value;
}

// Many floats are short decimals. If one with four digits on each side of the point reads back as the value, then
// without its outer zeros it is the shortest that does, since no two such decimals share a double.
ALWAYS_INLINE char *write_f64(char *out, double value) {
    double size = __builtin_fabs(value);
    uint32_t scaled = size < 9999 ? (uint32_t)(size * 1e4 + 0.5) : 0; // NOLINT(bugprone-incorrect-roundings): checked
    if (scaled / 1e4 != size) return write_f64_fully(out, value);
    *out = '-';
    out += __builtin_signbit(value) != 0;
    uint64_t digits = digits_of_value(scaled);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | 1U << 24) / 8;
    digits_write(out, digits >> 8 * zeros);
    out += 4 - zeros;
    *out = '.';
    digits_write(out + 1, digits >> 32);
    return out + 5 - (unsigned)__builtin_clzll(digits | (uint64_t)1 << 32) / 8;
}

#endif
