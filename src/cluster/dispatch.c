#include "cluster/dispatch.h"

#include "cluster/shared_file.h"
#include "runtime/gauges.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// A smaller file is not worth asking about.
enum { SHARED_BYTES_MIN = 8 << 10 };

// The commit may need the bytes after the source has closed their file.
static bool hold_file(Chunk *chunk, Error *error) {
    if (chunk->extent.unread) chunk->extent.descriptor = fcntl(chunk->extent.descriptor, F_DUPFD_CLOEXEC, 0);
    return !chunk->extent.unread || chunk->extent.descriptor >= 0 ||
           FAIL(error, "cannot read %s: %s", chunk->part->label, strerror(errno));
}

void dispatch_release_chunk(Chunk *chunk) {
    if (chunk->extent.unread) close(chunk->extent.descriptor);
    chunk->extent.unread = false;
}

bool dispatch_read_chunk(Chunk *chunk, Error *error) {
    bool read = !chunk->extent.unread || shared_file_read(chunk->extent.descriptor, chunk->extent.offset, &chunk->bytes,
                                                          chunk->part->label, error);
    dispatch_release_chunk(chunk);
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
    return shared || dispatch_read_chunk(chunk, error);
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
    // An older block may be landing, and is not this thread's to look at.
    if (traffic_oldest(&leader->traffic) == &flight->load.block)
        gauges_note_oldest(leader->outside->gauges, &flight->load.block);
    leader->ticket_bytes += leader->tickets.length;
    pthread_mutex_unlock(&leader->lock);
    cluster_send(leader->cluster, buffer_text(&leader->tickets));
    pthread_mutex_lock(&leader->lock);
}

void *dispatch_blocks(void *argument) {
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
