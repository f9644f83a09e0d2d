#include "cli/command.h"
#include "cli/console.h"

#include <stdio.h>

static HirundoStatus tune(HirundoJob *job, const Arguments *arguments) {
    HirundoTuner *tuner = hirundo_tuner_create(job);
    const Argument *budget = find_argument(arguments, OPTION_BUDGET);
    hirundo_tuner_set_budget(tuner, budget ? budget->number : 0);
    hirundo_tuner_set_depth(tuner, argument_count(arguments, OPTION_DEPTH));
    hirundo_tuner_set_top(tuner, argument_count(arguments, OPTION_TOP));
    hirundo_tuner_set_exhaustive(tuner, find_argument(arguments, OPTION_EXHAUSTIVE) != NULL);
    hirundo_tuner_set_plan_file(tuner, argument_text(arguments, OPTION_SAVE_PLAN));
    hirundo_tuner_set_emit_folder(tuner, argument_text(arguments, OPTION_EMIT));
    console_interrupts(job);
    HirundoStatus status = hirundo_tune(tuner);
    console_interrupts(NULL);
    const char *report =
        hirundo_tuner_report(tuner, find_argument(arguments, OPTION_JSON) ? HIRUNDO_REPORT_JSON : HIRUNDO_REPORT_TEXT);
    if (report) fputs(report, stdout);
    hirundo_tuner_free(tuner);
    return status;
}

const Command tune_command = {
    .name = "tune",
    .bit = FOR_TUNE,
    .takes_files = true,
    .summary = "time equivalent graphs on a sample, and rank them",
    .details = "Times plans on a sample of the input, or of FILE, checks that each gives the output of the program as\n"
               "written, and ranks them. It never writes to the program's outputs. Ctrl-C gives the ranking so far.\n",
    .examples = "  hirundo tune vwap.dps trades.csv --save-plan best.plan\n"
                "  hirundo tune vwap.dps --depth 8 --budget 1m --top 10 --emit ranked\n",
    .perform = tune,
};
