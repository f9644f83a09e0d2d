#include "cluster/leader.h"

#include "cluster/dealer.h"
#include "cluster/loading.h"
#include "cluster/shared_file.h"
#include "cluster/ticket.h"
#include "runtime/admission.h"
#include "runtime/gauges.h"
#include "runtime/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// A smaller file is not worth asking about.
enum { SHARED_BYTES_MIN = 8 << 10 };

// What a flight has here beside its own.
typedef struct Voyage {
    uint32_t reports_due, holder;
    size_t footprint;
} Voyage;

// An input's latest file that the ranks have been asked about.
typedef struct Sighting {
    const char *path;
    bool *seen; // For each rank.
} Sighting;

typedef struct Leader {
    Cluster *cluster;
    const Cargo *cargo;
    const Surroundings *outside;
    Arena arena;
    Runway runway;
    Voyage *voyages;
    StringList warnings; // Several ranks may give the same.
    Interrupt *halt;     // Raised when the feed has failed, and nothing is left in flight.

    // The feeding thread's.
    Route route;
    bool *involved;       // For each rank.
    Delivery *deliveries; // For each rank, and then each input.
    Buffer tickets;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Traffic traffic;
    Admission admission;
    Dealer dealer;
    Sighting *sightings, *asking;
    uint32_t looks_due;
    uint64_t ticket_bytes; // Not yet in the tally.
    bool done;
} Leader;

static Voyage *voyage_of(const Leader *leader, const Flight *flight) {
    return &leader->voyages[flight - leader->traffic.flights];
}

// The commit may need the bytes after the source has closed their file.
static bool hold_file(Chunk *chunk, Error *error) {
    if (chunk->extent.unread) chunk->extent.descriptor = fcntl(chunk->extent.descriptor, F_DUPFD_CLOEXEC, 0);
    return !chunk->extent.unread || chunk->extent.descriptor >= 0 ||
           FAIL(error, "cannot read %s: %s", chunk->part->label, strerror(errno));
}

static void release_file(Chunk *chunk) {
    if (chunk->extent.unread) close(chunk->extent.descriptor);
    chunk->extent.unread = false;
}

static bool read_here(Chunk *chunk, Error *error) {
    bool read = !chunk->extent.unread || shared_file_read(chunk->extent.descriptor, chunk->extent.offset, &chunk->bytes,
                                                          chunk->part->label, error);
    release_file(chunk);
    return read;
}

// Shedding may have changed a live input's chunk.
static bool may_be_shared(const Leader *leader, uint32_t input, const Chunk *chunk) {
    return chunk->extent.path && chunk->extent.offset + chunk->bytes.length >= SHARED_BYTES_MIN &&
           !leader->outside->sources[input]->live;
}

static void ask_about_file(Leader *leader, uint32_t input, Extent extent) {
    int descriptor = extent.descriptor >= 0 ? extent.descriptor : open(extent.path, O_RDONLY | O_CLOEXEC);
    Buffer body = {0};
    put_count(&body, input);
    shared_file_put(descriptor, extent.path, &body);
    if (descriptor != extent.descriptor) close(descriptor);
    pthread_mutex_lock(&leader->lock);
    leader->asking = &leader->sightings[input];
    leader->asking->path = extent.path;
    leader->looks_due = leader->cargo->rank_count;
    pthread_mutex_unlock(&leader->lock);
    for (uint32_t rank = 0; rank < leader->cargo->rank_count; rank++)
        cluster_send_one(leader->cluster, (Message){MESSAGE_LOOK, rank, buffer_text(&body)});
    buffer_free(&body);
    pthread_mutex_lock(&leader->lock);
    while (leader->looks_due && !leader->done) pthread_cond_wait(&leader->changed, &leader->lock);
    pthread_mutex_unlock(&leader->lock);
}

static bool secure_chunks(Leader *leader, Block *block, Error *error) {
    bool held = true;
    for (uint32_t i = 0; i < leader->outside->input_count; i++) {
        Chunk *chunk = &block->chunks[i];
        held &= hold_file(chunk, error);
        if (may_be_shared(leader, i, chunk) && chunk->extent.path != leader->sightings[i].path)
            ask_about_file(leader, i, chunk->extent);
    }
    return held;
}

static bool plan_delivery(Leader *leader, uint32_t rank, uint32_t input, Chunk *chunk, Error *error) {
    bool shared = may_be_shared(leader, input, chunk) && leader->sightings[input].seen[rank];
    leader->deliveries[rank * leader->outside->input_count + input] = !chunk->bytes.length ? DELIVERY_NONE
                                                                      : shared             ? DELIVERY_EXTENT
                                                                                           : DELIVERY_BYTES;
    return shared || read_here(chunk, error);
}

// A block that has no stage to pass still needs a report, so it goes to the first rank.
static bool plan_journey(Leader *leader, Load *load, bool streaming, Error *error) {
    const Cargo *cargo = leader->cargo;
    route_find(&leader->route, load->lanes, streaming);
    memset(leader->involved, false, cargo->rank_count);
    memset(leader->deliveries, 0, (size_t)cargo->rank_count * cargo->inputs.count * sizeof(Delivery));
    for (uint32_t i = 0; i < cargo->pipeline.stages.count; i++) {
        uint32_t rank = leader->route.ranks[i];
        if (rank == RANK_NONE) continue;
        leader->involved[rank] = true;
        FOR_EACH(copy, leader->route.stops[i].copies) leader->involved[*copy] = true;
        FOR_EACH(input, leader->route.stops[i].inputs)
            if (!plan_delivery(leader, rank, *input, &load->block.chunks[*input], error)) return false;
    }
    leader->involved[0] |= !memchr(leader->involved, true, cargo->rank_count);
    return true;
}

static bool write_tickets(Leader *leader, Flight *flight, uint64_t number, Error *error) {
    const Cargo *cargo = leader->cargo;
    Voyage *voyage = voyage_of(leader, flight);
    pthread_mutex_lock(&leader->lock);
    *voyage = (Voyage){.holder = dealer_deal(&leader->dealer, flight->load.lanes)};
    pthread_mutex_unlock(&leader->lock);
    bool streaming = block_is_streaming(cargo, &flight->load.block);
    if (!secure_chunks(leader, &flight->load.block, error) || !plan_journey(leader, &flight->load, streaming, error))
        return false;
    leader->tickets.length = 0;
    for (uint32_t rank = 0; rank < cargo->rank_count; rank++) {
        if (!leader->involved[rank] && rank != voyage->holder) continue;
        size_t opened = message_open(&leader->tickets, MESSAGE_TICKET, rank);
        put_count(&leader->tickets, number);
        ticket_put(cargo, &flight->load, streaming, &leader->deliveries[rank * cargo->inputs.count], &leader->tickets);
        message_close(&leader->tickets, opened);
        voyage->reports_due++;
    }
    return true;
}

// With the lock, which it lets go of meanwhile.
static void send_block(Leader *leader, Stopwatch *stopwatch) {
    Admission *admission = &leader->admission;
    Flight *flight = traffic_spare(&leader->traffic, NULL);
    uint64_t number = leader->traffic.admitted;
    Draught draught = admission_begin(admission);
    pthread_mutex_unlock(&leader->lock);
    bool filled = admission_fill(admission, &draught, flight, stopwatch);
    if (filled && !write_tickets(leader, flight, number, &admission->fault)) {
        admission->failed = true;
        draught.step = ADMISSION_DRAINING;
        filled = false;
    }
    flight->reading_nanoseconds += stopwatch_lap(stopwatch);
    pthread_mutex_lock(&leader->lock);
    if (filled) traffic_admit(&leader->traffic, flight, NULL);
    admission_end(admission, draught, filled ? flight : NULL);
    if (!filled) return;
    gauges_note_oldest(leader->outside->gauges, traffic_oldest(&leader->traffic));
    leader->ticket_bytes += leader->tickets.length;
    pthread_mutex_unlock(&leader->lock);
    cluster_send(leader->cluster, buffer_text(&leader->tickets));
    pthread_mutex_lock(&leader->lock);
}

static void *feed_ranks(void *argument) {
    Leader *leader = argument;
    Stopwatch stopwatch = stopwatch_start();
    pthread_mutex_lock(&leader->lock);
    while (!leader->done) {
        bool ready = admission_is_ready(&leader->admission, &leader->traffic);
        if (ready && !leader->admission.failed) {
            send_block(leader, &stopwatch);
            continue;
        }
        if (ready) interrupt_raise(leader->halt);
        pthread_cond_wait(&leader->changed, &leader->lock);
    }
    pthread_mutex_unlock(&leader->lock);
    return NULL;
}

static bool take_report(Leader *leader, Message message, Error *error) {
    Perusal perusal = {.rest = message.body};
    uint64_t number = peruse_count(&perusal);
    pthread_mutex_lock(&leader->lock);
    Flight *flight = number >= leader->traffic.retired && number < leader->traffic.admitted
                         ? traffic_flight(&leader->traffic, number)
                         : NULL;
    pthread_mutex_unlock(&leader->lock);
    if (!flight) return FAIL(error, GARBLED);
    Effort effort = report_take(&leader->traffic, &perusal, flight);
    Voyage *voyage = voyage_of(leader, flight);
    voyage->reports_due--;
    if (effort.footprint > voyage->footprint) voyage->footprint = effort.footprint;
    Tally *tally = leader->runway.tally;
    tally->rows_left += effort.rows_left;
    pthread_mutex_lock(&leader->lock);
    dealer_note_report(&leader->dealer, message.peer, message.peer == voyage->holder, effort);
    tally->launcher_bytes += leader->ticket_bytes + message.body.length;
    tally->bytes_sent += leader->ticket_bytes + message.body.length + effort.bytes_sent;
    leader->ticket_bytes = 0;
    pthread_mutex_unlock(&leader->lock);
    return !perusal.broken || FAIL(error, GARBLED);
}

static void take_look(Leader *leader, Message message) {
    pthread_mutex_lock(&leader->lock);
    leader->asking->seen[message.peer] = peruse_count(&(Perusal){.rest = message.body});
    if (--leader->looks_due == 0) pthread_cond_signal(&leader->changed);
    pthread_mutex_unlock(&leader->lock);
}

static void take_warning(Leader *leader, Text text) {
    FOR_EACH(known, leader->warnings)
        if (text_is(text, *known)) return;
    const char *warning = arena_string(&leader->arena, text);
    VECTOR_PUSH(&leader->arena, &leader->warnings, warning);
    attendant_warn(leader->cluster->attendant, "%s", warning);
}

// The commit quotes bad rows, and finds the lines of failures.
static bool settle_chunks(const Leader *leader, Block *block, Error *error) {
    bool troubled = block->rejects.count || block->failure.tick != TICK_NONE ||
                    (block->late_ticks.count && leader->outside->rejects);
    for (Chunk *chunk = block->chunks; chunk < block->chunks + leader->outside->input_count; chunk++) {
        if ((troubled || chunk->counted_bytes < chunk->bytes.length) && !read_here(chunk, error)) return false;
        release_file(chunk);
    }
    return true;
}

static Flight *find_finished(Leader *leader) {
    pthread_mutex_lock(&leader->lock);
    Flight *oldest =
        traffic_is_empty(&leader->traffic) ? NULL : traffic_flight(&leader->traffic, leader->traffic.retired);
    pthread_mutex_unlock(&leader->lock);
    return oldest && voyage_of(leader, oldest)->reports_due == 0 ? oldest : NULL;
}

static Landing land(Leader *leader, Flight *flight, Stopwatch *stopwatch, Error *error) {
    if (!settle_chunks(leader, &flight->load.block, error)) return (Landing){0};
    stopwatch_lap_after_wait(stopwatch);
    Landing landing = runway_land(&leader->runway, flight, stopwatch, error);
    landing.cost.footprint = voyage_of(leader, flight)->footprint;
    pthread_mutex_lock(&leader->lock);
    traffic_retire(&leader->traffic, flight);
    gauges_note_oldest(leader->outside->gauges, traffic_oldest(&leader->traffic));
    admission_note_landing(&leader->admission, flight, &landing);
    leader->done = !landing.written;
    pthread_cond_signal(&leader->changed);
    pthread_mutex_unlock(&leader->lock);
    return landing;
}

static bool take_next_message(Leader *leader, Error *error) {
    Message message;
    Reception reception = cluster_receive(leader->cluster, interrupt_descriptor(leader->halt), &message, error);
    if (reception == RECEPTION_BELL && interrupt_is_raised(leader->halt)) *error = leader->admission.fault;
    if (reception != RECEPTION_MESSAGE) return false;
    if (message.kind == MESSAGE_FAULT)
        return FAIL(error, "%.*s\n    in %s", TEXT_ARGUMENTS(message.body),
                    cluster_name_rank(leader->cluster, message.peer));
    if (message.kind == MESSAGE_LOOK) take_look(leader, message);
    if (message.kind == MESSAGE_WARNING) take_warning(leader, message.body);
    return message.kind != MESSAGE_REPORT || take_report(leader, message, error);
}

static bool commit_all(Leader *leader, Error *error) {
    Stopwatch stopwatch = stopwatch_start();
    while (take_next_message(leader, error)) {
        for (Flight *flight; (flight = find_finished(leader));) {
            Landing landing = land(leader, flight, &stopwatch, error);
            if (!landing.written || landing.kind == BLOCK_END) return landing.written;
        }
    }
    return false;
}

static bool lead(Leader *leader, Error *error) {
    pthread_t feeder;
    if (!thread_start(&feeder, feed_ranks, leader, error)) return false;
    bool succeeded = commit_all(leader, error);
    pthread_mutex_lock(&leader->lock);
    leader->done = true;
    pthread_cond_signal(&leader->changed);
    pthread_mutex_unlock(&leader->lock);
    feed_cancel(leader->admission.feed);
    pthread_join(feeder, NULL);
    return succeeded;
}

static void equip(Leader *leader, const uint32_t *threads, Tally *tally) {
    const Cargo *cargo = leader->cargo;
    Arena *arena = &leader->arena;
    leader->runway = runway_start(&cargo->pipeline, leader->outside, tally);
    leader->voyages = ARENA_ARRAY(arena, Voyage, cargo->window);
    leader->route = route_create(arena, cargo);
    leader->involved = ARENA_ARRAY(arena, bool, cargo->rank_count);
    leader->deliveries = ARENA_ARRAY(arena, Delivery, (size_t)cargo->rank_count * cargo->inputs.count);
    leader->dealer = dealer_create(arena, &leader->route, threads);
    leader->sightings = ARENA_ARRAY(arena, Sighting, cargo->inputs.count);
    for (uint32_t i = 0; i < cargo->inputs.count; i++)
        leader->sightings[i].seen = ARENA_ARRAY(arena, bool, cargo->rank_count);
    traffic_start(&leader->traffic, &cargo->pipeline, leader->outside, cargo->window);
    admission_start(&leader->admission, &leader->runway);
    leader->admission.request.leaves_unread = true;
}

static void unequip(Leader *leader) {
    for (uint32_t i = 0; i < leader->cargo->window; i++)
        for (uint32_t input = 0; input < leader->outside->input_count; input++)
            release_file(&leader->traffic.flights[i].load.block.chunks[input]);
    admission_free(&leader->admission);
    traffic_free(&leader->traffic);
    runway_free(&leader->runway);
    buffer_free(&leader->tickets);
}

bool cluster_run(Cluster *cluster, const Shipment *shipment, const Surroundings *surroundings, Tally *tally,
                 Error *error) {
    Leader leader = {.cluster = cluster,
                     .outside = surroundings,
                     .halt = interrupt_create(error),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    if (!leader.halt) return false;
    Loading loading = loading_plan(&leader.arena, cluster, shipment, surroundings);
    leader.cargo = &loading.cargo;
    bool succeeded = loading_begin(&loading, cluster, error);
    if (succeeded) {
        equip(&leader, loading.threads, tally);
        succeeded = lead(&leader, error);
        unequip(&leader);
    }
    loading_end(cluster);
    interrupt_free(leader.halt);
    pthread_cond_destroy(&leader.changed);
    pthread_mutex_destroy(&leader.lock);
    arena_free(&leader.arena);
    return succeeded;
}
