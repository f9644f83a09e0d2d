#include "cli/command.h"
#include "cli/console.h"

static HirundoStatus lower(HirundoJob *job, const Arguments *arguments) {
    if (find_argument(arguments, OPTION_C)) return console_print_view(job, HIRUNDO_VIEW_C);
    bool planned = find_argument(arguments, OPTION_VARIANT) || find_argument(arguments, OPTION_PLAN) ||
                   find_argument(arguments, OPTION_CHOOSE);
    return console_print_view(job, planned ? HIRUNDO_VIEW_PLANNED_RIVER : HIRUNDO_VIEW_RIVER);
}

const Command lower_command = {
    .name = "lower",
    .bit = FOR_LOWER,
    .summary = "print a program as River, or as C",
    .details = "Prints the program in River, the intermediate language, which `run` also takes. With --variant,\n"
               "--plan or --choose it prints that plan's graph, with its replicas, splits and merges.\n",
    .examples = "  hirundo lower vwap.dps > vwap.river\n"
                "  hirundo lower vwap.dps --variant 2SCSV_2F_AG_F_SI\n"
                "  hirundo lower vwap.dps --c\n",
    .perform = lower,
};
