// What this machine is, and how it is doing. Whatever the system will not tell counts as zero.
#ifndef RUNTIME_PLATFORM_H
#define RUNTIME_PLATFORM_H

#include "support/arena.h"

#include <sys/types.h>

typedef struct Platform {
    const char *model;   // Of its processors.
    uint32_t processors; // That this process may use.
    uint32_t gibibytes;
    const char *fingerprint; // All three, as text.
} Platform;

Platform platform_describe(Arena *arena);
uint64_t resident_bytes(pid_t process);

typedef struct Health {
    uint32_t processors;
    uint64_t memory; // Bytes to be had.
    double load;     // The share of those processors that others took, at the least.
} Health;

typedef struct Watch {
    int64_t started;
    double others_seconds;
} Watch;

Watch health_watch(void);
// The load is that since the watch began.
Health health_since(Watch watch);
// How the machine is worse off than the record says, in words; or NULL.
const char *health_complaint(Health record, Health present);

#endif
