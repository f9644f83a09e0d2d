// How many replicas each operator gets. This is only a guess at profit: safety is analysis/replication.h's business.
#include "analysis/annotations.h"
#include "analysis/effects.h"
#include "analysis/replication.h"
#include "rewrite/passes.h"
#include "rewrite/variants.h"

enum {
    // Below this, one core keeps up with an aggregate while the others parse and format.
    THREADS_FOR_WIDE_AGGREGATES = 4,
    // A shorter window is no larger than its summaries.
    ROWS_FOR_PARTIALS = 1024,
};

// Stateless replicas cost nothing when idle. So do partials that run on in the lanes before them, of which there are
// `lanes`. The others add a pass over the rows, to route or to mark them.
static uint32_t default_width(const Operator *node, ReplicationKind kind, const Plan *plan, uint32_t lanes) {
    uint32_t threads = plan_all_threads(plan);
    if (kind == REPLICATION_STATELESS) return threads;
    // Partials are what spreads a hot key's rows.
    if (kind == REPLICATION_PARTIAL && node->aggregate->keys.count && plan->disabled[OPTIMISATION_LOAD_BALANCING])
        return 1;
    if (kind == REPLICATION_PARTIAL && !partials_need_marker(node->aggregate) && lanes > 1) return lanes;
    if (threads < THREADS_FOR_WIDE_AGGREGATES) return 1;
    if (kind == REPLICATION_KEYED) return threads / 2;
    const Policy *size = &node->aggregate->window.size;
    return size->kind == POLICY_COUNT && size->amount < ROWS_FOR_PARTIALS ? 1 : threads;
}

// The lanes by block that feed this operator and no other.
static uint32_t lanes_before(const Graph *graph, const Lane *lanes, const uint32_t *widths, const Operator *node) {
    const Wiring *input = node->inputs.count ? &graph->queues[node->inputs.items[0]] : NULL;
    if (!input || input->readers.count != 1) return 1;
    return replication_of(graph, lanes, input->writer).kind == REPLICATION_STATELESS ? widths[input->writer] : 1;
}

static bool is_stateless(const Graph *graph, const Lane *lanes, uint32_t index) {
    return replication_of(graph, lanes, index).kind == REPLICATION_STATELESS;
}

// For each stateless operator: whether it is light, and so are all the stateless ones that run on after it. Lanes
// opened for those alone would cost more in copying rows than they could save.
static const bool *find_light_runs(const Graph *graph, const Lane *lanes) {
    bool *light = ARENA_ARRAY(graph->program->arena, bool, graph->program->operators.count);
    for (uint32_t i = graph->order.count; i-- > 0;) {
        uint32_t index = graph->order.items[i];
        const Operator *node = &graph->program->operators.items[index];
        light[index] = is_stateless(graph, lanes, index) && operator_is_light(node);
        FOR_EACH(queue, node->outputs) {
            FOR_EACH(reader, graph->queues[*queue].readers)
                light[index] &= light[reader->node] || !is_stateless(graph, lanes, reader->node);
        }
    }
    return light;
}

static bool follows_lanes(const Graph *graph, const Lane *lanes, const uint32_t *widths, const Operator *node) {
    uint32_t writer = graph->queues[node->inputs.items[0]].writer;
    return widths[writer] > 1 && is_stateless(graph, lanes, writer);
}

static void remark_on_width(Optimised *optimised, const OperatorBlock *block, ReplicationKind kind, uint32_t width) {
    static const char *const grounds[] = {
        [REPLICATION_STATELESS] = "it has no state",
        [REPLICATION_KEYED] = "its state divides by key",
        [REPLICATION_PARTIAL] = "its partial aggregates merge exactly",
    };
    if (block->obstacle) {
        remark(optimised, OPTIMISATION_FISSION, false, block->node, "%s", block->obstacle);
    } else if (width > 1) {
        remark(optimised, OPTIMISATION_FISSION, true, block->node, "%u replicas, since %s", width, grounds[kind]);
    } else if (optimised->plan.variant) {
        remark(optimised, OPTIMISATION_FISSION, false, block->node, "safe, since %s, but the variant has one replica",
               grounds[kind]);
    } else {
        remark(optimised, OPTIMISATION_FISSION, false, block->node,
               "safe, since %s, but unlikely to pay on %u thread%s", grounds[kind], plan_all_threads(&optimised->plan),
               plan_all_threads(&optimised->plan) == 1 ? "" : "s");
    }
    if (width > 1 && kind == REPLICATION_PARTIAL)
        remark(optimised, OPTIMISATION_SEPARATION, true, block->node, "into %spartials and a final",
               partials_need_marker(optimised->written->operators.items[block->node].aggregate) ? "a window marker, "
                                                                                                : "");
    if (width == 1 && kind == REPLICATION_PARTIAL)
        remark(optimised, OPTIMISATION_SEPARATION, false, block->node, "not into partials and a final: %s",
               block->obstacle ? block->obstacle : "safe, but it has one replica");
    if (width > 1 && kind != REPLICATION_KEYED) {
        bool balanced = !optimised->plan.disabled[OPTIMISATION_LOAD_BALANCING];
        remark(optimised, OPTIMISATION_LOAD_BALANCING, balanced, block->node, "%s",
               balanced ? "each block goes to the least busy replica" : "switched off, so the replicas take turns");
    }
}

// A segment's replicas are no part of the graph: they are threads that run the same tables, on overlapping blocks.
static uint32_t choose_segment_width(Optimised *optimised, const OperatorBlock *block, uint32_t width) {
    if (!optimised->plan.variant) width = block->obstacle ? 1 : optimised->plan.threads;
    FOR_EACH(member, block->segment->members) {
        const char *reason = optimised->regions.standings[*member].reason;
        remark_on_width(optimised, &(OperatorBlock){.node = *member, .obstacle = reason ? reason : block->obstacle},
                        REPLICATION_STATELESS, width);
    }
    return optimised->segment_widths[block->node] = width;
}

const uint32_t *choose_widths(Optimised *optimised, Error *error) {
    const Program *program = optimised->written;
    Plan *plan = &optimised->plan;
    OperatorBlocks blocks = operator_blocks_of(&optimised->regions, plan);
    uint32_t *chosen = ARENA_ARRAY(program->arena, uint32_t, blocks.count);
    if (plan->variant && !variant_parse(program, blocks, plan->variant, chosen, error)) return NULL;

    const Graph *graph = optimised->regions.graph;
    optimised->segment_widths = ARENA_ARRAY(program->arena, uint32_t, program->operators.count);
    const Lane *lanes = lanes_of(graph);
    const bool *light = find_light_runs(graph, lanes);
    uint32_t *widths = ARENA_ARRAY(program->arena, uint32_t, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) widths[i] = 1;
    for (uint32_t i = 0; i < blocks.count; i++) {
        const OperatorBlock *block = &blocks.items[i];
        if (block->segment) {
            chosen[i] = choose_segment_width(optimised, block, chosen[i]);
            continue;
        }
        ReplicationKind kind = replication_of(graph, lanes, block->node).kind;
        const Operator *node = &program->operators.items[block->node];
        bool too_light = light[block->node] && !follows_lanes(graph, lanes, widths, node);
        if (!plan->variant)
            chosen[i] = block->obstacle || too_light
                            ? 1
                            : default_width(node, kind, plan, lanes_before(graph, lanes, widths, node));
        uint32_t asked =
            plan->variant || block->obstacle ? 0 : annotated_width(graph, lanes, block->node, plan_all_threads(plan));
        if (asked) chosen[i] = asked;
        widths[block->node] = chosen[i];
        remark_on_width(optimised, block, kind, chosen[i]);
    }
    plan->variant = variant_label(program->arena, blocks, chosen);
    return widths;
}
