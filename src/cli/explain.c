#include "cli/command.h"
#include "cli/console.h"

static HirundoStatus explain(HirundoJob *job, const Arguments *arguments) {
    bool json = find_argument(arguments, OPTION_JSON), dot = find_argument(arguments, OPTION_DOT);
    if (json && dot) return console_refuse("choose one of --json and --dot");
    hirundo_set_measuring(job, find_argument(arguments, OPTION_MEASURE) != NULL);
    return console_print_view(job, json ? HIRUNDO_VIEW_PLAN_JSON : dot ? HIRUNDO_VIEW_PLAN_DOT : HIRUNDO_VIEW_PLAN);
}

const Command explain_command = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .takes_files = true,
    .summary = "show the plan, and why it is so",
    .details = "Shows the plan that `run` would use with the same options: its variant, threads and sizes, the fused\n"
               "groups, and each optimisation that was made or declined, with the reason. With --measure it runs the\n"
               "program on the first rows of its inputs, or of FILE, and writes nothing to its outputs.\n",
    .examples = "  hirundo explain vwap.dps\n"
                "  hirundo explain vwap.dps trades.csv --measure\n"
                "  hirundo explain vwap.dps --plan best.plan --json\n"
                "  hirundo explain vwap.dps --dot | dot -Tsvg > plan.svg\n",
    .perform = explain,
};
