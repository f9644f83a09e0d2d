#include "cluster/dealer.h"

// Of the latest block, in a running average.
#define WEIGHT 0.25

Dealer dealer_create(Arena *arena, const Route *route, const uint32_t *threads) {
    const Pipeline *pipeline = &route->cargo->pipeline;
    uint32_t ranks = route->cargo->rank_count;
    Dealer dealer = {pipeline, ARENA_ARRAY(arena, Player, ranks), ARENA_ARRAY(arena, IndexList, pipeline->stages.count),
                     0, ARENA_ARRAY(arena, uint32_t, ranks)};
    for (uint32_t i = 0; i < ranks; i++) dealer.players[i] = (Player){.threads = threads[i], .for_block = 1};
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const Stage *stage = &pipeline->stages.items[i];
        for (uint32_t lane = 0; lane < stage->lane_count; lane++)
            VECTOR_PUSH(arena, &dealer.homes[i], route->stops[i].home);
        if (stage->deal != NO_INDEX) dealer.homes[stage->deal].items[stage->lane] = route->stops[i].home;
    }
    return dealer;
}

static double outlook(const Player *player) {
    return (player->busy + (player->holding + 1) * player->for_block) / player->threads;
}

static uint32_t count_lanes(IndexList homes, uint32_t rank) {
    uint32_t count = 0;
    FOR_EACH(home, homes) count += *home == rank;
    return count;
}

static uint32_t least_busy(const Dealer *dealer, IndexList homes) {
    uint32_t best = homes.items[0];
    FOR_EACH(home, homes)
        if (outlook(&dealer->players[*home]) < outlook(&dealer->players[best])) best = *home;
    return best;
}

// A rank's lanes take turns.
static uint32_t lane_at(IndexList homes, uint32_t rank, uint64_t turn) {
    uint32_t count = count_lanes(homes, rank), lane = 0;
    for (uint64_t passed = count ? turn % count : 0; homes.items[lane] != rank || passed-- > 0;) lane++;
    return lane;
}

uint32_t dealer_deal(Dealer *dealer, uint32_t *lanes) {
    uint32_t holder = RANK_NONE;
    for (uint32_t i = 0; i < dealer->pipeline->stages.count; i++) {
        IndexList homes = dealer->homes[i];
        if (homes.count == 0) continue;
        if (!dealer->pipeline->balanced) {
            lanes[i] = (uint32_t)(dealer->dealt % homes.count);
            continue;
        }
        uint32_t rank = count_lanes(homes, holder) ? holder : least_busy(dealer, homes);
        if (holder == RANK_NONE && count_lanes(homes, rank) < homes.count) holder = rank;
        lanes[i] = lane_at(homes, rank, rank == holder ? dealer->turns[rank] : dealer->dealt);
    }
    dealer->dealt++;
    if (holder == RANK_NONE) return holder;
    dealer->players[holder].holding++;
    dealer->turns[holder]++;
    return holder;
}

void dealer_note_report(Dealer *dealer, uint32_t rank, bool held, Effort effort) {
    Player *player = &dealer->players[rank];
    player->busy += (double)effort.busy;
    if (!held) return;
    player->holding--;
    player->for_block += WEIGHT * ((double)effort.lanes_busy - player->for_block);
}
