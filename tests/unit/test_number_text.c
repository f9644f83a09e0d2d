#include "runtime/number_text.h"
#include "unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Padded {
    char bytes[NUMBER_TEXT_MAX + TEXT_PADDING];
} Padded;

static Text padded(Padded *room, const char *string) {
    memset(room->bytes, '7', sizeof room->bytes);
    memcpy(room->bytes, string, strlen(string));
    return (Text){room->bytes, strlen(string)};
}

static void floats_take_their_shortest_spelling(void **state) {
    (void)state;
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {3, "3.0"},           {0.1, "0.1"},
        {-0.0, "-0.0"},       {1e300, "1e+300"},
        {1e-5, "1e-05"},      {0.0001, "0.0001"},
        {0.00012, "0.00012"}, {1e15, "1000000000000000.0"},
        {1e16, "1e+16"},      {-1.5e-7, "-1.5e-07"},
        {5e-324, "5e-324"},   {9998.9999, "9998.9999"},
        {120000, "120000.0"}, {0.1 + 0.2, "0.30000000000000004"},
        {-INFINITY, "-inf"},  {-NAN, "nan"},
    };
    char text[NUMBER_TEXT_MAX];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        *write_f64(text, cases[i].value) = '\0';
        assert_string_equal(text, cases[i].text);
    }
    *write_f32(text, 0.1F) = '\0';
    assert_string_equal(text, "0.1");
}

static void short_and_full_paths_agree_with_libc(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = random_next(&seed);
        double value = random_below(&seed, 20000000) / pow(10, random_below(&seed, 7));
        if (i % 2) memcpy(&value, &bits, sizeof value);
        if (isnan(value)) continue;
        char quick[NUMBER_TEXT_MAX], full[NUMBER_TEXT_MAX];
        *write_f64(quick, value) = '\0';
        *write_f64_fully(full, value) = '\0';
        assert_string_equal(quick, full);
        assert_true(strtod(quick, NULL) == value);
        Padded room;
        double read = 0;
        assert_true(read_f64_plainly(padded(&room, quick), &read));
        assert_true(read == value);
    }
}

static void integers_agree_with_libc(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        int64_t value = i ? (int64_t)random_next(&seed) >> random_below(&seed, 64) : INT64_MIN, read = 0;
        char ours[NUMBER_TEXT_MAX], theirs[NUMBER_TEXT_MAX];
        *write_i64(ours, value) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        assert_string_equal(ours, theirs);
        Padded room;
        assert_true(read_i64_plainly(padded(&room, ours), &read));
        assert_int_equal(read, value);
    }
}

static void other_text_is_declined(void **state) {
    (void)state;
    static const char *const neither[] = {"", "-", ".", "1.2.3", "1,5", "12a", "1 ", "1/2", "1:", "\3771", "1e999"};
    Padded room;
    int64_t integer = 0;
    double real = 0;
    for (size_t i = 0; i < COUNT_OF(neither); i++) {
        assert_false(read_i64_plainly(padded(&room, neither[i]), &integer));
        assert_false(read_f64_plainly(padded(&room, neither[i]), &real));
    }
    assert_false(read_i64_plainly(padded(&room, "2.5"), &integer));
    assert_false(read_i64_plainly(padded(&room, "9223372036854775808"), &integer));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_take_their_shortest_spelling),
        cmocka_unit_test(short_and_full_paths_agree_with_libc),
        cmocka_unit_test(integers_agree_with_libc),
        cmocka_unit_test(other_text_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
