#include "cli/command.h"

static HirundoStatus check(HirundoJob *job, const Arguments *arguments) {
    (void)arguments;
    return hirundo_check(job);
}

const Command check_command = {
    .name = "check",
    .bit = FOR_CHECK,
    .summary = "report a program's faults and hazards",
    .details = "Reports every fault in the program, and warns of results that may differ from run to run and of state\n"
               "that can grow without bound. It reads no data, and prints nothing if all is well.\n",
    .examples = "  hirundo check vwap.dps\n"
                "  hirundo check vwap.dps --plan best.plan\n",
    .perform = check,
};
