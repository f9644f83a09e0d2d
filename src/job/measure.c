#include "job/measure.h"

#include "analysis/effects.h"

// Work for each row, beside that of an operator that only moves or compares a few fields.
enum { WORK_OF_FORMATS = 8, WORK_OF_OTHERS = 4 };

Tally job_tally(const Job *job, Arena *arena) {
    return (Tally){.queue_rows = ARENA_ARRAY(arena, uint64_t, job_graph(job)->queues.count),
                   .usages = job->optimised ? ARENA_ARRAY(arena, Usage, job->optimised->groups.count) : NULL};
}

static double guess_work(const Optimised *optimised, const Group *group, uint32_t index, const Tally *tally) {
    const Operator *node = &optimised->program->operators.items[index];
    Origin origin = optimised->origins[index];
    const Measurement *measured = profile_find(optimised->plan.profile, origin.node, origin.part);
    if (measured && !group->region) return measured->seconds / origin.replica_count;
    if (group->region) return is_redundant(optimised, index) ? 0 : optimised->regions.standings[origin.node].cost;
    double rows = 1;
    FOR_EACH(queue, node->inputs.count ? node->inputs : node->outputs) rows += (double)tally->queue_rows[*queue];
    if (node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK) return rows * WORK_OF_FORMATS;
    return operator_is_light(node) ? rows : rows * WORK_OF_OTHERS;
}

const double *job_operator_seconds(const Job *job, const Tally *tally, Arena *arena) {
    double *seconds = ARENA_ARRAY(arena, double, job_graph(job)->operators.count);
    const Optimised *optimised = job->optimised;
    for (uint32_t i = 0; optimised && i < optimised->groups.count; i++) {
        const Group *group = &optimised->groups.items[i];
        double work = 0, taken = (double)tally->usages[i].nanoseconds / 1e9;
        FOR_EACH(member, group->members) work += guess_work(optimised, group, *member, tally);
        FOR_EACH(member, group->members) {
            seconds[*member] =
                taken * (work > 0 ? guess_work(optimised, group, *member, tally) / work : 1.0 / group->members.count);
        }
    }
    return seconds;
}

typedef struct Census {
    Arena *arena;
    VECTOR(Measurement) items;
    IndexList *of_node; // For each operator as lowered, the items that are about it.
} Census;

static uint32_t item_for(Census *census, uint32_t node, uint32_t part) {
    FOR_EACH(item, census->of_node[node]) {
        if (census->items.items[*item].part == part) return *item;
    }
    VECTOR_PUSH(census->arena, &census->of_node[node], census->items.count);
    VECTOR_PUSH(census->arena, &census->items, (Measurement){.node = node, .part = part});
    return census->items.count - 1;
}

// Rows between an operator's own replicas, splits and merges count for nothing, and those that all its replicas read
// count once.
static void count_queue(Census *census, const uint32_t *item_of, const Wiring *wiring, uint64_t rows) {
    uint32_t writer = item_of[wiring->writer];
    bool leaves = wiring->readers.count == 0;
    FOR_EACH(reader, wiring->readers) {
        bool counted = item_of[reader->node] == writer;
        leaves |= !counted;
        for (const Reader *earlier = wiring->readers.items; earlier < reader; earlier++)
            counted |= item_of[earlier->node] == item_of[reader->node];
        if (!counted) census->items.items[item_of[reader->node]].rows_in += rows;
    }
    if (leaves) census->items.items[writer].rows_out += rows;
}

// Parts stand in a row, and each passes on no more than it took.
static void add_whole(Census *census, uint32_t node) {
    Measurement whole = {.node = node, .rows_out = UINT64_MAX};
    FOR_EACH(item, census->of_node[node]) {
        const Measurement *part = &census->items.items[*item];
        if (part->rows_in > whole.rows_in) whole.rows_in = part->rows_in;
        if (part->rows_out < whole.rows_out) whole.rows_out = part->rows_out;
        whole.seconds += part->seconds;
    }
    uint32_t item = item_for(census, node, 0);
    census->items.items[item] = whole;
}

const Profile *job_profile(const Job *job, const Tally *tally, Arena *arena) {
    const Program *program = job_graph(job);
    const double *seconds = job_operator_seconds(job, tally, arena);
    Census census = {.arena = arena, .of_node = ARENA_ARRAY(arena, IndexList, job->program->operators.count)};
    uint32_t *item_of = ARENA_ARRAY(arena, uint32_t, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        item_of[i] = item_for(&census, job_origin(job, i).node, job_origin(job, i).part);
        census.items.items[item_of[i]].seconds += seconds[i];
    }
    const Graph *graph = job->optimised ? job->optimised->graph : graph_create(program);
    for (uint32_t i = 0; i < program->queues.count; i++)
        count_queue(&census, item_of, &graph->queues[i], tally->queue_rows[i]);
    FOR_EACH(item, census.items) {
        OperatorKind kind = job->program->operators.items[item->node].kind;
        if (kind == OPERATOR_SOURCE) item->rows_in = item->rows_out;
        if (kind == OPERATOR_SINK) item->rows_out = item->rows_in;
    }
    for (uint32_t i = 0; i < job->program->operators.count; i++)
        if (census.of_node[i].count) add_whole(&census, i);
    Profile profile = {census.items.items, census.items.count};
    return arena_copy(arena, &profile, sizeof profile);
}
