#include "cli/command.h"
#include "cli/console.h"
#include "cli/payload.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// So that a slip such as `-o job.sql` loses nothing.
static bool may_be_replaced(const char *path) {
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR || status.st_size == 0));
}

static HirundoStatus build(HirundoJob *job, const Arguments *arguments) {
    const char *path = argument_text(arguments, OPTION_EXECUTABLE), *bytes = NULL;
    if (!path) return console_refuse("`build` needs a name for the executable, as in -o job");
    if (!may_be_replaced(path))
        return console_refuse("%s is there already, and is no executable; remove it first", path);
    size_t length = 0;
    HirundoStatus status = hirundo_pack(job, argument_text(arguments, OPTION_CPU), &bytes, &length);
    if (status != HIRUNDO_OK || payload_write(path, bytes, length)) return status;
    char message[1024];
    snprintf(message, sizeof message, "cannot write %s: %s", path, strerror(errno));
    console_listen(NULL, HIRUNDO_MESSAGE_ERROR, message);
    return HIRUNDO_FAILED;
}

const Command build_command = {
    .name = "build",
    .bit = FOR_BUILD,
    .summary = "make an executable that needs no compiler",
    .details = "Compiles the program, with its plan, into one file. That takes the files and options of `run`.\n",
    .examples = "  hirundo build vwap.dps -o vwap && ./vwap trades.csv\n"
                "  hirundo build vwap.dps --plan best.plan --cpu x86-64-v2 -o vwap\n",
    .perform = build,
};
