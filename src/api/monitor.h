// Reports on a run while it lasts, from a thread of its own: to the progress listener, and into the statistics file.
#ifndef API_MONITOR_H
#define API_MONITOR_H

#include "api/handle.h"

typedef struct Monitor Monitor;

// NULL if nobody is to be told. The job has been planned, and `started` is on clock_microseconds.
Monitor *monitor_create(const HirundoJob *handle, const Job *job, int64_t started);
// Call just before the run. It gives the gauges for the run's surroundings; NULL for NULL.
Gauges *monitor_start(Monitor *monitor);
// Call straight after the run, if there was one.
void monitor_stop(Monitor *monitor);
// Writes the final statistics, if they are wanted, and frees the monitor.
bool monitor_finish(Monitor *monitor, const Tally *tally, Error *error);

#endif
