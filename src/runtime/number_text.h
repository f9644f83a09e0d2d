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

// These return the end of what they wrote. A float takes the fewest digits that read back: 3.0, 0.1, 1e+300, 1e-05,
// inf, nan; with an exponent below 0.0001 and from 1e+16.
char *write_f64_fully(char *out, double value);
char *write_f32(char *out, float value);
char *write_u64_fully(char *out, uint64_t value);

ALWAYS_INLINE bool read_i64_plainly(Text text, int64_t *result) {
    if (text.length - 1 >= 18) return false;
    size_t negative = text.bytes[0] == '-' && text.length > 1;
    int64_t value = 0;
    for (size_t i = negative; i < text.length; i++) {
        if (text.bytes[i] < '0' || text.bytes[i] > '9') return false;
        value = value * 10 + (text.bytes[i] - '0');
    }
    *result = negative ? -value : value;
    return true;
}

ALWAYS_INLINE bool read_f64_plainly(Text text, double *result) { return read_f64_fully(text, result); }

ALWAYS_INLINE char *write_u64(char *out, uint64_t value) { return write_u64_fully(out, value); }

ALWAYS_INLINE char *write_i64(char *out, int64_t value) {
    *out = '-';
    return write_u64(out + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

ALWAYS_INLINE char *write_f64(char *out, double value) { return write_f64_fully(out, value); }

#endif
