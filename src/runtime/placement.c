#include "runtime/placement.h"

// About what it takes each of two cores to move a byte between their caches.
#define SECONDS_FOR_A_BYTE 1e-10

void placement_solve(const Placement *placement, const double *seconds, const uint64_t *queue_rows, uint32_t *places) {
    Arena arena = {0};
    Task *tasks = arena_copy(&arena, placement->tasks.items, placement->tasks.count * sizeof(Task));
    Link *links = ARENA_ARRAY(&arena, Link, placement->passages.count);
    Workload workload = {tasks, links, placement->tasks.count, 0, placement->place_count, 0};
    for (uint32_t i = 0; i < placement->group_count; i++) {
        uint32_t task = placement->task_of[i];
        *(task == TASK_NONE ? &workload.loose_cost : &tasks[task].cost) += seconds[i];
    }
    FOR_EACH(passage, placement->passages) {
        double bytes = (double)queue_rows[passage->queue] * (double)passage->row_bytes;
        links[workload.link_count++] = (Link){passage->from, passage->to, bytes * SECONDS_FOR_A_BYTE};
    }
    assign_places(&workload, places);
    arena_free(&arena);
}
