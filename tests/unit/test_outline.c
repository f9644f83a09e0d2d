// What the real bench makes of a plan, short of compiling it.
#include "unit.h"

#include "tune/contest.h"
#include "tune/rig.h"

static const char program[] =
    "[Application]\nKeep\n[Program]\n"
    "stream In(a:String, b:String) := Source()[\"file:///in.csv\", csvFormat, noDelays]{}\n"
    "stream Kept(schemaFor(In))\n"
    "  := Functor(In)[size(regexMatch(a, \"[x-z]y\")) > 0 & size(regexMatch(b, \"[0-9]z\")) > 0]{}\n"
    "Nil := Sink(Kept)[\"file:///out.csv\", csvFormat, noDelays]{}\n";

typedef struct Fixture {
    Arena arena;
    Recipe recipe;
    Rig rig;
    Contest contest;
} Fixture;

static void start(Fixture *fixture) {
    *fixture = (Fixture){.recipe.file = {"keep.dps", text_of(program)}};
    fixture->rig = rig_create(&fixture->arena, &fixture->recipe, (Plan){.threads = 2}, NULL);
    fixture->contest = (Contest){.arena = &fixture->arena, .bench = &fixture->rig.bench};
}

static const Candidate *enter(Fixture *fixture, const char *line, const Profile *profile) {
    Plan plan;
    Error error;
    assert_true(plan_parse(&fixture->arena, line, &plan, &error));
    plan.profile = profile;
    const Candidate *candidate = contest_enter(&fixture->contest, plan, &error);
    if (!candidate) fail_msg("%s", error.message);
    return candidate;
}

static void enters_plans_that_run_alike_once(void **state) {
    (void)state;
    Fixture fixture;
    start(&fixture);
    const Candidate *standard = enter(&fixture, "", NULL);
    static const char *const alike[] = {"variant=2SCSV_2F_2SI", "threads=7", "block-bytes=262144",
                                        "order@1=1-2",          "gone@9=so", "disable=state-sharing"};
    for (size_t i = 0; i < COUNT_OF(alike); i++) assert_ptr_equal(enter(&fixture, alike[i], NULL), standard);
    assert_ptr_equal(enter(&fixture, "disable=fission", NULL), enter(&fixture, "variant=SCSV_F_SI", NULL));
    static const char *const unlike[] = {"variant=3SCSV_3F_3SI", "block-bytes=4096", "disable=load-balancing",
                                         "order@1=2-1", "disable=fusion"};
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        const Candidate *other = enter(&fixture, unlike[i], NULL);
        assert_ptr_not_equal(other, standard);
        assert_int_equal(other->outline.code == standard->outline.code, i < 3);
    }
    arena_free(&fixture.arena);
}

static void writes_what_a_profile_decided_into_the_plan(void **state) {
    (void)state;
    Fixture fixture;
    start(&fixture);
    static const Measurement tests[] = {
        {1, 1, 100000, 99000, 0.1}, {1, 2, 99000, 1000, 0.1}, {1, 0, 100000, 1000, 0.2}};
    const Outline *guided = &enter(&fixture, "", &(Profile){tests, COUNT_OF(tests)})->outline;
    assert_string_equal(guided->line, "variant=2SCSV_2F_2SI threads=2 order@1=2-1");
    assert_null(guided->plan.profile);
    arena_free(&fixture.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enters_plans_that_run_alike_once),
        cmocka_unit_test(writes_what_a_profile_decided_into_the_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
