#include "tune/tune.h"

#include "analysis/checks.h"
#include "support/clock.h"
#include "tune/ranking.h"

#include <math.h>

// Shares of the budget.
#define RECORDING_SHARE 0.25
#define SEARCH_SHARE_LEAST 0.4
#define SEARCH_SHARE_MOST 0.7
#define FINAL_SHARE 0.95
#define DEFAULT_TRIAL_SHARE 0.004
#define WRITTEN_TRIAL_SHARE 0.015
// However small the budget, a shorter trial would time little but the starting of threads.
#define TRIAL_SECONDS_LEAST 0.02
// A program that is slow to start, as with a large table, gets trials so many times as long as its start, within
// reason.
#define STARTS_IN_A_TRIAL 3.0
#define STRETCH_MOST 5.0
// On a busy machine most of a trial is waiting, which says nothing of how much work it is.
#define WAITING_MOST 2.0
#define GROWTH_LEAST 1.4
#define GROWTH_MOST 32.0

// A trial is cut short after so many times as long as the default plan's, or that of the program as written.
#define CUTOFF_DEFAULTS 3.0
#define CUTOFF_WRITTENS 1.5
#define CUTOFF_SECONDS_MORE 0.1
// One that has not ended after this many such spans has hung.
#define HANG_CUTOFFS 3.0
#define HANG_SECONDS_MORE 1.0
// Before anything is known of it.
#define FIRST_HANG_SECONDS_LEAST 30.0

enum {
    SAMPLE_BYTES_MAX = 256 << 20,
    SAMPLE_ROWS_FIRST = 32,
    FIRST_TRIES = 3,
    FINALISTS_MORE = 3, // Than the ranking's length, as a rule.
    FINAL_ROUNDS_RESERVED = 6,
    FINAL_ROUNDS = 21,
    FINAL_ROUNDS_CONFIRMING = 6,
    PREDICTIONS_MORE = 1, // Than the ranking's length.
};

static int64_t deadline_at(const Tuning *tuning, double share) {
    return tuning->started + (int64_t)(share * (double)tuning->settings.subject.budget);
}

static double budget_seconds(const Tuning *tuning) { return (double)tuning->settings.subject.budget / 1e6; }

static void relay(void *data, const Contest *contest) {
    (void)contest;
    const Tuning *tuning = data;
    if (tuning->settings.observe) tuning->settings.observe(tuning->settings.observer, tuning);
}

static void begin(Tuning *tuning, Phase phase) {
    tuning->phase = phase;
    relay(tuning, &tuning->contest);
}

static bool record_sample(Tuning *tuning, const Job *job, Error *error) {
    SampleLimits limits = {SAMPLE_BYTES_MAX, deadline_at(tuning, RECORDING_SHARE), deadline_at(tuning, 1)};
    tuning->rig.course.sample = sample_record(job, limits, tuning->settings.interrupt, error);
    return tuning->rig.course.sample != NULL;
}

// Nothing can go on without it, so it is not given up while the fault is not its own.
static const Trial *try_as_written(Contest *contest, Error *error) {
    const Trial *trial = NULL;
    for (uint32_t tries = 0; tries < FIRST_TRIES && !trial; tries++)
        trial = contest_try(contest, contest->as_written, error);
    if (!trial && contest->as_written->fault != FAULT_FLAWED)
        error_format(error, "the program as written cannot be timed: %s", error->message);
    return trial;
}

static double working_seconds(const Trial *trial) {
    return fmin(trial->seconds, fmax(trial->processor_seconds, trial->seconds / WAITING_MOST));
}

// The shortest trial shows how long the program takes to start.
static double room_to_grow(const Tuning *tuning, double share, const Trial *trial, double start_seconds) {
    double target = fmax(share * budget_seconds(tuning), TRIAL_SECONDS_LEAST);
    return fmax(target, fmin(STARTS_IN_A_TRIAL * start_seconds, STRETCH_MOST * target)) / working_seconds(trial);
}

static void set_limits(Tuning *tuning, double written_seconds, double default_seconds) {
    double cutoff = fmax(CUTOFF_DEFAULTS * default_seconds, CUTOFF_WRITTENS * written_seconds) + CUTOFF_SECONDS_MORE;
    tuning->rig.course.cutoff = (int64_t)(cutoff * 1e6);
    tuning->rig.time_limit = (int64_t)((HANG_CUTOFFS * cutoff + HANG_SECONDS_MORE) * 1e6);
}

// Runs the program as written and the default plan on more and more of the sample, until a trial is as long as it may
// be. That much is then the course, and what the first gave for it is the answer.
static bool settle_course(Tuning *tuning, Error *error) {
    Contest *contest = &tuning->contest;
    Rig *rig = &tuning->rig;
    rig->patient = contest->as_written;
    size_t whole = sample_length(rig->course.sample);
    double start_seconds = INFINITY;
    for (rig->course.length = SAMPLE_ROWS_FIRST;;) {
        rig->time_limit = (int64_t)(fmax(budget_seconds(tuning), FIRST_HANG_SECONDS_LEAST) * 1e6);
        const Trial *tried = try_as_written(contest, error);
        if (!tried) return false;
        Trial written = *tried;
        set_limits(tuning, written.seconds, 0);
        tried = contest_try(contest, contest->by_default, &(Error){0});
        Trial standard = tried ? *tried : written;
        contest->trial_seconds = standard.seconds;
        start_seconds = fmin(start_seconds, working_seconds(&standard));
        double growth = fmin(room_to_grow(tuning, WRITTEN_TRIAL_SHARE, &written, start_seconds),
                             room_to_grow(tuning, DEFAULT_TRIAL_SHARE, &standard, start_seconds));
        if (rig->course.length < whole && growth > GROWTH_LEAST) {
            rig->course.length = (size_t)((double)rig->course.length * fmin(growth, GROWTH_MOST));
            continue;
        }
        set_limits(tuning, written.seconds, standard.seconds);
        tuning->sample_rows = written.rows_read;
        tuning->written_seconds = written.seconds;
        contest->answer = written.digest;
        contest->has_answer = rig->has_record = true;
        return true;
    }
}

// It leaves time for the rounds that the final must hold, in which most plans are slower than the default.
static int64_t search_deadline(const Tuning *tuning) {
    double round =
        ((double)tuning->settings.top + FINALISTS_MORE) * tuning->contest.trial_seconds + tuning->written_seconds;
    double share = FINAL_SHARE - FINAL_ROUNDS_RESERVED * round / budget_seconds(tuning);
    return deadline_at(tuning, fmin(fmax(share, SEARCH_SHARE_LEAST), SEARCH_SHARE_MOST));
}

void tuning_search(Tuning *tuning) {
    TuneSettings *settings = &tuning->settings;
    Contest *contest = &tuning->contest;
    const Outline *standard = &contest->by_default->outline;
    settings->subject.shape = shape_of(&tuning->arena, standard->blocks);
    uint32_t wanted = settings->top < UINT32_MAX ? settings->top + PREDICTIONS_MORE : settings->top;
    SearchSettings search = {.depth = settings->subject.depth,
                             .top = settings->top,
                             .deadline = search_deadline(tuning),
                             .exhaustive = settings->exhaustive,
                             .prediction =
                                 predict(&tuning->arena, &settings->subject, standard, settings->past, wanted)};
    tuning->predicted = search.prediction.plans.count > 0;
    begin(tuning, PHASE_SEARCHING);
    tuning->search_end = search_run(contest, &search);
    begin(tuning, PHASE_RANKING);
    tuning->ranking = ranking_settle(contest, settings->top,
                                     tuning->search_end == SEARCH_CONFIRMED ? FINAL_ROUNDS_CONFIRMING : FINAL_ROUNDS,
                                     settings->exhaustive ? INT64_MAX : deadline_at(tuning, FINAL_SHARE));
}

static bool compete(Tuning *tuning, const Job *job, Error *error) {
    begin(tuning, PHASE_SAMPLING);
    if (!record_sample(tuning, job, error)) return false;
    begin(tuning, PHASE_COMPILING);
    if (!contest_open(&tuning->contest, error) || !settle_course(tuning, error)) return false;
    tuning_search(tuning);
    return tuning->ranking.count > 0 || FAIL(error, "no plan got through a trial");
}

bool tuning_run(Tuning *tuning, const Job *job, Error *error) {
    const TuneSettings *settings = &tuning->settings;
    tuning->started = clock_microseconds();
    tuning->rig = rig_create(&tuning->arena, settings->recipe, settings->fixed, settings->interrupt);
    if (settings->cluster) rig_use_cluster(&tuning->rig, settings->cluster);
    tuning->rig.course.skips_bad_rows = settings->skips_bad_rows;
    tuning->contest = (Contest){.arena = &tuning->arena,
                                .bench = &tuning->rig.bench,
                                .goal = settings->goal,
                                .compares = program_is_repeatable(job->program) && !settings->fixed.fast_math,
                                .observe = relay,
                                .observer = tuning};
    *error = (Error){0};
    bool ranked = compete(tuning, job, error);
    tuning->interrupted = interrupt_is_raised(settings->interrupt);
    if (!ranked && tuning->interrupted) error_format(error, "interrupted before any plan was timed");
    rig_free(&tuning->rig);
    tuning->seconds = (double)(clock_microseconds() - tuning->started) / 1e6;
    return ranked;
}

void tuning_free(Tuning *tuning) {
    arena_free(&tuning->arena);
    *tuning = (Tuning){0};
}
