#include "cli/command.h"
#include "cli/console.h"

static HirundoStatus explain(HirundoJob *job, const Arguments *arguments) {
    return console_print_view(job, find_argument(arguments, OPTION_JSON) ? HIRUNDO_VIEW_PLAN_JSON : HIRUNDO_VIEW_PLAN);
}

const Command explain_command = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .summary = "show the plan, and why it is so",
    .details = "Shows the plan that `run` would use with the same options: its variant, threads and sizes, the fused\n"
               "groups, and each optimisation that was made or declined, with the reason.\n",
    .examples = "  hirundo explain vwap.dps\n"
                "  hirundo explain vwap.dps --plan best.plan --json\n",
    .perform = explain,
};
