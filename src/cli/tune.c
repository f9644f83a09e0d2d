#include "cli/command.h"
#include "cli/console.h"
#include "cli/progress.h"

#include <stdio.h>
#include <string.h>

static uint64_t number_of(const Arguments *arguments, OptionName name) {
    const Argument *argument = find_argument(arguments, name);
    return argument ? argument->number : 0;
}

static HirundoStatus choose_objective(HirundoTuner *tuner, const char *name) {
    static const char *const names[] = {
        [HIRUNDO_OBJECTIVE_THROUGHPUT] = "throughput", [HIRUNDO_OBJECTIVE_CPU_TIME] = "cpu"};
    const size_t count = sizeof names / sizeof *names;
    size_t objective = 0;
    while (name && objective < count && strcmp(name, names[objective]) != 0) objective++;
    if (objective == count) return console_refuse_name("objective", name, names, count, "they are throughput and cpu");
    hirundo_tuner_set_objective(tuner, (HirundoObjective)objective);
    return HIRUNDO_OK;
}

static void show_progress(void *data, const HirundoTuningProgress *progress) {
    (void)data;
    if (progress->ended) {
        progress_erase();
        return;
    }
    char limit[32] = "", best[256] = "", line[384];
    if (progress->budget_seconds > 0) snprintf(limit, sizeof limit, " of %.0f", progress->budget_seconds);
    if (progress->best_plan)
        snprintf(best, sizeof best, "; best so far %.2fx the default: %s", progress->best_gain, progress->best_plan);
    snprintf(line, sizeof line, "%s, %.0f%s s, %llu trials%s", progress->activity, progress->seconds, limit,
             (unsigned long long)progress->trials, best);
    progress_show(line);
}

static HirundoStatus configure_tuner(HirundoTuner *tuner, const Arguments *arguments) {
    hirundo_tuner_set_budget(tuner, number_of(arguments, OPTION_BUDGET));
    hirundo_tuner_set_latency_limit(tuner, 1000 * number_of(arguments, OPTION_MAX_LATENCY));
    hirundo_tuner_set_memory_limit(tuner, number_of(arguments, OPTION_MAX_MEMORY));
    hirundo_tuner_set_depth(tuner, argument_count(arguments, OPTION_DEPTH));
    hirundo_tuner_set_top(tuner, argument_count(arguments, OPTION_TOP));
    hirundo_tuner_set_exhaustive(tuner, find_argument(arguments, OPTION_EXHAUSTIVE) != NULL);
    hirundo_tuner_set_plan_file(tuner, argument_text(arguments, OPTION_SAVE_PLAN));
    hirundo_tuner_set_emit_folder(tuner, argument_text(arguments, OPTION_EMIT));
    if (progress_is_wanted()) hirundo_tuner_set_listener(tuner, show_progress, NULL);
    return choose_objective(tuner, argument_text(arguments, OPTION_OBJECTIVE));
}

static HirundoStatus tune(HirundoJob *job, const Arguments *arguments) {
    HirundoTuner *tuner = hirundo_tuner_create(job);
    HirundoStatus status = configure_tuner(tuner, arguments);
    console_interrupts(job);
    if (status == HIRUNDO_OK) status = hirundo_tune(tuner);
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
               "written, and ranks them. It never writes to the program's outputs. Ctrl-C gives the ranking so far.\n"
               "The history keeps the best plan, which `run` then uses for this program on this machine.\n",
    .examples = "  hirundo tune vwap.dps trades.csv --save-plan best.plan\n"
                "  hirundo tune vwap.dps --depth 8 --budget 1m --top 10 --emit ranked\n"
                "  hirundo tune vwap.dps --objective cpu --max-latency 5ms\n",
    .perform = tune,
};
