#include "tune/bench.h"

#include "runtime/thread.h"

#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

int64_t bench_deadline(const Tuning *tuning, double share) {
    return tuning->started + (int64_t)(share * (double)tuning->settings.budget);
}

bool bench_is_interrupted(const Tuning *tuning) { return interrupt_is_raised(tuning->settings.interrupt); }

// The recipe has made a job before, so only a change to the program's files since then can be at fault.
static Job *plan_job(const Tuning *tuning, const Plan *plan, Error *error) {
    Job *job = job_create(tuning->settings.recipe);
    if (!job->program || !job_load_externals(job))
        error_format(error, "the program has changed: %s", job->diagnostics.all.items[0].message);
    else if (job_plan(job, plan, error))
        return job;
    job_free(job);
    return NULL;
}

static Candidate *describe_plan(Tuning *tuning, const Optimised *optimised) {
    Candidate *candidate = ARENA_NEW(&tuning->arena, Candidate);
    candidate->plan = optimised->plan;
    candidate->plan.variant = arena_string(&tuning->arena, text_of(optimised->plan.variant));
    candidate->plan.threads = tuning->settings.fixed.threads ? optimised->plan.threads : 0;
    Buffer text = {0};
    plan_print(&candidate->plan, &text);
    candidate->line = arena_string(&tuning->arena, buffer_text(&text));
    text.length = 0;
    native_print(optimised, &text);
    candidate->code = XXH3_64bits(text.bytes, text.length);
    buffer_free(&text);
    return candidate;
}

Candidate *bench_enter(Tuning *tuning, Plan plan, bool *is_new, Error *error) {
    plan_override(&tuning->arena, &plan, &tuning->settings.fixed);
    *is_new = false;
    Job *job = plan_job(tuning, &plan, error);
    if (!job) return NULL;
    Candidate *candidate = describe_plan(tuning, job->optimised);
    job_free(job);
    FOR_EACH(known, tuning->candidates) {
        if ((*known)->code == candidate->code && strcmp((*known)->line, candidate->line) == 0) return *known;
    }
    VECTOR_PUSH(&tuning->arena, &tuning->candidates, candidate);
    *is_new = true;
    return candidate;
}

typedef struct Workshop {
    const Tuning *tuning;
    CandidateList candidates;
    Error *errors; // For each.
    atomic_uint next;
} Workshop;

static void *prepare_some(void *argument) {
    Workshop *workshop = argument;
    for (uint32_t i; (i = atomic_fetch_add(&workshop->next, 1)) < workshop->candidates.count;) {
        if (bench_is_interrupted(workshop->tuning)) break;
        Candidate *candidate = workshop->candidates.items[i];
        Job *job = plan_job(workshop->tuning, &candidate->plan, &workshop->errors[i]);
        if (job && job_compile(job, &workshop->errors[i]))
            candidate->job = job;
        else
            job_free(job);
    }
    return NULL;
}

static void prepare_in_parallel(Tuning *tuning, CandidateList candidates) {
    Arena arena = {0};
    Workshop workshop = {tuning, candidates, ARENA_ARRAY(&arena, Error, candidates.count), 0};
    pthread_t *helpers = ARENA_ARRAY(&arena, pthread_t, candidates.count);
    uint32_t started = 0;
    Error ignored; // With fewer helpers, this thread does more.
    while (started + 1 < candidates.count && started + 1 < processor_count() &&
           thread_start(&helpers[started], prepare_some, &workshop, &ignored))
        started++;
    prepare_some(&workshop);
    while (started > 0) pthread_join(helpers[--started], NULL);
    // Ctrl-C reaches the compiler too.
    for (uint32_t i = 0; i < candidates.count && !bench_is_interrupted(tuning); i++)
        if (!candidates.items[i]->job)
            candidates.items[i]->flaw = arena_string(&tuning->arena, text_of(workshop.errors[i].message));
    arena_free(&arena);
}

// The first with each text of C goes ahead, so that the others find it in the cache.
void bench_prepare(Tuning *tuning, CandidateList candidates) {
    CandidateList leaders = {0}, followers = {0};
    FOR_EACH(each, candidates) {
        CandidateList *list = &leaders;
        FOR_EACH(leader, leaders) {
            if ((*leader)->code == (*each)->code) list = &followers;
        }
        if (!(*each)->job && !(*each)->flaw) VECTOR_PUSH(&tuning->arena, list, *each);
    }
    prepare_in_parallel(tuning, leaders);
    prepare_in_parallel(tuning, followers);
}

static const char differs[] = "its output differs from that of the program as written";

// A user's C code can do what analysis cannot see, such as read the clock. A difference is then nobody's fault.
static void stop_comparing(Tuning *tuning) {
    tuning->repeatable = false;
    FOR_EACH(each, tuning->candidates) {
        if ((*each)->flaw == differs) (*each)->flaw = NULL;
    }
}

void bench_time(Tuning *tuning, Candidate *candidate) {
    if (!candidate->job || candidate->flaw || bench_is_interrupted(tuning)) return;
    Trial trial;
    Error error;
    bool done = trial_run(candidate->job, &tuning->course, &trial, &error);
    if (bench_is_interrupted(tuning)) return;
    tuning->trials++;
    if (done && candidate == tuning->as_written && trial.digest != tuning->digest) stop_comparing(tuning);
    if (!done)
        candidate->flaw = arena_string(&tuning->arena, text_of(error.message));
    else if (tuning->repeatable && trial.digest != tuning->digest)
        candidate->flaw = differs;
    else
        candidate_add_rate(&tuning->arena, candidate, (double)trial.rows_read / trial.seconds);
}

void bench_release(CandidateList candidates) {
    FOR_EACH(each, candidates) {
        job_free((*each)->job);
        (*each)->job = NULL;
    }
}
