// Tells of the state and rows that operators share without any rewrite, and of what becomes of a hot key.
#include "analysis/replication.h"
#include "rewrite/passes.h"

// The replicas of a reader count once.
static uint32_t count_readers(const Optimised *optimised, uint32_t queue) {
    uint32_t count = 0;
    FOR_EACH(reader, optimised->graph->queues[queue].readers) count += !optimised->origins[reader->node].replica;
    return count;
}

void remark_on_sharing(Optimised *optimised) {
    bool shares = !optimised->plan.disabled[OPTIMISATION_STATE_SHARING];
    for (uint32_t i = 0; i < optimised->program->operators.count; i++) {
        Origin origin = optimised->origins[i];
        if (origin.replica || in_region(&optimised->regions, origin.node)) continue;
        if (optimised->graph->lookups[i] && origin.replica_count > 1)
            remark(optimised, OPTIMISATION_STATE_SHARING, shares, origin.node,
                   shares ? "its %u replicas read one table"
                          : "switched off, so each of its %u replicas fills a table of its own",
                   origin.replica_count);
        FOR_EACH(queue, optimised->program->operators.items[i].outputs) {
            uint32_t readers = count_readers(optimised, *queue);
            if (readers > 1)
                remark(
                    optimised, OPTIMISATION_STATE_SHARING, shares, origin.node,
                    shares
                        ? "its %u readers take the same rows, with no copy for each"
                        : "switched off, but its %u readers still take the same rows: the engine has no way to copy them",
                    readers);
        }
    }
}

void remark_on_hot_keys(Optimised *optimised) {
    const Graph *lowered = optimised->regions.graph;
    const Lane *lanes = lanes_of(lowered);
    bool spreads = !optimised->plan.disabled[OPTIMISATION_LOAD_BALANCING];
    for (uint32_t i = 0; i < optimised->program->operators.count; i++) {
        const Operator *node = &optimised->program->operators.items[i];
        Origin origin = optimised->origins[i];
        if (node->kind != OPERATOR_AGGREGATE || !node->aggregate->keys.count || origin.replica) continue;
        if (summarised_aggregate(optimised->graph, node->inputs.items[0])) {
            remark(optimised, OPTIMISATION_LOAD_BALANCING, spreads, origin.node, "%s",
                   spreads ? "a hot key's rows are spread over all the partials, and merged"
                           : "switched off, but partials were asked for, and they spread a hot key's rows");
        } else if (origin.replica_count > 1) {
            remark(optimised, OPTIMISATION_LOAD_BALANCING, false, origin.node,
                   "a hot key's rows all go to one replica, since its window must see them in order");
        } else if (!spreads && replication_of(lowered, lanes, origin.node).kind == REPLICATION_PARTIAL) {
            remark(optimised, OPTIMISATION_LOAD_BALANCING, false, origin.node,
                   "switched off, so a hot key's rows all go to one replica");
        }
    }
}
