// hirundo.h, used as an embedding program would use it.
#include "unit.h"

#include "hirundo.h"
#include "support/buffer.h"
#include "support/files.h"

#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char running_total[] = "river 1;\n"
                                    "input rows: {n: i64} with (path = \"in.csv\");\n"
                                    "operator Sum(rows: {n: i64}, $total: i64) -> (totals: {n: i64}, $total) {\n"
                                    "    on rows(row) { $total = $total + row.n; emit totals <- {n: $total}; }\n"
                                    "}\n"
                                    "var $total: i64 = 0;\n"
                                    "(totals, $total) <- Sum(rows, $total);\n"
                                    "output totals with (path = \"out.csv\");\n";

typedef struct Fixture {
    HirundoJob *job;
    Buffer heard; // Each message, behind the number of its kind.
    char folder[32];
} Fixture;

static void listen_to(void *data, HirundoMessageKind kind, const char *text) {
    buffer_format(data, "%d %s\n", (int)kind, text);
}

static void write_file(const char *path, const char *text) {
    assert_true(file_write(path, text_of(text), &(Error){""}));
}

static void assert_file(const char *path, const char *expected) {
    Arena arena = {0};
    Text text;
    assert_true(file_read(&arena, path, &text, &(Error){""}));
    assert_string_equal(text.bytes, expected);
    arena_free(&arena);
}

static void assert_heard(Fixture *fixture, const char *part) {
    if (!strstr(buffer_string(&fixture->heard), part)) fail_msg("\"%s\" lacks \"%s\"", fixture->heard.bytes, part);
    fixture->heard.length = 0;
}

static int set_up(void **state) {
    Fixture *fixture = *state = test_malloc(sizeof *fixture);
    *fixture = (Fixture){.folder = "/tmp/hirundo-api-XXXXXX"};
    if (!mkdtemp(fixture->folder) || chdir(fixture->folder) != 0) return -1;
    setenv("XDG_CACHE_HOME", fixture->folder, true);
    setenv("XDG_STATE_HOME", fixture->folder, true);
    write_file("in.csv", "1\n2\n3\n");
    fixture->job = hirundo_job_create(listen_to, &fixture->heard);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    hirundo_job_free(fixture->job);
    buffer_free(&fixture->heard);
    int status = nftw(fixture->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    test_free(fixture);
    return status;
}

static HirundoJob *load_running_total(Fixture *fixture) {
    assert_int_equal(hirundo_load_text(fixture->job, "total.river", running_total), HIRUNDO_OK);
    return fixture->job;
}

static void refuses_calls_out_of_turn(void **state) {
    Fixture *fixture = *state;
    const char *text = NULL;
    assert_int_equal(hirundo_run(fixture->job), HIRUNDO_REFUSED);
    assert_int_equal(hirundo_add_file(fixture->job, "in.csv"), HIRUNDO_REFUSED);
    assert_int_equal(hirundo_describe(fixture->job, HIRUNDO_VIEW_RIVER, &text), HIRUNDO_REFUSED);
    assert_heard(fixture, "1 the job has no program");
    assert_int_equal(hirundo_load_text(fixture->job, "bad.river", "river 1;\nnonsense"), HIRUNDO_REFUSED);
    assert_heard(fixture, "0 bad.river:2:1: error: ");
    load_running_total(fixture);
    assert_int_equal(hirundo_load_text(fixture->job, "again.river", running_total), HIRUNDO_REFUSED);
    assert_heard(fixture, "already has a program, total.river");
}

static void runs_from_fresh_state_each_time(void **state) {
    HirundoJob *job = load_running_total(*state);
    assert_int_equal(hirundo_run(job), HIRUNDO_OK);
    assert_file("out.csv", "1\n3\n6\n");
    // The format follows the new path, not the one of the run before.
    assert_int_equal(hirundo_bind_output(job, "totals", "out.jsonl"), HIRUNDO_OK);
    hirundo_set_engine(job, HIRUNDO_ENGINE_REFERENCE);
    assert_int_equal(hirundo_run(job), HIRUNDO_OK);
    assert_file("out.jsonl", "{\"n\":1}\n{\"n\":3}\n{\"n\":6}\n");
    assert_int_equal(hirundo_count(job, HIRUNDO_ROWS_READ), 3);
    assert_int_equal(((Fixture *)*state)->heard.length, 0);
}

static bool collect(void *data, const char *bytes, size_t length) {
    buffer_append(data, (Text){bytes, length});
    return true;
}

static HirundoJob *start_pushed(Fixture *fixture, Buffer *results) {
    hirundo_job_free(fixture->job);
    fixture->job = hirundo_job_create(listen_to, &fixture->heard);
    HirundoJob *job = load_running_total(fixture);
    hirundo_set_checkpoint_folder(job, "saved");
    assert_int_equal(hirundo_push_input(job, NULL), HIRUNDO_OK);
    assert_int_equal(hirundo_receive_output(job, "totals", collect, results), HIRUNDO_OK);
    assert_int_equal(hirundo_start(job), HIRUNDO_OK);
    return job;
}

static void takes_pushed_rows_and_goes_on_from_the_checkpoint_asked_for(void **state) {
    Fixture *fixture = *state;
    Buffer results = {0};
    assert_int_equal(hirundo_push(fixture->job, NULL, "1\n", 2), HIRUNDO_REFUSED);
    HirundoJob *job = start_pushed(fixture, &results);
    assert_int_equal(hirundo_push(job, NULL, "1\n2", 3), HIRUNDO_OK);
    assert_int_equal(hirundo_push(job, NULL, "0\n", 2), HIRUNDO_OK);
    assert_int_equal(hirundo_checkpoint(job), HIRUNDO_OK);
    assert_string_equal(buffer_string(&results), "1\n21\n");
    // The run fails after a further row, which is not saved.
    assert_int_equal(hirundo_push(job, NULL, "500\nbad\n", 8), HIRUNDO_OK);
    assert_int_equal(hirundo_checkpoint(job), HIRUNDO_FAILED);
    assert_int_equal(hirundo_push(job, NULL, "1\n", 2), HIRUNDO_FAILED);
    assert_int_equal(hirundo_finish(job), HIRUNDO_FAILED);
    assert_heard(fixture, ":4: error: ");
    results.length = 0;
    job = start_pushed(fixture, &results);
    assert_int_equal(hirundo_push(job, NULL, "4\n", 2), HIRUNDO_OK);
    assert_int_equal(hirundo_finish(job), HIRUNDO_OK);
    assert_string_equal(buffer_string(&results), "25\n");
    assert_int_equal(access("out.csv", F_OK), -1);
    buffer_free(&results);
}

static void counts_and_reports_bad_rows(void **state) {
    HirundoJob *job = load_running_total(*state);
    hirundo_set_engine(job, HIRUNDO_ENGINE_REFERENCE);
    write_file("in.csv", "1\nx\n3\n");
    assert_int_equal(hirundo_run(job), HIRUNDO_FAILED);
    assert_heard(*state, "0 in.csv:2: error: ");
    hirundo_set_rejects_file(job, "bad.jsonl");
    assert_int_equal(hirundo_run(job), HIRUNDO_OK);
    assert_heard(*state, "2 1 row rejected");
    assert_int_equal(hirundo_count(job, HIRUNDO_ROWS_WRITTEN), 2);
    assert_int_equal(hirundo_count(job, HIRUNDO_ROWS_REJECTED), 1);
}

static void *run_job(void *job) { return hirundo_run(job) == HIRUNDO_OK ? job : NULL; }

static void interrupts_one_job_of_two(void **state) {
    HirundoJob *waiting = load_running_total(*state), *other = hirundo_job_create(NULL, NULL);
    assert_int_equal(mkfifo("silent", 0600), 0);
    assert_int_equal(hirundo_add_file(waiting, "silent"), HIRUNDO_OK);
    assert_int_equal(hirundo_bind_output(waiting, NULL, "nothing.csv"), HIRUNDO_OK);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_job, waiting), 0);
    assert_int_equal(hirundo_load_text(other, "total.river", running_total), HIRUNDO_OK);
    assert_int_equal(hirundo_run(other), HIRUNDO_OK);
    hirundo_interrupt(waiting);
    void *result = NULL;
    pthread_join(thread, &result);
    assert_ptr_equal(result, waiting);
    assert_file("nothing.csv", "");
    assert_int_equal(hirundo_run(other), HIRUNDO_OK);
    assert_file("out.csv", "1\n3\n6\n");
    hirundo_job_free(other);
}

static bool take_two_labels(void *count, const char *label) { return label[0] && ++*(int *)count < 2; }

static void describes_without_running(void **state) {
    HirundoJob *job = load_running_total(*state);
    int count = 0;
    assert_int_equal(hirundo_variants(job, 4, take_two_labels, &count), HIRUNDO_OK);
    assert_int_equal(count, 2);
    const char *text = NULL;
    hirundo_set_threads(job, 3);
    assert_int_equal(hirundo_disable(job, "fusion,nonsense"), HIRUNDO_REFUSED);
    assert_int_equal(hirundo_describe(job, HIRUNDO_VIEW_PLAN, &text), HIRUNDO_OK);
    assert_non_null(strstr(text, "Threads   3\n"));
    assert_null(strstr(text, "Disabled"));
    assert_int_equal(hirundo_describe(job, (HirundoView)7, &text), HIRUNDO_REFUSED);
    assert_int_equal(hirundo_check(job), HIRUNDO_OK);
    assert_int_not_equal(access("out.csv", F_OK), 0);
}

static void tunes_to_a_plan_that_runs(void **state) {
    HirundoJob *job = load_running_total(*state);
    HirundoTuner *tuner = hirundo_tuner_create(job);
    assert_null(hirundo_tuner_report(tuner, HIRUNDO_REPORT_TEXT));
    hirundo_tuner_set_budget(tuner, 1);
    hirundo_tuner_set_top(tuner, 1);
    hirundo_tuner_set_plan_file(tuner, "in.csv");
    assert_int_equal(hirundo_tune(tuner), HIRUNDO_REFUSED);
    hirundo_tuner_set_plan_file(tuner, "best.plan");
    assert_int_equal(hirundo_tune(tuner), HIRUNDO_OK);
    assert_non_null(strstr(hirundo_tuner_report(tuner, HIRUNDO_REPORT_JSON), "\"sample_rows\": 3"));
    assert_int_not_equal(access("out.csv", F_OK), 0);
    assert_int_equal(hirundo_load_plan(job, "best.plan"), HIRUNDO_OK);
    assert_int_equal(hirundo_run(job), HIRUNDO_OK);
    assert_file("out.csv", "1\n3\n6\n");
    hirundo_tuner_free(tuner);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(refuses_calls_out_of_turn),
        TEST(runs_from_fresh_state_each_time),
        TEST(takes_pushed_rows_and_goes_on_from_the_checkpoint_asked_for),
        TEST(refuses_calls_out_of_turn),
        TEST(runs_from_fresh_state_each_time),
        TEST(counts_and_reports_bad_rows),
        TEST(interrupts_one_job_of_two),
        TEST(describes_without_running),
        TEST(tunes_to_a_plan_that_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
