// Algorithm selection: of the ways to run a template, which all give the same bytes, takes the one that looks cheapest.
#include "rewrite/selection.h"

#include <assert.h>

static bool is_offered(const Selection *selection, uint32_t index) {
    const Candidate *candidate = &selection->candidates[index];
    return candidate->name && !candidate->obstacle &&
           candidate->cost <= COST_RATIO_MAX * selection->candidates[selection->general].cost;
}

static uint32_t cheapest(const Selection *selection) {
    uint32_t best = selection->general;
    for (uint32_t i = 0; i < selection->count; i++)
        if (is_offered(selection, i) && selection->candidates[i].cost < selection->candidates[best].cost) best = i;
    return best;
}

static uint32_t ask_plan(Optimised *optimised, const Selection *selection, uint32_t best) {
    Arena *arena = optimised->written->arena;
    Knob knob = {.optimisation = OPTIMISATION_ALGORITHM_SELECTION, .node = selection->node};
    IndexList offered = {0};
    for (uint32_t i = 0; i < selection->count; i++) {
        if (!is_offered(selection, i)) continue;
        if (i == best) knob.chosen = offered.count;
        VECTOR_PUSH(arena, &offered, i);
        VECTOR_PUSH(arena, &knob.options, selection->candidates[i].name);
    }
    return offered.count > 1 ? offered.items[choose(optimised, knob, selection->subject)] : best;
}

uint32_t select_among(Rewriting *rewriting, Selection selection) {
    Optimised *optimised = rewriting->optimised;
    bool off = optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    uint32_t best = cheapest(&selection), chosen = off ? selection.general : ask_plan(optimised, &selection, best);
    const char *why = off ? "the choice is switched off" : chosen == best ? selection.grounds : "the plan says so";
    const Candidate *taken = &selection.candidates[chosen];
    remark(optimised, OPTIMISATION_ALGORITHM_SELECTION, !off, selection.node, "%s: %s, since %s", taken->name,
           taken->effect, why);
    for (const Candidate *other = selection.candidates; !off && other < selection.candidates + selection.count; other++)
        if (other->name && other->obstacle)
            remark(optimised, OPTIMISATION_ALGORITHM_SELECTION, false, selection.node, "%s, since %s", other->name,
                   other->obstacle);
    return chosen;
}

void select_algorithms(Rewriting *rewriting) {
    Optimised *optimised = rewriting->optimised;
    const bool *retractable = graph_retractable(rewriting->graph);
    Algorithms *all = ARENA_ARRAY(rewriting->program->arena, Algorithms, optimised->written->operators.count);
    for (uint32_t i = 0; i < rewriting->program->operators.count; i++) {
        const Operator *node = rewriting_operator(rewriting, i);
        assert(i < optimised->written->operators.count ||
               (node->kind != OPERATOR_AGGREGATE && node->kind != OPERATOR_JOIN));
        if (node->kind == OPERATOR_AGGREGATE) {
            select_window(rewriting, i, retractable[node->inputs.items[0]], &all[i]);
            select_groups(rewriting, i, &all[i]);
        }
        if (node->kind == OPERATOR_JOIN) select_join(rewriting, i, &all[i]);
        if (rewriting->graph->lookups[i]) select_probing(rewriting, i, &all[i]);
        remark_on_patterns(rewriting, i);
    }
    optimised->algorithms = all;
}
