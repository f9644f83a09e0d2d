// What a process says of its host: in its greeting, and when it is probed.
#ifndef CLUSTER_HOST_H
#define CLUSTER_HOST_H

#include "cluster/wire.h"
#include "runtime/platform.h"

typedef struct Host {
    const char *build;     // Processes can work together only if they have the same.
    const char *machine;   // The same for all that run under one kernel.
    const char *processor; // As processor_describe gives it.
    const char *level;     // As processor_level gives it.
    const char *profile;   // Its platform's fingerprint.
    uint32_t processors;
    bool compiles;
} Host;

Host host_describe(Arena *arena);
void host_put(const Host *host, Buffer *out);
Host host_take(Perusal *perusal, Arena *arena);

// How a process and its host have done since the probe before.
typedef struct Pulse {
    Health health; // Its load counts the cluster's other processes on that machine too.
    double seconds, processor_seconds;
    uint64_t memory; // The most that the process has held.
} Pulse;

// All zeros at first.
typedef struct Prober {
    Watch watch;
    double processor_seconds;
} Prober;

Pulse prober_take_pulse(Prober *prober);

#endif
