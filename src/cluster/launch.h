// The processes of a cluster, as mpirun starts them, and the leader's socket to their gateway.
#ifndef CLUSTER_LAUNCH_H
#define CLUSTER_LAUNCH_H

#include "plan/plan.h"

#include <sys/types.h>

// All zeros while nothing runs.
typedef struct Launch {
    pid_t mpirun;
    int socket;
    int log; // All that mpirun and the ranks print.
    bool ended;
} Launch;

// Returns once the gateway has called. After a failure too, launch_end must follow.
bool launch_start(Launch *launch, const Hosts *hosts, Error *error);
// Gives mpirun a moment to say why the ranks have ended, and tells whether it blames one.
bool launch_find_culprit(Launch *launch, const Hosts *hosts, uint32_t *rank);
// Appends the start of the log, without its decorations, and with each line indented.
void launch_quote_log(const Launch *launch, Buffer *out);
// Waits a moment for the ranks if they have been told to quit, and then ends whatever is left.
void launch_end(Launch *launch, bool dismissed);

// For the gateway: a socket, or -1.
int launch_call_leader(const char *name);

#endif
