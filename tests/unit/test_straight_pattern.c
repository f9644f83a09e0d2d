// Whenever a straight pattern gives a verdict, it is PCRE2's.
#define PCRE2_CODE_UNIT_WIDTH 8

#include "unit.h"

#include "runtime/straight_pattern.h"

#include <pcre2.h>

static const char *random_text(Arena *arena, uint64_t *seed, const char *const *pieces, uint32_t count, uint32_t most) {
    const char *text = "";
    for (uint32_t left = random_below(seed, most + 1); left > 0; left--)
        text = arena_format(arena, "%s%s", text, pieces[random_below(seed, count)]);
    return text;
}

static const char *random_pattern(Arena *arena, uint64_t *seed) {
    static const char *const pieces[] = {
        "a",      "b",      " ",       "\\]",   "1",      "a+",   "b*",      "a?",   "[^ ]+",   "[^]]*",
        "[^a1]+", "[a-c]+", "\\d+",    "\\s",   "\\S+",   "\\w*", ".",       ".*",   "a{2}",    "b{1,}",
        "a{0,2}", "(a)",    "([^ ]+)", "(b*) ", "((a)b)", "()",   "[ab]",    "[a-]", "[\\d ]",  "aaaaaaaaaa",
        "a+?",    "(a|b)",  "(a)+",    "\\b",   "$",      "^",    "[^\\W]+", "\\n",  "\xC3\xA9"};
    return arena_format(arena, "%s%s%s", random_below(seed, 2) ? "^" : "",
                        random_text(arena, seed, pieces, COUNT_OF(pieces), 4), random_below(seed, 6) ? "" : "$");
}

// Counts the verdict.
static void compare(const char *pattern, const pcre2_code *code, const StraightPattern *straight, Text text,
                    size_t from, uint32_t verdicts[3]) {
    size_t bounds[64];
    Verdict verdict = straight_pattern_search(straight, text, from, bounds);
    verdicts[verdict]++;
    if (verdict == VERDICT_UNKNOWN) return;
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    int count = pcre2_match(code, (PCRE2_SPTR)text.bytes, text.length, from, 0, match, NULL);
    bool same = count == (verdict == VERDICT_MATCH ? (int)pcre2_get_ovector_count(match) : PCRE2_ERROR_NOMATCH);
    for (int i = 0; same && i < 2 * count; i++) same = bounds[i] == pcre2_get_ovector_pointer(match)[i];
    pcre2_match_data_free(match);
    if (!same) fail_msg("/%s/ on \"%.*s\" from %zu", pattern, TEXT_ARGUMENTS(text), from);
}

static void test_verdicts_are_the_engines(void **state) {
    (void)state;
    static const char *const pieces[] = {"a",        "a",    "b",  " ", "]", "1", "\n", "aaaaaaaaaaaaaaa",
                                         "\xC3\xA9", "\xFF", "ab "};
    uint64_t seed = 5;
    uint32_t verdicts[3] = {0};
    for (int round = 0; round < 4000; round++) {
        Arena arena = {0};
        const char *pattern = random_pattern(&arena, &seed);
        int error;
        size_t offset;
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, NULL);
        const StraightPattern *straight = code ? straight_pattern_compile(&arena, text_of(pattern)) : NULL;
        for (int i = 0; straight && i < 30; i++) {
            // What lies after the text must make no difference.
            Text text = text_of(random_text(&arena, &seed, pieces, COUNT_OF(pieces), 8));
            text.length -= text.length && random_below(&seed, 2);
            compare(pattern, code, straight, text, text.length && i % 4 == 0 && text.bytes[0] == 'a', verdicts);
        }
        pcre2_code_free(code);
        arena_free(&arena);
    }
    assert_true(verdicts[VERDICT_MATCH] > 5000 && verdicts[VERDICT_NO_MATCH] > 5000);
}

static void test_a_log_pattern_needs_no_engine(void **state) {
    (void)state;
    Arena arena = {0};
    const StraightPattern *straight =
        straight_pattern_compile(&arena, text_of("^(\\S+) \\[[^]]+\\] \"[^\"]*\" (\\d+)"));
    size_t bounds[6];
    assert_int_equal(
        straight_pattern_search(straight, arena_text(&arena, text_of("ann [1 Mar] \"GET /\" 200 -")), 0, bounds),
        VERDICT_MATCH);
    assert_memory_equal(bounds, ((size_t[]){0, 23, 0, 3, 20, 23}), sizeof bounds);
    assert_int_equal(straight_pattern_search(straight, arena_text(&arena, text_of("ann [1 Mar")), 0, bounds),
                     VERDICT_NO_MATCH);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_verdicts_are_the_engines),
                                       cmocka_unit_test(test_a_log_pattern_needs_no_engine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
