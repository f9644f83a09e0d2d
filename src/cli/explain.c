#include "cli/command.h"
#include "cli/console.h"

static HirundoStatus explain(HirundoJob *job, const Arguments *arguments) {
    bool json = find_argument(arguments, OPTION_JSON), dot = find_argument(arguments, OPTION_DOT);
    if (json && dot) return console_refuse("choose one of --json and --dot");
    return console_print_view(job, json ? HIRUNDO_VIEW_PLAN_JSON : dot ? HIRUNDO_VIEW_PLAN_DOT : HIRUNDO_VIEW_PLAN);
}

const Command explain_command = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .summary = "show the plan, and why it is so",
    .details = "Shows the plan that `run` would use with the same options: its variant, threads and sizes, the fused\n"
               "groups, and each optimisation that was made or declined, with the reason.\n",
    .examples = "  hirundo explain vwap.dps\n"
                "  hirundo explain vwap.dps --plan best.plan --json\n"
                "  hirundo explain vwap.dps --dot | dot -Tsvg > plan.svg\n",
    .perform = explain,
};
