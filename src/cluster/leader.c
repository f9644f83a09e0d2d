#include "cluster/leader.h"

#include "cluster/dispatch.h"
#include "cluster/loading.h"
#include "runtime/gauges.h"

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
        if ((troubled || chunk->counted_bytes < chunk->bytes.length) && !dispatch_read_chunk(chunk, error))
            return false;
        dispatch_release_chunk(chunk);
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
    if (!thread_start(&feeder, dispatch_blocks, leader, error)) return false;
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
            dispatch_release_chunk(&leader->traffic.flights[i].load.block.chunks[input]);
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
