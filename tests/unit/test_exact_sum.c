#include "values.h"

#include "runtime/exact_sum.h"

#include <float.h>
#include <math.h>

enum { TERM_COUNT = 40, PART_COUNT = 4 };

static void assert_same(double found, double expected) {
    if (isnan(expected) ? !isnan(found) : found != expected || !signbit(found) != !signbit(expected))
        fail_msg("%a is not %a", found, expected);
}

static void rounds_once(void **state) {
    Bench *bench = *state;
    static const struct {
        double terms[5], sum;
    } cases[] = {
        {{0.1, 0.2, 0.3}, 0.6},
        {{1e100, 1, -1e100}, 1},
        {{1e200, 1e100, 1, -1e200, -1e100}, 1},
        {{-0.0, -0.0, -0.0, -0.0, -0.0}, 0.0},
        {{1e200, 1, 1e-200, -1e200, -1}, 1e-200},
        {{1, 0x1p-53}, 1},
        {{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
        {{-1, -0x1p-53, -0x1p-1074}, -1 - 0x1p-52},
        {{1 + 0x1p-52, 0x1p-53, -0x1p-900}, 1 + 0x1p-52},
        {{1e300, 1, 0x3p-1074, -1e300, -1}, 0x3p-1074},
        {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
        {{DBL_MAX, DBL_MAX}, INFINITY},
        {{-DBL_MAX, -0x1p970}, -INFINITY},
        {{DBL_MAX, 0x1p970, -0x1p-1074}, DBL_MAX},
        {{INFINITY, -DBL_MAX, -DBL_MAX}, INFINITY},
        {{1, -INFINITY}, -INFINITY},
        {{INFINITY, -INFINITY}, NAN},
        {{1, NAN}, NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t first = 0; first < 5; first++) {
            ExactSum sum = {0};
            for (size_t k = 0; k < 5; k++) exact_sum_add(&bench->arena, &sum, cases[i].terms[(first + k) % 5], 1);
            assert_same(exact_sum_round(&sum), cases[i].sum);
            assert_same(exact_sum_round(&sum), cases[i].sum);
        }
    }
}

static double any_double(uint64_t *seed) {
    static const double odd_ones[] = {INFINITY, -INFINITY, NAN, DBL_MAX, -DBL_MAX, 0x1p-1074};
    if (random_below(seed, 4) == 0) return odd_ones[random_below(seed, COUNT_OF(odd_ones))];
    uint64_t bits = random_next(seed);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

// The terms are 120-bit integers in one unit, so 128-bit arithmetic has their sum, and converting that rounds it once.
// They go to parts at random, with other terms that are added to one part and removed from another.
static void agrees_with_integers_in_any_grouping(void **state) {
    Bench *bench = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        int unit = (int)random_below(&seed, 2000) - 1074;
        ExactSum parts[PART_COUNT] = {0}, total = {0};
        Int128 expected = 0;
        for (int i = 0; i < TERM_COUNT; i++) {
            int shift = (int)random_below(&seed, unit > 900 ? 40 : 68);
            int64_t significand = (int64_t)random_next(&seed) >> 11;
            double term = ldexp((double)significand, unit + shift), passing = round % 2 ? any_double(&seed) : 0;
            expected += significand * ((Int128)1 << shift);
            exact_sum_add(&bench->arena, &parts[random_below(&seed, PART_COUNT)], term, 1);
            exact_sum_add(&bench->arena, &parts[random_below(&seed, PART_COUNT)], passing, 1);
            exact_sum_round(&parts[random_below(&seed, PART_COUNT)]);
            exact_sum_add(&bench->arena, &parts[random_below(&seed, PART_COUNT)], passing, -1);
        }
        for (int i = 0; i < PART_COUNT; i++) exact_sum_merge(&bench->arena, &total, &parts[i]);
        assert_same(exact_sum_round(&total), ldexp((double)expected, unit));
    }
}

static void returns_to_two_doubles(void **state) {
    Bench *bench = *state;
    ExactSum sum = {0};
    exact_sum_add(&bench->arena, &sum, 2.5, 1);
    exact_sum_add(&bench->arena, &sum, NAN, 1);
    assert_same(exact_sum_round(&sum), NAN);
    exact_sum_add(&bench->arena, &sum, NAN, -1);
    assert_same(exact_sum_round(&sum), 2.5);
    assert_int_equal(sum.wide.count, 0);
}

static void leaves_a_shared_copy_alone(void **state) {
    Bench *bench = *state;
    ExactSum sum = {0};
    exact_sum_add(&bench->arena, &sum, INFINITY, 1);
    sum.wide.capacity = 0;
    ExactSum copy = sum;
    exact_sum_add(&bench->arena, &sum, INFINITY, -1);
    assert_same(exact_sum_round(&sum), 0);
    assert_same(exact_sum_round(&copy), INFINITY);
}

int main(void) {
    const struct CMUnitTest tests[] = {BENCH_TEST(rounds_once), BENCH_TEST(agrees_with_integers_in_any_grouping),
                                       BENCH_TEST(returns_to_two_doubles), BENCH_TEST(leaves_a_shared_copy_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
