#include "api/resume.h"

#include "api/history.h"
#include "api/session.h"
#include "job/identity.h"

#include <string.h>

enum { INTERVAL_MILLISECONDS_DEFAULT = 1000 };
#define INTERVAL_MILLISECONDS_MAX ((int64_t)1 << 40)

void hirundo_set_checkpoint_folder(HirundoJob *job, const char *path) { job->checkpoint_path = handle_keep(job, path); }

void hirundo_set_checkpoint_interval(HirundoJob *job, uint64_t milliseconds) {
    job->checkpoint_milliseconds = milliseconds < INTERVAL_MILLISECONDS_MAX ? milliseconds : INTERVAL_MILLISECONDS_MAX;
}

void hirundo_set_suspend(HirundoJob *job, bool suspends) { job->suspends = suspends; }

static HirundoStatus check_savable(const HirundoJob *handle, const Job *job) {
    if (!handle->checkpoint_path || !*handle->checkpoint_path)
        return handle_refuse(handle, "%s needs a folder to save in; add --checkpoint DIR",
                             handle->suspends ? "--suspend" : "a checkpoint");
    if (handle->engine == HIRUNDO_ENGINE_REFERENCE)
        return handle_refuse(handle, "the reference engine takes no checkpoints; leave out --engine or --checkpoint");
    if (!handle->recipe.pack && !compiler_is_available())
        return handle_refuse(handle, "checkpoints need a C compiler; install cc, or name a compiler in HIRUNDO_CC");
    FOR_EACH(input, job->program->inputs) {
        if (input->external)
            return handle_refuse(handle,
                                 "cannot take checkpoints: the input \"%s\" is written in C and has no position",
                                 input->settings.name);
    }
    for (uint32_t i = 0; i < job->program->operators.count; i++) {
        const Operator *node = &job->program->operators.items[i];
        if (node->kind == OPERATOR_EXTERNAL && !foreign_can_save(job->operator_code[i]))
            return handle_refuse(handle, "cannot take checkpoints: the Udop %s needs both a save and a load callback",
                                 node->external->name);
    }
    return HIRUNDO_OK;
}

static HirundoStatus refuse_resume(const HirundoJob *handle, const Error *error) {
    return handle_refuse(handle,
                         "cannot resume from %s: %s\n    hint: to start afresh, remove that folder or name another",
                         handle->checkpoint_path, error->message);
}

// A table is whole before any stream is read, so its end is final, unless there is no stream.
static void mark_endpoints(const HirundoJob *handle, Program *program, bool resumes) {
    bool has_streams = false;
    FOR_EACH(input, program->inputs) has_streams |= !input->settings.first;
    FOR_EACH(input, program->inputs) {
        input->settings.checkpointed = true;
        input->settings.suspends = handle->suspends && !(input->settings.first && has_streams);
    }
    FOR_EACH(output, program->outputs) {
        output->settings.checkpointed = true;
        output->settings.resumed = resumes;
    }
}

// A remembered plan is only an offer, so it is taken only if it fits the saved state as it stands.
static bool plan_as_remembered(const HirundoJob *handle, Job *job, Archive saved) {
    Plan plan;
    Error misfit;
    const char *note = handle_recall_plan(handle, &job->arena, &plan);
    if (!note || identity_keep_choices(job, saved, &plan) || !job_plan(job, &plan, &misfit) ||
        !identity_check_rewrites(job, saved, &misfit))
        return false;
    handle_say(handle, HIRUNDO_MESSAGE_NOTE, "%s", note);
    return true;
}

static HirundoStatus plan_as_saved(const HirundoJob *handle, Job *job, Archive saved) {
    if (plan_as_remembered(handle, job, saved)) return HIRUNDO_OK;
    Plan plan = handle_plan(handle, &job->arena);
    const char *kept = identity_keep_choices(job, saved, &plan);
    if (kept)
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "these shaped the saved state, so they stay as they were: %s", kept);
    Error error;
    if (!job_plan(job, &plan, &error)) return handle_refuse(handle, "%s", error.message);
    return identity_check_rewrites(job, saved, &error) ? HIRUNDO_OK : refuse_resume(handle, &error);
}

HirundoStatus resume_plan_job(const HirundoJob *handle, Job *job, Checkpoints **checkpoints) {
    HirundoStatus status = check_savable(handle, job);
    if (status != HIRUNDO_OK) return status;
    Error passed = {0}, error;
    Checkpoints *opened = *checkpoints = checkpoints_open(handle->checkpoint_path, &passed, &error);
    if (!opened) return handle_fail(handle, &error);
    if (passed.message[0])
        handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%s; falling back on the checkpoint before it", passed.message);
    if (!identity_check_program(job, opened->saved, &error)) return refuse_resume(handle, &error);
    mark_endpoints(handle, job->program, opened->resumes);
    status = opened->resumes ? plan_as_saved(handle, job, opened->saved) : handle_plan_run(handle, job);
    if (status != HIRUNDO_OK) return status;
    uint64_t milliseconds = handle->checkpoint_milliseconds;
    opened->interval = (int64_t)(milliseconds ? milliseconds : INTERVAL_MILLISECONDS_DEFAULT) * 1000;
    opened->suspends = handle->suspends;
    opened->summons = handle->session ? &handle->session->summons : NULL;
    // Whoever pushes rows must know which of them are saved.
    if (handle->session && handle->session->inlets.count && !milliseconds)
        opened->interval = INTERVAL_MILLISECONDS_MAX * 1000;
    identity_save(job, &opened->opening);
    return HIRUNDO_OK;
}

// What comes through a pipe now may be the same rows again, and there is no telling.
bool resume_is_needless(const HirundoJob *handle, const Job *job, const Checkpoints *checkpoints) {
    if (!checkpoints || !checkpoints->note.count) return false;
    if (checkpoints_job_stopped(checkpoints)) {
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "the job in %s has finished, so there is nothing to do",
                   handle->checkpoint_path);
        return true;
    }
    FOR_EACH(input, job->program->inputs) {
        if (checkpoints_can_reread(checkpoints, input->settings.name)) continue;
        handle_say(
            handle, HIRUNDO_MESSAGE_WARNING,
            "the job in %s has finished, so \"%s\" is not read; to feed a job run by run, start it with --suspend",
            handle->checkpoint_path, input->settings.name);
        return true;
    }
    return false;
}

bool resume_keeps_rejects(const Job *job, const Checkpoints *checkpoints, const char *path) {
    if (!checkpoints || !checkpoints->resumes || !path) return false;
    FOR_EACH(output, job->program->outputs)
        if (strcmp(output->settings.path, path) == 0) return true;
    return checkpoints_knows_output(checkpoints, NULL);
}

bool resume_compile(Job *job, Error *error) {
    if (!job_compile(job, error))
        return job->uncompilable && FAIL(error, "cannot take checkpoints: %s", error->message);
    const char *obstacle = native_unsavable(job->native);
    return !obstacle || FAIL(error, "cannot take checkpoints: %s", obstacle);
}

bool resume_inputs(const HirundoJob *handle, const Surroundings *outside, Error *error) {
    if (!outside->checkpoints) return true;
    for (uint32_t i = 0; outside->checkpoints->resumes && i < outside->input_count; i++) {
        const EndpointSettings *settings = outside->sources[i]->settings;
        if (!settings->hatch && !checkpoints_can_reread(outside->checkpoints, settings->name))
            handle_say(handle, HIRUNDO_MESSAGE_NOTE, "the checkpoint has no position in %s, so all that comes is new",
                       outside->sources[i]->label);
    }
    return checkpoints_attach(outside->checkpoints, outside, error);
}

// Under --suspend, suspending is no news, and cron would mail it.
void resume_report(const HirundoJob *handle, const Checkpoints *checkpoints) {
    bool interrupted = interrupt_is_raised(handle->interrupt);
    if (checkpoints_ended_on(checkpoints, OCCASION_NOTHING_NEW) && !interrupted)
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "the job in %s has finished, and its input has no new rows",
                   handle->checkpoint_path);
    if (checkpoints_ended_on(checkpoints, OCCASION_SUSPENSION) && interrupted)
        handle_say(handle, HIRUNDO_MESSAGE_NOTE, "saved in %s with its windows open; run it again to go on",
                   handle->checkpoint_path);
}
