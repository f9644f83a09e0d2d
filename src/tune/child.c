#include "tune/child.h"

#include "runtime/platform.h"
#include "support/clock.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Looking more often would take a noticeable share of a processor from the child.
enum { WATCH_MILLISECONDS = 25 };

typedef struct Shared {
    bool returned;
    max_align_t result[];
} Shared;

static void detach(pid_t parent) {
    for (int number = 1; number < NSIG; number++) signal(number, number == SIGPIPE ? SIG_IGN : SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // If memory runs out between two looks, this is the process to lose.
    file_write("/proc/self/oom_score_adj", text_of("1000"), &(Error){0});
    int nowhere = open("/dev/null", O_RDWR);
    if (nowhere < 0) return;
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
}

// Signals wait until the child has dropped the caller's handlers.
static pid_t start(const Errand *errand, Shared *shared) {
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        detach(parent);
        errand->run(errand->data, shared->result);
        shared->returned = true;
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return child;
}

static Outcome check_limits(const Errand *errand, pid_t child, int64_t started, uint64_t resident, Error *error) {
    if (interrupt_is_raised(errand->interrupt)) {
        error_format(error, "it was interrupted");
        return OUTCOME_INTERRUPTED;
    }
    if (resident_bytes(child) > resident + errand->bytes) {
        error_format(error, "it took more than %" PRIu64 " MiB of memory", errand->bytes >> 20);
        return OUTCOME_TOO_LARGE;
    }
    if (clock_microseconds() - started <= errand->microseconds) return OUTCOME_DONE;
    error_format(error, "it was still running after %.1f s", (double)errand->microseconds / 1e6);
    return OUTCOME_HUNG;
}

static Outcome explain_end(int status, Error *error) {
    if (!WIFSIGNALED(status)) {
        error_format(error, "it ended its process, with status %d", WEXITSTATUS(status));
        return OUTCOME_CRASHED;
    }
    int number = WTERMSIG(status);
    bool from_outside = number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
    error_format(error, "it %s: %s", from_outside ? "was killed" : "crashed", strsignal(number));
    return from_outside ? OUTCOME_KILLED : OUTCOME_CRASHED;
}

// The pipe closes as the child ends, unless another thread's child has inherited it too. A caller that reaps its
// children itself leaves no status to be had.
static Outcome await(const Errand *errand, pid_t child, int pipe_end, const Shared *shared, Error *error) {
    int64_t started = clock_microseconds();
    uint64_t resident = resident_bytes(getpid());
    Outcome outcome = OUTCOME_DONE;
    int status = 0;
    for (bool closed = false; waitpid(child, &status, WNOHANG) == 0;) {
        outcome = check_limits(errand, child, started, resident, error);
        if (outcome != OUTCOME_DONE) {
            kill(child, SIGKILL);
            while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
            break;
        }
        closed |= poll(&(struct pollfd){.fd = pipe_end}, !closed, closed ? 1 : WATCH_MILLISECONDS) > 0;
    }
    return shared->returned ? OUTCOME_DONE : outcome != OUTCOME_DONE ? outcome : explain_end(status, error);
}

static Outcome fail_to_start(Error *error) {
    error_format(error, "cannot start a process: %s", strerror(errno));
    return OUTCOME_DISTURBED;
}

static Outcome run_sharing(const Errand *errand, Shared *shared, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail_to_start(error);
    pid_t child = start(errand, shared);
    Outcome outcome = child < 0 ? fail_to_start(error) : OUTCOME_DONE;
    close(ends[1]);
    if (child > 0) outcome = await(errand, child, ends[0], shared, error);
    close(ends[0]);
    return outcome;
}

Outcome child_run(const Errand *errand, void *result, Error *error) {
    size_t size = sizeof(Shared) + errand->result_size;
    Shared *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return fail_to_start(error);
    Outcome outcome = run_sharing(errand, shared, error);
    if (outcome == OUTCOME_DONE) memcpy(result, shared->result, errand->result_size);
    munmap(shared, size);
    return outcome;
}
