// Decides which groups with state share a thread (runtime/placement.h), as far as that can be known before the run:
// from @Group, from the plan's choices, and from its profile. Operators that share a variable are one group already.
#include "runtime/placement.h"
#include "analysis/replication.h"
#include "rewrite/passes.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// What is known of a task, beside what the runtime needs.
typedef struct Seat {
    const Group *group;
    uint32_t node; // Its first operator with state, as written.
    uint32_t knob; // Its index, if this is the operator's first task; else TASK_NONE.
    bool planned;  // The plan gave it its place.
} Seat;

typedef struct Placing {
    Optimised *optimised;
    Arena *arena;
    Placement *placement;
    VECTOR(Seat) seats;
    uint32_t *group_of; // For each operator.
    double *seconds;    // For each group, by the profile; NULL without one.
} Placing;

// Those that only fill a table have too little to do afterwards to need a place.
static uint32_t first_with_state(const Optimised *optimised, const Group *group) {
    const Graph *graph = optimised->graph;
    if (group->region && group->segment->kind != SEGMENT_ORDERED) return NO_OPERATOR;
    FOR_EACH(member, group->members) {
        const Operator *node = &graph->program->operators.items[*member];
        if (group->region ? node->kind == OPERATOR_CODE
                          : operator_has_state(node) && !graph->lookups[*member] &&
                                !graph->components.items[graph->component_of[*member]].early)
            return *member;
    }
    return NO_OPERATOR;
}

static void find_tasks(Placing *placing) {
    const Optimised *optimised = placing->optimised;
    Placement *placement = placing->placement;
    uint32_t *task_of = ARENA_ARRAY(placing->arena, uint32_t, optimised->groups.count);
    for (uint32_t i = 0; i < optimised->groups.count; i++) {
        const Group *group = &optimised->groups.items[i];
        FOR_EACH(member, group->members) placing->group_of[*member] = i;
        uint32_t first = first_with_state(optimised, group);
        task_of[i] = first == NO_OPERATOR ? TASK_NONE : placement->tasks.count;
        if (first == NO_OPERATOR) continue;
        VECTOR_PUSH(placing->arena, &placement->tasks, (Task){.leader = task_of[i], .place = PLACE_OPEN});
        VECTOR_PUSH(placing->arena, &placing->seats, (Seat){group, optimised->origins[first].node, TASK_NONE, false});
    }
    placement->task_of = task_of;
    placement->group_count = optimised->groups.count;
    placement->place_count =
        optimised->plan.threads < placement->tasks.count ? optimised->plan.threads : placement->tasks.count;
}

static uint32_t task_of_operator(const Placing *placing, uint32_t node) {
    return placing->placement->task_of[placing->group_of[node]];
}

static void find_passages(Placing *placing) {
    const Graph *graph = placing->optimised->graph;
    for (uint32_t queue = 0; queue < graph->program->queues.count; queue++) {
        uint32_t from = task_of_operator(placing, graph->queues[queue].writer);
        FOR_EACH(reader, graph->queues[queue].readers) {
            Passage passage = {from, task_of_operator(placing, reader->node), queue,
                               graph->program->queues.items[queue].type->size};
            if (from != TASK_NONE && passage.to != TASK_NONE && passage.to != from)
                VECTOR_PUSH(placing->arena, &placing->placement->passages, passage);
        }
    }
}

static void tie(Placement *placement, uint32_t one, uint32_t other) {
    uint32_t left = placement->tasks.items[one].leader, right = placement->tasks.items[other].leader;
    FOR_EACH(task, placement->tasks) {
        if (task->leader == left || task->leader == right) task->leader = left < right ? left : right;
    }
}

// Replicas are there in order to be apart, and @Group is met as long as they have one host.
static void tie_annotated(Placing *placing) {
    const Optimised *optimised = placing->optimised;
    StringList ids = {0};
    IndexList tasks = {0};
    for (uint32_t i = 0; i < optimised->program->operators.count; i++) {
        const Annotation *annotation = annotation_find(optimised->program->operators.items[i].annotations, "Group");
        uint32_t task = task_of_operator(placing, i), known = 0;
        if (!annotation || task == TASK_NONE || optimised->origins[i].replica_count > 1) continue;
        const char *id = annotation_text(placing->arena, annotation, 0);
        while (known < ids.count && strcmp(ids.items[known], id) != 0) known++;
        if (known < ids.count) {
            tie(placing->placement, tasks.items[known], task);
        } else {
            VECTOR_PUSH(placing->arena, &ids, id);
            VECTOR_PUSH(placing->arena, &tasks, task);
        }
    }
}

// The options count places from 1. A plan that was made for more threads may name a later one, which wraps round.
static uint32_t choose_place(Placing *placing, uint32_t node) {
    Knob knob = {.optimisation = OPTIMISATION_PLACEMENT, .node = node};
    uint32_t count = placing->placement->place_count;
    assert(count > 0);
    VECTOR_PUSH(placing->arena, &knob.options, "measured");
    for (uint32_t i = 1; i <= count; i++)
        VECTOR_PUSH(placing->arena, &knob.options, arena_format(placing->arena, "%u", i));
    const char *wanted = plan_choice(&placing->optimised->plan, arena_format(placing->arena, "thread@%u", node));
    unsigned long number = wanted ? strtoul(wanted, NULL, 10) : 0;
    if (number > count && number <= WIDTH_MAX)
        VECTOR_PUSH(placing->arena, &knob.options, arena_format(placing->arena, "%lu", number));
    uint32_t chosen = choose(placing->optimised, knob, "thread");
    return chosen ? (uint32_t)(number - 1) % count : PLACE_OPEN;
}

// An operator's further tasks, its replicas as a rule, take the places after its first.
static void choose_places(Placing *placing) {
    Placement *placement = placing->placement;
    uint32_t *latest = ARENA_ARRAY(placing->arena, uint32_t, placing->optimised->written->operators.count);
    for (uint32_t i = 0; i < placing->seats.count; i++) {
        Seat *seat = &placing->seats.items[i];
        Task *task = &placement->tasks.items[i];
        if (!latest[seat->node]) {
            seat->knob = placing->optimised->knobs.count;
            task->place = choose_place(placing, seat->node);
        } else if (placement->tasks.items[latest[seat->node] - 1].place != PLACE_OPEN) {
            task->place = (placement->tasks.items[latest[seat->node] - 1].place + 1) % placement->place_count;
        }
        latest[seat->node] = i + 1;
        seat->planned = task->place != PLACE_OPEN;
    }
}

static void place_by_profile(Placing *placing) {
    Optimised *optimised = placing->optimised;
    Costs costs = costs_by_profile(optimised);
    placing->seconds = costs.seconds;
    uint32_t *places = ARENA_ARRAY(placing->arena, uint32_t, placing->seats.count);
    placement_solve(placing->placement, costs.seconds, costs.rows, places);
    for (uint32_t i = 0; i < placing->seats.count; i++) {
        const Seat *seat = &placing->seats.items[i];
        placing->placement->tasks.items[i].place = places[i];
        if (seat->knob != TASK_NONE && !seat->planned) optimised->knobs.items[seat->knob].chosen = places[i] + 1;
    }
}

static const char *name_of(const Placing *placing, uint32_t node) {
    const Program *written = placing->optimised->written;
    return operator_name(written, &written->operators.items[node]);
}

static const char *measured_grounds(const Placing *placing, uint32_t index) {
    const Optimised *optimised = placing->optimised;
    const Task *tasks = placing->placement->tasks.items;
    double total = 0, own = placing->seconds[placing->seats.items[index].group - optimised->groups.items];
    for (uint32_t i = 0; i < optimised->groups.count; i++) total += placing->seconds[i];
    const char *company = "it has that thread to itself";
    for (uint32_t i = placing->seats.count; i-- > 0;)
        if (i != index && tasks[i].place == tasks[index].place)
            company = arena_format(placing->arena, "%s fits beside it", name_of(placing, placing->seats.items[i].node));
    FOR_EACH(passage, placing->placement->passages) {
        if (passage->to == index && tasks[passage->from].place == tasks[index].place)
            company = arena_format(placing->arena, "its rows from %s need not change caches",
                                   name_of(placing, placing->seats.items[passage->from].node));
    }
    return arena_format(placing->arena, "it takes %.0f%% of the time, and %s", total > 0 ? 100 * own / total : 0,
                        company);
}

static const char *account_of(const Placing *placing, uint32_t index) {
    const Task *task = &placing->placement->tasks.items[index];
    const Seat *seat = &placing->seats.items[index];
    if (placing->seats.count == 1) return "it stays with one thread, whose cache holds its state";
    if (task->leader != index)
        return arena_format(placing->arena, "it shares a thread with %s, as @Group asks",
                            name_of(placing, placing->seats.items[task->leader].node));
    if (task->place == PLACE_OPEN)
        return "it stays with one thread, chosen by the cost and traffic that the run measures";
    if (seat->planned) return arena_format(placing->arena, "on thread %u, as the plan says", task->place + 1);
    return arena_format(placing->arena, "on thread %u, since %s", task->place + 1, measured_grounds(placing, index));
}

static void remark_on_places(const Placing *placing, const char *obstacle) {
    Optimised *optimised = placing->optimised;
    for (uint32_t i = 0; i < placing->seats.count; i++) {
        const Seat *seat = &placing->seats.items[i];
        // Replicas would only repeat one another, until they have places.
        bool repeats =
            i && seat->node == seat[-1].node && (obstacle || placing->placement->tasks.items[i].place == PLACE_OPEN);
        if (!repeats)
            remark(optimised, OPTIMISATION_PLACEMENT, !obstacle, seat->node, "%s",
                   obstacle ? obstacle : account_of(placing, i));
        for (uint32_t head = 0; !obstacle && head < seat->group->head_count; head++) {
            uint32_t node = optimised->origins[seat->group->members.items[head]].node;
            if (seat->group->head_count > 1 && node != seat->node)
                remark(optimised, OPTIMISATION_PLACEMENT, true, node,
                       "it goes with %s, since they share a variable or a cycle", name_of(placing, seat->node));
        }
    }
}

void apply_placement(Optimised *optimised) {
    Arena *arena = optimised->written->arena;
    Placing placing = {.optimised = optimised,
                       .arena = arena,
                       .placement = ARENA_NEW(arena, Placement),
                       .group_of = ARENA_ARRAY(arena, uint32_t, optimised->program->operators.count)};
    find_tasks(&placing);
    const char *obstacle = optimised->plan.disabled[OPTIMISATION_PLACEMENT] ? "switched off, so any thread runs it"
                           : optimised->plan.threads == 1                   ? "there is only one thread"
                                                                            : NULL;
    if (!obstacle && placing.seats.count > 1) {
        find_passages(&placing);
        tie_annotated(&placing);
        choose_places(&placing);
        if (optimised->plan.profile) place_by_profile(&placing);
    }
    if (!obstacle && placing.seats.count) optimised->placement = placing.placement;
    remark_on_places(&placing, obstacle);
}
