// What the rewrites rest on: which code can fail, and the order that a profile gives to a filter's tests.
#include "loading.h"

#include "analysis/conduct.h"
#include "rewrite/optimise.h"
#include "runtime/builtins.h"
#include "runtime/tame_pattern.h"

static void test_which_code_can_fail(void **state) {
    (void)state;
    static const struct {
        const char *code;
        Conduct conduct;
    } cases[] = {
        {"let x = f / 0.0 + sqrt(f) * (n as f64);", 0},
        {"let x = f as i64;", CONDUCT_FAILS},
        {"let x = f as f32;", CONDUCT_FAILS},
        {"let x = n + 1;", CONDUCT_FAILS},
        {"let x = -n;", CONDUCT_FAILS},
        {"let x = n / 10 * 10 + 7;", 0},
        {"let x = n / 10 * 10 + 8;", CONDUCT_FAILS},
        {"let x = n / -1;", CONDUCT_FAILS},
        {"let x = 1 % n;", CONDUCT_FAILS},
        {"let x = (n % 128) as i8;", 0},
        {"let x = (n % 128) as u8;", CONDUCT_FAILS},
        {"let x = (small as i64) * (small as i64) - length(t);", 0},
        {"let x = small as decimal(12, 2);", 0},
        {"let x = small as decimal(11, 2);", CONDUCT_FAILS},
        {"let x = n << 63;", 0},
        {"let x = n << 64;", CONDUCT_FAILS},
        {"let x = n as text ++ t;", 0},
        {"let x = t as i64;", CONDUCT_FAILS},
        {"let x = try(t as i64);", 0},
        {"for item in list { t = t ++ t; }", CONDUCT_FAILS},
        {"let x = present(o) && unwrap(o) > 0;", 0},
        {"let x = !present(o) || unwrap(o) > 0;", 0},
        {"let x = present(o) || unwrap(o) > 0;", CONDUCT_FAILS},
        {"let x = present(o) ? 0 : unwrap(o);", CONDUCT_FAILS},
        {"let x = (present(o) && n > 0) || unwrap(o) > 0;", CONDUCT_FAILS},
        {"if !present(o) { return; } let x = unwrap(o);", 0},
        {"if n > 0 { if !present(o) { return; } } let x = unwrap(o);", CONDUCT_FAILS},
        {"if present(o) { o = zero(i64?); let x = unwrap(o); }", CONDUCT_FAILS},
        {"let x = 1 < length(list) ? list[1] : 0;", 0},
        {"let x = 1 <= length(list) ? list[1] : 0;", CONDUCT_FAILS},
        {"let x = length(list) == 2 && list[-1] > 0;", CONDUCT_FAILS},
        {"let x = length(list) < 9 && list[0] > 0;", CONDUCT_FAILS},
        {"list[0] = 1;", CONDUCT_FAILS},
        {"let x = contains(table, t) ? table[t] : 0;", 0},
        {"let x = table[t];", CONDUCT_FAILS},
        {"table[t] = 1;", 0},
        {"let x = regex_test(t, \"(a|b)c+\");", 0},
        {"let x = regex_test(t, \"(a+)+$\");", CONDUCT_FAILS},
        {"let x = regex_test(t, t);", CONDUCT_FAILS},
        {"let x = regex_replace(t, \"a\", \"b\", true);", 0},
        {"let x = regex_replace(t, \"a\", \"$1\", true);", CONDUCT_FAILS},
        {"let x = like(t, t, \"\");", 0},
        {"let x = like(t, \"a!\", \"!\");", CONDUCT_FAILS},
        {"let x = half(n);", 0},
        {"let x = again(n);", CONDUCT_ANY},
        {"try { while true { fail \"no\"; } }", CONDUCT_SPINS},
        {"try { fail \"no\"; } else { fail; }", CONDUCT_FAILS},
        {"let x = random();", CONDUCT_ERRATIC},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        const char *text = arena_format(
            &arena,
            "river 1; fn f(n: i64, small: i32, f: f64, t: text, o: i64?, list: [i64], table: map[text]i64) { %s }\n"
            "fn half(n: i64) -> i64 { return n / 2; } fn again(n: i64) -> i64 { return again(n); }",
            cases[i].code);
        Conduct conduct = handler_conduct(load_sound(&arena, text)->functions.items[0]);
        if (conduct != cases[i].conduct) fail_msg("%s has the conduct %u", cases[i].code, conduct);
        arena_free(&arena);
    }
}

static void test_which_patterns_are_tame(void **state) {
    (void)state;
    static const char *const tame[] = {"", "^(\\S+) \\[[^]]+\\]", "(?i)(?:bot|spider)?/\\d{2,}", "\\)+", "(?<n>a)\\"};
    static const char *const wild[] = {"(a|aa)*b",           "(a){9}",    "(a)\\1",  "(a(?R))",
                                       "(*LIMIT_MATCH=1)a",  "(?x)(a) +", "(a)\\E+", "(?P>n)",
                                       "a*a*a*a*a*a*a*a*a*b"};
    for (size_t i = 0; i < COUNT_OF(tame); i++)
        if (!pattern_is_tame(text_of(tame[i]))) fail_msg("%s", tame[i]);
    for (size_t i = 0; i < COUNT_OF(wild); i++)
        if (pattern_is_tame(text_of(wild[i]))) fail_msg("%s", wild[i]);
}

// The second pattern differs only in not being tame.
static void test_a_tame_pattern_outlasts_the_usual_limit(void **state) {
    (void)state;
    Arena arena = {0};
    Context context = {.arena = &arena};
    Text subject = text_of(arena_format(&arena, "%0*d", 500, 0));
    bool found = true;
    assert_true(builtin_regex_test(&context, subject, arena_text(&arena, text_of("^(.*)0(.*)0(.*)0[12]")), &found));
    assert_false(found);
    assert_false(
        builtin_regex_test(&context, subject, arena_text(&arena, text_of("^(.*)0(.*)0(.*)0([12]){1}")), &found));
    context_free(&context);
    arena_free(&arena);
}

static const char *order_under(const Program *program, const Plan *plan) {
    Error error;
    const Optimised *optimised = optimise(program, plan, &error);
    assert_non_null(optimised);
    FOR_EACH(knob, optimised->knobs) {
        if (text_is(text_of(knob->key), "order@1")) return knob->options.items[knob->chosen];
    }
    return "none";
}

static void test_tests_go_by_rank(void **state) {
    (void)state;
    Arena arena = {0};
    const Program *program = load_sound(
        &arena, "river 1; type Row = {n: i64, t: text}; input rows: Row with (path = \"-\", format = \"csv\");\n"
                "operator F(rows: Row) -> (out: Row) { on rows(row) {\n"
                "if regex_test(row.t, \"a+\") && regex_test(row.t, \"b+\") && row.n > 0 { emit out <- row; } } }\n"
                "(kept) <- F(rows); output kept with (path = \"-\", format = \"csv\");");
    assert_string_equal(order_under(program, &(Plan){0}), "3-1-2");

    // The comparison is the quickest, but drops so few that it spends the most on each.
    const Measurement seen[] = {{1, 3, 1000, 999, 0.1}, {1, 1, 999, 899, 1.0}, {1, 2, 899, 9, 2.0}};
    Plan plan = {.profile = &(Profile){seen, COUNT_OF(seen)}};
    assert_string_equal(order_under(program, &plan), "2-1-3");
    plan_choose(&arena, &plan, "order@1", "1-2-3");
    assert_string_equal(order_under(program, &plan), "1-2-3");

    Plan saved = {0};
    plan_choose(&arena, &saved, "order@1", "2-1-3");
    assert_string_equal(order_under(program, &saved), "2-1-3");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_which_code_can_fail),
        cmocka_unit_test(test_which_patterns_are_tame),
        cmocka_unit_test(test_a_tame_pattern_outlasts_the_usual_limit),
        cmocka_unit_test(test_tests_go_by_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
