// The worker pool. A thread takes the oldest block that can move and carries it as far as it can, so a block tends to
// stay in one cache; when no block can move it reads a new one, and when none is free it sleeps. The oldest block can
// always move once its stage is free, so the pool cannot deadlock. One lock guards the bookkeeping, and is never held
// during work.
#include "runtime/pipeline.h"

#include "runtime/thread.h"
#include "runtime/worker.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    // Blocks start small, for a prompt first result, and double for as long as what they give rise to stays small.
    FIRST_BLOCK_BYTES = 1 << 10,
    FOOTPRINT_BYTES_MIN = 4 << 20,
    FOOTPRINT_BLOCKS = 16,
    // Waking a thread takes about as long as the usual wait for a stage, so an idle one looks on for a while first.
    SPIN_MICROSECONDS = 60,
};

typedef struct Flight {
    Load load;
    uint64_t number;
    size_t bytes;      // Asked of the feed.
    uint32_t position; // Its next stage; after the last comes the commit.
    bool claimed;
} Flight;

typedef struct Station {
    StageState state;
    bool busy;
    uint64_t next_number; // Of an ordered stage.
    uint32_t *lane_loads; // Of a deal: the blocks in each lane.
} Station;

typedef enum Phase { PHASE_STARTING, PHASE_READING, PHASE_DRAINING, PHASE_ENDED } Phase;

typedef struct Pool {
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Feed *feed;
    Commit *commit;
    Error *error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    uint32_t sleepers;
    bool spins;

    Station *stations;
    Flight *flights; // Block n is at n modulo their count.
    uint32_t flight_count;
    uint64_t committed, admitted;
    uint64_t last_wanted; // A block that failed: later ones are left where they are.
    Phase phase;
    bool reading, waiting, done, failed;
    size_t block_bytes;
    Error feed_error; // Reported after the blocks before it.
    bool feed_failed;
} Pool;

typedef struct Thread {
    Pool *pool;
    pthread_t handle;
    Worker worker;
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

static void await_change(Pool *pool) {
    unsigned seen = atomic_load_explicit(&pool->changes, memory_order_relaxed);
    if (pool->spins) {
        pthread_mutex_unlock(&pool->lock);
        int64_t until = clock_microseconds() + SPIN_MICROSECONDS;
        while (atomic_load_explicit(&pool->changes, memory_order_relaxed) == seen && clock_microseconds() < until) {
        }
        pthread_mutex_lock(&pool->lock);
    }
    if (atomic_load_explicit(&pool->changes, memory_order_relaxed) != seen) return;
    pool->sleepers++;
    pthread_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
}

static bool can_move(const Pool *pool, const Flight *flight) {
    if (flight->claimed || flight->number > pool->last_wanted) return false;
    if (flight->position == pool->pipeline->stages.count) return flight->number == pool->committed;
    const Station *station = &pool->stations[flight->position];
    switch (pool->pipeline->stages.items[flight->position].access) {
    case ACCESS_ORDERED: return station->next_number == flight->number;
    case ACCESS_EXCLUSIVE: return !station->busy;
    default: return true;
    }
}

static Flight *oldest_movable(const Pool *pool) {
    for (uint64_t number = pool->committed; number < pool->admitted; number++)
        if (can_move(pool, &pool->flights[number % pool->flight_count]))
            return &pool->flights[number % pool->flight_count];
    return NULL;
}

// Whether the clock must go on after the input is known only once every block has passed every operator.
static bool can_admit(const Pool *pool) {
    if (pool->reading || pool->phase == PHASE_ENDED || pool->last_wanted != UINT64_MAX) return false;
    if (pool->phase == PHASE_DRAINING) return pool->committed == pool->admitted;
    return pool->admitted - pool->committed < pool->flight_count;
}

// Call on taking a piece of work: if there is more, another thread should look.
static void unlock_and_share(Pool *pool) {
    if (oldest_movable(pool) || can_admit(pool)) announce(pool);
    pthread_mutex_unlock(&pool->lock);
}

static uint32_t choose_lane(const Pool *pool, const Stage *stage, const Station *station, uint64_t number) {
    uint32_t first = (uint32_t)(number % stage->lane_count), best = first;
    for (uint32_t i = 1; pool->pipeline->balanced && i < stage->lane_count; i++) {
        uint32_t lane = (first + i) % stage->lane_count;
        if (station->lane_loads[lane] < station->lane_loads[best]) best = lane;
    }
    return best;
}

static void step_on(const Pool *pool, Flight *flight) {
    const Stage *stages = pool->pipeline->stages.items;
    do {
        flight->position++;
    } while (flight->position < pool->pipeline->stages.count && stages[flight->position].deal != NO_INDEX &&
             flight->load.lanes[stages[flight->position].deal] != stages[flight->position].lane);
}

static void pass_stage(Pool *pool, Worker *worker, Flight *flight) {
    const Stage *stage = &pool->pipeline->stages.items[flight->position];
    Station *station = &pool->stations[flight->position];
    if (stage->kind == STAGE_DEAL) {
        uint32_t lane = flight->load.lanes[flight->position] = choose_lane(pool, stage, station, flight->number);
        station->lane_loads[lane]++;
    }
    bool laborious = stage->kind == STAGE_KERNEL || stage->kind == STAGE_GATHER;
    flight->claimed = station->busy = true;
    if (laborious) unlock_and_share(pool);
    worker_run_stage(worker, stage, &station->state, &flight->load);
    if (laborious) pthread_mutex_lock(&pool->lock);
    flight->claimed = station->busy = false;
    station->next_number++;
    if (stage->ends_lane) pool->stations[stage->deal].lane_loads[stage->lane]--;
    if (flight->load.block.failure.tick != TICK_NONE && flight->number < pool->last_wanted)
        pool->last_wanted = flight->number;
    step_on(pool, flight);
}

// Empties the load, and returns the bytes that its block gave rise to.
static size_t unload(const Pool *pool, Load *load) {
    const Surroundings *surroundings = pool->surroundings;
    size_t footprint = arena_used(&load->block.arena);
    for (uint32_t i = 0; i < surroundings->output_count; i++) footprint += load->block.pages[i].text.length;
    for (uint32_t i = 0; i < pool->pipeline->batch_count; i++) {
        footprint += load->batches[i].items.length;
        load->batches[i].items.length = load->batches[i].rows = 0;
    }
    block_reset(&load->block, surroundings->input_count, surroundings->output_count);
    load->waiting = false;
    return footprint;
}

// The next size follows from the finished block's own, since those behind it in flight have not yet shown theirs.
static void resize_blocks(Pool *pool, size_t bytes, size_t footprint) {
    size_t largest = pool->pipeline->request.bytes;
    size_t limit = largest * FOOTPRINT_BLOCKS > FOOTPRINT_BYTES_MIN ? largest * FOOTPRINT_BLOCKS : FOOTPRINT_BYTES_MIN;
    if (footprint > limit) bytes = bytes / 2 + 1;
    if (footprint < limit / 2) bytes *= 2;
    pool->block_bytes = bytes < largest ? bytes : largest;
}

static void commit(Pool *pool, Flight *flight) {
    flight->claimed = true;
    unlock_and_share(pool);
    BlockKind kind = flight->load.block.kind;
    bool waiting = flight->load.waiting, written = commit_block(pool->commit, &flight->load.block, pool->error);
    size_t footprint = unload(pool, &flight->load);
    pthread_mutex_lock(&pool->lock);
    pool->committed++;
    pool->waiting = waiting;
    if (kind == BLOCK_ROWS) resize_blocks(pool, flight->bytes, footprint);
    if (!written || kind == BLOCK_END) finish(pool, !written);
}

// Fills the block, and returns whether there is one. Only the reading thread touches the phase's successor.
static bool fill(Pool *pool, Phase *phase, FeedRequest request, bool waiting, Block *block) {
    if (*phase == PHASE_READING) {
        FeedStatus status = feed_next(pool->feed, request, block, &pool->feed_error);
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

static Flight *admit(Pool *pool) {
    if (pool->feed_failed) {
        *pool->error = pool->feed_error;
        finish(pool, true);
        return NULL;
    }
    Flight *flight = &pool->flights[pool->admitted % pool->flight_count];
    FeedRequest request = pool->pipeline->request;
    request.bytes = flight->bytes = pool->block_bytes;
    Phase phase = pool->phase;
    bool waiting = pool->waiting;
    pool->reading = true;
    unlock_and_share(pool);
    bool filled = fill(pool, &phase, request, waiting, &flight->load.block);
    pthread_mutex_lock(&pool->lock);
    pool->reading = false;
    pool->phase = phase;
    if (!filled) return NULL;
    flight->number = pool->admitted++;
    flight->position = 0;
    flight->claimed = false;
    return flight;
}

static void *work(void *argument) {
    Thread *thread = argument;
    Pool *pool = thread->pool;
    Flight *flight = NULL;
    pthread_mutex_lock(&pool->lock);
    while (!pool->done) {
        if (!flight || !can_move(pool, flight)) flight = oldest_movable(pool);
        if (flight && flight->position < pool->pipeline->stages.count) {
            pass_stage(pool, &thread->worker, flight);
        } else if (flight) {
            commit(pool, flight);
            flight = NULL;
        } else if (can_admit(pool)) {
            flight = admit(pool);
        } else {
            await_change(pool);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void pool_equip(Pool *pool) {
    const Pipeline *pipeline = pool->pipeline;
    pool->stations = memory_zeroed(pipeline->stages.count, sizeof(Station));
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const Stage *stage = &pipeline->stages.items[i];
        pool->stations[i].lane_loads = memory_zeroed(stage->lane_count, sizeof(uint32_t));
        if (stage->state_type) pool->stations[i].state.value = memory_zeroed(1, stage->state_type->size);
    }
    pool->flights = memory_zeroed(pool->flight_count, sizeof(Flight));
    for (Flight *flight = pool->flights; flight < pool->flights + pool->flight_count; flight++) {
        block_initialize(&flight->load.block, pool->surroundings->input_count, pool->surroundings->output_count);
        flight->load.batches = memory_zeroed(pipeline->batch_count, sizeof(Batch));
        flight->load.lanes = memory_zeroed(pipeline->stages.count, sizeof(uint32_t));
    }
}

static void pool_free(Pool *pool) {
    for (Station *station = pool->stations; station < pool->stations + pool->pipeline->stages.count; station++) {
        free(station->lane_loads);
        free(station->state.value);
        arena_free(&station->state.arena);
    }
    for (Flight *flight = pool->flights; flight < pool->flights + pool->flight_count; flight++) {
        block_free(&flight->load.block, pool->surroundings->input_count, pool->surroundings->output_count);
        for (uint32_t i = 0; i < pool->pipeline->batch_count; i++) buffer_free(&flight->load.batches[i].items);
        free(flight->load.batches);
        free(flight->load.lanes);
    }
    free(pool->stations);
    free(pool->flights);
    commit_free(pool->commit);
    feed_free(pool->feed);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

// Fewer threads than the plan asks for give the same output, so only failing to start the first is an error.
static bool run_threads(Pool *pool, Foreign *const *foreigns, Tally *tally) {
    const Pipeline *pipeline = pool->pipeline;
    Thread *threads = memory_zeroed(pipeline->threads, sizeof(Thread));
    uint32_t started = 0;
    Error refusal;
    for (Thread *thread = threads; started < pipeline->threads; thread++, started++) {
        thread->pool = pool;
        thread->worker = (Worker){.pipeline = pipeline, .surroundings = pool->surroundings, .foreigns = foreigns};
        thread->worker.queue_rows = memory_zeroed(pipeline->queue_count, sizeof(uint64_t));
        if (thread_start(&thread->handle, work, thread, &refusal)) continue;
        worker_free(&thread->worker);
        break;
    }
    for (Thread *thread = threads; thread < threads + started; thread++) {
        pthread_join(thread->handle, NULL);
        for (uint32_t i = 0; i < pipeline->queue_count; i++) tally->queue_rows[i] += thread->worker.queue_rows[i];
        tally->rows_left += thread->worker.turn.context.rows_left;
        worker_free(&thread->worker);
    }
    free(threads);
    return started ? !pool->failed : FAIL(pool->error, "%s", refusal.message);
}

bool pipeline_run(const Pipeline *pipeline, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                  Error *error) {
    Pool pool = {
        .pipeline = pipeline,
        .surroundings = surroundings,
        .feed = feed_create(surroundings->sources, surroundings->input_count, surroundings->interrupt),
        .commit = commit_create(surroundings, tally),
        .error = error,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .spins = pipeline->threads <= processor_count(),
        // Enough that each thread can leave a block waiting at a stage and go on with another.
        .flight_count = pipeline->threads == 1 ? 1 : 2 * pipeline->threads + 2,
        .last_wanted = UINT64_MAX,
        .block_bytes = pipeline->request.bytes < FIRST_BLOCK_BYTES ? pipeline->request.bytes : FIRST_BLOCK_BYTES,
    };
    pool_equip(&pool);
    bool succeeded = run_threads(&pool, foreigns, tally);
    pool_free(&pool);
    return succeeded;
}
