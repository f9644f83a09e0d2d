// An outline is what a plan comes to for one program: all that the search may know of it without running it.
#ifndef TUNE_OUTLINE_H
#define TUNE_OUTLINE_H

#include "rewrite/optimise.h"
#include "rewrite/variants.h"

#include <assert.h>

typedef struct Outline {
    Plan plan;        // It stands alone: it has its variant, no profile, and only choices that arise.
    const char *line; // The plan as text.
    uint32_t threads;
    size_t block_bytes;
    OperatorBlocks blocks; // Without their segments.
    const uint32_t *widths;
    VECTOR(Knob) knobs;
    bool applied[OPTIMISATION_COUNT];
    bool has_rates;    // Some operators run in bulk, by static rates.
    uint64_t code;     // Plans that agree in this share a compile,
    uint64_t identity; // and in this, run alike.
} Outline;

// `asked` is the plan that gave `optimised`, and has no profile. The outline shares nothing with the program.
Outline outline_of(Arena *arena, const Plan *asked, const Optimised *optimised);

const char *line_of(Arena *arena, const Plan *plan);

// NULL if no such choice arises.
const Knob *outline_knob(const Outline *outline, const char *key);

static inline const char *knob_value(const Knob *knob) {
    assert(knob->chosen < knob->options.count && knob->options.items);
    return knob->options.items[knob->chosen];
}

#endif
