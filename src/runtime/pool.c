// The worker pool. Each thread moves blocks through the stages as traffic.h directs; when no block can move it reads
// a new one, and when none is free it sleeps. The oldest block can always move once its stage is free, so the pool
// cannot deadlock. One lock guards the bookkeeping, and is never held during work.
#include "runtime/pipeline.h"

#include "runtime/admission.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/gauges.h"
#include "runtime/memory_limit.h"
#include "runtime/thread.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    // Waking a thread takes about as long as the usual wait for a stage, so an idle one looks on for a while first.
    SPIN_MICROSECONDS = 60,
};

typedef struct Pool {
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Admission admission;
    Checkpoints *checkpoints; // Or NULL.
    Runway runway;
    Error *error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    uint32_t sleepers;
    bool spins;

    Traffic traffic;
    bool done, failed;
    bool quiet;     // The latest block had no rows, so one thread is enough.
    bool overgrown; // The state has passed the memory limit.
} Pool;

typedef struct Thread {
    Pool *pool;
    pthread_t handle;
    Worker worker;
    Stopwatch stopwatch;
} Thread;

static void announce(Pool *pool) {
    atomic_fetch_add_explicit(&pool->changes, 1, memory_order_relaxed);
    if (pool->sleepers) pthread_cond_signal(&pool->changed);
}

static void finish(Pool *pool, bool failed) {
    pool->done = true;
    pool->failed = failed;
    feed_cancel(pool->admission.feed);
    announce(pool);
    pthread_cond_broadcast(&pool->changed);
}

// Returns whether anything changed.
static bool watch_for_change(Thread *thread) {
    Pool *pool = thread->pool;
    if (!pool->spins || pool->quiet) return false;
    unsigned seen = atomic_load_explicit(&pool->changes, memory_order_relaxed);
    pthread_mutex_unlock(&pool->lock);
    int64_t until = clock_microseconds() + SPIN_MICROSECONDS;
    while (atomic_load_explicit(&pool->changes, memory_order_relaxed) == seen && clock_microseconds() < until) {
    }
    stopwatch_lap(&thread->stopwatch);
    pthread_mutex_lock(&pool->lock);
    return atomic_load_explicit(&pool->changes, memory_order_relaxed) != seen;
}

static void sleep_until_change(Thread *thread) {
    Pool *pool = thread->pool;
    pool->sleepers++;
    pthread_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
    stopwatch_lap_after_wait(&thread->stopwatch);
}

static bool can_admit(const Pool *pool) { return admission_is_ready(&pool->admission, &pool->traffic); }

// Call on taking a piece of work: if there is more, another thread should look.
static void unlock_and_share(Pool *pool) {
    if (traffic_any_move(&pool->traffic) || (can_admit(pool) && !pool->quiet)) announce(pool);
    pthread_mutex_unlock(&pool->lock);
}

static void pass_stage(Thread *thread, Flight *flight) {
    Pool *pool = thread->pool;
    Worker *worker = &thread->worker;
    const Stage *stage = &pool->pipeline->stages.items[flight->position];
    StageState *state = traffic_enter(&pool->traffic, flight, worker);
    bool laborious = stage->kind != STAGE_DEAL && stage->kind != STAGE_REJOIN;
    size_t held = arena_used(&state->arena);
    if (laborious) unlock_and_share(pool);
    worker_run_stage(worker, stage, state, &flight->load);
    if (pool->checkpoints && stage->access == ACCESS_ORDERED) checkpoints_visit(pool->checkpoints, worker, state);
    if (laborious) {
        flight->usages[stage->group].nanoseconds += stopwatch_lap(&thread->stopwatch);
        flight->usages[stage->group].state_bytes += arena_used(&state->arena) - held;
        pthread_mutex_lock(&pool->lock);
    }
    traffic_leave(&pool->traffic, flight);
}

static void commit(Thread *thread, Flight *flight) {
    Pool *pool = thread->pool;
    const Runway *runway = &pool->runway;
    flight->claimed = true;
    unlock_and_share(pool);
    Landing landing = runway_land(runway, flight, &thread->stopwatch, pool->error);
    bool overgrown = landing.written && landing.kind != BLOCK_END &&
                     memory_is_exceeded(pool->surroundings->memory_limit, runway->usages, pool->pipeline->group_count);
    pthread_mutex_lock(&pool->lock);
    traffic_retire(&pool->traffic, flight);
    traffic_review_places(&pool->traffic, runway->usages, runway->tally->queue_rows);
    gauges_note_oldest(pool->surroundings->gauges, traffic_oldest(&pool->traffic));
    admission_note_landing(&pool->admission, flight, &landing);
    pool->overgrown = overgrown;
    if (!landing.written || overgrown || landing.kind == BLOCK_END) finish(pool, !landing.written || overgrown);
}

static Flight *admit(Thread *thread) {
    Pool *pool = thread->pool;
    const Worker *worker = &thread->worker;
    if (pool->admission.failed) {
        *pool->error = pool->admission.fault;
        finish(pool, true);
        return NULL;
    }
    Flight *flight = traffic_spare(&pool->traffic, worker);
    Draught draught = admission_begin(&pool->admission);
    unlock_and_share(pool);
    bool filled = admission_fill(&pool->admission, &draught, flight, &thread->stopwatch);
    pthread_mutex_lock(&pool->lock);
    if (filled) traffic_admit(&pool->traffic, flight, worker);
    admission_end(&pool->admission, draught, filled ? flight : NULL);
    if (!filled) return NULL;
    pool->quiet = block_largest_chunk(&flight->load.block, pool->surroundings->input_count) == 0;
    if (traffic_oldest(&pool->traffic) == &flight->load.block)
        gauges_note_oldest(pool->surroundings->gauges, &flight->load.block);
    return flight;
}

static void *work(void *argument) {
    Thread *thread = argument;
    Pool *pool = thread->pool;
    Worker *worker = &thread->worker;
    Flight *flight = NULL;
    thread->stopwatch = stopwatch_start();
    pthread_mutex_lock(&pool->lock);
    while (!pool->done) {
        flight = traffic_own_move(&pool->traffic, worker, flight);
        if (!flight && can_admit(pool)) {
            flight = admit(thread);
            continue;
        }
        if (!flight) flight = traffic_loose_move(&pool->traffic);
        if (!flight && watch_for_change(thread)) continue;
        // A stage's keeper may itself be waiting for input, so in the end anyone takes its work.
        if (!flight) flight = traffic_any_move(&pool->traffic);
        if (flight && flight->position < pool->pipeline->stages.count) {
            pass_stage(thread, flight);
        } else if (flight) {
            commit(thread, flight);
            flight = NULL;
        } else if (!pool->done && !can_admit(pool)) {
            sleep_until_change(thread);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void pool_free(Pool *pool) {
    traffic_free(&pool->traffic);
    runway_free(&pool->runway);
    admission_free(&pool->admission);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

// Fewer threads than the plan asks for give the same output, so only failing to start the first is an error.
static bool run_threads(Pool *pool, Foreign *const *foreigns, Tally *tally) {
    const Pipeline *pipeline = pool->pipeline;
    Thread *threads = memory_zeroed(pipeline->threads, sizeof(Thread));
    uint32_t started = 0;
    uint64_t rows_left = 0;
    Error refusal;
    for (Thread *thread = threads; started < pipeline->threads; thread++, started++) {
        thread->pool = pool;
        thread->worker = (Worker){.number = started,
                                  .pipeline = pipeline,
                                  .surroundings = pool->surroundings,
                                  .foreigns = foreigns,
                                  .stage_values = pool->traffic.values};
        if (thread_start(&thread->handle, work, thread, &refusal)) continue;
        worker_free(&thread->worker);
        break;
    }
    for (Thread *thread = threads; thread < threads + started; thread++) {
        pthread_join(thread->handle, NULL);
        rows_left += thread->worker.turn.context.rows_left;
        worker_free(&thread->worker);
    }
    free(threads);
    tally->rows_left += rows_left;
    return started ? !pool->failed : FAIL(pool->error, "%s", refusal.message);
}

bool pipeline_run(const Pipeline *pipeline, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                  Error *error) {
    Pool pool = {
        .pipeline = pipeline,
        .surroundings = surroundings,
        .checkpoints = surroundings->checkpoints,
        .runway = runway_start(pipeline, surroundings, tally),
        .error = error,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .spins = pipeline->threads <= processor_count(),
    };
    admission_start(&pool.admission, &pool.runway);
    // Enough that each thread can leave blocks waiting at a stage and go on with another.
    traffic_start(&pool.traffic, pipeline, surroundings, pipeline->threads == 1 ? 1 : 2 * pipeline->threads + 4);
    bool succeeded = run_threads(&pool, foreigns, tally);
    if (pool.overgrown) fail_on_largest_state(&pool.traffic, error);
    pool_free(&pool);
    return succeeded;
}
