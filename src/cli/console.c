#include "cli/console.h"

#include "cli/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Atomic(HirundoJob *) interruptible;

void console_listen(void *data, HirundoMessageKind kind, const char *text) {
    (void)data;
    const char *prefix = kind == HIRUNDO_MESSAGE_DIAGNOSTICS ? ""
                         : kind == HIRUNDO_MESSAGE_ERROR     ? "hirundo: error: "
                         : kind == HIRUNDO_MESSAGE_WARNING   ? "hirundo: warning: "
                                                             : "hirundo: note: ";
    progress_erase();
    fprintf(stderr, "%s%s\n", prefix, text);
}

HirundoStatus console_refuse(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    console_listen(NULL, HIRUNDO_MESSAGE_ERROR, text);
    return HIRUNDO_REFUSED;
}

HirundoStatus console_refuse_name(const char *noun, const char *name, const char *const *known, size_t count,
                                  const char *advice) {
    const char *nearest = hirundo_suggest(name, known, count);
    if (nearest) return console_refuse("there is no %s \"%s\"; did you mean \"%s\"?", noun, name, nearest);
    return console_refuse("there is no %s \"%s\"; %s", noun, name, advice);
}

HirundoStatus console_print_view(HirundoJob *job, HirundoView view) {
    const char *text = NULL;
    HirundoStatus status = hirundo_describe(job, view, &text);
    if (status == HIRUNDO_OK) fputs(text, stdout);
    return status;
}

HirundoStatus console_finish(HirundoStatus status) {
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) return status;
    fprintf(stderr, "hirundo: error: cannot write stdout: %s\n", strerror(errno));
    return status == HIRUNDO_OK ? HIRUNDO_FAILED : status;
}

static void handle_signals(void (*handler)(int)) {
    // Without SA_RESTART, so that a wait for an output's reader ends too.
    struct sigaction action = {.sa_handler = handler};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void interrupt_job(int number) {
    (void)number;
    handle_signals(SIG_DFL);
    HirundoJob *job = atomic_load(&interruptible);
    if (job) hirundo_interrupt(job);
}

void console_interrupts(HirundoJob *job) {
    atomic_store(&interruptible, job);
    handle_signals(job ? interrupt_job : SIG_DFL);
}
