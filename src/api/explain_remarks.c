#include "api/explain.h"

static const char *const idle_reasons[] = {
    [OPTIMISATION_REORDERING] = "no filter follows work that it could go ahead of",
    [OPTIMISATION_REDUNDANCY] = "no work is repeated or unused",
    [OPTIMISATION_SEPARATION] = "no operator gains by being cut into parts",
    [OPTIMISATION_FUSION] = "no operator feeds another",
    [OPTIMISATION_FISSION] = "there is no operator to replicate",
    [OPTIMISATION_LOAD_BALANCING] = "there are no replicas that could take one another's blocks",
    [OPTIMISATION_PLACEMENT] = "no stage has state, so each block stays with the thread that read it",
    [OPTIMISATION_STATE_SHARING] = "no two operators or replicas would hold the same rows",
    [OPTIMISATION_BATCHING] = "there is no input",
    [OPTIMISATION_ALGORITHM_SELECTION] = "no operator has more than one algorithm",
    [OPTIMISATION_LOAD_SHEDDING] = "it changes the results, so it happens only under --shed",
};

RemarkList explain_remarks(const Optimised *optimised) {
    Arena *arena = optimised->written->arena;
    RemarkList remarks = {0};
    for (Optimisation each = 0; each <= OPTIMISATION_LOAD_SHEDDING; each++) {
        uint32_t before = remarks.count;
        FOR_EACH(remark, optimised->remarks) {
            if (remark->optimisation == each) VECTOR_PUSH(arena, &remarks, *remark);
        }
        if (remarks.count > before) continue;
        bool off = each < OPTIMISATION_COUNT && optimised->plan.disabled[each];
        Remark idle = {.optimisation = each, .reason = off ? "switched off" : idle_reasons[each], .node = NO_OPERATOR};
        VECTOR_PUSH(arena, &remarks, idle);
    }
    return remarks;
}
