// Makes groups of a region with static rates (analysis/regions.h), one for each segment, and applies two identities:
//     a <- f(q); b <- f(q)   =>   a <- f(q), with b another name for a     if both start with equal variables
//     f -> g, in one stage   =>   f, then g in a stage of its own          so that each can have a thread
// The first holds with state too, since the two see the same items. If f fails, it is the earlier one that is blamed
// either way.
#include "analysis/variance.h"
#include "rewrite/passes.h"

enum {
    // Work for each item that passes between two stages, below which they gain nothing by being apart.
    COST_FOR_A_STAGE = 24,
    // Each block is shared out among the strands, and should have several periods for each.
    PERIODS_FOR_A_BLOCK = 64,
    BLOCK_BYTES_LARGEST = 4 << 20,
};

static const Operator *placed(const Optimised *optimised, uint32_t written) {
    return &optimised->program->operators.items[optimised->places[written]];
}

static const char *name_of(const Optimised *optimised, uint32_t written) {
    return operator_name(optimised->written, &optimised->written->operators.items[written]);
}

// Of two filters with one definition.
static const char *likeness_obstacle(const Optimised *optimised, const Operator *left, const Operator *right) {
    for (uint32_t i = 0; i < left->inputs.count; i++)
        if (optimised->originals[left->inputs.items[i]] != optimised->originals[right->inputs.items[i]])
            return "the filters take other items";
    const Variable *variables = optimised->program->variables.items;
    for (uint32_t i = 0; i < left->variables.count; i++)
        if (!expression_equal(variables[left->variables.items[i]].initial,
                              variables[right->variables.items[i]].initial))
            return "the filters start with other variables";
    return NULL;
}

static bool are_alike(const Optimised *optimised, const Operator *left, const Operator *right) {
    return left->definition == right->definition && !likeness_obstacle(optimised, left, right);
}

static bool may_be_shared(const Optimised *optimised, uint32_t written) {
    const Graph *graph = optimised->regions.graph;
    const Definition *definition = placed(optimised, written)->definition;
    FOR_EACH(port, definition->outputs) {
        if (!port->push) return false;
    }
    return definition->outputs.count > 0 && !graph->components.items[graph->component_of[written]].cyclic;
}

static void remove_redundancy(Optimised *optimised, const Segment *segment) {
    Arena *arena = optimised->program->arena;
    IndexList *readers = ARENA_ARRAY(arena, IndexList, optimised->program->queues.count); // Those that are kept.
    FOR_EACH(member, segment->members) {
        const Operator *node = placed(optimised, *member);
        if (!may_be_shared(optimised, *member)) continue;
        IndexList *others = &readers[optimised->originals[node->inputs.items[0]]];
        uint32_t at = 0;
        while (at < others->count && !are_alike(optimised, placed(optimised, others->items[at]), node)) at++;
        if (at == others->count) {
            VECTOR_PUSH(arena, others, *member);
        } else if (optimised->plan.disabled[OPTIMISATION_REDUNDANCY]) {
            remark(optimised, OPTIMISATION_REDUNDANCY, false, *member, "switched off, so it repeats the work of %s",
                   name_of(optimised, others->items[at]));
        } else {
            for (uint32_t i = 0; i < node->outputs.count; i++)
                optimised->originals[node->outputs.items[i]] = placed(optimised, others->items[at])->outputs.items[i];
            remark(optimised, OPTIMISATION_REDUNDANCY, true, *member,
                   "%s does the same to the same items, and runs for both", name_of(optimised, others->items[at]));
        }
    }
}

// Returns whether the segment runs in vectors.
static bool choose_vectors(Optimised *optimised, const Segment *segment) {
    bool allowed = !optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    if (segment->kind == SEGMENT_ORDERED) return false;
    if (segment->kind == SEGMENT_LINEAR) {
        remark(optimised, OPTIMISATION_FUSION, true, segment->members.items[0],
               "%u linear filters, up to %s, collapse into one that peeks %u, pops %u and pushes %u",
               segment->members.count, name_of(optimised, segment->members.items[segment->members.count - 1]),
               segment->peek, segment->pop, segment->push);
    }
    bool any = false;
    VarianceMemo memo = {0};
    FOR_EACH(member, segment->members) {
        if (is_redundant(optimised, optimised->places[*member])) continue;
        const char *obstacle =
            allowed
                ? variance_recalled(optimised->program->arena, &memo, placed(optimised, *member)->definition).obstacle
                : "this is switched off";
        remark(optimised, OPTIMISATION_ALGORITHM_SELECTION, !obstacle, *member, "%s%s",
               obstacle ? "its firings cannot share vectors, since " : "its firings run side by side in vectors",
               obstacle ? obstacle : "");
        any |= !obstacle;
    }
    return any;
}

static double cost_of(const Optimised *optimised, uint32_t written) {
    return is_redundant(optimised, optimised->places[written]) ? 0 : optimised->regions.standings[written].cost;
}

// The items of a steady state that would pass from the members before `cut` to the others.
static double items_across(const Optimised *optimised, IndexList members, uint32_t cut) {
    const Graph *graph = optimised->regions.graph;
    double items = 0;
    for (uint32_t i = cut; i < members.count; i++) {
        const Operator *node = &graph->program->operators.items[members.items[i]];
        for (uint32_t port = 0; port < node->inputs.count; port++) {
            uint32_t turn = graph->component_of[graph->queues[node->inputs.items[port]].writer];
            if (turn >= graph->component_of[members.items[0]] && turn < graph->component_of[members.items[cut]])
                items += (double)optimised->regions.standings[members.items[i]].firings *
                         node->definition->inputs.items[port].pop;
        }
    }
    return items;
}

// Where the stage that begins at `first` ends: when it has its thread's share of the work.
static uint32_t stage_end(const Optimised *optimised, IndexList members, uint32_t first, uint32_t threads) {
    const uint32_t *turns = optimised->regions.graph->component_of;
    double total = 0, taken = 0;
    for (uint32_t i = first; i < members.count; i++) total += cost_of(optimised, members.items[i]);
    for (uint32_t end = first + 1; threads > 1 && end < members.count; end++) {
        taken += cost_of(optimised, members.items[end - 1]);
        double next = cost_of(optimised, members.items[end]);
        if (turns[members.items[end]] == turns[members.items[end - 1]] || taken + next / 2 < total / threads) continue;
        double lesser = taken < total - taken ? taken : total - taken;
        if (lesser > COST_FOR_A_STAGE * items_across(optimised, members, end)) return end;
    }
    return members.count;
}

static void add_member(Optimised *optimised, Group *group, uint32_t written) {
    VECTOR_PUSH(optimised->program->arena, &group->members, optimised->places[written]);
}

static void add_endpoints(Optimised *optimised, Group *group, const Region *region, OperatorKind kind) {
    FOR_EACH(endpoint, region->endpoints) {
        if (placed(optimised, *endpoint)->kind != kind) continue;
        add_member(optimised, group, *endpoint);
        remark(optimised, OPTIMISATION_FUSION, true, *endpoint,
               "its bytes are the items of operators with static rates, as they lie");
    }
}

static void add_filters(Optimised *optimised, Group *group, IndexList members) {
    group->periods = periods_of(&optimised->regions, members);
    FOR_EACH(member, members) {
        add_member(optimised, group, *member);
        if (!group->periods) {
            remark(optimised, OPTIMISATION_FUSION, true, *member, "it fires in bursts over flat buffers");
            continue;
        }
        uint64_t firings = optimised->regions.standings[*member].firings / group->periods;
        remark(optimised, OPTIMISATION_FUSION, true, *member,
               "it fires in bursts over flat buffers, %llu time%s in a steady state", (unsigned long long)firings,
               firings == 1 ? "" : "s");
    }
}

static void fuse_segment(Optimised *optimised, const Region *region, const Segment *segment) {
    remove_redundancy(optimised, segment);
    bool wide = choose_vectors(optimised, segment);
    bool pipelined = segment->kind == SEGMENT_ORDERED && !optimised->plan.disabled[OPTIMISATION_PLACEMENT];
    uint32_t threads = pipelined ? optimised->plan.threads : 1;
    for (uint32_t first = 0, end = 0; first < segment->members.count; first = end, threads--) {
        end = stage_end(optimised, segment->members, first, threads);
        Group group = {.region = region,
                       .segment = segment,
                       .wide = wide,
                       .width = optimised->segment_widths[segment->members.items[0]]};
        if (first == 0 && segment == region->segments.items) add_endpoints(optimised, &group, region, OPERATOR_SOURCE);
        if (first > 0)
            remark(optimised, OPTIMISATION_PLACEMENT, true, segment->members.items[first],
                   "it begins a stage of a pipeline, for another thread to run");
        add_filters(optimised, &group, (IndexList){segment->members.items + first, end - first, 0});
        VECTOR_PUSH(optimised->program->arena, &optimised->groups, group);
    }
}

void fuse_region(Optimised *optimised, const Region *region) {
    if (region->segments.count == 0) return;
    FOR_EACH(segment, region->segments) fuse_segment(optimised, region, segment);
    add_endpoints(optimised, &optimised->groups.items[optimised->groups.count - 1], region, OPERATOR_SINK);
}

size_t block_bytes_for_regions(const Regions *regions) {
    double bytes = 0;
    const Program *program = regions->graph->program;
    FOR_EACH(region, regions->all) {
        FOR_EACH(endpoint, region->endpoints) {
            const Operator *source = &program->operators.items[*endpoint];
            if (source->kind != OPERATOR_SOURCE) continue;
            Reader reader = regions->graph->queues[source->outputs.items[0]].readers.items[0];
            const Port *port = &program->operators.items[reader.node].definition->inputs.items[reader.port];
            size_t row = bytes_per_row(&program->inputs.items[source->endpoint].settings);
            double period = (double)regions->standings[reader.node].firings * port->pop * (double)row;
            if (period * PERIODS_FOR_A_BLOCK > bytes) bytes = period * PERIODS_FOR_A_BLOCK;
        }
    }
    return bytes < BLOCK_BYTES_LARGEST ? (size_t)bytes : BLOCK_BYTES_LARGEST;
}
