#include "tune/tune.h"

#include "analysis/checks.h"
#include "support/clock.h"
#include "tune/bench.h"
#include "tune/search.h"

// Shares of the budget: for recording a live input, for one trial as written, and for all that precedes the final.
#define RECORDING_SHARE 0.25
#define TRIAL_SHARE 0.01
#define SEARCH_SHARE 0.65
// However small the budget, a shorter trial would time little but the starting of threads.
#define TRIAL_SECONDS_LEAST 0.01

enum {
    SAMPLE_BYTES_MAX = 128 << 20,
    SAMPLE_ROWS_FIRST = 1024,
    RUNNERS_UP = 2, // Finalists beyond the ranking's length, for those whose first trial was unlucky.
    ROUNDS_LEAST_EXHAUSTIVE = 5,
    ROUNDS_MAX = 21,
};

static bool record_sample(Tuning *tuning, const Job *job, Error *error) {
    const TuneSettings *settings = &tuning->settings;
    SampleLimits limits = {SAMPLE_BYTES_MAX, bench_deadline(tuning, RECORDING_SHARE), bench_deadline(tuning, 1)};
    tuning->course = (Course){.sample = sample_record(job, limits, settings->interrupt, error),
                              .skips_bad_rows = settings->skips_bad_rows,
                              .interrupt = settings->interrupt};
    return tuning->course.sample != NULL;
}

static bool prepare_baselines(Tuning *tuning, Error *error) {
    bool is_new = false;
    tuning->as_written = bench_enter(tuning, plan_as_written(), &is_new, error);
    tuning->by_default = bench_enter(tuning, (Plan){0}, &is_new, error);
    if (!tuning->as_written || !tuning->by_default) return false;
    bench_prepare(tuning, tuning->candidates);
    return tuning->as_written->job || FAIL(error, "%s", tuning->as_written->flaw ? tuning->as_written->flaw : "");
}

// Runs the program as written on more and more of the sample, until a trial is as long as it may be. That much is
// then the course, and what it gave is the answer.
static bool settle_course(Tuning *tuning, Error *error) {
    double target = TRIAL_SHARE * (double)tuning->settings.budget / 1e6;
    if (target < TRIAL_SECONDS_LEAST) target = TRIAL_SECONDS_LEAST;
    Course *course = &tuning->course;
    Trial trial;
    for (course->length = SAMPLE_ROWS_FIRST;;) {
        if (!trial_run(tuning->as_written->job, course, &trial, error) || bench_is_interrupted(tuning)) return false;
        double growth = target / trial.seconds;
        if (course->length >= sample_length(course->sample) || growth < 1.25) break;
        course->length = (size_t)((double)course->length * (growth < 16 ? growth : 16));
    }
    tuning->digest = trial.digest;
    tuning->sample_rows = trial.rows_read;
    tuning->trials++;
    candidate_add_rate(&tuning->arena, tuning->as_written, (double)trial.rows_read / trial.seconds);
    return true;
}

static void admit(Tuning *tuning, CandidateList *finalists, Candidate *candidate) {
    FOR_EACH(each, *finalists) {
        if (*each == candidate) return;
    }
    VECTOR_PUSH(&tuning->arena, finalists, candidate);
}

// Each round times every finalist once, starting one further on, so that the machine's noise falls on all alike.
static void hold_final(Tuning *tuning) {
    uint32_t top = tuning->settings.top, places = top < UINT32_MAX - RUNNERS_UP ? top + RUNNERS_UP : top;
    CandidateList finalists = candidates_rank(&tuning->arena, tuning->candidates, places);
    admit(tuning, &finalists, tuning->by_default);
    admit(tuning, &finalists, tuning->as_written);
    bench_prepare(tuning, finalists);
    int64_t round_time = 0;
    for (uint32_t round = 0; round < ROUNDS_MAX; round++) {
        int64_t started = clock_microseconds();
        bool owed = round < (tuning->settings.exhaustive ? ROUNDS_LEAST_EXHAUSTIVE : 1);
        if (!owed && started + round_time > bench_deadline(tuning, 1)) break;
        for (uint32_t i = 0; i < finalists.count; i++)
            bench_time(tuning, finalists.items[(round + i) % finalists.count]);
        round_time = clock_microseconds() - started;
    }
    tuning->ranking = candidates_rank(&tuning->arena, finalists, top);
}

static bool compete(Tuning *tuning, const Job *job, Error *error) {
    if (!record_sample(tuning, job, error)) return false;
    int64_t compile_started = clock_microseconds();
    if (!prepare_baselines(tuning, error)) return false;
    int64_t compile_time = clock_microseconds() - compile_started;
    if (!settle_course(tuning, error)) return false;
    FOR_EACH(baseline, tuning->candidates) bench_time(tuning, *baseline);
    search_plans(tuning, job->program, bench_deadline(tuning, SEARCH_SHARE), compile_time);
    hold_final(tuning);
    return !tuning->as_written->flaw || FAIL(error, "%s", tuning->as_written->flaw);
}

bool tuning_run(Tuning *tuning, const Job *job, Error *error) {
    tuning->started = clock_microseconds();
    tuning->repeatable = program_is_repeatable(job->program) && !tuning->settings.fixed.fast_math;
    bool ranked = compete(tuning, job, error);
    if (!ranked && bench_is_interrupted(tuning)) error_format(error, "interrupted before any plan was timed");
    bench_release(tuning->candidates);
    sample_free(tuning->course.sample);
    tuning->course = (Course){0};
    tuning->seconds = (double)(clock_microseconds() - tuning->started) / 1e6;
    return ranked;
}

void tuning_free(Tuning *tuning) {
    arena_free(&tuning->arena);
    *tuning = (Tuning){0};
}
