#include "runtime/stopwatch.h"

#include <stdbool.h>
#include <time.h>

// A reading of the thread's clock takes up to a microsecond.
enum { CHECK_NANOSECONDS = 500000 };

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

Stopwatch stopwatch_start(void) {
    int64_t now = read_clock(CLOCK_MONOTONIC);
    return (Stopwatch){now, now, read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

static int64_t end_lap(Stopwatch *stopwatch, bool waited) {
    int64_t now = read_clock(CLOCK_MONOTONIC), lap = now - stopwatch->now;
    stopwatch->now = now;
    if (!waited && now - stopwatch->wall_checked < CHECK_NANOSECONDS) return lap;
    int64_t thread = read_clock(CLOCK_THREAD_CPUTIME_ID);
    int64_t lost = (now - stopwatch->wall_checked) - (thread - stopwatch->thread_checked);
    stopwatch->wall_checked = now;
    stopwatch->thread_checked = thread;
    return lost < lap ? lap - lost : 0;
}

int64_t stopwatch_lap(Stopwatch *stopwatch) { return end_lap(stopwatch, false); }

int64_t stopwatch_lap_after_wait(Stopwatch *stopwatch) { return end_lap(stopwatch, true); }
