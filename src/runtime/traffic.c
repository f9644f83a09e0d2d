#include "runtime/traffic.h"

#include "runtime/placement.h"
#include "support/memory.h"

#include <stdlib.h>

struct Station {
    StageState state;
    bool busy;
    uint64_t next_number; // Of an ordered stage.
    uint32_t task;        // If it has a place; else TASK_NONE.
    uint32_t *lane_loads; // Of a deal: the blocks in each lane,
    uint32_t lane_room;   // and how many can be at work in one.
};

// The places are reviewed after this many blocks, and then whenever the count has doubled, up to a limit.
enum { FIRST_REVIEW = 16, BLOCKS_BETWEEN_REVIEWS_MAX = 1 << 14 };

static uint32_t task_of(const Pipeline *pipeline, const Stage *stage) {
    // These keep so little, or have so seldom anything to do, that it is the block that is better left where it is.
    bool light = stage->kind == STAGE_OPEN || stage->kind == STAGE_RECALL || stage->early;
    return pipeline->placement && stage->access == ACCESS_ORDERED && !light ? pipeline->placement->task_of[stage->group]
                                                                            : TASK_NONE;
}

// Until something is measured, all stages count as equal.
static void place_stages(Traffic *traffic, const Usage *usages, const uint64_t *queue_rows) {
    const Placement *placement = traffic->pipeline->placement;
    double *seconds = memory_zeroed(placement->group_count, sizeof *seconds);
    for (uint32_t i = 0; i < placement->group_count; i++) seconds[i] = usages ? (double)usages[i].nanoseconds / 1e9 : 1;
    placement_solve(placement, seconds, queue_rows, traffic->places);
    free(seconds);
}

static void start_places(Traffic *traffic) {
    const Pipeline *pipeline = traffic->pipeline;
    traffic->review_at = UINT64_MAX;
    if (!pipeline->placement) return;
    traffic->places = memory_zeroed(pipeline->placement->tasks.count, sizeof(uint32_t));
    traffic->keepers = memory_zeroed(pipeline->placement->place_count, sizeof(Worker *));
    traffic->holdings = memory_zeroed(pipeline->threads, sizeof(uint32_t));
    if (pipeline->placement->tasks.count == 1) return;
    place_stages(traffic, NULL, traffic->flights->load.queue_rows);
    traffic->review_at = FIRST_REVIEW;
}

void traffic_review_places(Traffic *traffic, const Usage *usages, const uint64_t *queue_rows) {
    if (traffic->retired < traffic->review_at) return;
    traffic->review_at += traffic->retired < BLOCKS_BETWEEN_REVIEWS_MAX ? traffic->retired : BLOCKS_BETWEEN_REVIEWS_MAX;
    place_stages(traffic, usages, queue_rows);
}

void traffic_start(Traffic *traffic, const Pipeline *pipeline, const Surroundings *surroundings,
                   uint32_t flight_count) {
    *traffic = (Traffic){.pipeline = pipeline,
                         .surroundings = surroundings,
                         .stations = memory_zeroed(pipeline->stages.count + 1, sizeof(Station)),
                         .values = memory_zeroed(pipeline->stages.count, sizeof(void *)),
                         .flights = memory_zeroed(flight_count, sizeof(Flight)),
                         .flying = memory_zeroed(flight_count, sizeof(Flight *)),
                         .flight_count = flight_count,
                         .last_wanted = UINT64_MAX};
    traffic->stations[pipeline->stages.count].task = TASK_NONE; // The commit.
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const Stage *stage = &pipeline->stages.items[i];
        traffic->stations[i].lane_loads = memory_zeroed(stage->lane_count, sizeof(uint32_t));
        traffic->stations[i].task = task_of(pipeline, stage);
        if (stage->deal != NO_INDEX && stage->lane == 0) traffic->stations[stage->deal].lane_room++;
        if (stage->state_type)
            traffic->stations[i].state.value = traffic->values[i] = memory_zeroed(1, stage->state_type->size);
    }
    for (Flight *flight = traffic->flights; flight < traffic->flights + flight_count; flight++) {
        load_initialize(&flight->load, pipeline, surroundings);
        flight->usages = memory_zeroed(pipeline->group_count, sizeof(Usage));
    }
    start_places(traffic);
}

void traffic_free(Traffic *traffic) {
    for (uint32_t i = 0; i < traffic->pipeline->stages.count; i++) {
        free(traffic->stations[i].lane_loads);
        free(traffic->stations[i].state.value);
        arena_free(&traffic->stations[i].state.arena);
    }
    for (Flight *flight = traffic->flights; flight < traffic->flights + traffic->flight_count; flight++) {
        load_free(&flight->load, traffic->pipeline, traffic->surroundings);
        free(flight->usages);
    }
    free(traffic->stations);
    free(traffic->values);
    free(traffic->flights);
    free(traffic->flying);
    free(traffic->places);
    free(traffic->keepers);
    free(traffic->holdings);
}

StageState *traffic_state(const Traffic *traffic, uint32_t stage) { return &traffic->stations[stage].state; }

Flight *traffic_flight(const Traffic *traffic, uint64_t number) {
    return traffic->flying[number % traffic->flight_count];
}

const Block *traffic_oldest(const Traffic *traffic) {
    return traffic_is_empty(traffic) ? NULL : &traffic_flight(traffic, traffic->retired)->load.block;
}

bool traffic_is_empty(const Traffic *traffic) { return traffic->retired == traffic->admitted; }

bool traffic_has_room(const Traffic *traffic) {
    return traffic->admitted - traffic->retired < traffic->flight_count && traffic->last_wanted == UINT64_MAX;
}

Flight *traffic_spare(const Traffic *traffic, const Worker *worker) {
    Flight *best = NULL;
    for (Flight *flight = traffic->flights; flight < traffic->flights + traffic->flight_count; flight++) {
        if (flight->flying) continue;
        if (flight->carrier == worker) return flight;
        if (!best || (best->carrier && !flight->carrier)) best = flight;
    }
    return best;
}

static bool passes_over(const Traffic *traffic, const Flight *flight) {
    if (flight->position == traffic->pipeline->stages.count) return false;
    if (flight->awaited) return flight->awaited[flight->position] == STAGE_ELSEWHERE;
    const Stage *stage = &traffic->pipeline->stages.items[flight->position];
    return stage->deal != NO_INDEX && flight->load.lanes[stage->deal] != stage->lane;
}

void traffic_admit(Traffic *traffic, Flight *flight, const Worker *worker) {
    flight->number = traffic->admitted++;
    flight->position = 0;
    while (passes_over(traffic, flight)) flight->position++;
    flight->flying = true;
    flight->claimed = false;
    flight->carrier = worker;
    traffic->flying[flight->number % traffic->flight_count] = flight;
}

void traffic_retire(Traffic *traffic, Flight *flight) {
    flight->flying = false;
    traffic->retired++;
}

static uint32_t choose_lane(const Traffic *traffic, const Stage *stage, const Station *station, uint64_t number) {
    uint32_t first = (uint32_t)(number % stage->lane_count), best = first;
    for (uint32_t i = 1; traffic->pipeline->balanced && station->lane_loads[best] && i < stage->lane_count; i++) {
        uint32_t lane = (first + i) % stage->lane_count;
        if (station->lane_loads[lane] < station->lane_loads[best]) best = lane;
    }
    return best;
}

// A block waits before the lanes until one has room, and so never queues behind a slow block while another lane is
// idle. The oldest does not wait, since those in the lanes may be waiting for it.
static bool can_deal(const Traffic *traffic, const Stage *stage, const Station *station, const Flight *flight) {
    return !traffic->pipeline->balanced || flight->number == traffic->retired ||
           station->lane_loads[choose_lane(traffic, stage, station, flight->number)] < station->lane_room;
}

static bool can_move(const Traffic *traffic, const Flight *flight) {
    if (flight->claimed || flight->number > traffic->last_wanted) return false;
    if (flight->awaited && flight->awaited[flight->position]) return false;
    if (flight->position == traffic->pipeline->stages.count) return flight->number == traffic->retired;
    const Station *station = &traffic->stations[flight->position];
    const Stage *stage = &traffic->pipeline->stages.items[flight->position];
    switch (stage->access) {
    case ACCESS_ORDERED: return station->next_number == flight->number;
    case ACCESS_EXCLUSIVE: return !station->busy;
    default: return stage->kind != STAGE_DEAL || can_deal(traffic, stage, station, flight);
    }
}

static const Worker *keeper_of(const Traffic *traffic, const Flight *flight) {
    uint32_t task = traffic->stations[flight->position].task;
    return task == TASK_NONE ? NULL : traffic->keepers[traffic->places[task]];
}

static bool relieves(const Traffic *traffic, const Worker *worker, const Worker *keeper) {
    return keeper && traffic->holdings[worker->number] == 0 && traffic->holdings[keeper->number] > 1;
}

static void keep_place(Traffic *traffic, uint32_t place, const Worker *worker) {
    if (traffic->keepers[place]) traffic->holdings[traffic->keepers[place]->number]--;
    traffic->keepers[place] = worker;
    traffic->holdings[worker->number]++;
}

// Runs the statement that follows for each block in flight, oldest first.
#define FOR_EACH_FLIGHT(flight, traffic)                                                                               \
    for (uint64_t number = (traffic)->retired;                                                                         \
         number < (traffic)->admitted && ((flight) = (traffic)->flying[number % (traffic)->flight_count]); number++)

// Only its keeper can serve a kept stage, so that comes before anything that another thread could do.
Flight *traffic_own_move(const Traffic *traffic, const Worker *worker, Flight *latest) {
    Flight *flight = NULL, *carried = NULL;
    FOR_EACH_FLIGHT(flight, traffic) {
        if (!can_move(traffic, flight)) continue;
        const Worker *keeper = keeper_of(traffic, flight);
        if (keeper == worker || relieves(traffic, worker, keeper)) return flight;
        if (!keeper && flight->carrier == worker && (!carried || flight == latest)) carried = flight;
    }
    return carried;
}

Flight *traffic_loose_move(const Traffic *traffic) {
    Flight *flight = NULL;
    FOR_EACH_FLIGHT(flight, traffic) {
        if (can_move(traffic, flight) && !keeper_of(traffic, flight)) return flight;
    }
    return NULL;
}

Flight *traffic_any_move(const Traffic *traffic) {
    Flight *flight = NULL;
    FOR_EACH_FLIGHT(flight, traffic) {
        if (can_move(traffic, flight)) return flight;
    }
    return NULL;
}

StageState *traffic_enter(Traffic *traffic, Flight *flight, const Worker *worker) {
    const Stage *stage = &traffic->pipeline->stages.items[flight->position];
    Station *station = &traffic->stations[flight->position];
    if (stage->kind == STAGE_DEAL && !flight->awaited) {
        uint32_t lane = flight->load.lanes[flight->position] = choose_lane(traffic, stage, station, flight->number);
        station->lane_loads[lane]++;
    }
    flight->claimed = station->busy = true;
    if (station->task != TASK_NONE) {
        keep_place(traffic, traffic->places[station->task], worker);
    } else {
        flight->carrier = worker;
    }
    return &station->state;
}

void traffic_leave(Traffic *traffic, Flight *flight) {
    const Stage *stage = &traffic->pipeline->stages.items[flight->position];
    flight->claimed = traffic->stations[flight->position].busy = false;
    traffic->stations[flight->position].next_number++;
    if (stage->ends_lane && !flight->awaited) traffic->stations[stage->deal].lane_loads[stage->lane]--;
    if (flight->load.block.failure.tick != TICK_NONE && flight->number < traffic->last_wanted)
        traffic->last_wanted = flight->number;
    do flight->position++;
    while (passes_over(traffic, flight));
}
