#include "cli/command.h"
#include "cli/console.h"

#include <stdio.h>

enum { SCHEDULES_DEFAULT = 100000 };

static HirundoStatus explore(HirundoJob *job, const Arguments *arguments) {
    const Argument *limit = find_argument(arguments, OPTION_SCHEDULES);
    const char *report = NULL;
    console_interrupts(job);
    HirundoStatus status =
        hirundo_explore(job, limit ? limit->number : SCHEDULES_DEFAULT, find_argument(arguments, OPTION_JSON), &report);
    console_interrupts(NULL);
    if (status == HIRUNDO_OK) fputs(report, stdout);
    return status;
}

const Command explore_command = {
    .name = "explore",
    .bit = FOR_EXPLORE,
    .takes_files = true,
    .summary = "list every result that a race allows",
    .details = "Runs the program on a small input under every schedule that Brooklet's semantics allow, and lists the\n"
               "distinct results, each with one order of firings that gives it. Only shared variables and merges by\n"
               "arrival can race. Nothing is written to the program's outputs.\n",
    .examples = "  hirundo explore market.river\n"
                "  hirundo explore market.river --schedules 1000 --json\n",
    .perform = explore,
};
