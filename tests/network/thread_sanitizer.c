// Linked into the command under ThreadSanitizer, and nowhere else. librdkafka starts its threads through <threads.h>,
// which glibc implements behind the sanitizer's back, and a thread that it has not met crashes it.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

typedef struct Start {
    thrd_start_t function;
    void *argument;
} Start;

static void *begin(void *data) {
    Start start = *(Start *)data;
    free(data);
    return (void *)(intptr_t)start.function(start.argument); // NOLINT(performance-no-int-to-ptr): as glibc does
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    Start *start = malloc(sizeof *start);
    if (!start) return thrd_nomem;
    *start = (Start){function, argument};
    if (pthread_create(thread, NULL, begin, start) == 0) return thrd_success;
    free(start);
    return thrd_error;
}

int thrd_join(thrd_t thread, int *result) {
    void *given = NULL;
    if (pthread_join(thread, &given) != 0) return thrd_error;
    if (result) *result = (int)(intptr_t)given;
    return thrd_success;
}

// It cannot see that library's locks and atomics either, so it is not to judge the library's own calls.
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) { return "called_from_lib:librdkafka.so\n"; }
