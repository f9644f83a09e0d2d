#include "values.h"

#include "runtime/builtins.h"

// What a built-in gives, as text, or else why it fails. There must be a `bench`.
#define CALL(type, name, ...)                                                                                          \
    outcome(bench, builtin_##name(&bench->context, __VA_ARGS__, (void *)&bench_result), type, &bench_result)
#define TEXT(string) padded(bench, string)

static Int128 bench_result;

static Text random_text(Bench *bench, uint64_t *seed, uint32_t length_limit, uint32_t letters) {
    size_t length = random_below(seed, length_limit);
    // What follows the text is as likely to match as the text itself.
    char *bytes = arena_allocate(&bench->arena, length + 16);
    for (size_t i = 0; i < length + 16; i++) bytes[i] = (char)('a' + random_below(seed, letters));
    return (Text){bytes, length};
}

static bool stands_at(Text text, Text part, int64_t position) {
    return position >= 0 && (size_t)position + part.length <= text.length &&
           memcmp(text.bytes + position, part.bytes, part.length) == 0;
}

static void searches_agree_with_plain_loops(void **state) {
    Bench *bench = *state;
    uint64_t seed = 5;
    for (int round = 0; round < 5000; round++) {
        Text text = random_text(bench, &seed, round % 10 ? 40 : 900, 2), part = random_text(bench, &seed, 13, 2);
        int64_t from = (int64_t)random_below(&seed, 45) - 3, first = -1, last = -1, found;
        for (int64_t position = 0; position <= (int64_t)text.length; position++) {
            if (stands_at(text, part, position) && position >= from && first < 0) first = position;
            if (stands_at(text, part, position) && position <= from) last = position;
        }
        assert_true(builtin_find(&bench->context, text, part, from, &found));
        assert_int_equal(found, first);
        assert_true(builtin_find_last(&bench->context, text, part, from, &found));
        assert_int_equal(found, last);
    }
}

static void replace_agrees_with_its_regular_expression(void **state) {
    Bench *bench = *state;
    uint64_t seed = 6;
    for (int round = 0; round < 3000; round++) {
        Text text = random_text(bench, &seed, round % 100 ? 60 : 30000, 3), old = random_text(bench, &seed, 7, 3);
        Text replacement = random_text(bench, &seed, 20, 26), found, expected = text;
        bool all = round % 3;
        assert_true(builtin_replace(&bench->context, text, old, replacement, all, &found));
        if (old.length) assert_true(builtin_regex_replace(&bench->context, text, old, replacement, all, &expected));
        assert_true(text_equal(found, expected));
        if (expected.bytes == text.bytes) assert_ptr_equal(found.bytes, text.bytes);
    }
}

static void one_separator_cuts_as_a_set_does(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, &type_text);
    uint64_t seed = 7;
    for (int round = 0; round < 2000; round++) {
        Text text = random_text(bench, &seed, round % 100 ? 40 : 9000, 3);
        const char *expected = CALL(texts, tokenize, text, TEXT("aé"), round % 2);
        assert_string_equal(CALL(texts, tokenize, text, TEXT("a"), round % 2), expected);
    }
}

static void works_on_characters(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, &type_text);
    assert_string_equal(CALL(&type_text, upper, TEXT("az`{ straße ɐé\xff")), "AZ`{ STRAßE ⱯÉ\xff");
    assert_string_equal(CALL(&type_text, lower, TEXT("AZ@[ İΣ\xc3")), "az@[ iσ\xc3");
    assert_string_equal(CALL(&type_text, trim_start, TEXT(" éè é"), TEXT("é ")), "è é");
    assert_string_equal(CALL(&type_text, trim_end, TEXT("é© é"), TEXT("é ")), "é©");
    assert_string_equal(CALL(&type_text, trim_end, TEXT("é\xa9"), TEXT("\xa9")), "é");
    assert_string_equal(CALL(&type_text, trim_end, TEXT("  "), TEXT(" ")), "");
    assert_string_equal(CALL(texts, tokenize, TEXT(",a·è,,©"), TEXT(",·"), true), "[\"\",\"a\",\"è\",\"\",\"©\"]");
    assert_string_equal(CALL(texts, tokenize, TEXT(" a  b "), TEXT(" "), false), "[\"a\",\"b\"]");
    assert_string_equal(CALL(texts, tokenize, TEXT("a b"), (Text){0}, false), "[\"a b\"]");
    assert_string_equal(CALL(texts, tokenize, (Text){0}, TEXT(" "), true), "[\"\"]");
}

static void matches_regular_expressions(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, &type_text);
    assert_string_equal(CALL(texts, regex_match, TEXT("xé1"), TEXT("x(a)?(.)(b)?")), "[\"xé\",\"\",\"é\",\"\"]");
    assert_string_equal(CALL(texts, regex_match, TEXT("x"), TEXT("y")), "[]");
    assert_string_equal(CALL(&type_bool, regex_test, TEXT("\xff ab"), TEXT("a.")), "true");
    assert_string_equal(CALL(&type_bool, regex_test, (Text){0}, (Text){0}), "true");
    assert_string_equal(CALL(&type_bool, regex_test, TEXT("ab"), TEXT("(*NO_JIT)b$")), "true");
    const char *fault = "\"(a\" is not a regular expression: missing closing parenthesis at offset 2";
    assert_string_equal(CALL(&type_bool, regex_test, TEXT("a"), TEXT("(a")), fault);
    assert_string_equal(regex_fault(&bench->arena, text_of("(a")), fault);
    assert_null(regex_fault(&bench->arena, text_of("(a)")));
}

static void survives_hard_matches(void **state) {
    Bench *bench = *state;
    enum { LENGTH = 20000 };
    Text text = {memset(arena_allocate(&bench->arena, LENGTH), 'a', LENGTH), LENGTH};
    // This one needs more than the stack of PCRE2's machine code.
    assert_string_equal(CALL(&type_bool, regex_test, text, TEXT("^(a|b)*$")), "true");
    const char *reason = CALL(&type_bool, regex_test, text_slice(text, 0, 50), TEXT("(*LIMIT_MATCH=999)^(a+)+\\d"));
    assert_non_null(strstr(reason, "gave up on \"aaa"));
}

static void replaces_regular_expressions(void **state) {
    Bench *bench = *state;
    static const char *const cases[][4] = {
        {"ab ab", "(a)(b)", "$2\\1$&\\0", "baabab baabab"},
        {"a", "a", "$$1\\\\$x\\&$", "$1\\$x\\&$"},
        {"a", "(a)", "$10", "a0"},
        {"abcdefghij", "(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)", "$10", "j"},
        {"éb", "", "-", "-é-b-"},
        {"baac", "a*", "-", "-b--c-"},
        {"aa", "^a", "b", "ba"},
        {"a", "a", "$1", "the replacement uses group 1, which \"a\" does not have"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            CALL(&type_text, regex_replace, TEXT(cases[i][0]), TEXT(cases[i][1]), TEXT(cases[i][2]), true),
            cases[i][3]);
}

static void reads_and_writes_times_by_format(void **state) {
    Bench *bench = *state;
    assert_string_equal(CALL(&type_time, parse_time, TEXT("10/Oct/2000:13:55:36 -0700"), TEXT("%d/%b/%Y:%T %z")),
                        "2000-10-10 20:55:36");
    assert_string_equal(CALL(&type_time, parse_time, TEXT("86401"), TEXT("%s")), "1970-01-02 00:00:01");
    assert_string_equal(CALL(&type_time, parse_time, TEXT("09:30"), TEXT("%R")), "1970-01-01 09:30:00");
    assert_string_equal(CALL(&type_time, parse_time, TEXT("2023-02-29"), TEXT("%F")),
                        "\"2023-02-29\" is not a time in the format \"%F\"");
    assert_string_equal(CALL(&type_time, parse_time, TEXT("2023x"), TEXT("%Y")),
                        "\"2023x\" is not a time in the format \"%Y\"");
    assert_string_equal(CALL(&type_text, format_time, 1709285400000001, TEXT("%a %-d %^b %j %s %Z%z %%s é%")),
                        "Fri 1 MAR 061 1709285400 UTC+0000 %s é%");
}

static void draws_evenly(void **state) {
    Bench *bench = *state;
    bench->context.random = 8;
    int tenths[10] = {0};
    for (int i = 0; i < 10000; i++) {
        double number;
        assert_true(builtin_random(&bench->context, &number) && number >= 0 && number < 1);
        tenths[(int)(number * 10)]++;
    }
    for (size_t i = 0; i < COUNT_OF(tenths); i++) assert_in_range(tenths[i], 880, 1120);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(searches_agree_with_plain_loops),
        BENCH_TEST(replace_agrees_with_its_regular_expression),
        BENCH_TEST(one_separator_cuts_as_a_set_does),
        BENCH_TEST(works_on_characters),
        BENCH_TEST(matches_regular_expressions),
        BENCH_TEST(survives_hard_matches),
        BENCH_TEST(replaces_regular_expressions),
        BENCH_TEST(reads_and_writes_times_by_format),
        BENCH_TEST(draws_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
