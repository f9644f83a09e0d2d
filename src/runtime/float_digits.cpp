#include "runtime/float_digits.h"

#include <charconv>
#include <dragonbox/dragonbox.h>

namespace {

template <typename Float> FloatDigits shortest(Float value) {
    namespace policy = jkj::dragonbox::policy;
    auto decimal = jkj::dragonbox::to_decimal(value, policy::sign::ignore, policy::trailing_zero::ignore);
    return {decimal.significand, decimal.exponent};
}

template <typename Float> bool read(const char *start, const char *end, Float *result) {
    auto [stop, fault] = std::from_chars(start, end, *result);
    return stop == end && fault == std::errc();
}

} // namespace

[[gnu::flatten]] FloatDigits float_digits_of_f64(double value) { return shortest(value); }

FloatDigits float_digits_of_f32(float value) { return shortest(value); }

bool float_digits_read_f64(const char *start, const char *end, double *result) { return read(start, end, result); }

bool float_digits_read_f32(const char *start, const char *end, float *result) { return read(start, end, result); }
