// The JSON that --stats writes; docs/commands.md has its fields.
#ifndef API_STATISTICS_H
#define API_STATISTICS_H

#include "job/job.h"

bool statistics_write(const Job *job, const Tally *tally, double seconds, const char *path, Error *error);

#endif
