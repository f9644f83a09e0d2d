#include "values.h"

#include <time.h>

#define NINES "99999999999999999999999999999999999999"
#define I64_RANGE " does not fit the range -9223372036854775808 to 9223372036854775807"

typedef struct Reading {
    const Type *type;
    const char *text, *outcome;
} Reading;

static void assert_readings(Bench *bench, const Reading *readings, size_t count) {
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        void *value = arena_zeroed(&bench->arena, reading->type->size);
        bool succeeded = value_parse(&bench->context, reading->type, padded(bench, reading->text), value);
        assert_string_equal(outcome(bench, succeeded, reading->type, value), reading->outcome);
    }
}

static void reads_numbers_and_bools(void **state) {
    Bench *bench = *state;
    const Type *money = type_decimal(&bench->types, 5, 2), *huge = type_decimal(&bench->types, 38, 0);
    const Reading readings[] = {
        {&type_i64, "010", "10"},
        {&type_i64, " +7\t", "7"},
        {&type_i64, "2.0", "2"},
        {&type_i64, "-9223372036854775808", "-9223372036854775808"},
        {&type_i64, "9223372036854775808", "\"9223372036854775808\"" I64_RANGE},
        {&type_i64, NINES "9", "\"" NINES "9\"" I64_RANGE},
        {&type_i64, "2.5", "\"2.5\" is not a whole number"},
        {&type_i64, "0x10", "\"0x10\" is not a whole number"},
        {&type_i64, "1e3", "\"1e3\" is not a whole number"},
        {&type_i64, "", "\"\" is not a whole number"},
        {&type_i64, "-", "\"-\" is not a whole number"},
        {&type_i64, "1\n2", "\"1\\n2\" is not a whole number"},
        {&type_i64, NINES "xxxxxxxxxxxxxxxxxxxxxéé", "\"" NINES "xxxxxxxxxxxxxxxxxxxxx...\" is not a whole number"},
        {&type_u64, "18446744073709551615", "18446744073709551615"},
        {&type_u8, "-1", "\"-1\" does not fit the range 0 to 255"},
        {&type_f64, "+.5", "0.5"},
        {&type_f64, "+-1", "\"+-1\" is not a number"},
        {&type_f64, "", "\"\" is not a number"},
        {&type_f32, "1e39", "\"1e39\" does not fit a 32-bit float"},
        {money, "-.5", "-0.50"},
        {money, "1.230", "1.23"},
        {money, "12345e-2", "123.45"},
        {money, "0e99999999999999999999", "0.00"},
        {money, "1e99999999999999999999", "\"1e99999999999999999999\" does not fit the range -999.99 to 999.99"},
        {money, "1.234", "\"1.234\" has more decimal places than the 2 that fit"},
        {money, "1e", "\"1e\" is not a number"},
        {huge, "-000" NINES, "-" NINES},
        {&type_bool, "TRUE", "true"},
        {&type_bool, "0", "false"},
        {&type_bool, "yes", "\"yes\" is not true or false"},
    };
    assert_readings(bench, readings, COUNT_OF(readings));
}

static void reads_times(void **state) {
    const Reading readings[] = {
        {&type_time, "2024-03-01", "2024-03-01 00:00:00"},
        {&type_time, "2024-03-01T09:30", "2024-03-01 09:30:00"},
        {&type_time, "2024-03-01t09:30:00.250000000z", "2024-03-01 09:30:00.25"},
        {&type_time, "2024-03-01 00:30:00+01:00", "2024-02-29 23:30:00"},
        {&type_time, "20240301T093000,5-0230", "2024-03-01 12:00:00.5"},
        {&type_time, "1969-12-31 23:59:59.999999 UTC", "1969-12-31 23:59:59.999999"},
        {&type_time, "2016-12-31T23:59:60Z", "2017-01-01 00:00:00"},
        {&type_time, "2023-12-31 24:00", "2024-01-01 00:00:00"},
        {&type_time, "1900-02-29", "\"1900-02-29\" is not a time in the calendar"},
        {&type_time, "2024-12-32", "\"2024-12-32\" is not a time in the calendar"},
        {&type_time, "999999-01-01", "\"999999-01-01\" is not a time in the calendar"},
        {&type_time, "2024-03-01 09:30:00.0000001", "\"2024-03-01 09:30:00.0000001\" is finer than a microsecond"},
        {&type_time, "2024-03-01 09:", "\"2024-03-01 09:\" is not a time such as 2024-03-01 09:30:00"},
        {&type_time, "1709285400", "\"1709285400\" is not a time such as 2024-03-01 09:30:00"},
    };
    assert_readings(*state, readings, COUNT_OF(readings));
}

static void reads_lists(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, &type_text), *pair = type_array(&bench->types, &type_i8, 2);
    const Type *pairs = type_list(&bench->types, pair);
    const Reading readings[] = {
        {texts, " [ ] ", "[]"},
        {texts, "[a b, \" c,]\" ,,\"\\\"\\x41\\q\"]", "[\"a b\",\" c,]\",\"\",\"\\\"A\\\\q\"]"},
        {texts, "[\"a\\\"]", "\"[\\\"a\\\\\\\"]\" is not a list such as [1,2]"},
        {texts, "[a]b", "\"[a]b\" is not a list such as [1,2]"},
        {texts, "a", "\"a\" is not a list such as [1,2]"},
        {pairs, "[[1, 2], [3,4]]", "[[1,2],[3,4]]"},
        {pairs, "[[1,x]]", "\"x\" is not a whole number"},
        {pair, "[1]", "\"[1]\" has a list of length 1 where 2 is needed"},
    };
    assert_readings(bench, readings, COUNT_OF(readings));
}

static void converts(void **state) {
    Bench *bench = *state;
    const Type *money = type_decimal(&bench->types, 5, 2), *fine = type_decimal(&bench->types, 38, 30);
    const struct {
        const Type *from, *to;
        const char *text, *outcome;
    } cases[] = {
        {&type_i64, &type_i8, "-128", "-128"},
        {&type_i64, &type_i8, "128", "128 does not fit the range -128 to 127"},
        {&type_f64, &type_u8, "-0.9", "0"},
        {&type_f64, &type_u8, "nan", "nan does not fit the range 0 to 255"},
        {&type_f64, &type_i64, "-9223372036854775808", "-9223372036854775808"},
        {&type_f64, &type_i64, "9223372036854775808", "9.223372036854776e+18" I64_RANGE},
        {&type_f64, &type_f32, "1e300", "1e+300 does not fit a 32-bit float"},
        {&type_f64, &type_f32, "-inf", "-inf"},
        {&type_i64, &type_f32, "1152921573326323713", "1.1529216e+18"}, // By way of an f64 it would round down.
        {&type_f64, money, "-2.675", "-2.68"},
        {&type_f64, money, "1e-300", "0.00"},
        {&type_f64, money, "999.995", "999.995 does not fit the range -999.99 to 999.99"},
        {money, &type_i64, "-2.50", "-3"},
        {money, &type_f64, "0.10", "0.1"},
        {fine, &type_f64, "0.3", "0.3"},
        {fine, money, "0.004999", "0.00"},
        {&type_i64, money, "12", "12.00"},
        {&type_i64, &type_bool, "256", "true"},
        {&type_bool, &type_u8, "true", "1"},
        {&type_i64, &type_time, "-1", "1969-12-31 23:59:59.999999"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Int128 result = 0;
        const void *value = parsed(bench, cases[i].from, cases[i].text);
        bool succeeded = value_convert(&bench->context, cases[i].from, value, cases[i].to, &result);
        assert_string_equal(outcome(bench, succeeded, cases[i].to, &result), cases[i].outcome);
    }
}

static void decimals_fail_beyond_their_precision(void **state) {
    Bench *bench = *state;
    const Type *type = type_decimal(&bench->types, 38, 0);
    Int128 most = *(Int128 *)parsed(bench, type, NINES), result = 0;
    assert_true(decimal_compute(&bench->context, '-', type, most, 9, &result) && result == most - 9);
    assert_false(decimal_compute(&bench->context, '+', type, most, 1, &result));
    assert_false(decimal_compute(&bench->context, '-', type, -most, most, &result));
    assert_false(decimal_compute(&bench->context, '*', type, most, most, &result));
}

static void randomize(Bench *bench, uint64_t *seed, const Type *type, void *value) {
    if (type->kind == TYPE_LIST) {
        uint32_t count = random_below(seed, 4);
        List *list = value;
        *list = (List){arena_zeroed(&bench->arena, (size_t)count * type->element->size), count, 0};
        for (uint32_t i = 0; i < count; i++) randomize(bench, seed, type->element, list_item(*list, type->element, i));
    } else if (type->kind == TYPE_TEXT) {
        uint64_t bytes = random_next(seed);
        *(Text *)value = arena_text(&bench->arena, (Text){(const char *)&bytes, random_below(seed, 9)});
    } else {
        Int128 bits = (Int128)(int64_t)random_next(seed) * (int64_t)random_next(seed);
        integer_store(type, value, bits >> random_below(seed, 127));
    }
}

static void what_is_printed_reads_back(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, type_list(&bench->types, &type_text));
    const Type *const types[] = {&type_bool, &type_i16,
                                 &type_i64,  &type_u64,
                                 &type_f32,  &type_f64,
                                 &type_time, type_decimal(&bench->types, 38, 9),
                                 texts,      type_list(&bench->types, &type_time)};
    uint64_t seed = 4;
    for (size_t i = 0; i < 30000; i++) {
        const Type *type = types[i % COUNT_OF(types)];
        void *value = arena_zeroed(&bench->arena, type->size);
        randomize(bench, &seed, type, value);
        assert_int_equal(value_compare(type, parsed(bench, type, printed(bench, type, value)), value), 0);
    }
    const int64_t extremes[] = {INT64_MIN, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        assert_int_equal(*(int64_t *)parsed(bench, &type_time, printed(bench, &type_time, &extremes[i])), extremes[i]);
}

static void the_calendar_is_the_c_library_s(void **state) {
    for (time_t seconds = -12000000000; seconds < 15000000000; seconds += 86400 * 7 + 4321) {
        char expected[32];
        struct tm parts;
        strftime(expected, sizeof expected, "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &parts));
        assert_string_equal(printed(*state, &type_time, &(int64_t){seconds * 1000000}), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(reads_numbers_and_bools),
        BENCH_TEST(reads_times),
        BENCH_TEST(reads_lists),
        BENCH_TEST(converts),
        BENCH_TEST(decimals_fail_beyond_their_precision),
        BENCH_TEST(what_is_printed_reads_back),
        BENCH_TEST(the_calendar_is_the_c_library_s),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
