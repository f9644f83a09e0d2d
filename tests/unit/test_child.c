// Whatever a child does, the caller learns of it and lives on.
#include "unit.h"

#include "runtime/platform.h"
#include "tune/child.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 16 << 20, ANSWER = 42 };

#define FOREVER ((int64_t)1 << 40)

static void answer(void *data, void *result) {
    (void)data;
    *(int *)result += ANSWER;
}

static void raise_signal(void *data, void *result) {
    (void)result;
    raise(*(int *)data);
}

static void leave(void *data, void *result) {
    answer(data, result);
    _exit(0);
}

static void hang(void *data, void *result) {
    (void)data, (void)result;
    for (;;) pause();
}

static void hoard(void *data, void *result) {
    void *memory = mmap(NULL, 3 * MEMORY_LIMIT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED) memset(memory, 1, 3 * MEMORY_LIMIT);
    hang(data, result);
}

static void tells_how_each_child_ended(void **state) {
    (void)state;
    static const struct {
        void (*run)(void *, void *);
        int64_t microseconds;
        int signal;
        Outcome outcome;
    } cases[] = {
        {answer, FOREVER, 0, OUTCOME_DONE},
        {raise_signal, FOREVER, SIGSEGV, OUTCOME_CRASHED}, // cmocka's handler must not catch it.
        {raise_signal, FOREVER, SIGKILL, OUTCOME_KILLED},
        {leave, FOREVER, 0, OUTCOME_CRASHED},
        {hang, 1000, 0, OUTCOME_HUNG},
        {hoard, FOREVER, 0, OUTCOME_TOO_LARGE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int number = cases[i].signal, result = -1;
        Errand errand = {cases[i].run, &number, sizeof result, cases[i].microseconds, MEMORY_LIMIT, NULL};
        assert_int_equal(child_run(&errand, &result, &(Error){0}), cases[i].outcome);
        assert_int_equal(result, cases[i].outcome == OUTCOME_DONE ? ANSWER : -1);
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    }
}

static void stops_when_interrupted(void **state) {
    (void)state;
    Error error;
    Errand errand = {hang, NULL, 0, FOREVER, MEMORY_LIMIT, interrupt_create(&error)};
    interrupt_raise(errand.interrupt);
    assert_int_equal(child_run(&errand, NULL, &error), OUTCOME_INTERRUPTED);
    interrupt_free(errand.interrupt);
}

static void works_for_a_caller_that_ignores_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    int result = 0;
    Outcome outcome =
        child_run(&(Errand){answer, NULL, sizeof result, FOREVER, MEMORY_LIMIT, NULL}, &result, &(Error){0});
    signal(SIGCHLD, SIG_DFL);
    assert_true(outcome == OUTCOME_DONE && result == ANSWER);
}

static void holds_health_to_the_record(void **state) {
    (void)state;
    const Health record = {.processors = 4, .memory = 1000, .load = 0.5};
    assert_null(health_complaint(record, (Health){4, 600, 0.6}));
    assert_non_null(strstr(health_complaint(record, (Health){2, 1000, 0}), "number of processors"));
    assert_non_null(strstr(health_complaint(record, (Health){4, 100, 0}), "memory"));
    assert_non_null(strstr(health_complaint(record, (Health){4, 1000, 0.8}), "other work"));
    Health present = health_since(health_watch());
    assert_true(present.processors > 0 && present.memory > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_how_each_child_ended),
        cmocka_unit_test(stops_when_interrupted),
        cmocka_unit_test(works_for_a_caller_that_ignores_its_children),
        cmocka_unit_test(holds_health_to_the_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
