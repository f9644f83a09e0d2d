// Tuning: its settings, what the listener hears of it, and the files that it leaves.
#include "api/destinations.h"
#include "support/files.h"
#include "support/memory.h"
#include "tune/tune.h"

#include <stdlib.h>

enum { DEFAULT_DEPTH = 4, DEFAULT_TOP = 5, DEFAULT_BUDGET_MILLISECONDS = 20000, FILE_LABEL_MAX = 200 };

#define BUDGET_MILLISECONDS_MAX ((uint64_t)1 << 40)
// A shorter trial is mostly the starting of threads.
#define TRUSTED_TRIAL_SECONDS 0.002

struct HirundoTuner {
    HirundoJob *handle;
    uint32_t depth, top;
    uint64_t budget; // Milliseconds.
    bool exhaustive;
    const char *plan_path, *emit_folder;
    Tuning tuning;
    Buffer report;
};

HirundoTuner *hirundo_tuner_create(HirundoJob *job) {
    HirundoTuner *tuner = memory_zeroed(1, sizeof *tuner);
    tuner->handle = job;
    return tuner;
}

void hirundo_tuner_free(HirundoTuner *tuner) {
    if (!tuner) return;
    tuning_free(&tuner->tuning);
    buffer_free(&tuner->report);
    free(tuner);
}

void hirundo_tuner_set_depth(HirundoTuner *tuner, uint32_t depth) { tuner->depth = depth; }

void hirundo_tuner_set_budget(HirundoTuner *tuner, uint64_t milliseconds) {
    tuner->budget = milliseconds < BUDGET_MILLISECONDS_MAX ? milliseconds : BUDGET_MILLISECONDS_MAX;
}

void hirundo_tuner_set_top(HirundoTuner *tuner, uint32_t count) { tuner->top = count; }

void hirundo_tuner_set_exhaustive(HirundoTuner *tuner, bool exhaustive) { tuner->exhaustive = exhaustive; }

void hirundo_tuner_set_plan_file(HirundoTuner *tuner, const char *path) {
    tuner->plan_path = handle_keep(tuner->handle, path);
}

void hirundo_tuner_set_emit_folder(HirundoTuner *tuner, const char *path) {
    tuner->emit_folder = handle_keep(tuner->handle, path);
}

static TuneSettings settle(const HirundoTuner *tuner) {
    const HirundoJob *handle = tuner->handle;
    TuneSettings settings = {.recipe = &handle->recipe,
                             .fixed = handle->overrides,
                             .depth = tuner->depth ? tuner->depth : DEFAULT_DEPTH,
                             .top = tuner->top ? tuner->top : DEFAULT_TOP,
                             .budget = (int64_t)(tuner->budget ? tuner->budget : DEFAULT_BUDGET_MILLISECONDS) * 1000,
                             .exhaustive = tuner->exhaustive,
                             .skips_bad_rows = handle->rejects_path != NULL,
                             .interrupt = handle->interrupt};
    settings.fixed.variant = NULL;
    return settings;
}

// All that can be known to stand in the way, before any time is spent.
static HirundoStatus check_request(const HirundoTuner *tuner, const Job *job) {
    const HirundoJob *handle = tuner->handle;
    if (tuner->depth > WIDTH_MAX) return handle_refuse(handle, "the depth must be from 1 to %d", WIDTH_MAX);
    if (job->program->inputs.count == 0) return handle_refuse(handle, "the program has no input to take a sample of");
    if (tuner->plan_path && is_standard_output(tuner->plan_path))
        return handle_refuse(handle, "a plan is saved to a file, not to stdout");
    if (!compiler_is_available())
        return handle_fail(handle, &(Error){"tuning needs a C compiler; install cc, or name one in HIRUNDO_CC"});
    Error error;
    if (tuner->emit_folder && !folder_create(tuner->emit_folder, 0777, &error)) return handle_fail(handle, &error);
    return tuner->plan_path ? destination_check_report(handle, job, tuner->plan_path) : HIRUNDO_OK;
}

static HirundoStatus emit_program(const HirundoTuner *tuner, Job *job, uint32_t rank) {
    const Candidate *candidate = tuner->tuning.ranking.items[rank];
    Buffer text = {0};
    const char *extension = recipe_print_with_plan(&tuner->handle->recipe, candidate->line, &text);
    const char *path = arena_format(&job->arena, "%s/%02u_%.*s%s", tuner->emit_folder, rank + 1, FILE_LABEL_MAX,
                                    candidate->plan.variant, extension);
    HirundoStatus status = destination_check_report(tuner->handle, job, path);
    Error error;
    if (status == HIRUNDO_OK && !file_write(path, buffer_text(&text), &error))
        status = handle_fail(tuner->handle, &error);
    buffer_free(&text);
    return status;
}

static HirundoStatus write_results(const HirundoTuner *tuner, Job *job) {
    Error error;
    if (tuner->plan_path && !plan_save(&tuner->tuning.ranking.items[0]->plan, tuner->plan_path, &error))
        return handle_fail(tuner->handle, &error);
    HirundoStatus status = HIRUNDO_OK;
    for (uint32_t i = 0; tuner->emit_folder && i < tuner->tuning.ranking.count && status == HIRUNDO_OK; i++)
        status = emit_program(tuner, job, i);
    return status;
}

// False if any plan had a flaw.
static bool comment_on(const HirundoJob *handle, const Tuning *tuning) {
    if (interrupt_is_raised(handle->interrupt))
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "interrupted; this is the ranking so far");
    if (!tuning->repeatable)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING,
                   "the program's output can differ from run to run, so no plan could be verified");
    if ((double)tuning->sample_rows / candidate_rate(tuning->ranking.items[0]) < TRUSTED_TRIAL_SECONDS)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "the sample is too short to time well; give it more rows");
    bool sound = true;
    FOR_EACH(each, tuning->candidates) {
        if (!(*each)->flaw) continue;
        handle_say(handle, HIRUNDO_MESSAGE_ERROR,
                   "BUG IN HIRUNDO: the plan \"%s\" is not ranked: %s\n    Do not use that plan; please report this, "
                   "with the program and its input.",
                   (*each)->line, (*each)->flaw);
        sound = false;
    }
    return sound;
}

static HirundoStatus tune_job(HirundoTuner *tuner, Job *job) {
    tuner->tuning.settings = settle(tuner);
    Error error;
    if (!tuning_run(&tuner->tuning, job, &error)) {
        tuning_free(&tuner->tuning);
        return handle_fail(tuner->handle, &error);
    }
    bool sound = comment_on(tuner->handle, &tuner->tuning);
    HirundoStatus status = write_results(tuner, job);
    return sound ? status : HIRUNDO_FAILED;
}

HirundoStatus hirundo_tune(HirundoTuner *tuner) {
    tuning_free(&tuner->tuning);
    Job *job = NULL;
    HirundoStatus status = handle_make_job(tuner->handle, &job);
    if (status == HIRUNDO_OK) status = check_request(tuner, job);
    if (status == HIRUNDO_OK) status = handle_load_externals(tuner->handle, job);
    if (status == HIRUNDO_OK) status = tune_job(tuner, job);
    job_free(job);
    return status;
}

const char *hirundo_tuner_report(HirundoTuner *tuner, HirundoReportFormat format) {
    if (tuner->tuning.ranking.count == 0) return NULL;
    tuner->report.length = 0;
    (format == HIRUNDO_REPORT_JSON ? tuning_print_json : tuning_print)(&tuner->tuning, &tuner->report);
    return buffer_string(&tuner->report);
}
