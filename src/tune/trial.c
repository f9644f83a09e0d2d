#include "tune/trial.h"

#include "io/open.h"
#include "job/measure.h"
#include "runtime/time_style.h"
#include "support/clock.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <xxhash.h>

const char *outcome_name(Outcome outcome) {
    static const char *const names[] = {
        [OUTCOME_DONE] = "done",           [OUTCOME_CUT_SHORT] = "cut short",     [OUTCOME_INTERRUPTED] = "interrupted",
        [OUTCOME_DISTURBED] = "disturbed", [OUTCOME_KILLED] = "killed",           [OUTCOME_CRASHED] = "crashed",
        [OUTCOME_HUNG] = "hung",           [OUTCOME_TOO_LARGE] = "out of memory", [OUTCOME_FAILED] = "failed",
        [OUTCOME_DIFFERED] = "differed"};
    return names[outcome];
}

typedef struct Hasher {
    Sink sink;
    XXH3_state_t *state;
} Hasher;

static bool hash_output(Sink *sink, Text bytes, Error *error) {
    (void)error;
    XXH3_64bits_update(((Hasher *)sink)->state, bytes.bytes, bytes.length);
    return true;
}

static Sink *hasher_create(Arena *arena, const EndpointSettings *settings) {
    Hasher *hasher = ARENA_NEW(arena, Hasher);
    hasher->sink = (Sink){.settings = settings,
                          .encode = sink_encode,
                          .times = time_style_of(settings->timezone, settings->time_format),
                          .write = hash_output};
    hasher->state = XXH3_createState();
    if (!hasher->state) abort(); // Out of memory.
    XXH3_64bits_reset(hasher->state);
    return &hasher->sink;
}

// Frees the hasher, and folds its hash into the digest.
static uint64_t hasher_finish(Sink *sink, uint64_t digest) {
    XXH64_hash_t hash = XXH3_64bits_digest(((Hasher *)sink)->state);
    XXH3_freeState(((Hasher *)sink)->state);
    return XXH3_64bits_withSeed(&hash, sizeof hash, digest);
}

static uint64_t peak_memory(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss << 10;
}

static bool measure(const Job *job, const Course *course, const Surroundings *outside, Tally *tally, Trial *trial,
                    Error *error) {
    uint64_t memory = peak_memory();
    clock_t spent = clock();
    int64_t started = clock_microseconds();
    if (course->cutoff) sample_end_at(course->sample, started + course->cutoff);
    bool done = job_run(job, outside, tally, error);
    *trial = (Trial){.seconds = (double)(clock_microseconds() - started + 1) / 1e6,
                     .processor_seconds = (double)(clock() - spent + 1) / CLOCKS_PER_SEC,
                     .latency = (double)latencies_quantile(&tally->latencies, 0.99) / 1e6,
                     .memory = peak_memory() - memory,
                     .rows_read = tally->rows_read};
    trial->outcome = sample_ended_early(course->sample) ? OUTCOME_CUT_SHORT : done ? OUTCOME_DONE : OUTCOME_FAILED;
    trial->whole = trial->outcome == OUTCOME_DONE;
    return done;
}

bool trial_run(const Job *job, const Course *course, Trial *trial, Error *error) {
    static const EndpointSettings rejects = {.name = "rejects", .format = FORMAT_JSON_LINES};
    const Program *program = job->program;
    Arena arena = {0};
    Surroundings outside = {.sources = sample_replay(course->sample, course->length),
                            .sinks = ARENA_ARRAY(&arena, Sink *, program->outputs.count),
                            .input_count = program->inputs.count,
                            .output_count = program->outputs.count,
                            .rejects = course->skips_bad_rows ? hasher_create(&arena, &rejects) : NULL,
                            .interrupt = course->interrupt};
    for (uint32_t i = 0; i < outside.output_count; i++)
        outside.sinks[i] = hasher_create(&arena, &program->outputs.items[i].settings);
    Tally own = job_tally(job, &arena);
    bool done = measure(job, course, &outside, course->tally ? course->tally : &own, trial, error);
    for (uint32_t i = 0; i < outside.output_count; i++) trial->digest = hasher_finish(outside.sinks[i], trial->digest);
    if (outside.rejects) trial->digest = hasher_finish(outside.rejects, trial->digest);
    arena_free(&arena);
    return done;
}
