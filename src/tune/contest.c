#include "tune/contest.h"

#include <math.h>
#include <string.h>

// Half of a normal distribution lies within this many standard deviations of its middle.
#define MEDIAN_DEVIATIONS 0.6745
#define NOISE_ASSUMED 0.1
#define NOISE_LEAST 0.01
#define MARGIN_LEAST 0.02
// A plan that saves less than this on a whole trial has only been quicker to start.
#define STARTING_SECONDS 0.001

enum { JITTERS_TO_TELL = 5 };

int64_t contest_clock(const Contest *contest) { return contest->bench->clock(contest->bench); }

bool contest_is_interrupted(const Contest *contest) { return contest->bench->is_interrupted(contest->bench); }

static Candidate *find_or_add(Contest *contest, Plan plan, Error *error) {
    Outline outline;
    if (!contest->bench->outline(contest->bench, plan, &outline, error)) return NULL;
    FOR_EACH(known, contest->candidates) {
        if ((*known)->outline.identity == outline.identity) return *known;
    }
    Candidate *candidate = ARENA_NEW(contest->arena, Candidate);
    candidate->outline = outline;
    VECTOR_PUSH(contest->arena, &contest->candidates, candidate);
    return candidate;
}

// An outline takes a whole pass of the compiler, and many moves lead to one plan.
Candidate *contest_enter(Contest *contest, Plan plan, Error *error) {
    if (plan.profile) return find_or_add(contest, plan, error);
    Entry entry = {.line = line_of(contest->arena, &plan)};
    FOR_EACH(known, contest->entries) {
        if (strcmp(known->line, entry.line) == 0) return known->candidate;
    }
    entry.candidate = find_or_add(contest, plan, error);
    VECTOR_PUSH(contest->arena, &contest->entries, entry);
    return entry.candidate;
}

bool contest_has_compiled(const Contest *contest, const Candidate *candidate) {
    FOR_EACH(other, contest->candidates) {
        if ((*other)->compiled && (*other)->outline.code == candidate->outline.code) return true;
    }
    return false;
}

void contest_prepare(Contest *contest, CandidateList candidates) {
    uint32_t compiles = 0, processors = contest->bench->processors;
    FOR_EACH(each, candidates) {
        compiles += !contest_has_compiled(contest, *each);
        (*each)->compiled = true;
    }
    int64_t started = contest_clock(contest);
    contest->bench->prepare(contest->bench, candidates);
    int64_t each_time = compiles ? (contest_clock(contest) - started) / ((compiles + processors - 1) / processors) : 0;
    if (each_time > contest->compile_time) contest->compile_time = each_time;
}

// The default goes first, so that a plan that is both is known by its shorter line.
bool contest_open(Contest *contest, Error *error) {
    contest->by_default = contest_enter(contest, (Plan){0}, error);
    contest->as_written = contest->by_default ? contest_enter(contest, plan_as_written(), error) : NULL;
    if (!contest->as_written) return false;
    contest_prepare(contest, contest->candidates);
    return !contest->as_written->fault || FAIL(error, "%s", contest->as_written->reason);
}

static void blame(Contest *contest, Candidate *candidate, Fault fault, const char *reason) {
    candidate->fault = fault;
    candidate->reason = arena_string(contest->arena, text_of(reason));
}

// A user's C code can do what analysis cannot see, such as read the clock. A difference is then nobody's fault.
static void stop_comparing(Contest *contest) {
    contest->compares = false;
    FOR_EACH(each, contest->candidates) {
        FOR_EACH(trial, (*each)->trials) {
            if (trial->outcome != OUTCOME_DIFFERED) continue;
            trial->outcome = OUTCOME_DONE;
            (*each)->fault = FAULT_NONE;
        }
    }
}

static void check_output(Contest *contest, Candidate *candidate, Trial *trial) {
    if (!trial->whole || !contest->compares || !contest->has_answer || trial->digest == contest->answer) return;
    if (candidate == contest->as_written) {
        stop_comparing(contest);
        return;
    }
    trial->outcome = OUTCOME_DIFFERED;
    blame(contest, candidate, FAULT_FLAWED, "its output differs from that of the program as written");
}

static const Trial *attempt_trial(Contest *contest, Candidate *candidate, uint32_t round, Error *error) {
    uint32_t own_faults = 0;
    Trial trial = {0};
    for (uint32_t attempt = 0; attempt < ATTEMPTS_MAX && !candidate->fault; attempt++) {
        if (contest_is_interrupted(contest)) return NULL;
        trial = contest->bench->measure(contest->bench, candidate, error);
        if (contest_is_interrupted(contest)) return NULL;
        trial.round = round;
        check_output(contest, candidate, &trial);
        VECTOR_PUSH(contest->arena, &candidate->trials, trial);
        contest->trials++;
        if (contest->observe) contest->observe(contest->observer, contest);
        if (trial.outcome <= OUTCOME_CUT_SHORT) return &candidate->trials.items[candidate->trials.count - 1];
        contest->setbacks += !candidate->fault;
        own_faults += trial.outcome >= OUTCOME_CRASHED;
    }
    if (own_faults == ATTEMPTS_MAX && !candidate->fault)
        blame(contest, candidate, trial.outcome == OUTCOME_FAILED ? FAULT_FLAWED : FAULT_FAILED, error->message);
    return NULL;
}

const Trial *contest_try(Contest *contest, Candidate *candidate, Error *error) {
    return attempt_trial(contest, candidate, 0, error);
}

static void note_jitter(Contest *contest, const Candidate *candidate, const Trial *latest) {
    const Trial *earlier = NULL;
    for (const Trial *trial = candidate->trials.items; trial < latest; trial++)
        if (trial_counts(trial)) earlier = trial;
    Metric metric = contest->goal.metric;
    if (earlier)
        VECTOR_PUSH(contest->arena, &contest->jitters,
                    fabs(log(trial_figure(latest, metric) / trial_figure(earlier, metric))));
}

void contest_round(Contest *contest, CandidateList field) {
    contest->round++;
    for (uint32_t i = 0; i < field.count; i++) {
        Candidate *candidate = field.items[(contest->round - 1 + i) % field.count];
        const Trial *trial = attempt_trial(contest, candidate, contest->round, &(Error){0});
        if (trial) note_jitter(contest, candidate, trial);
        if (trial && candidate == contest->leader) contest->trial_seconds = trial->seconds;
    }
}

Difference contest_compare(const Contest *contest, const Candidate *left, const Candidate *right, uint32_t since) {
    return candidates_compare(left, right, contest->goal.metric, since, contest_noise(contest));
}

void contest_place(const Contest *contest, Candidate *candidate, const Candidate *rival, uint32_t since) {
    for (const Candidate *link = rival; link; link = link->rival)
        if (link == candidate) return; // The rival's own place rests on this one's.
    Difference lead = contest_compare(contest, candidate, rival, since);
    if (lead.rounds == 0) return;
    candidate->placed = true;
    candidate->rival = rival;
    candidate->lead = lead;
    candidate->speed_lead = candidates_compare(candidate, rival, METRIC_THROUGHPUT, since, 0).size;
}

double contest_noise(const Contest *contest) {
    if (contest->jitters.count < JITTERS_TO_TELL) return NOISE_ASSUMED;
    return fmax(numbers_quantile(contest->jitters, 0.5) / MEDIAN_DEVIATIONS, NOISE_LEAST);
}

double contest_margin(const Contest *contest) {
    return contest->trial_seconds > 0 ? fmax(MARGIN_LEAST, STARTING_SECONDS / contest->trial_seconds) : MARGIN_LEAST;
}

static double excess_over(const Candidate *candidate, Metric metric, double limit) {
    return limit > 0 ? log(fmax(candidate_median(candidate, metric), limit) / limit) : 0;
}

double contest_excess(const Contest *contest, const Candidate *candidate) {
    return excess_over(candidate, METRIC_LATENCY, contest->goal.latency) +
           excess_over(candidate, METRIC_MEMORY, (double)contest->goal.memory);
}

Candidate *contest_anchor(const Contest *contest) {
    return contest->by_default->fault ? contest->as_written : contest->by_default;
}

double contest_lead(const Contest *contest, const Candidate *candidate) {
    return candidate_standing(candidate).size - candidate_standing(contest_anchor(contest)).size;
}
