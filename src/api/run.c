// One run. Whatever can fail without harm comes first (checks, compiling, opening the inputs), so that an output is
// emptied only when rows are about to flow.
#include "api/destinations.h"
#include "api/history.h"
#include "api/hosts.h"
#include "api/monitor.h"
#include "api/relaunch.h"
#include "api/resume.h"
#include "api/session.h"
#include "io/open.h"
#include "job/measure.h"
#include "support/clock.h"

#include <inttypes.h>
#include <string.h>

typedef struct Run {
    HirundoJob *handle;
    Job *job;
    Surroundings surroundings;
    EndpointSettings rejects;
    Tally tally;
    Monitor *monitor;
    Relaunch *relaunch;
    bool again; // It has lost a rank, and is to be made again.
} Run;

// Each would get whichever bytes it asked for first.
static HirundoStatus check_standard_input(const HirundoJob *handle, const Job *job) {
    const char *reader = NULL;
    FOR_EACH(input, job->program->inputs) {
        const char *path = input->settings.path;
        if (input->external || !path || (strcmp(path, "-") != 0 && strcmp(path, "/dev/stdin") != 0)) continue;
        if (reader)
            return handle_refuse(handle, "the inputs \"%s\" and \"%s\" cannot both read standard input", reader,
                                 input->settings.name);
        reader = input->settings.name;
    }
    return HIRUNDO_OK;
}

static HirundoStatus check_destinations(const HirundoJob *handle, const Job *job) {
    HirundoStatus status = check_standard_input(handle, job);
    FOR_EACH(output, job->program->outputs) {
        if (status == HIRUNDO_OK && !output->settings.hatch)
            status = destination_check(handle, job, output->settings.path);
    }
    if (status == HIRUNDO_OK && handle->rejects_path) status = destination_check(handle, job, handle->rejects_path);
    if (status == HIRUNDO_OK && handle->statistics_path)
        status = destination_check_report(handle, job, handle->statistics_path);
    return status;
}

static bool choose_native(const HirundoJob *handle) {
    if (handle->engine == HIRUNDO_ENGINE_REFERENCE) return false;
    if (handle->recipe.pack || compiler_is_available()) return true;
    handle_say(handle, HIRUNDO_MESSAGE_WARNING,
               "there is no C compiler, so this runs on the much slower reference engine; install cc, or name a "
               "compiler in HIRUNDO_CC");
    return false;
}

static bool open_inputs(Run *run, Error *error) {
    Surroundings *outside = &run->surroundings;
    uint32_t count = run->job->program->inputs.count;
    outside->sources = ARENA_ARRAY(&run->job->arena, Source *, count);
    for (; outside->input_count < count; outside->input_count++) {
        outside->sources[outside->input_count] = job_open_input(run->job, outside->input_count, error);
        if (!outside->sources[outside->input_count]) return false;
    }
    return true;
}

static bool may_be_made_again(const Run *run) { return run->job->cluster && run->surroundings.checkpoints; }

static Sink *open_outlet(Run *run, uint32_t outlet, const EndpointSettings *settings, Error *error) {
    return may_be_made_again(run) ? relaunch_open_outlet(run->relaunch, run->job, outlet, settings, error)
                                  : sink_open(settings, error);
}

static bool open_outputs(Run *run, Error *error) {
    Surroundings *outside = &run->surroundings;
    const Program *program = run->job->program;
    run->rejects =
        (EndpointSettings){.name = "rejects", .path = run->handle->rejects_path, .format = FORMAT_JSON_LINES};
    run->rejects.attendant = &run->handle->attendant;
    run->rejects.checkpointed = outside->checkpoints != NULL;
    run->rejects.resumed = resume_keeps_rejects(run->job, outside->checkpoints, run->rejects.path);
    if (run->rejects.path) outside->rejects = open_outlet(run, program->outputs.count, &run->rejects, error);
    if (run->rejects.path && !outside->rejects) return false;
    outside->sinks = ARENA_ARRAY(&run->job->arena, Sink *, program->outputs.count);
    for (; outside->output_count < program->outputs.count; outside->output_count++) {
        outside->sinks[outside->output_count] =
            open_outlet(run, outside->output_count, &program->outputs.items[outside->output_count].settings, error);
        if (!outside->sinks[outside->output_count]) return false;
    }
    return true;
}

// As with `| head`. If the run had anything else to write, stopping short is a failure like any other.
static bool only_reader_left(const Surroundings *outside) {
    bool abandoned = false;
    for (uint32_t i = 0; i < outside->output_count; i++) {
        if (!is_standard_output(outside->sinks[i]->settings->path)) return false;
        abandoned |= outside->sinks[i]->abandoned;
    }
    return abandoned;
}

// Without checkpoints, what was read is dealt with only once the outputs have closed.
static void acknowledge_all(Source *source) {
    if (!source->methods->acknowledge) return;
    Buffer position = {0};
    source->methods->tell(source, &position);
    source->methods->acknowledge(source, buffer_text(&position));
    buffer_free(&position);
}

// The first failure is the one to report. A run that stopped short has read more than it used.
static bool close_all(Run *run, bool done, Error *error) {
    Surroundings *outside = &run->surroundings;
    bool used_all = !outside->checkpoints && !run->tally.stopped && !only_reader_left(outside);
    Error later;
    for (uint32_t i = 0; i < outside->output_count; i++)
        done = outside->sinks[i]->close(outside->sinks[i], done ? error : &later) && done;
    if (outside->rejects) done = outside->rejects->close(outside->rejects, done ? error : &later) && done;
    for (uint32_t i = 0; i < outside->input_count; i++) {
        if (done && used_all) acknowledge_all(outside->sources[i]);
        if (may_be_made_again(run) && run->job->cluster->broken)
            relaunch_note_input(run->relaunch, run->handle, outside->sources[i]);
        source_close(outside->sources[i]);
    }
    return done;
}

static bool compile(Run *run, Error *error) {
    if (run->surroundings.checkpoints) return resume_compile(run->job, error);
    if (job_compile(run->job, error)) return true;
    if (run->job->uncompilable)
        handle_say(run->handle, HIRUNDO_MESSAGE_WARNING, "%s, so it runs on the much slower reference engine",
                   error->message);
    return run->job->uncompilable;
}

static bool run_monitored(Run *run, Error *error) {
    run->surroundings.gauges = monitor_start(run->monitor);
    if (run->handle->session) session_note_start(run->handle->session);
    bool done = job_run(run->job, &run->surroundings, &run->tally, error);
    monitor_stop(run->monitor);
    return done;
}

static HirundoStatus fail_or_relaunch(Run *run, Error *error) {
    run->again = relaunch_is_due(run->relaunch, run->handle, error);
    return run->again ? HIRUNDO_FAILED : handle_fail(run->handle, error);
}

static HirundoStatus execute(Run *run, bool native) {
    Error error;
    bool done = (!native || compile(run, &error)) && open_inputs(run, &error) &&
                resume_inputs(run->handle, &run->surroundings, &error) && open_outputs(run, &error) &&
                (run_monitored(run, &error) || only_reader_left(&run->surroundings));
    return close_all(run, done, &error) ? HIRUNDO_OK : fail_or_relaunch(run, &error);
}

static void account_for_rows(const HirundoJob *handle, const Tally *tally) {
    if (tally->warning.message[0]) handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%s", tally->warning.message);
    if (tally->rows_rejected)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%" PRIu64 " row%s rejected; see %s", tally->rows_rejected,
                   tally->rows_rejected == 1 ? "" : "s", handle->rejects_path);
    if (tally->rows_late)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%" PRIu64 " row%s late; %s%s", tally->rows_late,
                   tally->rows_late == 1 ? "" : "s",
                   handle->rejects_path ? "see " : "to keep late rows, add --rejects FILE",
                   handle->rejects_path ? handle->rejects_path : "");
    if (tally->rows_shed)
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%" PRIu64 " row%s shed, of %" PRIu64 " read, to keep up",
                   tally->rows_shed, tally->rows_shed == 1 ? "" : "s", tally->rows_read);
    if (tally->rows_left)
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "%" PRIu64 " row%s left in unfilled windows at the end of input",
                   tally->rows_left, tally->rows_left == 1 ? "" : "s");
}

static HirundoStatus run_and_report(Run *run, bool native, int64_t started) {
    HirundoJob *handle = run->handle;
    const Checkpoints *checkpoints = run->surroundings.checkpoints;
    run->tally = job_tally(run->job, &run->job->arena);
    run->monitor = monitor_create(handle, run->job, started);
    HirundoStatus status = resume_is_needless(handle, run->job, checkpoints) ? HIRUNDO_OK : execute(run, native);
    if (status == HIRUNDO_OK && checkpoints) resume_report(handle, checkpoints);
    account_for_rows(handle, &run->tally);
    Error error;
    if (!monitor_finish(run->monitor, &run->tally, &error)) status = handle_fail(handle, &error);
    handle->tally = run->tally;
    handle->tally.queue_rows = NULL;
    handle->tally.usages = NULL;
    return status;
}

// The plan depends on what the hosts turn out to be.
static HirundoStatus start_ranks(Run *run, bool native) {
    Cluster *cluster = run->handle->cluster;
    if (cluster && !native)
        handle_say(run->handle, HIRUNDO_MESSAGE_NOTE, "the reference engine runs in this process alone");
    if (!cluster || !native) return HIRUNDO_OK;
    run->job->cluster = cluster;
    Error error;
    return cluster_start(cluster, &error) ? HIRUNDO_OK : fail_or_relaunch(run, &error);
}

static HirundoStatus attempt(Run *run, int64_t started) {
    HirundoJob *handle = run->handle;
    HirundoStatus status = handle_make_job(handle, &run->job);
    if (status == HIRUNDO_OK) status = check_destinations(handle, run->job);
    if (status == HIRUNDO_OK) status = handle_load_externals(handle, run->job);
    bool saves = handle->checkpoint_path || handle->checkpoint_milliseconds || handle->suspends;
    bool native = status == HIRUNDO_OK && (saves || choose_native(handle));
    if (status == HIRUNDO_OK) status = start_ranks(run, native);
    bool planned = native || handle->overrides.variant || handle->overrides.choice_count;
    if (status == HIRUNDO_OK && planned)
        status = saves ? resume_plan_job(handle, run->job, &run->surroundings.checkpoints)
                       : handle_plan_run(handle, run->job);
    if (status == HIRUNDO_OK) status = run_and_report(run, native, started);
    checkpoints_free(run->surroundings.checkpoints);
    relaunch_release(run->relaunch, run->job);
    return status;
}

HirundoStatus hirundo_run(HirundoJob *job) {
    FOR_EACH(binding, job->recipe.inputs)
        if (binding->hatch && !job->session)
            return handle_refuse(job, "a job whose rows are pushed runs by hirundo_start");
    int64_t started = clock_microseconds();
    job->tally = (Tally){0};
    handle_open_cluster(job);
    Relaunch relaunch = {0};
    HirundoStatus status = HIRUNDO_OK;
    for (bool again = true; again;) {
        Run run = {.handle = job,
                   .surroundings = {.interrupt = job->interrupt, .memory_limit = job->memory_limit},
                   .relaunch = &relaunch};
        status = attempt(&run, started);
        again = run.again;
    }
    Error error;
    if (!relaunch_finish(&relaunch, &error) && status == HIRUNDO_OK) status = handle_fail(job, &error);
    handle_close_cluster(job);
    return status;
}

void hirundo_set_shedding(HirundoJob *job, uint64_t milliseconds) {
    job->recipe.shed_after = (double)milliseconds / 1e3;
}

void hirundo_set_memory_limit(HirundoJob *job, size_t bytes) { job->memory_limit = bytes; }

void hirundo_set_progress_listener(HirundoJob *job, HirundoProgressListener listener, void *data) {
    job->progress_listener = listener;
    job->progress_data = data;
}

uint64_t hirundo_count(const HirundoJob *job, HirundoCounter counter) {
    switch (counter) {
    case HIRUNDO_ROWS_READ: return job->tally.rows_read;
    case HIRUNDO_ROWS_WRITTEN: return job->tally.rows_written;
    case HIRUNDO_ROWS_REJECTED: return job->tally.rows_rejected;
    case HIRUNDO_ROWS_LEFT: return job->tally.rows_left;
    case HIRUNDO_ROWS_SHED: return job->tally.rows_shed;
    case HIRUNDO_ROWS_LATE: return job->tally.rows_late;
    }
    return 0;
}
