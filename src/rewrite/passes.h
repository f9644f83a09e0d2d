// The passes that `optimise` runs, in order.
#ifndef REWRITE_PASSES_H
#define REWRITE_PASSES_H

#include "rewrite/rewriting.h"

// Fills in the plan's variant if it has none, and returns a width for each operator as written; NULL if the variant
// does not fit.
const uint32_t *choose_widths(Optimised *optimised, Error *error);
// Sets the algorithms, and may give joins keys.
void select_algorithms(Rewriting *rewriting);
// Sets the program, the graph and the origins.
void apply_fission(const Rewriting *rewriting, const uint32_t *widths);
// Sets the groups.
void apply_fusion(Optimised *optimised);
// The part of it that adds a region's groups.
void fuse_region(Optimised *optimised, const Region *region);
// The least block in which the regions run well.
size_t block_bytes_for_regions(const Regions *regions);
// These only remark: code generation and the pool act on the plan's switches themselves.
void remark_on_sharing(Optimised *optimised);
void remark_on_hot_keys(Optimised *optimised);
void remark_on_intake(Optimised *optimised);
// Sets the placement.
void apply_placement(Optimised *optimised);
// In place of that, for a plan with hosts: sets the homes.
void place_on_ranks(Optimised *optimised);

// What the plan's profile comes to: seconds for each group, and rows for each queue.
typedef struct Costs {
    double *seconds;
    uint64_t *rows;
} Costs;

Costs costs_by_profile(const Optimised *optimised);

// Gives the index of the option that the plan names for "subject@node", or else the knob's own `chosen`, and records
// the knob, whose key it fills in. The options outlive the program.
uint32_t choose(Optimised *optimised, Knob knob, const char *subject);

// `node` is an operator as written.
void remark(Optimised *optimised, Optimisation optimisation, bool applied, uint32_t node, const char *format, ...)
    PRINTF_LIKE(5);

#endif
