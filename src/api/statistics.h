// The file of --stats; docs/commands.md lists its fields.
#ifndef API_STATISTICS_H
#define API_STATISTICS_H

#include "job/job.h"
#include "runtime/gauges.h"

typedef struct Statistics {
    const Job *job;
    const char *path;
    const char *draft;  // Where the next version is written before it takes the file's place; NULL if none can.
    const char **names; // Of the operators. Finding them adds to the program, which the run may be doing too.
    bool refreshed;
} Statistics;

Statistics statistics_start(Arena *arena, const Job *job, const char *path);
// Beside the run: replaces the file in one step, if it is a plain file. A failure is left for the end to find.
void statistics_refresh(Statistics *statistics, const Reading *reading, double seconds);
bool statistics_finish(const Statistics *statistics, const Reading *reading, double seconds, Error *error);

#endif
