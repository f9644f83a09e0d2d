#include "tune/rig.h"

#include "cluster/shipment.h"
#include "job/measure.h"
#include "runtime/thread.h"
#include "support/clock.h"
#include "support/memory.h"
#include "tune/child.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// Where the system does not say how much memory there is.
#define MEMORY_UNKNOWN ((uint64_t)1 << 50)

enum { SETTLING_TURNS_MAX = 8, RESTARTS_MAX = 3 };

static bool is_interrupted(Bench *bench) {
    const Rig *rig = (Rig *)bench;
    return rig->abandoned || interrupt_is_raised(rig->course.interrupt);
}

static int64_t read_clock(Bench *bench) {
    (void)bench;
    return clock_microseconds();
}

// The recipe has made a job before, so only a change to the program's files since then can be at fault.
Job *rig_plan_job(const Rig *rig, const Plan *plan, Error *error) {
    Job *job = job_create(rig->recipe);
    job->cluster = rig->cluster;
    if (!job->program || !job_load_externals(job))
        error_format(error, "the program has changed: %s", job->diagnostics.all.items[0].message);
    else if (job_plan(job, plan, error))
        return job;
    job_free(job);
    return NULL;
}

static bool draw_outline(const Rig *rig, const Plan *plan, Outline *outline, Error *error) {
    Job *job = rig_plan_job(rig, plan, error);
    if (!job) return false;
    *outline = outline_of(rig->arena, plan, job->optimised);
    job_free(job);
    return true;
}

// Writes into the plan those choices of `wanted` that it would make otherwise. False if there are none.
static bool copy_choices(Arena *arena, const Outline *wanted, const Outline *present, Plan *plan) {
    bool copied = false;
    FOR_EACH(knob, wanted->knobs) {
        const Knob *own = outline_knob(present, knob->key);
        if (!own || strcmp(knob_value(own), knob_value(knob)) == 0) continue;
        plan_choose(arena, plan, knob->key, knob_value(knob));
        copied = true;
    }
    return copied;
}

// A profile is not saved with a plan, so what it decided is written out. One choice may bring up another.
static bool stand_alone(const Rig *rig, Plan plan, Outline *outline, Error *error) {
    const Outline guided = *outline;
    plan.profile = NULL;
    for (uint32_t turn = 0; turn < SETTLING_TURNS_MAX; turn++) {
        if (!draw_outline(rig, &plan, outline, error)) return false;
        if (copy_choices(rig->arena, &guided, outline, &plan)) continue;
        if (plan.variant) break;
        plan.variant = guided.plan.variant;
    }
    return true;
}

static bool outline_plan(Bench *bench, Plan plan, Outline *outline, Error *error) {
    const Rig *rig = (Rig *)bench;
    plan_override(rig->arena, &plan, &rig->fixed);
    return draw_outline(rig, &plan, outline, error) && (!plan.profile || stand_alone(rig, plan, outline, error));
}

typedef struct Workshop {
    Rig *rig;
    CandidateList candidates;
    Error *errors; // For each.
    atomic_uint next;
} Workshop;

// A compiler can be killed like any other process. Ctrl-C reaches it too.
static void compile(Rig *rig, Candidate *candidate, Error *error) {
    for (uint32_t attempt = 0; attempt < ATTEMPTS_MAX && !is_interrupted(&rig->bench); attempt++) {
        Job *job = rig_plan_job(rig, &candidate->outline.plan, error);
        if (job && job_compile(job, error)) {
            candidate->job = job;
            return;
        }
        bool ours = job && !job->uncompilable;
        job_free(job);
        if (ours && attempt + 1 < ATTEMPTS_MAX) continue;
        candidate->fault = ours ? FAULT_FLAWED : FAULT_FAILED;
        return;
    }
}

static void *compile_some(void *argument) {
    Workshop *workshop = argument;
    for (uint32_t i; (i = atomic_fetch_add(&workshop->next, 1)) < workshop->candidates.count;)
        compile(workshop->rig, workshop->candidates.items[i], &workshop->errors[i]);
    return NULL;
}

static void compile_in_parallel(Rig *rig, CandidateList candidates) {
    Arena arena = {0};
    Workshop workshop = {rig, candidates, ARENA_ARRAY(&arena, Error, candidates.count), 0};
    pthread_t *helpers = ARENA_ARRAY(&arena, pthread_t, candidates.count);
    uint32_t started = 0;
    Error ignored; // With fewer helpers, this thread does more.
    while (started + 1 < candidates.count && started + 1 < processor_count() &&
           thread_start(&helpers[started], compile_some, &workshop, &ignored))
        started++;
    compile_some(&workshop);
    while (started > 0) pthread_join(helpers[--started], NULL);
    for (uint32_t i = 0; i < candidates.count; i++) {
        Candidate *candidate = candidates.items[i];
        if (candidate->fault) candidate->reason = arena_string(rig->arena, text_of(workshop.errors[i].message));
        if (candidate->job) VECTOR_PUSH(rig->arena, &rig->ready, candidate);
    }
    arena_free(&arena);
}

static void release_all_but(Rig *rig, CandidateList wanted) {
    uint32_t kept = 0;
    FOR_EACH(each, rig->ready) {
        if (candidates_include(wanted, *each)) {
            rig->ready.items[kept++] = *each;
            continue;
        }
        job_free((*each)->job);
        (*each)->job = NULL;
    }
    rig->ready.count = kept;
}

static void compile_on_ranks(const Rig *rig, CandidateList candidates) {
    Arena arena = {0};
    VECTOR(Text) sources = {0};
    FOR_EACH(each, candidates) {
        Job *job = rig_plan_job(rig, &(*each)->outline.plan, &(Error){0});
        const Native *native = job ? native_generate(job->optimised, &(Error){0}) : NULL;
        Text source = native ? arena_text(&arena, native_source(native)) : (Text){0};
        if (native) VECTOR_PUSH(&arena, &sources, source);
        job_free(job);
    }
    shipments_share_compiles(rig->cluster, sources.items, sources.count);
    arena_free(&arena);
}

// The first with each text of C goes ahead, so that the others find it in the cache.
static void prepare(Bench *bench, CandidateList candidates) {
    Rig *rig = (Rig *)bench;
    release_all_but(rig, candidates);
    CandidateList leaders = {0}, followers = {0};
    FOR_EACH(each, candidates) {
        CandidateList *list = &leaders;
        FOR_EACH(leader, leaders) {
            if ((*leader)->outline.code == (*each)->outline.code) list = &followers;
        }
        if (!(*each)->job && !(*each)->fault) VECTOR_PUSH(rig->arena, list, *each);
    }
    if (rig->cluster && !rig->cluster->broken) compile_on_ranks(rig, leaders);
    compile_in_parallel(rig, leaders);
    compile_in_parallel(rig, followers);
    malloc_trim(0); // Or a trial could grow unseen into pages that are free but still resident.
}

typedef struct Order {
    const Job *job;
    Course course;
    uint32_t room; // For measurements.
} Order;

typedef struct Findings {
    Trial trial;
    Health health;
    uint32_t busiest; // The rank whose host had that load.
    Error error;
    uint32_t count;
    Measurement measurements[];
} Findings;

static void run_here(const Order *order, Findings *findings) {
    Watch watch = health_watch();
    trial_run(order->job, &order->course, &findings->trial, &findings->error);
    findings->health = health_since(watch);
}

// A rank's peak of memory never falls, so only what a trial adds to it shows.
static void run_on_ranks(const Order *order, Findings *findings) {
    Cluster *cluster = order->job->cluster;
    Pulse before = {0}, after = {0};
    if (cluster_probe(cluster, &before, &findings->busiest, &findings->error))
        trial_run(order->job, &order->course, &findings->trial, &findings->error);
    if (cluster->broken || !cluster_probe(cluster, &after, &findings->busiest, &findings->error)) {
        findings->trial = (Trial){.outcome = OUTCOME_KILLED};
        return;
    }
    findings->health = after.health;
    findings->trial.processor_seconds = after.processor_seconds;
    findings->trial.memory = after.memory - before.memory;
}

static void run_in_child(void *data, void *result) {
    Order *order = data;
    Findings *findings = result;
    Arena arena = {0};
    Tally tally = job_tally(order->job, &arena);
    order->course.tally = &tally;
    order->course.interrupt = NULL; // The parent sees to that.
    (order->job->cluster ? run_on_ranks : run_here)(order, findings);
    const Profile *profile = job_profile(order->job, &tally, &arena);
    for (; findings->count < profile->count && findings->count < order->room; findings->count++)
        findings->measurements[findings->count] = profile->items[findings->count];
    arena_free(&arena);
}

// A machine that stays changed for all of a trial's attempts is taken as it now is, so that tuning can go on.
static const char *check_health(Rig *rig, Health present) {
    if (!rig->has_record && present.load > rig->health.load) rig->health.load = present.load;
    const char *complaint = rig->has_record ? health_complaint(rig->health, present) : NULL;
    rig->disturbances = complaint ? rig->disturbances + 1 : 0;
    if (rig->disturbances == ATTEMPTS_MAX) {
        rig->health = present;
        rig->disturbances = 0;
    }
    return complaint;
}

static Trial take_findings(Rig *rig, Candidate *candidate, const Findings *findings, Error *error) {
    Trial trial = findings->trial;
    *error = findings->error;
    bool timed = trial.outcome != OUTCOME_FAILED && trial.outcome != OUTCOME_KILLED;
    const char *complaint = timed ? check_health(rig, findings->health) : NULL;
    if (complaint) {
        error_format(error, "%s", complaint);
        if (rig->cluster && findings->health.load > 0)
            error_format(error, "%s, most of all at %s", complaint, cluster_name_rank(rig->cluster, findings->busiest));
        trial.outcome = OUTCOME_DISTURBED;
    }
    if (trial.outcome != OUTCOME_DONE && (trial.outcome != OUTCOME_CUT_SHORT || candidate->profile)) return trial;
    Profile profile = {arena_copy(rig->arena, findings->measurements, findings->count * sizeof(Measurement)),
                       findings->count};
    candidate->profile = arena_copy(rig->arena, &profile, sizeof profile);
    return trial;
}

static bool revive_cluster(Rig *rig) {
    while (rig->cluster->broken && !rig->abandoned) {
        rig->abandoned = rig->fruitless++ == RESTARTS_MAX;
        rig->restarts += !rig->abandoned;
        if (!rig->abandoned) cluster_start(rig->cluster, &rig->grievance);
    }
    return !rig->abandoned;
}

// A child that did not end well may have left the ranks in the middle of anything. What is the plan's own fault, or
// that of others' work on a host, is not held against them.
static void note_outcome(Rig *rig, Outcome outcome, const Error *error) {
    if (outcome != OUTCOME_KILLED) rig->fruitless = 0;
    if (outcome <= OUTCOME_CUT_SHORT || outcome == OUTCOME_DISTURBED || outcome == OUTCOME_FAILED) return;
    rig->cluster->broken = true;
    rig->grievance = *error;
}

static Trial measure(Bench *bench, Candidate *candidate, Error *error) {
    Rig *rig = (Rig *)bench;
    if (rig->cluster && !revive_cluster(rig)) return (Trial){.outcome = OUTCOME_INTERRUPTED};
    const Job *job = candidate->job;
    Order order = {job, rig->course, job->program->operators.count + job_graph(job)->operators.count};
    if (candidate == rig->patient) order.course.cutoff = 0;
    Errand errand = {.run = run_in_child,
                     .data = &order,
                     .result_size = sizeof(Findings) + order.room * sizeof(Measurement),
                     .microseconds = rig->time_limit,
                     .bytes = rig->health.memory ? rig->health.memory / 4 * 3 : MEMORY_UNKNOWN,
                     .interrupt = rig->course.interrupt};
    Findings *findings = memory_zeroed(1, errand.result_size);
    Trial trial = {.outcome = child_run(&errand, findings, error)};
    if (trial.outcome == OUTCOME_DONE) trial = take_findings(rig, candidate, findings, error);
    if (rig->cluster) note_outcome(rig, trial.outcome, error);
    free(findings);
    return trial;
}

Rig rig_create(Arena *arena, const Recipe *recipe, Plan fixed, Interrupt *interrupt) {
    return (Rig){.bench = {processor_count(), outline_plan, prepare, measure, read_clock, is_interrupted},
                 .arena = arena,
                 .recipe = recipe,
                 .fixed = fixed,
                 .course.interrupt = interrupt,
                 .health = health_since(health_watch())};
}

void rig_use_cluster(Rig *rig, Cluster *cluster) {
    Pulse pulse = {0};
    rig->cluster = cluster;
    rig->bench.processors = cluster->hosts.processors;
    cluster_probe(cluster, &pulse, &(uint32_t){0}, &rig->grievance);
    rig->health = (Health){pulse.health.processors, pulse.health.memory, 0};
}

void rig_free(Rig *rig) {
    release_all_but(rig, (CandidateList){0});
    sample_free(rig->course.sample);
}
