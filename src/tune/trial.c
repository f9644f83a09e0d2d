#include "tune/trial.h"

#include "io/open.h"
#include "runtime/time_style.h"
#include "support/clock.h"

#include <stdlib.h>
#include <xxhash.h>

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
    Tally tally = {.queue_rows = ARENA_ARRAY(&arena, uint64_t, job_graph(job)->queues.count)};

    int64_t started = clock_microseconds();
    bool done = job_run(job, &outside, &tally, error);
    *trial = (Trial){.seconds = (double)(clock_microseconds() - started + 1) / 1e6, .rows_read = tally.rows_read};

    for (uint32_t i = 0; i < outside.output_count; i++) trial->digest = hasher_finish(outside.sinks[i], trial->digest);
    if (outside.rejects) trial->digest = hasher_finish(outside.rejects, trial->digest);
    arena_free(&arena);
    return done;
}
