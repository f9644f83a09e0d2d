// The profile may come from another plan, so each operator's figures are shared evenly among what now does its work.
#include "rewrite/passes.h"

static void add_operator(const Optimised *optimised, const uint32_t *shares, uint32_t index, double *seconds,
                         uint64_t *rows) {
    const Operator *node = &optimised->program->operators.items[index];
    Origin origin = optimised->origins[index];
    const Measurement *measured = profile_find(optimised->plan.profile, origin.node, 0);
    if (operator_moves_batches(node)) {
        uint64_t passing = 0;
        FOR_EACH(queue, node->inputs) passing += rows[*queue];
        FOR_EACH(queue, node->outputs) rows[*queue] = passing / node->outputs.count;
    } else if (measured) {
        *seconds += measured->seconds / shares[origin.node];
        FOR_EACH(queue, node->outputs) rows[*queue] = measured->rows_out / node->outputs.count / origin.replica_count;
    }
}

Costs costs_by_profile(const Optimised *optimised) {
    const Program *program = optimised->program;
    uint32_t *shares = ARENA_ARRAY(program->arena, uint32_t, optimised->written->operators.count);
    Costs costs = {ARENA_ARRAY(program->arena, double, optimised->groups.count),
                   ARENA_ARRAY(program->arena, uint64_t, program->queues.count)};
    for (uint32_t i = 0; i < program->operators.count; i++)
        shares[optimised->origins[i].node] += !operator_moves_batches(&program->operators.items[i]);
    for (uint32_t i = 0; i < optimised->groups.count; i++)
        FOR_EACH(member, optimised->groups.items[i].members)
            add_operator(optimised, shares, *member, &costs.seconds[i], costs.rows);
    return costs;
}
