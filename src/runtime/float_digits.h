// The calls into C++, whose libraries convert floats exactly and several times faster than libc does.
#ifndef RUNTIME_FLOAT_DIGITS_H
#define RUNTIME_FLOAT_DIGITS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// significand * 10^exponent. The significand may end in zeros.
struct FloatDigits {
    uint64_t significand;
    int exponent;
};

// The shortest decimal that reads back as the magnitude of a finite value other than zero.
struct FloatDigits float_digits_of_f64(double value);
struct FloatDigits float_digits_of_f32(float value);

// False unless all of the text is one number within the type's range.
bool float_digits_read_f64(const char *start, const char *end, double *result);
bool float_digits_read_f32(const char *start, const char *end, float *result);

#ifdef __cplusplus
}
#endif

#endif
