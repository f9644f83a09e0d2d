// The Tri-Operator transformation: the graphs that differ from a program only in how often each block is replicated.
#ifndef REWRITE_VARIANTS_H
#define REWRITE_VARIANTS_H

#include "analysis/regions.h"
#include "il/program.h"
#include "plan/plan.h"

// An operator of the program as written that has a place in the label. Splits and merges have none.
typedef struct OperatorBlock {
    uint32_t node;
    const char *kind;       // "SCSV", "F", "AG"...
    const char *obstacle;   // Why it must stay at one replica, or NULL.
    const Segment *segment; // If the block is a whole segment with static rates; `node` is then its first member.
} OperatorBlock;

typedef VECTOR(OperatorBlock) OperatorBlocks;

// In the label's order, in the program's arena. Fission and separation follow the plan's switches.
OperatorBlocks operator_blocks(const Program *program, const Plan *plan);
OperatorBlocks operator_blocks_of(const Regions *regions, const Plan *plan);

// `widths` has one for each block.
const char *variant_label(Arena *arena, OperatorBlocks blocks, const uint32_t *widths);
// Fails, with the reason, on a label of another program or an unsafe width.
bool variant_parse(const Program *program, OperatorBlocks blocks, const char *label, uint32_t *widths, Error *error);

// Calls `visit` with the widths of each variant that has none above `depth`, until it returns false. There are
// depth^n of them for n blocks without an obstacle, and they are made one at a time.
typedef bool (*VariantVisitor)(const uint32_t *widths, void *data);
void variants_each(OperatorBlocks blocks, uint32_t depth, VariantVisitor visit, void *data);

#endif
