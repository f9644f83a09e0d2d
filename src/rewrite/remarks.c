// Tells of the choices that leave the graph as it is.
#include "analysis/replication.h"
#include "rewrite/passes.h"

void remark_on_batching(Optimised *optimised) {
    const Plan *plan = &optimised->plan;
    for (uint32_t i = 0; i < optimised->written->operators.count; i++) {
        if (optimised->written->operators.items[i].kind != OPERATOR_SOURCE) continue;
        if (plan->batch_rows == 1) {
            remark(optimised, OPTIMISATION_BATCHING, false, i, "the plan moves one row at a time");
        } else {
            remark(optimised, OPTIMISATION_BATCHING, true, i, "rows travel in blocks of up to %zu bytes of input",
                   plan->block_bytes);
        }
    }
}

void remark_on_placement(Optimised *optimised) {
    bool placed = !optimised->plan.disabled[OPTIMISATION_PLACEMENT];
    for (uint32_t i = 0; optimised->plan.threads > 1 && i < optimised->written->operators.count; i++)
        if (in_region(&optimised->regions, i) ? optimised->regions.standings[i].reason != NULL
                                              : operator_has_state(&optimised->written->operators.items[i]))
            remark(optimised, OPTIMISATION_PLACEMENT, placed, i, "%s",
                   placed ? "it stays with one thread, whose cache holds its state"
                          : "switched off, so any thread runs it");
}
