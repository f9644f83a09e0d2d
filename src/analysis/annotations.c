#include "analysis/annotations.h"

#include "analysis/keys.h"
#include "analysis/regions.h"
#include "analysis/replication.h"
#include "analysis/updates.h"

#include <string.h>

// An annotation on an operator.
typedef struct Claim {
    const Graph *graph;
    const Lane *lanes;
    Regions *regions; // Found when they are first needed.
    uint32_t index;
    const Operator *node;
    const Annotation *annotation;
} Claim;

static const Operator *operator_at(const Graph *graph, uint32_t index) {
    return &graph->program->operators.items[index];
}

// NULL if the operator lacks the annotation. So too for @Fuse(id, loosely), which only keeps other ids away.
static const char *id_of(const Graph *graph, uint32_t index, const char *name) {
    const Annotation *annotation = annotation_find(operator_at(graph, index)->annotations, name);
    return annotation && annotation->arguments.count == 1 ? annotation_text(graph->program->arena, annotation, 0)
                                                          : NULL;
}

static bool ids_are(const Graph *graph, uint32_t left, uint32_t right, const char *name, bool equal) {
    const char *own = id_of(graph, left, name), *other = own ? id_of(graph, right, name) : NULL;
    return other && (strcmp(own, other) == 0) == equal;
}

static const char *with_name(const Claim *claim, const char *words, uint32_t other, const char *more) {
    const Program *program = claim->graph->program;
    return arena_format(program->arena, "%s %s%s", words, operator_name(program, operator_at(claim->graph, other)),
                        more);
}

const char *call_obstacle(const Graph *graph, uint32_t index) {
    const Operator *node = operator_at(graph, index);
    const Component *own = &graph->components.items[graph->component_of[index]];
    if (own->cyclic) return "it takes its turn with a cycle or a shared variable";
    if (node->inputs.count > 1 && !graph->lookups[index]) return "it must take its inputs in turn";
    if (node->inputs.count &&
        graph->components.items[graph->component_of[graph->queues[node->inputs.items[0]].writer]].early != own->early)
        return "it follows the clock after its input has ended";
    return NULL;
}

// Whether all the operators of this one's @Fuse id can stand in the same lanes.
static bool fuses_in_lanes(const Graph *graph, const Lane *lanes, uint32_t index) {
    for (uint32_t other = 0; other < graph->program->operators.count; other++) {
        if (!ids_are(graph, index, other, "Fuse", true)) continue;
        if (replication_of(graph, lanes, other).kind != REPLICATION_STATELESS) return false;
        const Operator *node = operator_at(graph, other);
        const Wiring *input = node->inputs.count ? &graph->queues[node->inputs.items[0]] : NULL;
        if (input && input->readers.count > 1 && ids_are(graph, index, input->writer, "Fuse", true)) return false;
    }
    return true;
}

// Whether a neighbour has its @Fuse id.
static bool is_fused(const Graph *graph, uint32_t index) {
    bool found = false;
    FOR_EACH(queue, operator_at(graph, index)->inputs)
        found |= ids_are(graph, index, graph->queues[*queue].writer, "Fuse", true);
    FOR_EACH(queue, operator_at(graph, index)->outputs)
        FOR_EACH(reader, graph->queues[*queue].readers) found |= ids_are(graph, index, reader->node, "Fuse", true);
    return found;
}

uint32_t annotated_width(const Graph *graph, const Lane *lanes, uint32_t index, uint32_t threads) {
    if (is_fused(graph, index)) return fuses_in_lanes(graph, lanes, index) ? threads : 1;
    return annotation_find(operator_at(graph, index)->annotations, "Parallel") ? threads : 0;
}

static const char *refute_fuse(const Claim *claim) {
    const Graph *graph = claim->graph;
    if (claim->annotation->arguments.count == 2)
        return strcmp(claim->annotation->arguments.items[1], "loosely") == 0 ? NULL
                                                                             : "only \"loosely\" may follow the id";
    uint32_t component = graph->component_of[claim->index];
    FOR_EACH(member, graph->components.items[component].members)
        if (ids_are(graph, claim->index, *member, "Fuse", false))
            return with_name(claim, "a cycle or a shared variable binds it to", *member, ", which has another id");
    for (uint32_t port = 0; port < claim->node->inputs.count; port++) {
        uint32_t writer = graph->queues[claim->node->inputs.items[port]].writer;
        if (graph->component_of[writer] == component || !ids_are(graph, claim->index, writer, "Fuse", true)) continue;
        const char *obstacle = call_obstacle(graph, claim->index);
        if (!obstacle && port > 0) obstacle = "its table is filled before its rows come";
        if (obstacle)
            return with_name(claim, "it cannot run in one loop with", writer,
                             arena_format(graph->program->arena, ", since %s", obstacle));
    }
    return NULL;
}

static const char *refute_group(const Claim *claim) {
    const Graph *graph = claim->graph;
    FOR_EACH(lock, graph->locks_held[claim->index])
        FOR_EACH(holder, graph->locks.items[*lock].holders)
            if (ids_are(graph, claim->index, *holder, "Group", false))
                return with_name(claim, "it shares a variable with", *holder, ", which is in another group");
    for (uint32_t other = 0; other < claim->index; other++)
        if (ids_are(graph, claim->index, other, "Fuse", true) && ids_are(graph, claim->index, other, "Group", false))
            return with_name(claim, "it is fused with", other, ", which is in another group");
    return NULL;
}

static const char *refute_parallel(const Claim *claim) {
    const Graph *graph = claim->graph;
    if (claim->lanes[claim->index].opener != NO_OPERATOR) return NULL;
    if (!claim->regions->graph) *claim->regions = find_regions(graph, false);
    if (in_region(claim->regions, claim->index)) return claim->regions->standings[claim->index].reason;
    const char *obstacle = replication_of(graph, claim->lanes, claim->index).obstacle;
    // That is the final half of an aggregate whose partials are its replicas.
    if (claim->node->kind == OPERATOR_AGGREGATE && summarised_aggregate(graph, claim->node->inputs.items[0]))
        return NULL;
    if (obstacle || annotated_width(graph, claim->lanes, claim->index, 2) == 2) return obstacle;
    return "its replicas would part it from the operators that it is fused with";
}

static const char *refute_keys(const Claim *claim) {
    return keys_refutation(claim->graph->program, claim->node, claim->annotation);
}

static const char *refute_commutative(const Claim *claim) {
    if (claim->node->kind == OPERATOR_CODE) return find_updates(claim->graph->program, claim->node).refutation;
    if (claim->node->kind != OPERATOR_AGGREGATE) return "it is neither an aggregate nor an operator with a definition";
    FOR_EACH(fold, claim->node->aggregate->folds) {
        if (fold->kind >= FOLD_FIRST && fold->kind <= FOLD_DISTINCT && !fold->order.count)
            return arena_format(claim->graph->program->arena, "\"%s\" depends on the order of its rows",
                                fold->result->name);
    }
    return NULL;
}

typedef enum Place { OF_OPERATOR, OF_PROGRAM } Place;

typedef struct Known {
    const char *name, *takes;
    uint32_t least, most; // Arguments.
    Place place;
    const char *(*refute)(const Claim *claim); // Why it does not fit its operator, or NULL.
} Known;

static const Known known[] = {
    {"Commutative", "no argument", 0, 0, OF_OPERATOR, refute_commutative},
    {"Frozen", "no argument", 0, 0, OF_OPERATOR, NULL},
    {"Fuse", "one id", 1, 2, OF_OPERATOR, refute_fuse},
    {"Group", "one id", 1, 1, OF_OPERATOR, refute_group},
    {"Growth", "one cause", 1, 1, OF_OPERATOR, NULL},
    {"Keys", "one field or more", 1, UINT32_MAX, OF_OPERATOR, refute_keys},
    {"Name", "one name", 1, 1, OF_OPERATOR, NULL},
    {"Parallel", "no argument", 0, 0, OF_OPERATOR, refute_parallel},
    {"Plan", "one plan", 1, 1, OF_PROGRAM, NULL},
    {"Shared", "one count", 1, 1, OF_OPERATOR, NULL},
    {"Unwatched", "no argument", 0, 0, OF_OPERATOR, NULL},
    {"Watch", "no argument", 0, 0, OF_OPERATOR, NULL},
};

static const Known *find_known(const Annotation *annotation) {
    for (const Known *entry = known; entry < known + COUNT_OF(known); entry++)
        if (strcmp(annotation->name, entry->name) == 0) return entry;
    return NULL;
}

static void check_forms(AnnotationList annotations, Place place, Diagnostics *diagnostics) {
    FOR_EACH(annotation, annotations) {
        const Known *entry = find_known(annotation);
        if (!entry) continue;
        if (annotation->arguments.count < entry->least || annotation->arguments.count > entry->most)
            diagnose_error(diagnostics, annotation->span, "@%s takes %s", entry->name, entry->takes);
        if (entry->place != place)
            diagnose_error(diagnostics, annotation->span, "@%s belongs before %s", entry->name,
                           place == OF_PROGRAM ? "an input, output or operator" : "\"river 1;\"");
        if (entry->refute && annotation_find(annotations, entry->name) != annotation)
            diagnose_error(diagnostics, annotation->span, "there is an @%s here already", entry->name);
    }
}

static void refute_claims(Claim *claim, Diagnostics *diagnostics) {
    FOR_EACH(annotation, claim->node->annotations) {
        const Known *entry = find_known(annotation);
        claim->annotation = annotation;
        const char *reason = entry && entry->refute ? entry->refute(claim) : NULL;
        if (reason)
            diagnose_error(diagnostics, annotation->span, "@%s does not fit %s: %s", entry->name,
                           operator_name(claim->graph->program, claim->node), reason);
    }
}

bool check_annotation_forms(const Program *program, Diagnostics *diagnostics) {
    uint32_t faults = diagnostics->error_count;
    check_forms(program->annotations, OF_PROGRAM, diagnostics);
    FOR_EACH(node, program->operators) check_forms(node->annotations, OF_OPERATOR, diagnostics);
    return faults == diagnostics->error_count;
}

bool check_annotation_claims(const Program *program, Diagnostics *diagnostics) {
    uint32_t faults = diagnostics->error_count;
    const Graph *graph = graph_create(program);
    Claim claim = {.graph = graph, .lanes = lanes_of(graph), .regions = &(Regions){0}};
    for (; claim.index < program->operators.count; claim.index++) {
        claim.node = operator_at(graph, claim.index);
        refute_claims(&claim, diagnostics);
    }
    return faults == diagnostics->error_count;
}
