// The tuner's arithmetic, on given rates.
#include "unit.h"

#include "tune/candidate.h"

static void takes_the_median_and_the_quartiles(void **state) {
    (void)state;
    Arena arena = {0};
    Candidate candidate = {0};
    assert_true(candidate_rate(&candidate) == 0 && candidate_spread(&candidate) == 0);
    static const double rates[] = {100, 1, 5000, 125, 75};
    for (size_t i = 0; i < COUNT_OF(rates); i++) candidate_add_rate(&arena, &candidate, rates[i]);
    assert_true(candidate_rate(&candidate) == 100);
    assert_true(candidate_spread(&candidate) == 0.5);
    candidate_add_rate(&arena, &candidate, 110);
    assert_true(candidate_rate(&candidate) == 105);
    arena_free(&arena);
}

static void ranks_sound_candidates_and_prefers_distinct_labels(void **state) {
    (void)state;
    static const struct {
        const char *name, *label, *flaw;
        double rate;
    } entries[] = {{"c", "2F", NULL, 30}, {"x", "3F", "wrong", 99}, {"a", "F", NULL, 50},
                   {"y", "4F", NULL, 0},  {"b", "F", NULL, 40},     {"d", "5F", NULL, 20}};
    static const char *const expected[] = {"", "a", "ac", "acd", "abcd", "abcd"};
    Arena arena = {0};
    CandidateList all = {0};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        Candidate *candidate = ARENA_NEW(&arena, Candidate);
        *candidate = (Candidate){.plan.variant = entries[i].label, .line = entries[i].name, .flaw = entries[i].flaw};
        if (entries[i].rate > 0) candidate_add_rate(&arena, candidate, entries[i].rate);
        VECTOR_PUSH(&arena, &all, candidate);
    }
    for (uint32_t count = 0; count < COUNT_OF(expected); count++) {
        CandidateList ranking = candidates_rank(&arena, all, count);
        const char *names = "";
        FOR_EACH(each, ranking) names = arena_format(&arena, "%s%s", names, (*each)->line);
        assert_string_equal(names, expected[count]);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_median_and_the_quartiles),
        cmocka_unit_test(ranks_sound_candidates_and_prefers_distinct_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
