// Solves a region's steady state, and cuts it where filters with and without state meet.
#include "analysis/regions.h"

#include "analysis/firing.h"
#include "analysis/variance.h"
#include "support/balance.h"

#define ROOT_NONE UINT32_MAX
#define ROOT_MANY (UINT32_MAX - 1)

enum {
    PERIOD_BYTES_MAX = 1 << 20, // On any one queue. Blocks could not overlap by more, nor strands hold it.
    CROSSING_COST = 6,          // Of handing an item from one segment to the next.
    WEIGHT_COST = 7,            // Of one term of a matrix product, as firing_cost counts.
    WEIGHTS_MAX = 1 << 16,
};

// What the cutting knows of an operator.
typedef struct Part {
    bool inside;   // It is a filter of the region.
    uint32_t root; // The queue into the region that all its items come of.
    SegmentKind kind;
    uint32_t family; // Filters of a segment agree in this, and in `stage`.
    uint32_t stage;
    const Segment *linear;
} Part;

typedef struct Cutting {
    Regions *regions;
    Region *region;
    const Graph *graph;
    Arena *arena;
    Part *parts;
    bool *chosen; // For each operator: it is in the set under study.
} Cutting;

static const Operator *operator_at(const Cutting *cutting, uint32_t index) {
    return &cutting->graph->program->operators.items[index];
}

static uint32_t writer_of(const Cutting *cutting, uint32_t queue) { return cutting->graph->queues[queue].writer; }

static uint32_t push_onto(const Cutting *cutting, uint32_t queue) {
    const Operator *writer = operator_at(cutting, writer_of(cutting, queue));
    uint32_t port = 0;
    while (writer->outputs.items[port] != queue) port++;
    return writer->definition->outputs.items[port].push;
}

static IndexList companions_of(const Cutting *cutting, uint32_t index) {
    return cutting->graph->components.items[cutting->graph->component_of[index]].members;
}

static void find_roots(Cutting *cutting) {
    FOR_EACH(index, cutting->region->filters) cutting->parts[*index] = (Part){.inside = true, .root = ROOT_NONE};
    FOR_EACH(index, cutting->region->filters) {
        IndexList companions = companions_of(cutting, *index);
        if (companions.items[0] != *index) continue;
        uint32_t root = ROOT_NONE;
        FOR_EACH(member, companions) {
            FOR_EACH(queue, operator_at(cutting, *member)->inputs) {
                const Part *writer = &cutting->parts[writer_of(cutting, *queue)];
                uint32_t other = writer->inside ? writer->root : *queue;
                if (other != ROOT_NONE) root = root == ROOT_NONE || root == other ? other : ROOT_MANY;
            }
        }
        FOR_EACH(member, companions) cutting->parts[*member].root = root == ROOT_NONE ? ROOT_MANY : root;
    }
}

// Inputs of the region flow at unrelated speeds, so a filter that two of them reach has no steady state to rely on.
static void solve_steady_state(Cutting *cutting) {
    const Program *program = cutting->graph->program;
    VECTOR(BalanceEdge) edges = {0};
    FOR_EACH(index, cutting->region->filters) {
        const Operator *node = operator_at(cutting, *index);
        for (uint32_t port = 0; cutting->parts[*index].root != ROOT_MANY && port < node->inputs.count; port++) {
            uint32_t queue = node->inputs.items[port], pop = node->definition->inputs.items[port].pop;
            BalanceEdge edge = {program->operators.count + queue, *index, 1, pop};
            if (!pop) return;
            if (cutting->parts[writer_of(cutting, queue)].inside)
                edge = (BalanceEdge){writer_of(cutting, queue), *index, push_onto(cutting, queue), pop};
            VECTOR_PUSH(cutting->arena, &edges, edge);
        }
    }
    Balance balance =
        balance_solve(cutting->arena, program->operators.count + program->queues.count, edges.items, edges.count);
    FOR_EACH(index, cutting->region->filters) {
        if (balance.outcome == BALANCE_FOUND && cutting->parts[*index].root != ROOT_MANY)
            cutting->regions->standings[*index].firings = balance.firings[*index];
    }
}

uint64_t periods_of(const Regions *regions, IndexList filters) {
    uint64_t divisor = 0;
    FOR_EACH(index, filters) {
        if (!regions->standings[*index].firings) return 0;
        divisor = greatest_common_divisor(divisor, regions->standings[*index].firings);
    }
    return divisor;
}

static void keep_in_order(Cutting *cutting, uint32_t index, const char *reason) {
    cutting->regions->standings[index].reason = reason;
    cutting->parts[index].kind = reason ? SEGMENT_ORDERED : SEGMENT_STATELESS;
    cutting->parts[index].family = reason ? 0 : cutting->parts[index].root;
}

// Why the filter could not start afresh at any period.
static const char *restart_obstacle(const Cutting *cutting, uint32_t index) {
    const char *obstacle = order_obstacle(operator_at(cutting, index));
    if (obstacle) return obstacle;
    if (cutting->graph->components.items[cutting->graph->component_of[index]].cyclic) return "it feeds itself";
    if (!cutting->regions->standings[index].firings) return "its inputs reach no steady state";
    return NULL;
}

static void classify(Cutting *cutting, uint32_t index) {
    const Operator *node = operator_at(cutting, index);
    Standing *standing = &cutting->regions->standings[index];
    keep_in_order(cutting, index,
                  annotation_find(node->annotations, "Frozen") ? "it is frozen" : restart_obstacle(cutting, index));
    standing->cost = firing_cost(node->definition) * (standing->firings ? (double)standing->firings : 1);
}

static void choose(Cutting *cutting, IndexList members, bool chosen) {
    FOR_EACH(index, members) cutting->chosen[*index] = chosen;
}

// A set of balanced filters seen from outside, over a steady state of the region.
typedef struct Outline {
    IndexList entries, exits; // Queues.
    double crossings, cost, largest_bytes;
    bool meets_order; // It has a neighbour with state.
} Outline;

static bool is_ordered(const Cutting *cutting, uint32_t index) {
    return cutting->parts[index].inside && cutting->parts[index].kind == SEGMENT_ORDERED;
}

static void outline_queue(const Cutting *cutting, Outline *outline, uint32_t queue, double items) {
    const Wiring *wiring = &cutting->graph->queues[queue];
    bool enters = !cutting->chosen[wiring->writer], leaves = false;
    FOR_EACH(reader, wiring->readers) {
        leaves |= !enters && !cutting->chosen[reader->node];
        outline->meets_order |= is_ordered(cutting, enters ? wiring->writer : reader->node);
    }
    double bytes = items * cutting->graph->program->queues.items[queue].type->size;
    if (bytes > outline->largest_bytes) outline->largest_bytes = bytes;
    if (!enters && !leaves) return;
    IndexList *list = enters ? &outline->entries : &outline->exits;
    FOR_EACH(known, outline->entries) {
        if (*known == queue) return;
    }
    VECTOR_PUSH(cutting->arena, list, queue);
    outline->crossings += items;
}

static Outline outline_of(Cutting *cutting, IndexList members) {
    Outline outline = {0};
    choose(cutting, members, true);
    FOR_EACH(index, members) {
        const Operator *node = operator_at(cutting, *index);
        double firings = (double)cutting->regions->standings[*index].firings;
        outline.cost += cutting->regions->standings[*index].cost;
        for (uint32_t port = 0; port < node->inputs.count; port++)
            if (!cutting->chosen[writer_of(cutting, node->inputs.items[port])])
                outline_queue(cutting, &outline, node->inputs.items[port],
                              firings * node->definition->inputs.items[port].pop);
        for (uint32_t port = 0; port < node->outputs.count; port++)
            outline_queue(cutting, &outline, node->outputs.items[port],
                          firings * node->definition->outputs.items[port].push);
    }
    choose(cutting, members, false);
    return outline;
}

// Works back from one period of every filter to the items that it takes of the entry, and sets the segment's rates.
// False if a matrix of that size is out of the question.
static bool measure_reach(const Cutting *cutting, Segment *segment, uint64_t periods) {
    uint64_t *wanted = ARENA_ARRAY(cutting->arena, uint64_t, cutting->graph->program->queues.count), pop = 0;
    for (uint32_t i = segment->members.count; i-- > 0;) {
        const Operator *node = operator_at(cutting, segment->members.items[i]);
        uint64_t own = cutting->regions->standings[segment->members.items[i]].firings / periods, firings = own;
        for (uint32_t port = 0; port < node->outputs.count; port++) {
            uint64_t push = node->definition->outputs.items[port].push, items = wanted[node->outputs.items[port]];
            if ((items + push - 1) / push > firings) firings = (items + push - 1) / push;
            if (node->outputs.items[port] == segment->exit) segment->push = (uint32_t)(own * push);
        }
        if (firings > PERIOD_BYTES_MAX) return false;
        for (uint32_t port = 0; port < node->inputs.count; port++) {
            const Port *input = &node->definition->inputs.items[port];
            uint64_t *items = &wanted[node->inputs.items[port]];
            if ((firings - 1) * input->pop + input->peek > *items) *items = (firings - 1) * input->pop + input->peek;
            if (node->inputs.items[port] == segment->entry) pop = own * input->pop;
        }
    }
    segment->peek = (uint32_t)wanted[segment->entry];
    segment->pop = (uint32_t)pop;
    return wanted[segment->entry] <= WEIGHTS_MAX && wanted[segment->entry] * segment->push <= WEIGHTS_MAX;
}

// What collapsing the filters would save; nothing unless one queue enters them and one leaves.
static double collapse_gain(Cutting *cutting, Segment *segment) {
    if (!segment->members.items || segment->members.count < 2) return 0;
    Outline outline = outline_of(cutting, segment->members);
    uint64_t periods = periods_of(cutting->regions, segment->members);
    if (!periods || outline.entries.count != 1 || outline.exits.count != 1 ||
        outline.largest_bytes / (double)periods > PERIOD_BYTES_MAX)
        return 0;
    segment->entry = outline.entries.items[0];
    segment->exit = outline.exits.items[0];
    if (!measure_reach(cutting, segment, periods)) return 0;
    return outline.cost - (double)periods * segment->peek * segment->push * WEIGHT_COST;
}

// The places in a list of connected filters before which all earlier ones have come down to one queue.
static IndexList narrows_of(Cutting *cutting, IndexList members) {
    IndexList narrows = {0};
    VECTOR_PUSH(cutting->arena, &narrows, 0);
    for (uint32_t end = 1; end < members.count; end++)
        if (outline_of(cutting, (IndexList){members.items, end, 0}).exits.count == 1)
            VECTOR_PUSH(cutting->arena, &narrows, end);
    VECTOR_PUSH(cutting->arena, &narrows, members.count);
    return narrows;
}

// One matrix for a whole chain can be far larger than several, so from each narrow the best run is taken.
static void collapse_runs(Cutting *cutting, IndexList members) {
    enum { RUN_NARROWS_MAX = 32 };
    IndexList narrows = narrows_of(cutting, members);
    for (uint32_t first = 0, next = 1; next < narrows.count; first = next++) {
        Segment best = {0};
        double best_gain = 0;
        for (uint32_t end = first + 1; end < narrows.count && end <= first + RUN_NARROWS_MAX; end++) {
            IndexList run = {members.items + narrows.items[first], narrows.items[end] - narrows.items[first], 0};
            Segment segment = {.kind = SEGMENT_LINEAR, .members = run};
            double gain = collapse_gain(cutting, &segment);
            if (gain <= best_gain) continue;
            best = segment;
            best_gain = gain;
            next = end;
        }
        const Segment *kept = arena_copy(cutting->arena, &best, sizeof best);
        FOR_EACH(index, best.members) {
            cutting->parts[*index] =
                (Part){.inside = true, .kind = SEGMENT_LINEAR, .family = best.exit, .linear = kept};
        }
    }
}

static uint32_t leader_of(uint32_t *leaders, uint32_t index) {
    while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
    return index;
}

static void find_linear_runs(Cutting *cutting) {
    uint32_t count = cutting->graph->program->operators.count;
    uint32_t *leaders = ARENA_ARRAY(cutting->arena, uint32_t, count);
    bool *linear = ARENA_ARRAY(cutting->arena, bool, count);
    VarianceMemo memo = {0};
    FOR_EACH(index, cutting->region->filters) {
        const Operator *node = operator_at(cutting, *index);
        leaders[*index] = *index;
        linear[*index] =
            !is_ordered(cutting, *index) && variance_recalled(cutting->arena, &memo, node->definition).linear;
        FOR_EACH(queue, node->inputs) {
            uint32_t writer = writer_of(cutting, *queue);
            if (linear[*index] && linear[writer]) leaders[leader_of(leaders, writer)] = *index;
        }
    }
    IndexList *sets = ARENA_ARRAY(cutting->arena, IndexList, count);
    FOR_EACH(index, cutting->region->filters) {
        IndexList *set = &sets[leader_of(leaders, *index)];
        if (linear[*index]) VECTOR_PUSH(cutting->arena, set, *index);
    }
    for (uint32_t i = 0; i < count; i++)
        if (sets[i].count > 1) collapse_runs(cutting, sets[i]);
}

// Stages take the kinds in turn, and each filter has the first of its kind that its feeders allow.
static uint32_t stage_after(const Cutting *cutting, const Part *part, IndexList companions) {
    uint32_t least = 0;
    FOR_EACH(member, companions) {
        FOR_EACH(queue, operator_at(cutting, *member)->inputs) {
            const Part *writer = &cutting->parts[writer_of(cutting, *queue)];
            uint32_t stage = writer->stage + (writer->family != part->family);
            if (writer->inside && stage > least) least = stage;
        }
    }
    while (least % SEGMENT_KIND_COUNT != part->kind) least++;
    return least;
}

static void gather_segments(Cutting *cutting) {
    Region *region = cutting->region;
    region->segments.count = 0;
    FOR_EACH(index, region->filters) cutting->parts[*index].stage = 0;
    FOR_EACH(index, region->filters) {
        Part *part = &cutting->parts[*index];
        IndexList companions = companions_of(cutting, *index);
        part->stage = companions.items[0] == *index ? stage_after(cutting, part, companions)
                                                    : cutting->parts[companions.items[0]].stage;
        uint32_t at = region->segments.count;
        const Part *other = NULL;
        for (; at > 0; at--) {
            other = &cutting->parts[region->segments.items[at - 1].members.items[0]];
            if (other->stage < part->stage || (other->stage == part->stage && other->family == part->family)) break;
        }
        if (at == 0 || other->stage != part->stage) {
            Segment fresh = part->linear ? *part->linear : (Segment){.kind = part->kind};
            fresh.members = (IndexList){0};
            VECTOR_PUSH(cutting->arena, &region->segments, fresh);
            for (uint32_t i = region->segments.count - 1; i > at; i--)
                region->segments.items[i] = region->segments.items[i - 1];
            region->segments.items[at++] = fresh;
        }
        VECTOR_PUSH(cutting->arena, &region->segments.items[at - 1].members, *index);
    }
}

// Returns whether it did.
static bool give_up_if_unfit(Cutting *cutting, const Segment *segment) {
    if (segment->kind != SEGMENT_STATELESS) return false;
    Outline outline = outline_of(cutting, segment->members);
    const char *reason = NULL;
    if (outline.meets_order && outline.cost < CROSSING_COST * outline.crossings)
        reason = "it does too little to run apart from its neighbours";
    if (outline.largest_bytes / (double)periods_of(cutting->regions, segment->members) > PERIOD_BYTES_MAX)
        reason = "its steady state is too large";
    FOR_EACH(index, segment->members) keep_in_order(cutting, *index, reason);
    return reason != NULL;
}

void find_segments(Regions *regions, Region *region, bool fast_math) {
    const Program *program = regions->graph->program;
    Cutting cutting = {regions,
                       region,
                       regions->graph,
                       program->arena,
                       ARENA_ARRAY(program->arena, Part, program->operators.count),
                       ARENA_ARRAY(program->arena, bool, program->operators.count)};
    find_roots(&cutting);
    solve_steady_state(&cutting);
    FOR_EACH(index, region->filters) classify(&cutting, *index);
    if (fast_math) find_linear_runs(&cutting);
    for (bool changed = true; changed;) {
        gather_segments(&cutting);
        changed = false;
        FOR_EACH(segment, region->segments) changed |= give_up_if_unfit(&cutting, segment);
    }
}
