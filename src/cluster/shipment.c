#include "cluster/shipment.h"

#include "codegen/compiler.h"

#include <string.h>

static const char *target_of(const Cluster *cluster, uint32_t rank) {
    const Host *host = &cluster->ranks[rank];
    return strcmp(host->processor, cluster->own.processor) == 0 ? NULL : host->level;
}

static uint32_t first_alike(const Cluster *cluster, uint32_t rank) {
    const char *target = target_of(cluster, rank);
    uint32_t first = 0;
    for (const char *other;
         (other = target_of(cluster, first)) != target && !(other && target && strcmp(other, target) == 0);)
        first++;
    return first;
}

static bool compile_all(const Cargo *cargo, Text source, const char *target, Buffer *out, Error *error) {
    Buffer binary = {0};
    bool made = binary_from_source(source, target, &binary, error);
    put_counted(out, buffer_text(&binary));
    FOR_EACH(foreign, cargo->foreigns) {
        binary.length = 0;
        made = made && binary_from_file(foreign->file, target, &binary, error);
        put_counted(out, buffer_text(&binary));
    }
    buffer_free(&binary);
    return made;
}

bool shipment_compile(Shipment *shipment, Arena *arena, const Cluster *cluster, Text source, Error *error) {
    shipment->code = ARENA_ARRAY(arena, Text, cluster->hosts.rank_count);
    bool made = true;
    for (uint32_t rank = 0; made && rank < cluster->hosts.rank_count; rank++) {
        shipment->code[rank] = shipment->code[first_alike(cluster, rank)];
        if (shipment->code[rank].length) continue;
        Buffer code = {0};
        made = compile_all(&shipment->cargo, source, target_of(cluster, rank), &code, error);
        shipment->code[rank] = arena_text(arena, buffer_text(&code));
        buffer_free(&code);
    }
    return made;
}

// Each rank compiles for its own kind.
typedef struct Workshop {
    Cluster *cluster;
    const Text *sources;
    uint32_t count;
    uint32_t *next;    // For the first rank of each kind, the next source to give out.
    uint32_t *in_hand; // For each rank.
} Workshop;

static bool give_out(const Workshop *workshop, uint32_t rank) {
    Cluster *cluster = workshop->cluster;
    const char *target = target_of(cluster, rank);
    uint32_t *next = &workshop->next[first_alike(cluster, rank)];
    while (*next < workshop->count && binary_is_cached(workshop->sources[*next], target)) ++*next;
    if (*next == workshop->count || !cluster->ranks[rank].compiles) return false;
    workshop->in_hand[rank] = (*next)++;
    Buffer body = {0};
    put_nullable(&body, target);
    put_counted(&body, workshop->sources[workshop->in_hand[rank]]);
    cluster_send_one(cluster, (Message){MESSAGE_COMPILE, rank, buffer_text(&body)});
    buffer_free(&body);
    return true;
}

uint32_t shipments_share_compiles(Cluster *cluster, const Text *sources, uint32_t count) {
    Arena arena = {0};
    uint32_t ranks = cluster->hosts.rank_count, busy = 0, made = 0;
    Workshop workshop = {cluster, sources, count, ARENA_ARRAY(&arena, uint32_t, ranks),
                         ARENA_ARRAY(&arena, uint32_t, ranks)};
    for (uint32_t rank = 0; rank < ranks; rank++) busy += give_out(&workshop, rank);
    for (Message answer; busy && cluster_await(cluster, MESSAGE_COMPILE, &answer, &(Error){0});) {
        if (answer.body.length)
            binary_adopt(sources[workshop.in_hand[answer.peer]], target_of(cluster, answer.peer), answer.body);
        made += answer.body.length > 0;
        busy -= !give_out(&workshop, answer.peer);
    }
    arena_free(&arena);
    return made;
}
