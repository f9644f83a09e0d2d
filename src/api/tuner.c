// Tuning: its settings, what the listener hears of it, and the files that it leaves.
#include "api/destinations.h"
#include "api/history.h"
#include "api/hosts.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/memory.h"
#include "tune/database.h"
#include "tune/history.h"
#include "tune/result.h"

#include <math.h>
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
    Goal goal;
    const char *plan_path, *emit_folder;
    HirundoTuningListener listener;
    void *listener_data;
    json_t *result; // The latest, or NULL.
    Buffer report;
};

HirundoTuner *hirundo_tuner_create(HirundoJob *job) {
    HirundoTuner *tuner = memory_zeroed(1, sizeof *tuner);
    tuner->handle = job;
    return tuner;
}

void hirundo_tuner_free(HirundoTuner *tuner) {
    if (!tuner) return;
    json_decref(tuner->result);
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

void hirundo_tuner_set_objective(HirundoTuner *tuner, HirundoObjective objective) {
    tuner->goal.metric = objective == HIRUNDO_OBJECTIVE_CPU_TIME ? METRIC_ROWS_PER_PROCESSOR_SECOND : METRIC_THROUGHPUT;
}

void hirundo_tuner_set_latency_limit(HirundoTuner *tuner, uint64_t microseconds) {
    tuner->goal.latency = (double)microseconds / 1e6;
}

void hirundo_tuner_set_memory_limit(HirundoTuner *tuner, size_t bytes) { tuner->goal.memory = bytes; }

void hirundo_tuner_set_listener(HirundoTuner *tuner, HirundoTuningListener listener, void *data) {
    tuner->listener = listener;
    tuner->listener_data = data;
}

static void tell_progress(void *data, const Tuning *tuning) {
    static const char *const activities[] = {[PHASE_SAMPLING] = "sampling",
                                             [PHASE_COMPILING] = "compiling",
                                             [PHASE_SEARCHING] = "searching",
                                             [PHASE_RANKING] = "ranking"};
    const HirundoTuner *tuner = data;
    const Contest *contest = &tuning->contest;
    HirundoTuningProgress progress = {.activity = activities[tuning->phase],
                                      .seconds = (double)(clock_microseconds() - tuning->started) / 1e6,
                                      .budget_seconds =
                                          tuner->exhaustive ? 0 : (double)tuning->settings.subject.budget / 1e6,
                                      .trials = contest->trials,
                                      .best_plan = contest->leader ? contest->leader->outline.line : NULL,
                                      .best_gain = contest->leader ? exp(contest_lead(contest, contest->leader)) : 1};
    tuner->listener(tuner->listener_data, &progress);
}

static const char *describe_goal(Arena *arena, Goal goal) {
    const char *words = goal.metric == METRIC_THROUGHPUT ? "throughput" : "CPU time";
    if (goal.latency > 0) words = arena_format(arena, "%s within %g ms", words, goal.latency * 1e3);
    if (goal.memory)
        words = arena_format(arena, "%s %s %g MiB", words, goal.latency > 0 ? "and" : "within",
                             (double)goal.memory / (1 << 20));
    return words;
}

static TuneSettings settle(HirundoTuner *tuner, Arena *arena) {
    const HirundoJob *handle = tuner->handle;
    TuneSettings settings = {.recipe = &handle->recipe,
                             .fixed = handle->overrides,
                             .cluster = handle->cluster,
                             .goal = tuner->goal,
                             .top = tuner->top ? tuner->top : DEFAULT_TOP,
                             .exhaustive = tuner->exhaustive,
                             .skips_bad_rows = handle->rejects_path != NULL,
                             .interrupt = handle->interrupt,
                             .observe = tuner->listener ? tell_progress : NULL,
                             .observer = tuner};
    settings.fixed.variant = NULL;
    settings.subject = subject_of(arena, handle->loaded, &settings.fixed);
    settings.subject.metric = describe_goal(arena, tuner->goal);
    settings.subject.depth = tuner->depth ? tuner->depth : DEFAULT_DEPTH;
    settings.subject.budget = (int64_t)(tuner->budget ? tuner->budget : DEFAULT_BUDGET_MILLISECONDS) * 1000;
    return settings;
}

// All that can be known to stand in the way, before any time is spent.
static HirundoStatus check_request(const HirundoTuner *tuner, Job *job) {
    const HirundoJob *handle = tuner->handle;
    if (tuner->depth > WIDTH_MAX) return handle_refuse(handle, "the depth must be from 1 to %d", WIDTH_MAX);
    if (job->program->inputs.count == 0) return handle_refuse(handle, "the program has no input to take a sample of");
    FOR_EACH(input, job->program->inputs)
        if (input->settings.hatch)
            return handle_refuse(handle, "rows that are pushed cannot be sampled; tune on a file");
    if (tuner->plan_path && is_standard_output(tuner->plan_path))
        return handle_refuse(handle, "a plan is saved to a file, not to stdout");
    if (!compiler_is_available())
        return handle_fail(handle, &(Error){"tuning needs a C compiler; install cc, or name one in HIRUNDO_CC"});
    if (handle->overrides.choice_count > 0 && handle_plan_job(handle, job) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    Error error;
    if (tuner->emit_folder && !folder_create(tuner->emit_folder, 0777, &error)) return handle_fail(handle, &error);
    return tuner->plan_path ? destination_check_report(handle, job, tuner->plan_path) : HIRUNDO_OK;
}

static HirundoStatus emit_program(const HirundoTuner *tuner, Job *job, const Outline *outline, uint32_t rank) {
    Buffer text = {0};
    const char *extension = recipe_print_with_plan(&tuner->handle->recipe, outline->line, &text);
    const char *path = arena_format(&job->arena, "%s/%02u_%.*s%s", tuner->emit_folder, rank + 1, FILE_LABEL_MAX,
                                    outline->plan.variant, extension);
    HirundoStatus status = destination_check_report(tuner->handle, job, path);
    Error error;
    if (status == HIRUNDO_OK && !file_write(path, buffer_text(&text), &error))
        status = handle_fail(tuner->handle, &error);
    buffer_free(&text);
    return status;
}

static HirundoStatus write_results(const HirundoTuner *tuner, Job *job, CandidateList ranking) {
    Error error;
    if (tuner->plan_path && !plan_save(&ranking.items[0]->outline.plan, tuner->plan_path, &error))
        return handle_fail(tuner->handle, &error);
    HirundoStatus status = HIRUNDO_OK;
    for (uint32_t i = 0; tuner->emit_folder && i < ranking.count && status == HIRUNDO_OK; i++)
        status = emit_program(tuner, job, &ranking.items[i]->outline, i);
    return status;
}

// False if any plan had a flaw.
static bool comment_on_faults(const HirundoJob *handle, const Contest *contest) {
    bool sound = true;
    FOR_EACH(each, contest->candidates) {
        const Candidate *candidate = *each;
        if (candidate->fault == FAULT_FAILED)
            handle_say(handle, HIRUNDO_MESSAGE_WARNING, "the plan \"%s\" is not ranked: %s", candidate->outline.line,
                       candidate->reason);
        if (candidate->fault != FAULT_FLAWED) continue;
        handle_say(handle, HIRUNDO_MESSAGE_ERROR,
                   "BUG IN HIRUNDO: the plan \"%s\" is not ranked: %s\n    Do not use that plan; please report this, "
                   "with the program and its input.",
                   candidate->outline.line, candidate->reason);
        sound = false;
    }
    return sound;
}

static void comment_on(const HirundoJob *handle, const Tuning *tuning) {
    const Candidate *best = tuning->ranking.items[0];
    if (tuning->rig.restarts)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "the ranks were restarted %u time%s, last because %s",
                   tuning->rig.restarts, tuning->rig.restarts == 1 ? "" : "s", tuning->rig.grievance.message);
    if (tuning->rig.abandoned)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "three restarts did not help; this is the ranking so far");
    if (tuning->interrupted) handle_say(handle, HIRUNDO_MESSAGE_NOTE, "interrupted; this is the ranking so far");
    if (!tuning->contest.compares)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING,
                   "the program's output can differ from run to run, so no plan could be verified");
    if ((double)tuning->sample_rows / candidate_median(best, METRIC_THROUGHPUT) < TRUSTED_TRIAL_SECONDS)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "the sample is too short to time well; give it more rows");
    if (contest_excess(&tuning->contest, best) > 0)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "no plan kept within the limit");
}

static void tell_end(const HirundoTuner *tuner) {
    if (tuner->listener)
        tuner->listener(tuner->listener_data, &(HirundoTuningProgress){.ended = true, .activity = "ended"});
}

// Trouble with the history costs no more than the history.
static HirundoStatus tune_job(HirundoTuner *tuner, Job *job, Tuning *tuning) {
    const HirundoJob *handle = tuner->handle;
    tuning->settings = settle(tuner, &tuning->arena);
    const char *history = handle->ignores_history ? NULL : database_path(&tuning->arena);
    Error error;
    if (!history_consult(history, &tuning->arena, &tuning->settings.subject, &tuning->settings.past, &error)) {
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "tuning without the history: %s", error.message);
        history = NULL;
    }
    bool ranked = tuning_run(tuning, job, &error);
    tell_end(tuner);
    if (!ranked) return handle_fail(handle, tuning->rig.abandoned ? &tuning->rig.grievance : &error);
    comment_on(handle, tuning);
    bool sound = comment_on_faults(handle, &tuning->contest);
    tuner->result = result_of(tuning, job);
    HirundoStatus status = write_results(tuner, job, tuning->ranking);
    if (history && !history_add(history, tuning, tuner->result, &error))
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "this run is not remembered: %s", error.message);
    return sound ? status : HIRUNDO_FAILED;
}

HirundoStatus hirundo_tune(HirundoTuner *tuner) {
    json_decref(tuner->result);
    tuner->result = NULL;
    Tuning tuning = {0};
    Job *job = NULL;
    HirundoStatus status = handle_make_job(tuner->handle, &job);
    if (status == HIRUNDO_OK) status = check_request(tuner, job);
    if (status == HIRUNDO_OK) status = handle_load_externals(tuner->handle, job);
    handle_open_cluster(tuner->handle);
    Error error;
    if (status == HIRUNDO_OK && tuner->handle->cluster && !cluster_start(tuner->handle->cluster, &error))
        status = handle_fail(tuner->handle, &error);
    if (status == HIRUNDO_OK) status = tune_job(tuner, job, &tuning);
    handle_close_cluster(tuner->handle);
    tuning_free(&tuning);
    job_free(job);
    return status;
}

const char *hirundo_tuner_report(HirundoTuner *tuner, HirundoReportFormat format) {
    return tuner->result ? print_result(tuner->result, format, &tuner->report) : NULL;
}
