#include "runtime/thread.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument, Error *error) {
    static const int blocked[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    sigset_t signals, saved;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(blocked); i++) sigaddset(&signals, blocked[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_sigmask(SIG_BLOCK, &signals, &saved);
    int cause = pthread_create(thread, &attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return cause == 0 || FAIL(error, "cannot start a thread: %s", strerror(cause));
}

uint32_t processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}
