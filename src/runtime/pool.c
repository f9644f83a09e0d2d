// The worker pool. Each thread moves blocks through the stages as traffic.h directs; when no block can move it reads
// a new one, and when none is free it sleeps. The oldest block can always move once its stage is free, so the pool
// cannot deadlock. One lock guards the bookkeeping, and is never held during work.
#include "runtime/pipeline.h"

#include "runtime/checkpoint/checkpoints.h"
#include "runtime/gauges.h"
#include "runtime/landing.h"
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

typedef enum Phase { PHASE_STARTING, PHASE_READING, PHASE_DRAINING, PHASE_ENDED } Phase;

typedef struct Pool {
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Feed *feed;
    Checkpoints *checkpoints; // Or NULL.
    Runway runway;
    Error *error;
    bool live; // Some input is.

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    uint32_t sleepers;
    bool spins;

    Traffic traffic;
    Phase phase;
    bool reading, waiting, done, failed;
    bool quiet;     // The latest block had no rows, so one thread is enough.
    bool overgrown; // The state has passed the memory limit.
    Sizing sizing;
    size_t block_bytes;
    uint64_t first_telling; // Blocks before this one say nothing of how large the next should be.
    Error feed_error;       // Reported after the blocks before it.
    bool feed_failed;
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
    feed_cancel(pool->feed);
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

// Whether the clock must go on after the input is known only once every block has passed every operator.
static bool can_admit(const Pool *pool) {
    if (pool->reading || pool->phase == PHASE_ENDED) return false;
    return pool->phase == PHASE_DRAINING ? traffic_is_empty(&pool->traffic) : traffic_has_room(&pool->traffic);
}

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

// Rows that meet a table may give rise to far more than its own did.
static void start_small(Pool *pool) {
    pool->block_bytes = first_block_bytes(&pool->sizing);
    pool->first_telling = pool->traffic.admitted;
}

static void commit(Thread *thread, Flight *flight) {
    Pool *pool = thread->pool;
    const Runway *runway = &pool->runway;
    flight->claimed = true;
    unlock_and_share(pool);
    BlockKind kind = flight->load.block.kind;
    BlockCost cost;
    bool waiting = flight->load.waiting, written = runway_land(runway, flight, &thread->stopwatch, &cost, pool->error);
    bool overgrown = written && kind != BLOCK_END &&
                     memory_is_exceeded(pool->surroundings->memory_limit, runway->usages, pool->pipeline->group_count);
    pthread_mutex_lock(&pool->lock);
    traffic_retire(&pool->traffic, flight);
    traffic_review_places(&pool->traffic, runway->usages, runway->tally->queue_rows);
    gauges_note_oldest(pool->surroundings->gauges, traffic_oldest(&pool->traffic));
    pool->waiting = waiting;
    pool->overgrown = overgrown;
    if (kind == BLOCK_ROWS && flight->number >= pool->first_telling)
        pool->block_bytes = next_block_bytes(&pool->sizing, cost);
    if (!written || overgrown || kind == BLOCK_END) finish(pool, !written || overgrown);
}

// Fills the block, without the lock, and returns whether there is one.
static bool fill(Pool *pool, Phase *phase, FeedRequest request, bool waiting, Block *block) {
    if (*phase == PHASE_READING) {
        FeedStatus status = pool->checkpoints
                                ? checkpoints_feed(pool->checkpoints, pool->feed, request, block, &pool->feed_error)
                                : feed_next(pool->feed, request, block, &pool->feed_error);
        pool->feed_failed = status == FEED_FAILED;
        if (status != FEED_ROWS) *phase = PHASE_DRAINING;
        return status == FEED_ROWS;
    }
    if (*phase == PHASE_DRAINING && waiting) {
        feed_idle(pool->feed, block);
        return true;
    }
    block->kind = *phase == PHASE_STARTING ? BLOCK_START : BLOCK_END;
    block->clock = feed_clock(pool->feed);
    *phase = *phase == PHASE_STARTING ? PHASE_READING : PHASE_ENDED;
    return true;
}

static Flight *admit(Thread *thread) {
    Pool *pool = thread->pool;
    const Worker *worker = &thread->worker;
    if (pool->feed_failed) {
        *pool->error = pool->feed_error;
        finish(pool, true);
        return NULL;
    }
    Flight *flight = traffic_spare(&pool->traffic, worker);
    FeedRequest request = pool->pipeline->request;
    request.bytes = flight->bytes = pool->block_bytes;
    Phase phase = pool->phase;
    bool waiting = pool->waiting;
    pool->reading = true;
    unlock_and_share(pool);
    bool filled = fill(pool, &phase, request, waiting, &flight->load.block);
    flight->reading_nanoseconds = (pool->live ? stopwatch_lap_after_wait : stopwatch_lap)(&thread->stopwatch);
    flight->read_at = thread->stopwatch.now;
    pthread_mutex_lock(&pool->lock);
    pool->reading = false;
    pool->phase = phase;
    if (!filled) return NULL;
    traffic_admit(&pool->traffic, flight, worker);
    pool->quiet = block_largest_chunk(&flight->load.block, pool->surroundings->input_count) == 0;
    if (traffic_oldest(&pool->traffic) == &flight->load.block)
        gauges_note_oldest(pool->surroundings->gauges, &flight->load.block);
    if (flight->load.block.ends_early) start_small(pool);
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
    feed_free(pool->feed);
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

// A circuit does some work again for each block, so smaller ones need not be quicker.
static Sizing sizing_for(const Pipeline *pipeline, bool live) {
    enum { CIRCUIT_SHRINKING_MAX = 16 };
    Sizing sizing = {pipeline->request.bytes, 1, live ? LIVE_BLOCK_MILLISECONDS : FILE_BLOCK_MILLISECONDS};
    FOR_EACH(stage, pipeline->stages) {
        if (stage->kind == STAGE_OPEN) sizing.least = sizing.largest / (live ? CIRCUIT_SHRINKING_MAX : 1);
    }
    return sizing;
}

// After the threads have ended.
static void blame_largest_state(Pool *pool) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < pool->pipeline->stages.count; i++)
        if (arena_used(&traffic_state(&pool->traffic, i)->arena) >
            arena_used(&traffic_state(&pool->traffic, largest)->arena))
            largest = i;
    StageState *state = traffic_state(&pool->traffic, largest);
    fail_on_memory(pool->surroundings->memory_limit, largest_holder(&pool->pipeline->stages.items[largest], state),
                   arena_used(&state->arena), pool->error);
}

bool pipeline_run(const Pipeline *pipeline, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                  Error *error) {
    Pool pool = {
        .pipeline = pipeline,
        .surroundings = surroundings,
        .feed = feed_create(surroundings->sources, surroundings->input_count, surroundings->interrupt),
        .checkpoints = surroundings->checkpoints,
        .runway = runway_start(pipeline, surroundings, tally),
        .error = error,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .spins = pipeline->threads <= processor_count(),
    };
    for (uint32_t i = 0; i < surroundings->input_count; i++) pool.live |= surroundings->sources[i]->live;
    pool.sizing = sizing_for(pipeline, pool.live);
    start_small(&pool);
    if (pool.checkpoints) checkpoints_start(pool.checkpoints, pool.feed, pool.runway.commit);
    traffic_start(&pool.traffic, pipeline, surroundings);
    bool succeeded = run_threads(&pool, foreigns, tally);
    if (pool.overgrown) blame_largest_state(&pool);
    pool_free(&pool);
    return succeeded;
}
