// Every choice between equivalent ways of running an operator is made here, so that a plan can fix it and the tuner can
// find it.
#include "rewrite/passes.h"

#include <string.h>

static const char *refusal(Arena *arena, const Knob *knob, const char *value) {
    const char *known = "";
    for (uint32_t i = 0; i < knob->options.count; i++)
        known = arena_format(arena, "%s%s%s", known, i ? ", " : "", knob->options.items[i]);
    return arena_format(arena, "the plan has %s=%s, but that choice is among %s", knob->key, value, known);
}

uint32_t choose(Optimised *optimised, Knob knob, const char *subject) {
    Arena *arena = optimised->written->arena;
    knob.key = arena_format(arena, "%s@%u", subject, knob.node);
    const char *value = plan_choice(&optimised->plan, knob.key);
    if (value) {
        uint32_t found = 0;
        while (found < knob.options.count && strcmp(knob.options.items[found], value) != 0) found++;
        if (found < knob.options.count) knob.chosen = found;
        if (found == knob.options.count && !optimised->misfit) optimised->misfit = refusal(arena, &knob, value);
    }
    VECTOR_PUSH(arena, &optimised->knobs, knob);
    return knob.chosen;
}
