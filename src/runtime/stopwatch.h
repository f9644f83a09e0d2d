// Divides one thread's processor time into laps.
//
// The thread's own clock costs a system call, and the wall clock next to nothing. So laps are timed by the wall, and
// the other is read only a few times in a millisecond, to take off what the thread spent waiting or set aside. Any long
// wait ends the lap in which it fell with such a reading.
#ifndef RUNTIME_STOPWATCH_H
#define RUNTIME_STOPWATCH_H

#include <stdint.h>

// In nanoseconds.
typedef struct Stopwatch {
    int64_t now;                          // By the wall, when the latest lap ended.
    int64_t wall_checked, thread_checked; // The two clocks when both were last read.
} Stopwatch;

Stopwatch stopwatch_start(void);
// Nanoseconds of processor time since the lap before.
int64_t stopwatch_lap(Stopwatch *stopwatch);
// The same, for a lap that is likely to have slept, however briefly.
int64_t stopwatch_lap_after_wait(Stopwatch *stopwatch);

#endif
