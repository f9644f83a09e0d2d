// Assigns tasks to equal places, threads or hosts, so that the whole takes as little time as can be found. The result
// depends on nothing but the workload.
#ifndef SUPPORT_ASSIGNMENT_H
#define SUPPORT_ASSIGNMENT_H

#include <stdint.h>

#define PLACE_OPEN UINT32_MAX

// All costs are in one unit of time.
typedef struct Task {
    double cost;
    uint32_t leader; // The first of the tasks that must share its place; it may be itself.
    uint32_t place;  // Or PLACE_OPEN. Among tasks with one leader, the first that has a place decides.
} Task;

typedef struct Link {
    uint32_t from, to;
    double cost; // To each of the two, if they are apart.
} Link;

typedef struct Workload {
    const Task *tasks;
    const Link *links;
    uint32_t task_count, link_count, place_count;
    double loose_cost; // Of work that fills whichever places have time left.
} Workload;

// Fills in a place for each task.
void assign_places(const Workload *workload, uint32_t *places);

#endif
