#include "cluster/launch.h"

#include "support/clock.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKER "hirundo-worker"

enum {
    STARTING_SECONDS = 60,
    GRACE_MILLISECONDS = 1500,
    GLANCE_MILLISECONDS = 2,
    LOG_BYTES_MAX = 8 << 10,
    QUOTED_LINES_MAX = 12,
};

typedef struct Parameter {
    const char *name, *value;
} Parameter;

// The environment's OMPI_MCA_name goes before each of these.
static const Parameter common_parameters[] = {
    {"mpi_yield_when_idle", "0"}, // The ranks sleep instead.
    {"odls_base_sigkill_timeout", "0"},
    {"btl_vader_single_copy_mechanism", "none"}, // Containers forbid the others.
    {NULL, NULL},
};
static const Parameter local_parameters[] = {{"plm", "isolated"}, {"pml", "ob1"}, {"btl", "self,vader"}, {NULL, NULL}};
// No host relies on another for its start or its link to mpirun, and a daemon that is cut off ends soon.
static const Parameter remote_parameters[] = {
    {"plm_rsh_no_tree_spawn", "1"},    {"routed", "direct"},
    {"oob_tcp_keepalive_time", "5"},   {"oob_tcp_keepalive_intvl", "1"},
    {"oob_tcp_keepalive_probes", "5"}, {NULL, NULL},
};

static void add_words(Arena *arena, StringList *command, const char *const *words) {
    while (*words) VECTOR_PUSH(arena, command, *words++);
}

#define ADD_WORDS(arena, command, ...) add_words(arena, command, (const char *const[]){__VA_ARGS__, NULL})

static void add_parameters(Arena *arena, StringList *command, const Parameter *parameters) {
    for (const Parameter *each = parameters; each->name; each++)
        if (!getenv(arena_format(arena, "OMPI_MCA_%s", each->name)))
            ADD_WORDS(arena, command, "--mca", each->name, each->value);
}

static const char *find_worker(Arena *arena) {
    const char *named = getenv("HIRUNDO_WORKER"), *found = NULL;
    char *own = realpath("/proc/self/exe", NULL);
    if (named && *named)
        found = program_find(arena, named);
    else if (own)
        found = program_find(arena, path_beside(arena, own, WORKER));
    if (!found && !(named && *named)) found = program_find(arena, WORKER);
    free(own);
    return found ? path_beside(arena, "", found) : NULL;
}

static bool make_command(Arena *arena, const Hosts *hosts, const char *name, StringList *command, Error *error) {
    const char *worker = find_worker(arena), *mpirun = program_find(arena, "mpirun.openmpi");
    if (!mpirun) mpirun = program_find(arena, "mpirun");
    if (!mpirun) return FAIL(error, "cannot find mpirun, which several ranks need; install Open MPI (openmpi-bin)");
    if (!worker)
        return FAIL(
            error,
            "cannot find " WORKER
            ", which is built only where Open MPI's headers are (libopenmpi-dev); put it beside this program, or name it in HIRUNDO_WORKER");
    ADD_WORDS(arena, command, mpirun, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--stdin", "none");
    add_parameters(arena, command, common_parameters);
    add_parameters(arena, command, hosts->names ? remote_parameters : local_parameters);
    for (uint32_t i = 0; i < hosts->rank_count; i++)
        ADD_WORDS(arena, command, "-n", "1", "-host", hosts->names ? hosts->names[i] : "localhost", worker, ":");
    ADD_WORDS(arena, command, "-n", "1", "-host", "localhost", worker, name);
    VECTOR_PUSH(arena, command, NULL);
    return true;
}

// An abstract address leaves no file behind.
static struct sockaddr_un address_of(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name, strnlen(name, sizeof address.sun_path - 1));
    return address;
}

// Anyone may reach such an address, so each end checks whose the other is.
static int keep_if_ours(int socket) {
    struct ucred peer;
    if (socket < 0 ||
        (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 && peer.uid == geteuid()))
        return socket;
    close(socket);
    return -1;
}

int launch_call_leader(const char *name) {
    struct sockaddr_un address = address_of(name);
    int calling = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (calling < 0 || connect(calling, (const struct sockaddr *)&address, sizeof address) == 0)
        return keep_if_ours(calling);
    close(calling);
    return -1;
}

// It has a process group of its own, so that Ctrl-C reaches only the leader.
static bool start_mpirun(Launch *launch, StringList command, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, launch->log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, launch->log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    int cause = process_spawn((char *const *)command.items, &actions, 0, &launch->mpirun);
    return !cause || FAIL(error, "cannot run %s: %s", command.items[0], strerror(cause));
}

// It stays a zombie, so that the number of its group is not given to another.
static bool has_ended(Launch *launch) {
    siginfo_t news = {0};
    if (!launch->ended && waitid(P_PID, (id_t)launch->mpirun, &news, WEXITED | WNOHANG | WNOWAIT) == 0)
        launch->ended = news.si_pid != 0;
    return launch->ended;
}

static void await_end(Launch *launch) {
    for (int waited = 0; waited < GRACE_MILLISECONDS && !has_ended(launch); waited += GLANCE_MILLISECONDS)
        poll(NULL, 0, GLANCE_MILLISECONDS);
}

static bool await_gateway(Launch *launch, int listener, Error *error) {
    enum { LOOK_MILLISECONDS = 50 };
    for (int64_t deadline = clock_microseconds() + STARTING_SECONDS * 1000000L; launch->socket < 0;) {
        if (has_ended(launch)) return FAIL(error, "mpirun failed");
        if (clock_microseconds() > deadline)
            return FAIL(error, "they had not all answered after %d s", STARTING_SECONDS);
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, LOOK_MILLISECONDS) > 0)
            launch->socket = keep_if_ours(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
    }
    return true;
}

bool launch_start(Launch *launch, const Hosts *hosts, Error *error) {
    *launch = (Launch){.socket = -1, .log = memfd_create("mpirun", MFD_CLOEXEC)};
    Arena arena = {0};
    uint64_t chance = (uint64_t)clock_microseconds();
    getentropy(&chance, sizeof chance);
    const char *name = arena_format(&arena, "hirundo-%ld-%016" PRIx64, (long)getpid(), chance);
    struct sockaddr_un address = address_of(name);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool listens = launch->log >= 0 && listener >= 0 &&
                   bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0;
    if (!listens) error_format(error, "cannot open a local socket: %s", strerror(errno));
    StringList command = {0};
    bool started = listens && make_command(&arena, hosts, name, &command, error) &&
                   start_mpirun(launch, command, error) && await_gateway(launch, listener, error);
    if (listener >= 0) close(listener);
    if (!launch->mpirun && launch->log >= 0) close(launch->log);
    arena_free(&arena);
    return started;
}

static void read_log(const Launch *launch, char log[LOG_BYTES_MAX]) {
    ssize_t length = launch->mpirun ? pread(launch->log, log, LOG_BYTES_MAX - 1, 0) : 0;
    log[length > 0 ? length : 0] = '\0';
}

static bool is_name_letter(char letter) {
    return letter && strchr("-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", letter);
}

static bool mentions(const char *log, const char *name) {
    for (const char *at = log; (at = strstr(at, name)); at++)
        if ((at == log || !is_name_letter(at[-1])) && !is_name_letter(at[strlen(name)])) return true;
    return false;
}

// mpirun writes "process rank 1 with PID" of a signal and "Process name: [[4711,1],1]" of an exit. A lost daemon, and
// ssh's own complaints, come with the host's name.
bool launch_find_culprit(Launch *launch, const Hosts *hosts, uint32_t *rank) {
    if (!launch->mpirun) return false;
    await_end(launch);
    char log[LOG_BYTES_MAX];
    read_log(launch, log);
    const char *signalled = strstr(log, "process rank "), *exited = strstr(log, "Process name: [[");
    const char *number = signalled ? signalled + strlen("process rank") : exited ? strstr(exited, "],") : NULL;
    if (number) {
        *rank = (uint32_t)strtoul(number + strspn(number, "], "), NULL, 10);
        return *rank < hosts->rank_count;
    }
    const char *daemon = strstr(log, "Remote daemon");
    for (*rank = 0; hosts->names && *rank < hosts->rank_count; ++*rank)
        if (mentions(daemon ? daemon : log, hosts->names[*rank])) return true;
    return false;
}

void launch_quote_log(const Launch *launch, Buffer *out) {
    char log[LOG_BYTES_MAX], *rest = log;
    read_log(launch, log);
    for (uint32_t lines = 0; rest && lines < QUOTED_LINES_MAX;) {
        const char *line = strsep(&rest, "\n");
        if (!line[strspn(line, "- ")]) continue;
        buffer_format(out, "\n    %s", line);
        lines++;
    }
}

// Without its socket the gateway fails, and mpirun then ends the ranks that it can reach. The others end themselves.
void launch_end(Launch *launch, bool dismissed) {
    if (!launch->mpirun) return;
    if (dismissed) await_end(launch);
    if (launch->socket >= 0) close(launch->socket);
    if (!has_ended(launch)) kill(launch->mpirun, SIGTERM);
    await_end(launch);
    kill(-launch->mpirun, SIGKILL);
    process_wait(launch->mpirun);
    close(launch->log);
    *launch = (Launch){0};
}
