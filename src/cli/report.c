#include "cli/command.h"
#include "cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static HirundoStatus save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written) return HIRUNDO_OK;
    fprintf(stderr, "hirundo: error: cannot write %s: %s\n", path, strerror(errno));
    return HIRUNDO_FAILED;
}

static HirundoStatus report(HirundoJob *job, const Arguments *arguments) {
    const char *path = argument_text(arguments, OPTION_PAGE), *second = argument_text(arguments, OPTION_FILE),
               *text = NULL;
    if (second)
        return console_refuse("`report` takes one run, and \"%s\" is a second; a file for the page follows -o", second);
    if (!path && isatty(STDOUT_FILENO))
        return console_refuse("the page is HTML; name a file for it, as in -o report.html");
    HirundoStatus status = hirundo_history_show(job, arguments->program, HIRUNDO_REPORT_HTML, &text);
    if (status != HIRUNDO_OK) return status;
    if (path && strcmp(path, "-") != 0) return save(path, text);
    fputs(text, stdout);
    return HIRUNDO_OK;
}

const Command report_command = {
    .name = "report",
    .bit = FOR_REPORT,
    .takes_files = true,
    .operands = "[RUN]",
    .summary = "write a tuning run as an HTML page",
    .details =
        "Writes one page, which needs nothing else, about the latest tuning run. RUN is the number of another, as\n"
        "`history` lists them, or a program's file.\n",
    .examples = "  hirundo report -o report.html\n"
                "  hirundo report vwap.dps > vwap.html\n",
    .perform = report,
};
