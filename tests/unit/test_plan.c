// A plan survives its line and its file, and whatever is not a plan is refused with the reason.
#include "unit.h"

#include "plan/plan.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_prints(const Plan *plan, const char *expected) {
    Buffer line = {0};
    plan_print(plan, &line);
    assert_string_equal(buffer_string(&line), expected);
    buffer_free(&line);
}

static void assert_same(const Plan *left, const Plan *right) {
    assert_string_equal(left->variant ? left->variant : "(none)", right->variant ? right->variant : "(none)");
    assert_int_equal(left->threads, right->threads);
    assert_int_equal(left->batch_rows, right->batch_rows);
    assert_int_equal(left->block_bytes, right->block_bytes);
    assert_memory_equal(left->disabled, right->disabled, sizeof left->disabled);
}

static void assert_says(const Error *error, const char *part) {
    if (!strstr(error->message, part)) fail_msg("\"%s\" lacks \"%s\"", error->message, part);
}

static void prints_only_the_choices_made(void **state) {
    (void)state;
    assert_prints(&(Plan){0}, "");
    assert_prints(&(Plan){.variant = "2SCSV_SI", .batch_rows = 7}, "variant=2SCSV_SI batch=7");
    assert_prints(&(Plan){.threads = 2, .disabled = {[OPTIMISATION_FUSION] = true, [OPTIMISATION_BATCHING] = true}},
                  "threads=2 disable=fusion,batching");
}

static void survives_its_line_and_its_file(void **state) {
    (void)state;
    char path[] = "/tmp/hirundo-plan-XXXXXX";
    close(mkstemp(path));
    Arena arena = {0};
    Error error;
    for (uint64_t seed = 1, round = 0; round < 200; round++) {
        Plan plan = {.variant = random_below(&seed, 2) ? "4SCSV_2F_AG_SI" : NULL}, parsed, loaded;
        plan.threads = random_below(&seed, 3);
        plan.batch_rows = random_below(&seed, 3) * 1000;
        plan.block_bytes = random_below(&seed, 3) * 65536;
        for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) plan.disabled[each] = !random_below(&seed, 4);
        Buffer line = {0};
        plan_print(&plan, &line);
        assert_true(plan_parse(&arena, buffer_string(&line), &parsed, &error));
        assert_same(&plan, &parsed);
        assert_true(plan_save(&plan, path, &error) && plan_load(&arena, path, &loaded, &error));
        assert_same(&plan, &loaded);
        buffer_free(&line);
    }
    arena_free(&arena);
    unlink(path);
}

static void overrides_single_choices_within_limits(void **state) {
    (void)state;
    Plan plan = {.variant = "SCSV_SI", .threads = 3, .block_bytes = 5, .disabled[OPTIMISATION_FUSION] = true};
    Arena arena = {0};
    plan_override(&arena, &plan, &(Plan){.threads = 99999, .batch_rows = 2, .disabled[OPTIMISATION_FISSION] = true});
    assert_prints(&plan, "variant=SCSV_SI threads=1024 batch=2 block-bytes=5 disable=fusion,fission");
    Error error;
    assert_true(plan_parse(&arena, "window@3=panes join@1=hash window@3=subtract", &plan, &error));
    assert_prints(&plan, "join@1=hash window@3=subtract");
    assert_true(plan_parse(&arena, " threads=4294967296\tblock-bytes=99999999999999999999999 ", &plan, &error));
    assert_prints(&plan, "threads=1024 block-bytes=67108864");
    arena_free(&arena);
}

typedef struct Refusal {
    const char *text, *reason;
} Refusal;

static void refuses_bad_lines(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"threads", "choice=value"},
        {"variant=", "choice=value"},
        {"threads=0", "above zero"},
        {"batch=-1", "above zero"},
        {"block-bytes=4k", "above zero"},
        {"colour=red", "no choice \"colour\""},
        {"disable=fusoin", "did you mean \"fusion\"?"},
        {"disable=fusion,", "they are reordering, redundancy"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Error error;
        assert_false(plan_parse(&arena, refusals[i].text, &(Plan){0}, &error));
        assert_says(&error, refusals[i].reason);
    }
    arena_free(&arena);
}

#define PLAN_WITH(members) "{\"format\": \"hirundo-plan\", \"version\": 1, " members "}"

static void refuses_bad_files(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"", "not a plan"},
        {"[]", "lacks \"format\""},
        {"{\"format\": \"hirundo-plan\", \"version\": 2}", "its version is 2"},
        {PLAN_WITH("\"threads\": 0"), "\"threads\" must be"},
        {PLAN_WITH("\"batch\": \"2\""), "\"batch\" must be"},
        {PLAN_WITH("\"batch\": 1, \"batch\": 2"), "duplicate"},
        {PLAN_WITH("\"variant\": 4"), "Expected string"},
        {PLAN_WITH("\"disable\": \"fusion\""), "a list of names"},
        {PLAN_WITH("\"disable\": [1]"), "a list of names"},
        {PLAN_WITH("\"hosts\": 2"), "hosts"},
    };
    char path[] = "/tmp/hirundo-plan-XXXXXX";
    close(mkstemp(path));
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Error error;
        assert_true(file_write(path, text_of(refusals[i].text), &error));
        assert_false(plan_load(&arena, path, &(Plan){0}, &error));
        assert_says(&error, refusals[i].reason);
        assert_says(&error, path);
    }
    arena_free(&arena);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_only_the_choices_made),
        cmocka_unit_test(survives_its_line_and_its_file),
        cmocka_unit_test(overrides_single_choices_within_limits),
        cmocka_unit_test(refuses_bad_lines),
        cmocka_unit_test(refuses_bad_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
