#include "codegen/toolchain.h"

#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

static const char *const common_flags[] = {
    "-ffp-contract=off", "-fPIC", "-shared", "-fvisibility=hidden", "-fno-strict-aliasing", "-pipe", NULL,
};
static const char *const plain_flags[] = {"-O2", NULL};
static const char sanitize_flag[] = "-fsanitize=" HIRUNDO_SANITIZE;
// Instrumented code takes several times as long to optimise, and unoptimised code leaves no access unchecked.
static const char *const sanitized_flags[] = {
    "-O0", sanitize_flag, "-fno-sanitize-recover=all", "-fno-omit-frame-pointer", NULL,
};

static bool is_sanitized(void) { return HIRUNDO_SANITIZE[0] != '\0'; }

static const char *const *build_flags(void) { return is_sanitized() ? sanitized_flags : plain_flags; }

const char *toolchain_find(Arena *arena, Error *error) {
    const char *name = getenv("HIRUNDO_CC");
    // Sanitized code must use the same runtime as the host that loads it.
    if (!name || !*name) name = is_sanitized() ? HIRUNDO_HOST_CC : "cc";
    const char *path = program_find(arena, name);
    if (!path) error_format(error, "cannot find the C compiler \"%s\"; install one, or name it in HIRUNDO_CC", name);
    return path;
}

void processor_describe(Buffer *out) {
    buffer_format(out, "%lx %lx\n", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#ifdef __x86_64__
    // The model, and the leaves that list features. Leaf 1's second register tells the cores apart, and is left out.
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0xD, 0}, {0x80000001, 0}};
    unsigned highest = (unsigned)__get_cpuid_max(0, NULL);
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        unsigned leaf = leaves[i][0], a = 0, b = 0, c = 0, d = 0;
        if (leaf <= highest || leaf >= 0x80000000) __cpuid_count(leaf, leaves[i][1], a, b, c, d);
        buffer_format(out, "%x %x %x %x\n", a, leaf == 1 ? 0 : b, c, d);
    }
#else
    Arena arena = {0};
    Text model;
    Error ignored;
    if (file_read(&arena, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", &model, &ignored))
        buffer_append(out, model);
    arena_free(&arena);
#endif
}

// The levels are those of the x86-64 psABI. No processor has these features of one and lacks its others.
const char *processor_level(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return "x86-64";
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
        return "x86-64-v2";
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? "x86-64-v4" : "x86-64-v3";
#elif defined(__aarch64__)
    return "armv8-a";
#else
    return "";
#endif
}

bool processor_level_is_known(const char *level) {
#ifdef __x86_64__
    static const char *const levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (strcmp(level, levels[i]) == 0) return true;
#endif
    return strcmp(level, processor_level()) == 0;
}

void toolchain_describe(const char *compiler, const char *target, Buffer *out) {
    struct stat status = {0};
    stat(compiler, &status);
    buffer_format(out, "%s %jd %jd.%ld\n", compiler, (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec);
    for (const char *const *flag = common_flags; *flag; flag++) buffer_format(out, "%s ", *flag);
    for (const char *const *flag = build_flags(); *flag; flag++) buffer_format(out, "%s ", *flag);
    if (target)
        buffer_append(out, text_of(target));
    else
        processor_describe(out);
}

// A compiler is several processes, and we may be killed with no chance to stop them. So they join the process group of
// a shell that reads a pipe from us, and ends the group when that closes.
typedef struct Guard {
    pid_t shell; // Zero if there is none.
    int pipe;
} Guard;

static Guard guard_start(void) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return (Guard){0};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    char shell[] = "/bin/sh", option[] = "-c", script[] = "read -r line; kill -s TERM 0";
    Guard guard = {.pipe = ends[1]};
    int cause = process_spawn((char *[]){shell, option, script, NULL}, &actions, 0, &guard.shell);
    close(ends[0]);
    if (cause) close(ends[1]);
    return cause ? (Guard){0} : guard;
}

static void guard_dismiss(Guard guard) {
    if (!guard.shell) return;
    kill(guard.shell, SIGKILL);
    process_wait(guard.shell);
    close(guard.pipe);
}

// Returns zero or an errno.
static int spawn_and_wait(char *const *command, const char *log, int *status) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    Guard guard = guard_start();
    pid_t child = 0;
    int cause = process_spawn(command, &actions, guard.shell ? guard.shell : getpgrp(), &child);
    if (!cause) *status = process_wait(child);
    guard_dismiss(guard);
    return cause;
}

static bool run(Arena *arena, StringList command, const char *log, Error *error) {
    const char *compiler = command.items[0];
    int status = 0,
        cause = spawn_and_wait(arena_copy(arena, command.items, command.count * sizeof(char *)), log, &status);
    if (cause) return FAIL(error, "cannot run %s: %s", compiler, strerror(cause));
    if (status == 0) return true;
    if (WIFSIGNALED(status)) return FAIL(error, "%s was stopped: %s", compiler, strsignal(WTERMSIG(status)));
    Text words;
    if (!file_read(arena, log, &words, error)) return false;
    while (words.length && words.bytes[words.length - 1] == '\n') words.length--;
    return FAIL(error, "%s failed%s%.*s", compiler, words.length ? ":\n" : "", TEXT_ARGUMENTS(words));
}

bool toolchain_run(Arena *arena, const char *compiler, const char *target, const char *const *arguments,
                   const char *log, Error *error) {
    const char *const *const parts[] = {common_flags, build_flags(), arguments};
    StringList command = {0};
    VECTOR_PUSH(arena, &command, compiler);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; *word; word++) VECTOR_PUSH(arena, &command, *word);
    VECTOR_PUSH(arena, &command, arena_format(arena, "-march=%s", target ? target : "native"));
    VECTOR_PUSH(arena, &command, NULL);
    if (run(arena, command, log, error)) return true;
    // Some compilers lack that flag for some processors, and name it when they refuse.
    if (!strstr(error->message, "-march")) return false;
    command.items[command.count - 2] = NULL;
    return run(arena, command, log, error);
}
