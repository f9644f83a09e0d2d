// How many replicas each operator gets. This is only a guess at profit: safety is analysis/replication.h's business.
#include "analysis/replication.h"
#include "rewrite/passes.h"
#include "rewrite/variants.h"

enum {
    // Below this, one core keeps up with an aggregate while the others parse and format.
    THREADS_FOR_WIDE_AGGREGATES = 4,
    // A shorter window is no larger than its summaries.
    ROWS_FOR_PARTIALS = 1024,
};

// Stateless replicas cost nothing when idle. The others add a pass over the rows, to route or to mark them.
static uint32_t default_width(const Operator *node, ReplicationKind kind, uint32_t threads) {
    if (kind == REPLICATION_STATELESS) return threads;
    if (threads < THREADS_FOR_WIDE_AGGREGATES) return 1;
    if (kind == REPLICATION_KEYED) return threads / 2;
    const Policy *size = &node->aggregate->window.size;
    return size->kind == POLICY_COUNT && size->amount < ROWS_FOR_PARTIALS ? 1 : threads;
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
               "safe, since %s, but unlikely to pay on %u thread%s", grounds[kind], optimised->plan.threads,
               optimised->plan.threads == 1 ? "" : "s");
    }
    if (width > 1 && kind == REPLICATION_PARTIAL)
        remark(optimised, OPTIMISATION_SEPARATION, true, block->node, "into a window marker, partials and a final");
    if (width > 1 && kind != REPLICATION_KEYED) {
        bool balanced = !optimised->plan.disabled[OPTIMISATION_LOAD_BALANCING];
        remark(optimised, OPTIMISATION_LOAD_BALANCING, balanced, block->node, "%s",
               balanced ? "each block goes to the least busy replica" : "switched off, so the replicas take turns");
    }
}

const uint32_t *choose_widths(Optimised *optimised, Error *error) {
    const Program *program = optimised->written;
    Plan *plan = &optimised->plan;
    OperatorBlocks blocks = operator_blocks(program, plan);
    uint32_t *chosen = ARENA_ARRAY(program->arena, uint32_t, blocks.count);
    if (plan->variant && !variant_parse(program, blocks, plan->variant, chosen, error)) return NULL;

    const Graph *graph = graph_create(program);
    const Lane *lanes = lanes_of(graph);
    uint32_t *widths = ARENA_ARRAY(program->arena, uint32_t, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) widths[i] = 1;
    for (uint32_t i = 0; i < blocks.count; i++) {
        const OperatorBlock *block = &blocks.items[i];
        ReplicationKind kind = replication_of(graph, lanes, block->node).kind;
        if (!plan->variant)
            chosen[i] =
                block->obstacle ? 1 : default_width(&program->operators.items[block->node], kind, plan->threads);
        widths[block->node] = chosen[i];
        remark_on_width(optimised, block, kind, chosen[i]);
    }
    plan->variant = variant_label(program->arena, blocks, chosen);
    return widths;
}
