#include "cluster/loading.h"

#include "runtime/checkpoint/checkpoints.h"
#include "support/clock.h"

// Enough that no thread runs dry while its reports and new tickets are on their way.
enum { BLOCKS_FOR_A_THREAD = 12, BLOCKS_MORE = 8, WINDOW_MAX = 4096 };
// As in one process, threads far beyond the processors would only queue for a lock.
enum { THREADS_FOR_A_PROCESSOR_MAX = 4 };

Loading loading_plan(Arena *arena, const Cluster *cluster, const Shipment *shipment, const Surroundings *outside) {
    Loading loading = {shipment->cargo, ARENA_ARRAY(arena, uint32_t, cluster->hosts.rank_count), shipment->code,
                       outside->checkpoints};
    Cargo *cargo = &loading.cargo;
    cargo->rank_count = cluster->hosts.rank_count;
    cargo->window = BLOCKS_MORE;
    for (uint32_t rank = 0; rank < cargo->rank_count; rank++) {
        uint32_t most = THREADS_FOR_A_PROCESSOR_MAX * cluster->ranks[rank].processors;
        loading.threads[rank] = !shipment->threads         ? cluster_share_of_processors(cluster, rank)
                                : shipment->threads < most ? shipment->threads
                                                           : most;
        if (cargo->window < WINDOW_MAX) cargo->window += BLOCKS_FOR_A_THREAD * loading.threads[rank];
    }
    for (uint32_t i = 0; i < outside->output_count; i++)
        VECTOR_PUSH(arena, &cargo->outputs, *outside->sinks[i]->settings);
    cargo->memory_limit = outside->memory_limit;
    cargo->diverts_rejects = outside->rejects != NULL;
    cargo->shares_destinations = outputs_share_destinations(outside);
    return loading;
}

static void put_checkpoint(const Checkpoints *checkpoints, Buffer *out) {
    Archive saved = checkpoints ? checkpoints->saved : (Archive){0};
    put_count(out, checkpoints != NULL);
    put_count(out, checkpoints && checkpoints->resumes);
    put_count(out, saved.count);
    FOR_EACH(entry, saved) {
        put_counted(out, entry->name);
        put_counted(out, entry->type);
        put_counted(out, entry->value);
    }
}

static void send_program(const Loading *loading, Cluster *cluster) {
    uint64_t run = (uint64_t)clock_microseconds();
    Buffer common = {0}, message = {0};
    cargo_put(&loading->cargo, &common);
    put_checkpoint(loading->checkpoints, &common);
    for (uint32_t rank = 0; rank < loading->cargo.rank_count; rank++) {
        message.length = 0;
        size_t opened = message_open(&message, MESSAGE_LOAD, rank);
        put_count(&message, run);
        put_count(&message, loading->threads[rank]);
        buffer_append(&message, buffer_text(&common));
        buffer_append(&message, loading->code[rank]);
        message_close(&message, opened);
        cluster_send(cluster, buffer_text(&message));
    }
    buffer_free(&message);
    buffer_free(&common);
}

bool loading_begin(const Loading *loading, Cluster *cluster, Error *error) {
    send_program(loading, cluster);
    bool loaded = true;
    for (uint32_t i = 0; i < loading->cargo.rank_count; i++) {
        Message answer;
        if (!cluster_await(cluster, MESSAGE_LOAD, &answer, error)) return false;
        if (loaded && answer.body.length)
            loaded = FAIL(error, "%s: %.*s", cluster_name_rank(cluster, answer.peer), TEXT_ARGUMENTS(answer.body));
    }
    return loaded;
}

void loading_end(Cluster *cluster) {
    Message answer;
    for (uint32_t i = 0; i < cluster->hosts.rank_count && !cluster->broken; i++)
        cluster_send_one(cluster, (Message){.kind = MESSAGE_STOP, .peer = i});
    for (uint32_t i = 0; i < cluster->hosts.rank_count && !cluster->broken; i++)
        cluster_await(cluster, MESSAGE_STOP, &answer, &(Error){0});
}
