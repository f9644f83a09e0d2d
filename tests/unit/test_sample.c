// A replayed sample holds whole rows, and gives the same outputs every time.
#include "unit.h"

#include "il/river.h"
#include "support/files.h"
#include "tune/trial.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Fixture {
    Job job; // Of a program that copies its input, on the reference engine.
    SourceFile file;
    Course course;
} Fixture;

static void record(Fixture *fixture, const char *options, const char *data, size_t bytes) {
    char path[] = "/tmp/hirundo-sample-XXXXXX";
    close(mkstemp(path));
    Error error;
    assert_true(file_write(path, text_of(data), &error));
    *fixture = (Fixture){0};
    Job *job = &fixture->job;
    job->diagnostics.arena = &job->arena;
    const char *text = arena_format(&job->arena,
                                    "river 1; input rows: {n: i64, t: text} with (path = \"%s\", format = \"csv\"%s);"
                                    "output rows with (path = \"-\", format = \"csv\");",
                                    path, options);
    fixture->file = (SourceFile){"copy.river", text_of(text)};
    job->program = river_parse(&job->arena, &fixture->file, &job->diagnostics);
    assert_true(job_load_externals(job));
    fixture->course.sample = sample_record(job, (SampleLimits){bytes, INT64_MAX, INT64_MAX}, NULL, &error);
    assert_non_null(fixture->course.sample);
    unlink(path);
}

static void release(Fixture *fixture) {
    sample_free(fixture->course.sample);
    arena_free(&fixture->job.arena);
}

static Trial run_trial(Fixture *fixture, size_t length) {
    fixture->course.length = length;
    Trial trial;
    Error error;
    if (!trial_run(&fixture->job, &fixture->course, &trial, &error)) fail_msg("%s", error.message);
    return trial;
}

static void replays_rows_however_they_were_spelt(void **state) {
    (void)state;
    Fixture plain, odd, paced;
    record(&plain, "", "1,\"a\nb\"\n2,c\n", SIZE_MAX);
    record(&odd, "", "t;n\n\n\"a\nb\";1\n\nc;2\nd;3", SIZE_MAX);
    record(&paced, ", paced = true, initial_delay = 9999.0", "9999,1,\"a\nb\"\n9999,2,c\n", SIZE_MAX);
    assert_int_equal(sample_length(odd.course.sample), 3);
    uint64_t digest = run_trial(&plain, 99).digest;
    assert_int_equal(run_trial(&odd, 2).digest, digest);
    assert_int_not_equal(run_trial(&odd, 3).digest, digest);
    assert_int_equal(run_trial(&odd, 2).digest, digest);
    assert_int_equal(run_trial(&paced, 2).digest, digest);
    release(&plain);
    release(&odd);
    release(&paced);
}

static void ends_on_a_row_boundary(void **state) {
    (void)state;
    enum { ROWS = 60000 };
    Buffer data = {0};
    for (int i = 0; i < ROWS; i++) buffer_format(&data, "%d,\"two\nlines\"\n", i);
    Fixture whole, cut;
    record(&whole, "", buffer_string(&data), SIZE_MAX);
    record(&cut, "", buffer_string(&data), 300000);
    size_t length = sample_length(cut.course.sample);
    assert_int_equal(sample_length(whole.course.sample), ROWS);
    assert_in_range(length, 1, ROWS - 1);
    assert_int_equal(run_trial(&cut, ROWS).rows_read, length);
    assert_int_equal(run_trial(&cut, ROWS).digest, run_trial(&whole, length).digest);
    assert_int_equal(run_trial(&cut, ROWS).outcome, OUTCOME_DONE);
    cut.course.cutoff = -1;
    assert_int_equal(run_trial(&cut, ROWS).outcome, OUTCOME_CUT_SHORT);
    release(&whole);
    release(&cut);
    buffer_free(&data);
}

static void keeps_the_line_of_a_bad_row(void **state) {
    (void)state;
    Fixture fixture;
    record(&fixture, "", "n,t\n1,\"a\nb\"\n\nx,c\n", SIZE_MAX);
    fixture.course.length = 2;
    Error error;
    assert_false(trial_run(&fixture.job, &fixture.course, &(Trial){0}, &error));
    assert_non_null(strstr(error.message, ":5: error: "));
    fixture.course.skips_bad_rows = true;
    assert_int_equal(run_trial(&fixture, 2).rows_read, 2);
    release(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replays_rows_however_they_were_spelt),
        cmocka_unit_test(ends_on_a_row_boundary),
        cmocka_unit_test(keeps_the_line_of_a_bad_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
