// Two runs: one with fusion off, which times each operator by itself, and one under the plan that follows from that.
#include "api/measuring.h"

#include "job/measure.h"
#include "support/clock.h"
#include "tune/trial.h"

enum {
    SAMPLE_BYTES = 32 << 20,
    // For a live input to give the sample, for its first row, and for each run.
    RECORDING_MICROSECONDS = 2000000,
    PATIENCE_MICROSECONDS = 20000000,
    RUN_MICROSECONDS = 2000000,
};

static HirundoStatus prepare(const HirundoJob *handle, const Plan *plan, Job **job) {
    HirundoStatus status = handle_make_job(handle, job);
    if (status == HIRUNDO_OK) status = handle_load_externals(handle, *job);
    Error error;
    if (status != HIRUNDO_OK || (job_plan(*job, plan, &error) && job_compile(*job, &error))) return status;
    return handle_fail(handle, &error);
}

static HirundoStatus run_on(const HirundoJob *handle, Job *job, Sample *sample, Tally *tally) {
    *tally = job_tally(job, &job->arena);
    Course course = {.sample = sample,
                     .length = sample_length(sample),
                     .skips_bad_rows = handle->rejects_path != NULL,
                     .interrupt = handle->interrupt,
                     .cutoff = RUN_MICROSECONDS,
                     .tally = tally};
    Error error;
    return trial_run(job, &course, &(Trial){0}, &error) ? HIRUNDO_OK : handle_fail(handle, &error);
}

static HirundoStatus run_both(Measuring *measuring, const HirundoJob *handle, Plan plan, Sample *sample) {
    Tally tally;
    HirundoStatus status = run_on(handle, measuring->unfused, sample, &tally);
    if (status != HIRUNDO_OK) return status;
    plan.profile = job_profile(measuring->unfused, &tally, &measuring->unfused->arena);
    status = prepare(handle, &plan, &measuring->planned);
    if (status == HIRUNDO_OK) status = run_on(handle, measuring->planned, sample, &tally);
    if (status != HIRUNDO_OK) return status;
    measuring->findings = job_findings(measuring->planned, &tally, &measuring->planned->arena);
    measuring->explanation.optimised = measuring->planned->optimised;
    measuring->explanation.findings = &measuring->findings;
    return HIRUNDO_OK;
}

HirundoStatus measuring_run(Measuring *measuring, const HirundoJob *handle, const Job *guessed) {
    *measuring = (Measuring){.explanation.guessed = guessed->optimised};
    Plan plan = guessed->optimised->plan, unfused = plan;
    // Filters with static rates would take items one at a time, which says nothing of their speed in bulk.
    unfused.disabled[OPTIMISATION_FUSION] |= guessed->optimised->regions.all.count == 0;
    HirundoStatus status = prepare(handle, &unfused, &measuring->unfused);
    if (status != HIRUNDO_OK) return status;
    int64_t now = clock_microseconds();
    SampleLimits limits = {
        .bytes = SAMPLE_BYTES, .deadline = now + RECORDING_MICROSECONDS, .patience = now + PATIENCE_MICROSECONDS};
    Error error;
    Sample *sample = sample_record(measuring->unfused, limits, handle->interrupt, &error);
    if (!sample) return handle_fail(handle, &error);
    status = run_both(measuring, handle, plan, sample);
    sample_free(sample);
    return status;
}

void measuring_free(Measuring *measuring) {
    job_free(measuring->planned);
    job_free(measuring->unfused);
}

void hirundo_set_measuring(HirundoJob *job, bool measures) { job->measures = measures; }
