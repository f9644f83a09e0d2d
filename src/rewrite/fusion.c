// Joins an operator to the group of the one that feeds it, so that a row passes between them as a call:
//     f -> queue -> g   =>   f calling g
// With one input, g sees the same items in the same order either way. With two it would not: it must take all of a
// tick's items on the first before any on the second, so it heads a group and reads queues. Operators that take
// their turn together head one group, whatever the plan. A lookup counts as having one input, since its table is
// filled beforehand.
#include "analysis/annotations.h"
#include "rewrite/algorithms.h"
#include "rewrite/passes.h"

#include <string.h>

typedef struct Fusion {
    Optimised *optimised;
    uint32_t *group_of;  // For each operator placed so far.
    const char **labels; // For each group, its @Fuse id or NULL.
    const char **hosts;  // Likewise, its @Group id.
} Fusion;

static const char *label_of(const Program *program, const Operator *node, const char *name) {
    const Annotation *annotation = annotation_find(node->annotations, name);
    return annotation && annotation->arguments.count ? annotation_text(program->arena, annotation, 0) : NULL;
}

static bool differ(const char *own, const char *other) { return own && other && strcmp(own, other) != 0; }

// Without fusion there are no regions.
static uint32_t level_of(const Optimised *optimised, uint32_t index) {
    return optimised->plan.disabled[OPTIMISATION_FUSION]
               ? 0
               : optimised->regions.standings[optimised->origins[index].node].level;
}

static const char *reason_to_stay_apart(const Fusion *fusion, uint32_t index) {
    const Graph *graph = fusion->optimised->graph;
    const Operator *node = &graph->program->operators.items[index];
    const char *obstacle = node->inputs.count ? call_obstacle(graph, index) : "nothing feeds it";
    if (obstacle) return obstacle;
    uint32_t writer = graph->queues[node->inputs.items[0]].writer;
    const Operator *feeder = &graph->program->operators.items[writer];
    if (operator_moves_batches(node) || operator_moves_batches(feeder) || feeder->kind == OPERATOR_SPLIT_KEYS)
        return "a split or merge of replicas lies before it";
    if (fusion->optimised->plan.disabled[OPTIMISATION_FUSION]) return "fusion is switched off";
    if (fusion->optimised->algorithms[fusion->optimised->origins[index].node].fetches_ahead && graph->lookups[index])
        return "it fetches ahead in its table, and so must see its rows coming";
    if (level_of(fusion->optimised, writer) % 2) return "it is fed in bulk, by operators with static rates";
    uint32_t group = fusion->group_of[writer];
    if (plan_ranks(&fusion->optimised->plan) > 1 &&
        differ(label_of(graph->program, node, "Group"), fusion->hosts[group]))
        return "it is placed in another group";
    return differ(label_of(graph->program, node, "Fuse"), fusion->labels[group]) ? "it is placed in another partition"
                                                                                 : NULL;
}

static void remark_on_fusion(Optimised *optimised, uint32_t index, const char *obstacle) {
    const Program *program = optimised->program;
    const Operator *node = &program->operators.items[index];
    Origin origin = optimised->origins[index];
    const char *apart = optimised->regions.standings[origin.node].obstacle;
    if (apart)
        remark(optimised, OPTIMISATION_FUSION, false, origin.node, "it takes items one at a time, since %s", apart);
    if (origin.replica || origin.part || !node->inputs.count ||
        node->kind != optimised->written->operators.items[origin.node].kind)
        return;
    if (obstacle) {
        remark(optimised, OPTIMISATION_FUSION, false, origin.node, "%s", obstacle);
        return;
    }
    uint32_t feeder = optimised->origins[optimised->graph->queues[node->inputs.items[0]].writer].node;
    remark(optimised, OPTIMISATION_FUSION, true, origin.node, "it runs in one loop with %s",
           operator_name(optimised->written, &optimised->written->operators.items[feeder]));
}

static void join_group(Fusion *fusion, uint32_t index, uint32_t group) {
    const Program *program = fusion->optimised->program;
    VECTOR_PUSH(program->arena, &fusion->optimised->groups.items[group].members, index);
    fusion->group_of[index] = group;
    if (!fusion->labels[group]) fusion->labels[group] = label_of(program, &program->operators.items[index], "Fuse");
    if (!fusion->hosts[group]) fusion->hosts[group] = label_of(program, &program->operators.items[index], "Group");
}

static void fuse_component(Fusion *fusion, const Component *component) {
    Optimised *optimised = fusion->optimised;
    const Program *program = optimised->program;
    uint32_t first = component->members.items[0];
    const char *obstacle = reason_to_stay_apart(fusion, first);
    FOR_EACH(member, component->members) remark_on_fusion(optimised, *member, obstacle);
    if (obstacle) {
        VECTOR_PUSH(program->arena, &optimised->groups, (Group){.head_count = component->members.count});
        FOR_EACH(member, component->members) join_group(fusion, *member, optimised->groups.count - 1);
    } else {
        uint32_t queue = program->operators.items[first].inputs.items[0];
        join_group(fusion, first, fusion->group_of[optimised->graph->queues[queue].writer]);
    }
}

void apply_fusion(Optimised *optimised) {
    const Program *program = optimised->program;
    Fusion fusion = {optimised, ARENA_ARRAY(program->arena, uint32_t, program->operators.count),
                     ARENA_ARRAY(program->arena, const char *, program->operators.count),
                     ARENA_ARRAY(program->arena, const char *, program->operators.count)};
    optimised->places = ARENA_ARRAY(program->arena, uint32_t, optimised->written->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) optimised->places[optimised->origins[i].node] = i;
    optimised->originals = ARENA_ARRAY(program->arena, uint32_t, program->queues.count);
    for (uint32_t i = 0; i < program->queues.count; i++) optimised->originals[i] = i;

    uint32_t region_count = optimised->plan.disabled[OPTIMISATION_FUSION] ? 0 : optimised->regions.all.count;
    for (uint32_t region = 0; region <= region_count; region++) {
        FOR_EACH(component, optimised->graph->components) {
            if (level_of(optimised, component->members.items[0]) == 2 * region) fuse_component(&fusion, component);
        }
        if (region < region_count) fuse_region(optimised, &optimised->regions.all.items[region]);
    }
}
