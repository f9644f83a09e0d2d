#include "api/monitor.h"

#include "api/destinations.h"
#include "api/statistics.h"
#include "runtime/thread.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_MICROSECONDS = 250000, STATISTICS_MICROSECONDS = 1000000 };

struct Monitor {
    const HirundoJob *handle;
    Arena arena;
    Gauges *gauges;
    Statistics statistics;
    int64_t started, flowing; // The call, and the run itself.

    pthread_t thread;
    bool watching;
    pthread_mutex_t lock; // For what follows, and for reading the gauges.
    pthread_cond_t stopped;
    bool stopping;
};

static double seconds_since(int64_t moment) { return (double)(clock_microseconds() - moment) / 1e6; }

static void tell_progress(Monitor *monitor, HirundoProgressEvent event) {
    const HirundoJob *handle = monitor->handle;
    if (!handle->progress_listener) return;
    const Reading *reading = gauges_read(monitor->gauges);
    HirundoProgress progress = {.event = event,
                                .rows_read = reading->tally.rows_read,
                                .rows_shed = reading->tally.rows_shed,
                                .bytes_read = reading->stored_read,
                                .bytes_total = reading->stored_size,
                                .seconds = seconds_since(monitor->flowing),
                                .lag_seconds = reading->lag};
    pthread_mutex_lock(handle->speaking);
    handle->progress_listener(handle->progress_data, &progress);
    pthread_mutex_unlock(handle->speaking);
}

static void announce_results(void *data) {
    Monitor *monitor = data;
    pthread_mutex_lock(&monitor->lock);
    tell_progress(monitor, HIRUNDO_PROGRESS_RESULTS);
    pthread_mutex_unlock(&monitor->lock);
}

// What goes down a pipe often ends on a screen too.
static bool may_show(const char *path) {
    struct stat status;
    if (is_standard_output(path))
        return isatty(STDOUT_FILENO) ||
               (fstat(STDOUT_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
    return strcmp(path, "/dev/stderr") == 0 || strcmp(path, "/dev/tty") == 0;
}

Monitor *monitor_create(const HirundoJob *handle, const Job *job, int64_t started) {
    if (!handle->progress_listener && !handle->statistics_path) return NULL;
    Monitor *monitor = memory_zeroed(1, sizeof *monitor);
    *monitor = (Monitor){
        .handle = handle, .started = started, .lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};
    const Program *program = job->program;
    bool *shown = ARENA_ARRAY(&monitor->arena, bool, program->outputs.count + 1);
    for (uint32_t i = 0; i < program->outputs.count; i++) shown[i] = may_show(program->outputs.items[i].settings.path);
    shown[program->outputs.count] = handle->rejects_path && may_show(handle->rejects_path);
    monitor->gauges = gauges_create((GaugeSettings){program->inputs.count, job_graph(job)->queues.count,
                                                    job->optimised ? job->optimised->groups.count : 0, announce_results,
                                                    monitor, shown});
    if (handle->statistics_path) monitor->statistics = statistics_start(&monitor->arena, job, handle->statistics_path);
    return monitor;
}

// Returns whether the run goes on.
static bool wait_for(Monitor *monitor, int64_t microseconds) {
    int64_t due = clock_microseconds() + microseconds;
    struct timespec until = {.tv_sec = due / 1000000, .tv_nsec = due % 1000000 * 1000};
    while (!monitor->stopping && !pthread_cond_clockwait(&monitor->stopped, &monitor->lock, CLOCK_MONOTONIC, &until)) {
    }
    return !monitor->stopping;
}

static void *watch(void *argument) {
    Monitor *monitor = argument;
    int64_t step = monitor->handle->progress_listener ? PROGRESS_MICROSECONDS : STATISTICS_MICROSECONDS;
    pthread_mutex_lock(&monitor->lock);
    for (int64_t waited = step; wait_for(monitor, step); waited += step) {
        tell_progress(monitor, HIRUNDO_PROGRESS_RUNNING);
        if (monitor->statistics.path && waited % STATISTICS_MICROSECONDS == 0)
            statistics_refresh(&monitor->statistics, gauges_read(monitor->gauges), seconds_since(monitor->started));
    }
    tell_progress(monitor, HIRUNDO_PROGRESS_ENDED);
    pthread_mutex_unlock(&monitor->lock);
    return NULL;
}

Gauges *monitor_start(Monitor *monitor) {
    if (!monitor) return NULL;
    Error error;
    monitor->flowing = clock_microseconds();
    monitor->watching = thread_start(&monitor->thread, watch, monitor, &error);
    if (!monitor->watching)
        handle_say(monitor->handle, HIRUNDO_MESSAGE_WARNING, "there will be no reports during the run: %s",
                   error.message);
    return monitor->gauges;
}

void monitor_stop(Monitor *monitor) {
    if (!monitor || !monitor->watching) return;
    pthread_mutex_lock(&monitor->lock);
    monitor->stopping = true;
    pthread_cond_signal(&monitor->stopped);
    pthread_mutex_unlock(&monitor->lock);
    pthread_join(monitor->thread, NULL);
    monitor->watching = false;
}

bool monitor_finish(Monitor *monitor, const Tally *tally, Error *error) {
    if (!monitor) return true;
    Reading reading = *gauges_read(monitor->gauges);
    reading.tally = *tally;
    reading.lag = 0;
    bool written = !monitor->statistics.path ||
                   statistics_finish(&monitor->statistics, &reading, seconds_since(monitor->started), error);
    gauges_free(monitor->gauges);
    pthread_cond_destroy(&monitor->stopped);
    pthread_mutex_destroy(&monitor->lock);
    arena_free(&monitor->arena);
    free(monitor);
    return written;
}
