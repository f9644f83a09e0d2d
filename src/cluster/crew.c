#include "cluster/crew.h"

#include "cluster/passage.h"
#include "cluster/shared_file.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/memory_limit.h"
#include "runtime/stopwatch.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct Hand {
    Crew *crew;
    pthread_t handle;
    Worker worker;
    Stopwatch stopwatch;
    Buffer letter;
    Load spare; // Empty. If `warm`, its memory is that of the block that this thread reported last.
    bool warm;
} Hand;

struct Crew {
    Post *post;
    const Cargo *cargo;
    Mirror *mirror;
    Arena arena;
    Exchange exchange;
    Passage *passages; // For each flight.
    Usage *usages;     // For each fused group, of the blocks reported.
    Hand *hands;
    uint32_t hand_count;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Traffic traffic;
    Parcel *unclaimed; // Their tickets have not come.
    uint32_t sleepers, working;
    bool done;
};

static Passage *passage_of(const Crew *crew, const Flight *flight) {
    return &crew->passages[flight - crew->traffic.flights];
}

static void give_up(Crew *crew, const char *reason) {
    crew->post->send(crew->post, (Message){MESSAGE_FAULT, crew->post->leader, text_of(reason)});
}

static bool read_chunks(const Stop *stop, Block *block, Error *error) {
    FOR_EACH(input, stop->inputs) {
        Chunk *chunk = &block->chunks[*input];
        if (!chunk->extent.unread) continue;
        bool read =
            shared_file_read(chunk->extent.descriptor, chunk->extent.offset, &chunk->bytes, chunk->part->label, error);
        close(chunk->extent.descriptor);
        chunk->extent.unread = false;
        if (!read) return false;
    }
    return true;
}

// Only the first of a table's copies is saved.
static void visit_checkpoints(Hand *hand, const Stop *stop, StageState *state) {
    Checkpoints *checkpoints = hand->worker.surroundings->checkpoints;
    if (checkpoints && hand->worker.stage->access == ACCESS_ORDERED &&
        (stop->home == hand->crew->post->rank || hand->worker.load->block.kind == BLOCK_START))
        checkpoints_visit(checkpoints, &hand->worker, state);
}

// Tickets queue up, so a flight's own memory has long left the cache when its turn comes.
static void exchange_memory(const Cargo *cargo, Load *load, Load *spare) {
    Load own = *load;
    load->block.arena = spare->block.arena;
    load->batches = spare->batches;
    spare->block.arena = own.block.arena;
    spare->batches = own.batches;
    for (uint32_t i = 0; i < cargo->inputs.count; i++) {
        Buffer *bytes = &load->block.chunks[i].bytes, former = *bytes;
        if (former.length && !load->block.chunks[i].extent.unread) continue;
        *bytes = spare->block.chunks[i].bytes;
        spare->block.chunks[i].bytes = (Buffer){former.bytes, 0, former.capacity};
        if (former.length) buffer_reserve(bytes, former.length);
        bytes->length = former.length;
    }
}

static bool run_stage(Hand *hand, Flight *flight, StageState *state, Parcel *parcels, Error *error) {
    const Crew *crew = hand->crew;
    const Stage *stage = &crew->cargo->pipeline.stages.items[flight->position];
    const Stop *stop = &crew->exchange.route.stops[flight->position];
    Effort *effort = &passage_of(crew, flight)->effort;
    size_t held = arena_used(&state->arena);
    int64_t began = hand->stopwatch.now;
    if (!parcels_open(&crew->exchange, parcels, &flight->load, error) || !read_chunks(stop, &flight->load.block, error))
        return false;
    worker_run_stage(&hand->worker, stage, state, &flight->load);
    visit_checkpoints(hand, stop, state);
    FOR_EACH(batch, stop->writes)
        if (!passage_send(passage_of(crew, flight), &crew->exchange, &flight->load, *batch, &hand->letter, error))
            return false;
    flight->usages[stage->group].nanoseconds += stopwatch_lap(&hand->stopwatch);
    flight->usages[stage->group].state_bytes += arena_used(&state->arena) - held;
    effort->busy += hand->stopwatch.now - began;
    if (stage->deal != NO_INDEX) effort->lanes_busy += hand->stopwatch.now - began;
    effort->rows_left += hand->worker.turn.context.rows_left;
    hand->worker.turn.context.rows_left = 0;
    return true;
}

static void unlock_and_share(Crew *crew) {
    if (crew->sleepers && traffic_any_move(&crew->traffic)) pthread_cond_signal(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

static void pass_stage(Hand *hand, Flight *flight) {
    Crew *crew = hand->crew;
    StageState *state = traffic_enter(&crew->traffic, flight, &hand->worker);
    Parcel *parcels = passage_of(crew, flight)->arrived;
    passage_of(crew, flight)->arrived = NULL;
    crew->working++;
    unlock_and_share(crew);
    if (!passage_of(crew, flight)->begun && hand->warm) {
        exchange_memory(crew->cargo, &flight->load, &hand->spare);
        hand->warm = false;
    }
    passage_of(crew, flight)->begun = true;
    Error error;
    bool ran = run_stage(hand, flight, state, parcels, &error);
    pthread_mutex_lock(&crew->lock);
    if (--crew->working == 0 && crew->done) pthread_cond_broadcast(&crew->changed);
    if (ran)
        traffic_leave(&crew->traffic, flight);
    else
        give_up(crew, error.message);
}

static bool is_overgrown(Crew *crew, const Flight *flight) {
    uint32_t count = crew->cargo->pipeline.group_count;
    if (!crew->cargo->memory_limit || flight->load.block.kind == BLOCK_END) return false;
    for (uint32_t i = 0; i < count; i++) crew->usages[i].state_bytes += flight->usages[i].state_bytes;
    return memory_is_exceeded(crew->cargo->memory_limit, crew->usages, count);
}

static void stop_overgrown(Crew *crew) {
    Error error;
    crew->done = true;
    while (crew->working) pthread_cond_wait(&crew->changed, &crew->lock);
    fail_on_largest_state(&crew->traffic, &error);
    give_up(crew, error.message);
}

// The flight is free before the leader can hear of it, and so before the ticket that takes its place.
static void report(Hand *hand, Flight *flight) {
    Crew *crew = hand->crew;
    Passage *passage = passage_of(crew, flight);
    const Traffic *traffic = &crew->traffic;
    flight->claimed = true;
    unlock_and_share(crew);
    bool overgrown = is_overgrown(crew, flight);
    passage->effort.footprint = load_footprint(&flight->load, traffic->pipeline, traffic->surroundings);
    hand->letter.length = 0;
    put_count(&hand->letter, passage->block);
    report_put(traffic, flight, passage->effort, &hand->letter);
    load_empty(&flight->load, traffic->pipeline, traffic->surroundings);
    if (!hand->warm) exchange_memory(crew->cargo, &flight->load, &hand->spare);
    hand->warm = true;
    pthread_mutex_lock(&crew->lock);
    traffic_retire(&crew->traffic, flight);
    if (overgrown) {
        stop_overgrown(crew);
        return;
    }
    unlock_and_share(crew);
    crew->post->send(crew->post, (Message){MESSAGE_REPORT, crew->post->leader, buffer_text(&hand->letter)});
    pthread_mutex_lock(&crew->lock);
}

static void *work(void *argument) {
    Hand *hand = argument;
    Crew *crew = hand->crew;
    hand->stopwatch = stopwatch_start();
    pthread_mutex_lock(&crew->lock);
    while (!crew->done) {
        Flight *flight = traffic_any_move(&crew->traffic);
        if (flight) {
            (flight->position < crew->cargo->pipeline.stages.count ? pass_stage : report)(hand, flight);
            continue;
        }
        crew->sleepers++;
        pthread_cond_wait(&crew->changed, &crew->lock);
        crew->sleepers--;
        stopwatch_lap_after_wait(&hand->stopwatch);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void deliver(Crew *crew, Flight *flight, Parcel *parcel) {
    if (!passage_deliver(passage_of(crew, flight), flight, parcel)) give_up(crew, GARBLED);
}

static void claim_parcels(Crew *crew, Flight *flight) {
    for (Parcel **link = &crew->unclaimed, *parcel = NULL; (parcel = *link);) {
        if (parcel->block != passage_of(crew, flight)->block) {
            link = &parcel->next;
            continue;
        }
        *link = parcel->next;
        deliver(crew, flight, parcel);
    }
}

void crew_take_ticket(Crew *crew, Text body) {
    pthread_mutex_lock(&crew->lock);
    Flight *flight = traffic_spare(&crew->traffic, &crew->hands->worker);
    pthread_mutex_unlock(&crew->lock);
    Perusal perusal = {.rest = body, .broken = !flight};
    if (flight) {
        uint64_t block = peruse_count(&perusal);
        bool streaming = ticket_take(crew->cargo, crew->mirror, &perusal, &flight->load);
        passage_plan(passage_of(crew, flight), &crew->exchange, flight, block, streaming);
    }
    if (perusal.broken) {
        give_up(crew, GARBLED);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    traffic_admit(&crew->traffic, flight, &crew->hands->worker);
    claim_parcels(crew, flight);
    unlock_and_share(crew);
}

void crew_take_parcel(Crew *crew, Text body) {
    Parcel *parcel = parcel_receive(&crew->exchange, body);
    if (!parcel) return;
    pthread_mutex_lock(&crew->lock);
    Flight *flight = NULL;
    for (uint64_t number = crew->traffic.retired; !flight && number < crew->traffic.admitted; number++)
        if (passage_of(crew, traffic_flight(&crew->traffic, number))->block == parcel->block)
            flight = traffic_flight(&crew->traffic, number);
    if (flight) {
        deliver(crew, flight, parcel);
    } else {
        parcel->next = crew->unclaimed;
        crew->unclaimed = parcel;
    }
    unlock_and_share(crew);
}

bool crew_is_hungry(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    bool hungry = crew->sleepers > 0;
    pthread_mutex_unlock(&crew->lock);
    return hungry;
}

static void equip(Crew *crew) {
    const Pipeline *pipeline = &crew->cargo->pipeline;
    Arena *arena = &crew->arena;
    crew->usages = ARENA_ARRAY(arena, Usage, pipeline->group_count);
    crew->passages = ARENA_ARRAY(arena, Passage, crew->cargo->window);
    traffic_start(&crew->traffic, pipeline, &crew->mirror->surroundings, crew->cargo->window);
    for (uint32_t i = 0; i < crew->cargo->window; i++) {
        crew->traffic.flights[i].awaited = ARENA_ARRAY(arena, uint32_t, pipeline->stages.count + 1);
        crew->passages[i].needed_by = ARENA_ARRAY(arena, uint32_t, pipeline->batch_count);
    }
}

Crew *crew_start(Post *post, uint64_t run, const Cargo *cargo, Mirror *mirror, Foreign *const *foreigns,
                 uint32_t threads, Error *error) {
    Crew *crew = memory_zeroed(1, sizeof *crew);
    *crew = (Crew){post, cargo, mirror, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    crew->exchange = exchange_create(&crew->arena, post, run, cargo);
    equip(crew);
    crew->hands = ARENA_ARRAY(&crew->arena, Hand, threads);
    for (Hand *hand = crew->hands; crew->hand_count < threads; hand++, crew->hand_count++) {
        hand->crew = crew;
        hand->worker = (Worker){.number = crew->hand_count,
                                .pipeline = &cargo->pipeline,
                                .surroundings = &mirror->surroundings,
                                .foreigns = foreigns,
                                .stage_values = crew->traffic.values};
        load_initialize(&hand->spare, &cargo->pipeline, &mirror->surroundings);
        if (thread_start(&hand->handle, work, hand, error)) continue;
        load_free(&hand->spare, &cargo->pipeline, &mirror->surroundings);
        break;
    }
    if (crew->hand_count) return crew;
    crew_stop(crew);
    return NULL;
}

void crew_stop(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->done = true;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    for (Hand *hand = crew->hands; hand < crew->hands + crew->hand_count; hand++) {
        pthread_join(hand->handle, NULL);
        worker_free(&hand->worker);
        buffer_free(&hand->letter);
        load_free(&hand->spare, &crew->cargo->pipeline, &crew->mirror->surroundings);
    }
    for (uint32_t i = 0; i < crew->cargo->window; i++) {
        const Chunk *chunks = crew->traffic.flights[i].load.block.chunks;
        for (uint32_t input = 0; input < crew->cargo->inputs.count; input++)
            if (chunks[input].extent.unread) close(chunks[input].extent.descriptor);
        parcels_free(crew->passages[i].arrived);
    }
    parcels_free(crew->unclaimed);
    traffic_free(&crew->traffic);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
    arena_free(&crew->arena);
    free(crew);
}
