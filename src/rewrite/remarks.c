// Tells of the choices that leave the graph as it is.
#include "analysis/effects.h"
#include "analysis/patterns.h"
#include "analysis/replication.h"
#include "rewrite/passes.h"

typedef struct Subject {
    Optimised *optimised;
    uint32_t node;
} Subject;

static void remark_on_pattern(const Expression *expression, void *data) {
    static const char *const ways[] = {
        [SHORTCUT_SEARCH] = "a literal pattern is found by plain search",
        [SHORTCUT_PREFIX] = "a pattern of fixed shape is checked byte by byte",
        [SHORTCUT_TEST] = "a pattern is tested without collecting its groups",
        [SHORTCUT_REPLACE] = "a literal pattern is replaced by plain search",
    };
    const Subject *subject = data;
    Shortcut shortcut = shortcut_for(subject->optimised->written->arena, expression);
    if (shortcut.kind == SHORTCUT_NONE || (shortcut.kind == SHORTCUT_TEST && shortcut.call == expression)) return;
    bool applied = !subject->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    remark(subject->optimised, OPTIMISATION_ALGORITHM_SELECTION, applied, subject->node, "%s",
           applied ? ways[shortcut.kind] : "switched off, so a simple pattern goes to the regular-expression engine");
}

void remark_on_algorithms(Optimised *optimised) {
    for (uint32_t i = 0; i < optimised->written->operators.count; i++)
        operator_walk(&optimised->written->operators.items[i], remark_on_pattern, &(Subject){optimised, i});
}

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
