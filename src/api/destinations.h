// Opening a file for writing empties it, so whatever can be known against a destination is found out first.
#ifndef API_DESTINATIONS_H
#define API_DESTINATIONS_H

#include "api/handle.h"

// Whether the path names descriptor 1.
bool is_standard_output(const char *path);
// Refuses a destination that is one of the job's inputs or sources, and fails one that cannot be written.
HirundoStatus destination_check(const HirundoJob *handle, const Job *job, const char *path);
// The same for a report, which must also keep off the outputs and the rejects.
HirundoStatus destination_check_report(const HirundoJob *handle, const Job *job, const char *path);

#endif
