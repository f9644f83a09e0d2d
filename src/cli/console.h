// The process's standard streams and signals. Results go to stdout, and all else to stderr.
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "hirundo.h"

// A HirundoListener.
void console_listen(void *data, HirundoMessageKind kind, const char *text);
// Reports bad usage, and gives HIRUNDO_REFUSED.
HirundoStatus console_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The same for an unknown name, with the nearest known one or else the advice.
HirundoStatus console_refuse_name(const char *noun, const char *name, const char *const *known, size_t count,
                                  const char *advice);

HirundoStatus console_print_view(HirundoJob *job, HirundoView view);
// Flushes stdout, and gives the exit status: a failed write is a failure, unless the reader has only gone away.
HirundoStatus console_finish(HirundoStatus status);

// Until this is called with NULL, the first Ctrl-C or SIGTERM interrupts the job, and a second kills the process.
void console_interrupts(HirundoJob *job);

#endif
