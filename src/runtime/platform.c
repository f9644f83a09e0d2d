#include "runtime/platform.h"

#include "runtime/thread.h"
#include "support/clock.h"

#include <ctype.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// So much more of the processors going to others spoils a trial.
#define LOAD_TOLERATED 0.15

enum { LINE_BYTES = 256, MEMORY_FALL_TOLERATED = 4 };

// Copies the rest of the first line that begins with the key; the empty text if there is none.
static void find_line(const char *path, const char *key, char rest[LINE_BYTES]) {
    rest[0] = '\0';
    FILE *file = fopen(path, "re");
    if (!file) return;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const char *value = line + strlen(key) + strspn(line + strlen(key), ": \t");
        snprintf(rest, LINE_BYTES, "%.*s", (int)strcspn(value, "\n"), value);
        break;
    }
    fclose(file);
}

static uint64_t find_number(const char *path, const char *key) {
    char rest[LINE_BYTES];
    find_line(path, key, rest);
    return strtoull(rest, NULL, 10);
}

Platform platform_describe(Arena *arena) {
    char model[LINE_BYTES];
    find_line("/proc/cpuinfo", "model name", model);
    if (!model[0]) find_line("/proc/cpuinfo", "CPU part", model);
    Platform platform = {.model = arena_string(arena, text_of(model)),
                         .processors = processor_count(),
                         .gibibytes = (uint32_t)((find_number("/proc/meminfo", "MemTotal") + (1 << 19)) >> 20)};
    platform.fingerprint = arena_format(arena, "%u x %s, %u GiB", platform.processors, model, platform.gibibytes);
    return platform;
}

uint64_t resident_bytes(pid_t process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    return find_number(path, "VmRSS") << 10;
}

static uint64_t available_memory(void) {
    uint64_t available = find_number("/proc/meminfo", "MemAvailable") << 10;
    uint64_t allowed = find_number("/sys/fs/cgroup/memory.max", "");
    return allowed && allowed < available ? allowed : available;
}

// A line of /proc/stat, after "cpuN": user, nice, system, idle, waiting, two kinds of interrupts, and stolen.
static uint64_t busy_ticks_in(char *columns) {
    enum { IDLE = 3, WAITING = 4, COLUMNS = 8 };
    uint64_t busy = 0;
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t ticks = strtoull(columns, &columns, 10);
        if (column != IDLE && column != WAITING) busy += ticks;
    }
    return busy;
}

static double tick_seconds(void) { return 1 / (double)sysconf(_SC_CLK_TCK); }

// On the processors that this process may use, less its own.
static double others_seconds(void) {
    cpu_set_t allowed;
    FILE *file = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? fopen("/proc/stat", "re") : NULL;
    if (!file) return 0;
    uint64_t ticks = 0;
    for (char line[LINE_BYTES], *columns; fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;) {
        size_t processor = strtoul(line + 3, &columns, 10);
        if (isdigit((unsigned char)line[3]) && CPU_ISSET(processor, &allowed)) ticks += busy_ticks_in(columns);
    }
    fclose(file);
    return (double)ticks * tick_seconds() - (double)clock() / CLOCKS_PER_SEC;
}

Watch health_watch(void) { return (Watch){clock_microseconds(), others_seconds()}; }

// The system counts in whole ticks, so each processor gets the benefit of one.
Health health_since(Watch watch) {
    uint32_t processors = processor_count();
    double taken = (others_seconds() - watch.others_seconds) / processors - tick_seconds();
    double seconds = (double)(clock_microseconds() - watch.started + 1) / 1e6;
    return (Health){processors, available_memory(), fmin(fmax(taken / seconds, 0), 1)};
}

const char *health_complaint(Health record, Health present) {
    if (present.processors != record.processors) return "the number of processors changed";
    if (present.memory < record.memory / MEMORY_FALL_TOLERATED) return "the machine ran short of memory";
    return present.load > record.load + LOAD_TOLERATED ? "other work took the processors" : NULL;
}
