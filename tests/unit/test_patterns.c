// A shortcut for a regular expression answers as the engine does.
#include "loading.h"

#include "analysis/patterns.h"
#include "il/build.h"
#include "runtime/builtins.h"

static void test_which_expressions_have_shortcuts(void **state) {
    (void)state;
    static const struct {
        const char *expression;
        ShortcutKind kind;
        bool negated;
    } cases[] = {
        {"regex_test(t, \"a\\\\.b{2}\")", SHORTCUT_SEARCH, false},
        {"regex_test(t, \"^\\\\d{4}-[a-c_]\")", SHORTCUT_PREFIX, false},
        {"regex_test(t, \"[ab]\")", SHORTCUT_TEST, false},
        {"regex_test(t, \"^a+\")", SHORTCUT_TEST, false},
        {"regex_test(t, t)", SHORTCUT_TEST, false},
        {"length(regex_match(t, \"a\")) > 0", SHORTCUT_SEARCH, false},
        {"length(regex_match(t, \"^a\")) as i32 >= 1i32", SHORTCUT_PREFIX, false},
        {"length(regex_match(t, \"(a)\")) == 0", SHORTCUT_TEST, true},
        {"length(regex_match(t, \"(a)\")) > 1", SHORTCUT_NONE, false},
        {"length(regex_match(t, t)) as i8 > 0i8", SHORTCUT_NONE, false},
        {"regex_replace(t, \"ab\", \"c\", true)", SHORTCUT_REPLACE, false},
        {"regex_replace(t, \"ab\", \"$&\", true)", SHORTCUT_NONE, false},
        {"regex_replace(t, \"^ab\", \"c\", true)", SHORTCUT_NONE, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        const char *text = arena_format(&arena, "river 1; fn f(t: text) { let x = %s; }", cases[i].expression);
        Shortcut shortcut = shortcut_for(&arena, load_sound(&arena, text)->functions.items[0]->body.items[0]->value);
        if (shortcut.kind != cases[i].kind || shortcut.negated != cases[i].negated) fail_msg("%s", cases[i].expression);
        arena_free(&arena);
    }
}

static Text random_text(Arena *arena, uint64_t *seed, const char *const *pieces, uint32_t count, const char *text) {
    for (uint32_t left = 1 + random_below(seed, 4); left > 0; left--)
        text = arena_format(arena, "%s%s", text, pieces[random_below(seed, count)]);
    return text_of(text);
}

static bool begins_with_sets(const Shortcut *shortcut, Text subject) {
    bool fits = subject.length >= shortcut->sets.count;
    for (uint32_t i = 0; fits && i < shortcut->sets.count; i++) {
        unsigned char byte = (unsigned char)subject.bytes[i];
        fits = byte < COUNT_OF(shortcut->sets.items[i].has) && shortcut->sets.items[i].has[byte];
    }
    return fits;
}

// Returns whether the pattern matched.
static bool compare_on(Context *context, const Shortcut *shortcut, Text subject) {
    Text pattern = shortcut->pattern->text, quickly, fully, mark = arena_text(context->arena, text_of("#"));
    bool matches = false, answer = begins_with_sets(shortcut, subject);
    if (!builtin_regex_test(context, subject, pattern, &matches)) fail_msg("%s", context->reason);
    if (shortcut->kind == SHORTCUT_SEARCH) {
        assert_true(builtin_replace(context, subject, shortcut->literal, mark, true, &quickly));
        assert_true(builtin_regex_replace(context, subject, pattern, mark, true, &fully));
        assert_true(text_equal(quickly, fully));
        answer = !text_equal(quickly, subject);
    }
    if (answer != matches) fail_msg("%.*s on %.*s", TEXT_ARGUMENTS(pattern), TEXT_ARGUMENTS(subject));
    return matches;
}

static void test_shortcuts_agree_with_the_engine(void **state) {
    (void)state;
    static const char *const syntax[] = {
        "a",  "b", "1", "\\d", "[a-b]", "[\\d-]", "[1\\]]", "{2}",   "{0}",   "{1,}",  "{",  "}", "[", "]", "-",
        "\\", ".", "^", "$",   "?",     "\\.",    "[^a]",   "[b-a]", "[:a:]", "[ -a]", "\n", " ", "é", "|", "\\b"};
    static const char *const letters[] = {"a",  "a", "b", "1", "-",    ".",    "]",
                                          "\n", " ", "é", "٣", "\x80", "\xC3", "\xFF"};
    uint64_t seed = 3;
    uint32_t matched = 0;
    for (int round = 0; round < 10000; round++) {
        Arena arena = {0};
        Context context = {.arena = &arena};
        Builder builder = {.program = program_create(&arena)};
        const Expression *pattern =
            build_text(&builder, random_text(&arena, &seed, syntax, COUNT_OF(syntax), round % 2 ? "^" : ""));
        Shortcut shortcut = shortcut_for(
            &arena, build_builtin(&builder, BUILTIN_ID_regex_test, (const Expression *[]){pattern, pattern}, 2));
        for (int i = 0; shortcut.kind != SHORTCUT_TEST && i < 100; i++)
            matched += compare_on(&context, &shortcut, random_text(&arena, &seed, letters, COUNT_OF(letters), ""));
        context_free(&context);
        arena_free(&arena);
    }
    assert_true(matched > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_which_expressions_have_shortcuts),
                                       cmocka_unit_test(test_shortcuts_agree_with_the_engine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
