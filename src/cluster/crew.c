#include "cluster/crew.h"

#include "cluster/parcel.h"
#include "cluster/report.h"
#include "cluster/shared_file.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/memory_limit.h"
#include "runtime/stopwatch.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Parcel {
    struct Parcel *next;
    uint64_t block;
    uint32_t batch;
    size_t length;
    char bytes[];
} Parcel;

// A batch that another rank reads.
typedef struct Consignment {
    uint32_t batch, rank;
} Consignment;

// What a flight has here beside its own. It numbers only this rank's blocks.
typedef struct Passage {
    uint64_t block;      // The leader's number.
    uint32_t *needed_by; // For each batch that comes from elsewhere, the first stage here to read it; else NO_INDEX.
    VECTOR(Consignment) consignments;
    Parcel *arrived; // And not yet opened.
    Effort effort;
    bool begun;
} Passage;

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
    uint64_t run;
    const Cargo *cargo;
    Mirror *mirror;
    Arena arena;
    Route route;
    Packing *packings; // For each batch.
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

static void free_parcels(Parcel *parcel) {
    for (Parcel *next = NULL; parcel; parcel = next) {
        next = parcel->next;
        free(parcel);
    }
}

static bool open_parcels(const Crew *crew, Parcel *parcels, Load *load, Error *error) {
    Perusal perusal = {0};
    for (const Parcel *parcel = parcels; parcel && !perusal.broken; parcel = parcel->next) {
        perusal.rest = (Text){parcel->bytes, parcel->length};
        parcel_take(&crew->cargo->pipeline, &crew->packings[parcel->batch], &perusal, parcel->batch, load);
    }
    free_parcels(parcels);
    return !perusal.broken || FAIL(error, GARBLED);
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

static bool send_batch(Hand *hand, Flight *flight, uint32_t batch, Error *error) {
    Crew *crew = hand->crew;
    Passage *passage = passage_of(crew, flight);
    hand->letter.length = 0;
    FOR_EACH(consignment, passage->consignments) {
        if (consignment->batch != batch) continue;
        if (hand->letter.length == 0) {
            put_count(&hand->letter, crew->run);
            put_count(&hand->letter, passage->block);
            put_count(&hand->letter, batch);
            if (!parcel_put(&crew->cargo->pipeline, &crew->packings[batch], &flight->load, batch, &hand->letter, error))
                return FAIL(error, "cannot send a row to another rank: %s", error->message);
        }
        crew->post->send(crew->post, (Message){MESSAGE_PARCEL, consignment->rank, buffer_text(&hand->letter)});
        passage->effort.bytes_sent += hand->letter.length;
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
    const Stop *stop = &crew->route.stops[flight->position];
    Effort *effort = &passage_of(crew, flight)->effort;
    size_t held = arena_used(&state->arena);
    int64_t began = hand->stopwatch.now;
    if (!open_parcels(crew, parcels, &flight->load, error) || !read_chunks(stop, &flight->load.block, error))
        return false;
    worker_run_stage(&hand->worker, stage, state, &flight->load);
    visit_checkpoints(hand, stop, state);
    FOR_EACH(batch, stop->writes)
        if (!send_batch(hand, flight, *batch, error)) return false;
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

static void consign(Crew *crew, Passage *passage, Consignment wanted) {
    FOR_EACH(known, passage->consignments)
        if (known->batch == wanted.batch && known->rank == wanted.rank) return;
    if (wanted.rank != crew->post->rank) VECTOR_PUSH(&crew->arena, &passage->consignments, wanted);
}

// A stage with state counts this rank's blocks, so it takes even those that have no business with it.
static void plan_stage(Crew *crew, Flight *flight, uint32_t index) {
    const Route *route = &crew->route;
    const Stop *stop = &route->stops[index];
    Passage *passage = passage_of(crew, flight);
    uint32_t own = crew->post->rank;
    bool runs = route_runs(route, index, own);
    bool kept = crew->cargo->pipeline.stages.items[index].access == ACCESS_ORDERED &&
                (stop->home == own || stop_has_copy(stop, own));
    flight->awaited[index] = runs || kept ? 0 : STAGE_ELSEWHERE;
    if (route->ranks[index] == RANK_NONE) return;
    flight->load.scattered |= !runs;
    FOR_EACH(batch, stop->reads) {
        if (route->writers[*batch] == own) {
            consign(crew, passage, (Consignment){*batch, route->ranks[index]});
            FOR_EACH(copy, stop->copies) consign(crew, passage, (Consignment){*batch, *copy});
        } else if (runs && route->writers[*batch] != RANK_NONE && passage->needed_by[*batch] == NO_INDEX) {
            passage->needed_by[*batch] = index;
            flight->awaited[index]++;
        }
    }
}

static void deliver(Crew *crew, Flight *flight, Parcel *parcel) {
    Passage *passage = passage_of(crew, flight);
    parcel->next = passage->arrived;
    passage->arrived = parcel;
    if (passage->needed_by[parcel->batch] == NO_INDEX)
        give_up(crew, GARBLED);
    else
        flight->awaited[passage->needed_by[parcel->batch]]--;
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
    const Pipeline *pipeline = &crew->cargo->pipeline;
    pthread_mutex_lock(&crew->lock);
    Flight *flight = traffic_spare(&crew->traffic, &crew->hands->worker);
    pthread_mutex_unlock(&crew->lock);
    Perusal perusal = {.rest = body, .broken = !flight};
    if (flight) {
        Passage *passage = passage_of(crew, flight);
        passage->block = peruse_count(&perusal);
        passage->effort = (Effort){0};
        passage->begun = false;
        passage->consignments.count = 0;
        memset(passage->needed_by, 0xFF, pipeline->batch_count * sizeof *passage->needed_by);
        bool streaming = ticket_take(crew->cargo, crew->mirror, &perusal, &flight->load);
        route_find(&crew->route, flight->load.lanes, streaming);
        flight->load.scattered = false;
        for (uint32_t i = 0; i < pipeline->stages.count; i++) plan_stage(crew, flight, i);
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

// A parcel of a run that failed may come after the next has begun.
void crew_take_parcel(Crew *crew, Text body) {
    Perusal perusal = {.rest = body};
    if (peruse_count(&perusal) != crew->run) return;
    Parcel head = {.block = peruse_count(&perusal)};
    head.batch = peruse_index(&perusal, crew->cargo->pipeline.batch_count);
    head.length = perusal.rest.length;
    Parcel *parcel = memcpy(memory_resize(NULL, sizeof head + head.length), &head, sizeof head);
    memcpy(parcel->bytes, perusal.rest.bytes, head.length);
    pthread_mutex_lock(&crew->lock);
    Flight *flight = NULL;
    for (uint64_t number = crew->traffic.retired; !flight && number < crew->traffic.admitted; number++)
        if (passage_of(crew, traffic_flight(&crew->traffic, number))->block == head.block)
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
    crew->route = route_create(arena, crew->cargo);
    crew->packings = ARENA_ARRAY(arena, Packing, pipeline->batch_count);
    for (uint32_t i = 0; i < pipeline->batch_count; i++)
        crew->packings[i] = packing_create(arena, pipeline->batch_forms[i].type, pipeline->batch_forms[i].is_entry);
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
    *crew = (Crew){post, run, cargo, mirror, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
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
        free_parcels(crew->passages[i].arrived);
    }
    free_parcels(crew->unclaimed);
    traffic_free(&crew->traffic);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
    arena_free(&crew->arena);
    free(crew);
}
