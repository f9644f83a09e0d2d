// A pattern i-j-k gives three neighbouring blocks the widths i, i*j (1 when j is 0) and k, and the modulus
// transformer supplies the middle widths that are no multiple of i. So a triple may have any widths up to the depth,
// bar those of blocks that must stay at one. Two triples are welded when they agree on the two blocks that they
// share, and a variant is a chain of welded triples from the first block to the last.
#include "rewrite/variants.h"

#include "analysis/replication.h"

#include <ctype.h>
#include <string.h>

static const char *block_kind(const Program *program, const Operator *node) {
    switch (node->kind) {
    case OPERATOR_SOURCE: return program->inputs.items[node->endpoint].external ? "U" : "SCSV";
    case OPERATOR_SINK: return "SI";
    case OPERATOR_CODE: return "F";
    case OPERATOR_EXTERNAL: return "U";
    case OPERATOR_AGGREGATE: return "AG";
    case OPERATOR_SORT: return "SO";
    case OPERATOR_JOIN: return "J";
    default: return NULL;
    }
}

static const char *reason_for_one(const Plan *plan, Replication replication) {
    if (replication.obstacle) return replication.obstacle;
    if (plan->disabled[OPTIMISATION_FISSION]) return "fission is switched off";
    if (replication.kind == REPLICATION_PARTIAL && plan->disabled[OPTIMISATION_SEPARATION])
        return "it would need separation, which is switched off";
    return NULL;
}

static const char *segment_reason_for_one(const Regions *regions, const Plan *plan, const Segment *segment) {
    if (segment->kind == SEGMENT_ORDERED) return regions->standings[segment->members.items[0]].reason;
    if (plan->disabled[OPTIMISATION_FUSION])
        return "only fused operators with rates can be replicated, and fusion is switched off";
    return reason_for_one(plan, (Replication){.kind = REPLICATION_STATELESS});
}

OperatorBlocks operator_blocks_of(const Regions *regions, const Plan *plan) {
    const Graph *graph = regions->graph;
    const Program *program = graph->program;
    const Lane *lanes = lanes_of(graph);
    const Segment **begun = ARENA_ARRAY(program->arena, const Segment *, program->operators.count);
    FOR_EACH(region, regions->all)
        FOR_EACH(segment, region->segments) begun[segment->members.items[0]] = segment;
    OperatorBlocks blocks = {0};
    FOR_EACH(index, graph->order) {
        const Operator *node = &program->operators.items[*index];
        OperatorBlock block = {*index, block_kind(program, node), "it has no work of its own", begun[*index]};
        if (block.segment) {
            block.kind = "R";
            block.obstacle = segment_reason_for_one(regions, plan, block.segment);
        } else if (!block.kind || (in_region(regions, *index) && node->kind == OPERATOR_CODE)) {
            continue;
        } else if (!in_region(regions, *index)) {
            block.obstacle = reason_for_one(plan, replication_of(graph, lanes, *index));
        }
        VECTOR_PUSH(program->arena, &blocks, block);
    }
    return blocks;
}

OperatorBlocks operator_blocks(const Program *program, const Plan *plan) {
    Regions regions = find_regions(graph_create(program), plan->fast_math);
    return operator_blocks_of(&regions, plan);
}

const char *variant_label(Arena *arena, OperatorBlocks blocks, const uint32_t *widths) {
    Buffer label = {0};
    for (uint32_t i = 0; i < blocks.count; i++) {
        if (i) buffer_append_byte(&label, '_');
        if (widths[i] > 1) buffer_format(&label, "%u", widths[i]);
        buffer_append(&label, text_of(blocks.items[i].kind));
    }
    const char *result = arena_string(arena, buffer_text(&label));
    buffer_free(&label);
    return result;
}

// part := [width] kind
static bool take_part(const char **label, const char *kind, uint32_t *width) {
    *width = isdigit((unsigned char)**label) ? 0 : 1;
    for (; isdigit((unsigned char)**label); ++*label)
        if (*width <= WIDTH_MAX) *width = *width * 10 + (uint32_t)(**label - '0');
    if (strncmp(*label, kind, strlen(kind)) != 0) return false;
    *label += strlen(kind);
    return true;
}

// label := part {"_" part}
static bool take_label(OperatorBlocks blocks, const char *label, uint32_t *widths) {
    for (uint32_t i = 0; i < blocks.count; i++)
        if ((i && *label++ != '_') || !take_part(&label, blocks.items[i].kind, &widths[i])) return false;
    return *label == '\0';
}

bool variant_parse(const Program *program, OperatorBlocks blocks, const char *label, uint32_t *widths, Error *error) {
    if (!take_label(blocks, label, widths))
        return FAIL(error, "the variant %s does not fit this program, whose blocks are %s", label,
                    variant_label(program->arena, blocks, ARENA_ARRAY(program->arena, uint32_t, blocks.count)));
    for (uint32_t i = 0; i < blocks.count; i++) {
        const char *name = operator_name(program, &program->operators.items[blocks.items[i].node]);
        if (widths[i] < 1 || widths[i] > WIDTH_MAX)
            return FAIL(error, "in the variant %s, the width of %s is not from 1 to %d", label, name, WIDTH_MAX);
        if (widths[i] > 1 && blocks.items[i].obstacle)
            return FAIL(error, "the variant %s replicates %s, which must stay at one: %s", label, name,
                        blocks.items[i].obstacle);
    }
    return true;
}

typedef struct Welder {
    OperatorBlocks blocks;
    uint32_t depth;
    uint32_t *widths;
    VariantVisitor visit;
    void *data;
} Welder;

// Extends the chain that ends before block `next`. Of the triple that ends at `next`, welding has fixed all but the
// last width, so the triples that fit are one for each k.
static bool weld(const Welder *welder, uint32_t next) {
    if (next == welder->blocks.count) return welder->visit(welder->widths, welder->data);
    uint32_t limit = welder->blocks.items[next].obstacle ? 1 : welder->depth;
    for (welder->widths[next] = 1; welder->widths[next] <= limit; welder->widths[next]++)
        if (!weld(welder, next + 1)) return false;
    return true;
}

void variants_each(OperatorBlocks blocks, uint32_t depth, VariantVisitor visit, void *data) {
    Arena arena = {0};
    weld(&(Welder){blocks, depth, ARENA_ARRAY(&arena, uint32_t, blocks.count), visit, data}, 0);
    arena_free(&arena);
}
