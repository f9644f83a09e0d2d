// The problem is NP-hard, so this improves two first guesses, spread out and all together, one move at a time.
#include "support/assignment.h"

#include "support/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// A place that is nearly full of its own tasks holds up the others whenever it stumbles.
#define HEADROOM 1.25
// Breaks ties in favour of even loads, which also leads off the plateau where two places are equally the busiest.
#define EVENNESS 1e-4
// Steps of arithmetic, after which a large workload keeps what has been found.
#define EFFORT_MAX 2000000

typedef struct Search {
    const Workload *workload;
    Task *teams; // For each leader, the cost and any given place of all its tasks.
    double *loads;
    uint64_t effort;
} Search;

// Only the places of leaders count, until the end.
static double time_taken(Search *search, const uint32_t *places) {
    const Workload *workload = search->workload;
    const Task *tasks = workload->tasks;
    memset(search->loads, 0, workload->place_count * sizeof(double));
    for (uint32_t i = 0; i < workload->task_count; i++) search->loads[places[tasks[i].leader]] += tasks[i].cost;
    for (const Link *link = workload->links; link && link < workload->links + workload->link_count; link++) {
        uint32_t from = places[tasks[link->from].leader], to = places[tasks[link->to].leader];
        if (from == to) continue;
        search->loads[from] += link->cost;
        search->loads[to] += link->cost;
    }
    double total = workload->loose_cost, greatest = 0, squares = 0;
    for (uint32_t i = 0; i < workload->place_count; i++) {
        total += search->loads[i];
        greatest = fmax(greatest, search->loads[i]);
        squares += search->loads[i] * search->loads[i];
    }
    search->effort += (uint64_t)workload->task_count + workload->link_count + workload->place_count;
    return fmax(HEADROOM * greatest, total / workload->place_count) + EVENNESS * sqrt(squares);
}

static bool is_movable(const Search *search, uint32_t task) {
    return search->workload->tasks[task].leader == task && search->teams[task].place == PLACE_OPEN;
}

// The costliest first, each to the place with the least so far.
static void spread_out(Search *search, uint32_t *places) {
    const Workload *workload = search->workload;
    memset(search->loads, 0, workload->place_count * sizeof(double));
    for (uint32_t i = 0; i < workload->task_count; i++) {
        places[i] = search->teams[i].place;
        if (places[i] != PLACE_OPEN) search->loads[places[i]] += search->teams[i].cost;
    }
    for (;;) {
        uint32_t next = PLACE_OPEN, least = 0;
        for (uint32_t i = 0; i < workload->task_count; i++) {
            if (!is_movable(search, i) || places[i] != PLACE_OPEN) continue;
            if (next == PLACE_OPEN || search->teams[i].cost > search->teams[next].cost) next = i;
        }
        if (next == PLACE_OPEN) return;
        for (uint32_t i = 1; i < workload->place_count; i++)
            if (search->loads[i] < search->loads[least]) least = i;
        places[next] = least;
        search->loads[least] += search->teams[next].cost;
    }
}

static double improve(Search *search, uint32_t *places) {
    search->effort = 0;
    double best = time_taken(search, places);
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t task = 0; task < search->workload->task_count; task++) {
            if (!is_movable(search, task)) continue;
            for (uint32_t place = 0; place < search->workload->place_count && search->effort < EFFORT_MAX; place++) {
                uint32_t former = places[task];
                places[task] = place;
                double time = time_taken(search, places);
                if (time >= best) places[task] = former;
                moved |= time < best;
                best = fmin(best, time);
            }
        }
    }
    return best;
}

void assign_places(const Workload *workload, uint32_t *places) {
    uint32_t count = workload->task_count, *together = memory_zeroed(count, sizeof *together);
    Search search = {.workload = workload,
                     .teams = memory_zeroed(count, sizeof(Task)),
                     .loads = memory_zeroed(workload->place_count, sizeof(double))};
    for (uint32_t i = 0; i < count; i++) {
        Task *team = &search.teams[workload->tasks[i].leader];
        search.teams[i].place = PLACE_OPEN;
        team->cost += workload->tasks[i].cost;
        if (team->place == PLACE_OPEN) team->place = workload->tasks[i].place;
    }
    spread_out(&search, places);
    for (uint32_t i = 0; i < count; i++) together[i] = is_movable(&search, i) ? 0 : places[i];
    double apart = improve(&search, places);
    const uint32_t *best = improve(&search, together) < apart ? together : places;
    for (uint32_t i = 0; i < count; i++) places[i] = best[workload->tasks[i].leader];
    free(together);
    free(search.teams);
    free(search.loads);
}
