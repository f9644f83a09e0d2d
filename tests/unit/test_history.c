// The history: what it predicts, and what it survives.
#include "costs.h"

#include "tune/database.h"
#include "tune/history.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS = 6 };

typedef struct Place {
    char folder[32], path[64];
} Place;

static int make_place(void **state) {
    Place *place = *state = calloc(1, sizeof *place);
    snprintf(place->folder, sizeof place->folder, "/tmp/hirundo-history-XXXXXX");
    assert_non_null(mkdtemp(place->folder));
    snprintf(place->path, sizeof place->path, "%s/history.db", place->folder);
    return 0;
}

static int remove_place(void **state) {
    Place *place = *state;
    unlink(place->path);
    int status = rmdir(place->folder);
    free(place);
    return status;
}

static bool remember(const char *path, Table *table, Error *error) {
    json_t *result = json_pack("{ss}", "program", "table");
    bool added = history_add(path, &table->tuning, result, error);
    json_decref(result);
    return added;
}

typedef struct Totals {
    double cost, trials; // Means over the seeds.
} Totals;

// Tunes, with the history at `path` if there is one, and frees the table.
static void tune(Table *table, const char *path, Totals *totals) {
    Tuning *tuning = &table->tuning;
    Error error;
    assert_true(history_consult(path, &tuning->arena, &tuning->settings.subject, &tuning->settings.past, &error));
    totals->cost += table_tune(table) / SEEDS;
    totals->trials += (double)tuning->contest.trials / SEEDS;
    assert_int_equal(tuning->predicted, tuning->settings.past.count > 0);
    if (!remember(path, table, &error)) fail_msg("%s", error.message);
    tuning_free(tuning);
}

static void halves_the_trials_for_a_known_program(void **state) {
    const char *path = ((Place *)*state)->path;
    Totals totals[2] = {0};
    for (uint64_t run = 0; run < 2 * SEEDS; run++) {
        if (run % 2 == 0) unlink(path);
        Table table;
        table_start(&table, run / 2, 5, 4);
        table.seed += run;
        tune(&table, path, &totals[run % 2]);
    }
    print_message("%.0f trials for %.2f, and then %.0f for %.2f\n", totals[0].trials, exp(totals[0].cost),
                  totals[1].trials, exp(totals[1].cost));
    assert_true(totals[1].trials < totals[0].trials / 2 && totals[1].cost < totals[0].cost + 0.01);
}

static void helps_with_a_program_never_seen(void **state) {
    const char *path = ((Place *)*state)->path;
    Totals other = {0}, totals[2] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        unlink(path);
        Table table;
        table_start(&table, seed, 8, 8);
        tune(&table, path, &other);
        for (int helped = 0; helped < 2; helped++) {
            table_start(&table, seed, 9, 8);
            table.tuning.settings.subject.budget = 5000000;
            tune(&table, helped ? path : NULL, &totals[helped]);
        }
    }
    print_message("over the best plan: %.2f alone, %.2f with history\n", exp(totals[0].cost), exp(totals[1].cost));
    assert_true(totals[1].cost < totals[0].cost / 2);
}

static void searches_anew_when_the_data_has_changed(void **state) {
    const char *path = ((Place *)*state)->path;
    Totals before = {0}, after = {0};
    Table table;
    table_start(&table, 1, 5, 4);
    tune(&table, path, &before);
    table_start(&table, 1, 5, 4);
    table.best_options[1] = table.best_options[2] = 0;
    table.best_doublings = -table.best_doublings;
    tune(&table, path, &after);
    assert_true(after.cost * SEEDS < 0.2);
}

static void carries_plans_over_to_another_graph_and_machine(void **state) {
    (void)state;
    Table table;
    table_start(&table, 1, 5, 6);
    table_open(&table);
    Outline *standard = &table.tuning.contest.by_default->outline;
    standard->blocks.items[4].obstacle = "it has state";
    PastPlan near[] = {{"variant=2SCSV_4AG_2J_3F threads=2 fast-math=true way@7=b way@8=c", 0.5}, {"nonsense", 9}};
    PastPlan far[] = {{"variant=4J_4SO_4SI", 9}};
    PastRun runs[] = {{2, {"x", "other", "J@0 SO@1 SI@2", "()", "", "", 8, 6, 0}, .plans = {far, 1, 1}},
                      {1, {"y", "other", "SCSV@0 AG@7 J@8 F@9", "(i64)", "", "", 4, 4, 0}, .plans = {near, 2, 2}}};
    Prediction prediction =
        predict(&table.tuning.arena, &table.tuning.settings.subject, standard, (PastRunList){runs, 2, 2}, 5);
    assert_int_equal(prediction.plans.count, 1);
    assert_false(prediction.familiar);
    assert_string_equal(line_of(&table.tuning.arena, prediction.plans.items),
                        "variant=4SCSV_4F_6AG_6F_F threads=4 way@2=b");
    tuning_free(&table.tuning);
}

static int64_t ask(const char *path, const char *sql) {
    Error error;
    Database database = database_begin(path, PURPOSE_READ, &error);
    int64_t answer = database_finish(&database, database_query(&database, sql, ""));
    if (!database_end(&database)) fail_msg("%s", error.message);
    return answer;
}

// Each says through the pipe when it has added a run.
static pid_t start_writer(const char *path, Table *table, int runs, int pipe_end) {
    pid_t child = fork();
    if (child != 0) return child;
    for (int i = 0; i < runs; i++)
        if (!remember(path, table, &(Error){0}) || write(pipe_end, "", 1) != 1) _exit(1);
    _exit(0);
}

static void keeps_whole_runs_of_writers_that_race_or_are_killed(void **state) {
    enum { WRITERS = 3, RUNS = 3 };
    const char *path = ((Place *)*state)->path;
    Table table;
    table_start(&table, 1, 5, 4);
    table.kills = 30;
    table_tune(&table);
    int ends[2], status = 0;
    assert_int_equal(pipe(ends), 0);
    pid_t writers[WRITERS];
    for (int i = 0; i < WRITERS; i++) writers[i] = start_writer(path, &table, RUNS, ends[1]);
    for (int i = 0; i < WRITERS; i++) assert_true(waitpid(writers[i], &status, 0) > 0 && status == 0);
    assert_int_equal(ask(path, "SELECT count(*) FROM runs"), WRITERS * RUNS);
    char said[256];
    for (int i = 0; i < WRITERS; i++) {
        assert_true(read(ends[0], said, sizeof said) > 0); // So that the next read is of the new writer's.
        pid_t victim = start_writer(path, &table, INT32_MAX, ends[1]);
        assert_true(read(ends[0], said, 1) == 1 && write(ends[1], "", 1) == 1);
        usleep(1000 * (unsigned)(i * i + 1));
        assert_true(kill(victim, SIGKILL) == 0 && waitpid(victim, &status, 0) > 0 && WIFSIGNALED(status));
    }
    assert_true(remember(path, &table, &(Error){0}));
    assert_int_equal(ask(path, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    assert_int_equal(ask(path, "SELECT count(*) FROM trials"),
                     ask(path, "SELECT count(*) FROM runs") * (int64_t)table.tuning.contest.trials);
    int64_t pruned = 0;
    assert_true(history_prune(path, 1, &pruned, &(Error){0}) && pruned >= WRITERS * RUNS + WRITERS);
    assert_int_equal(ask(path, "SELECT count(*) FROM trials"), table.tuning.contest.trials);
    close(ends[0]);
    close(ends[1]);
    tuning_free(&table.tuning);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(halves_the_trials_for_a_known_program, make_place, remove_place),
        cmocka_unit_test_setup_teardown(helps_with_a_program_never_seen, make_place, remove_place),
        cmocka_unit_test_setup_teardown(searches_anew_when_the_data_has_changed, make_place, remove_place),
        cmocka_unit_test(carries_plans_over_to_another_graph_and_machine),
        cmocka_unit_test_setup_teardown(keeps_whole_runs_of_writers_that_race_or_are_killed, make_place, remove_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
