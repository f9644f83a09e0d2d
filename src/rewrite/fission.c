// Replicates operators, in one of three ways:
//     f           =>  split by block -> f ... f -> merge by origin            if f has no state
//     f           =>  split by key -> f ... f -> merge by origin              if f's state divides by that key
//     aggregate   =>  window -> split by block -> partial ... partial -> merge by origin -> aggregate on punctuation
// Windows that do not depend on a row's place in the stream need no marker, and stay the final aggregate's.
// A merge by origin undoes its split, so the output keeps its order. Where a merge would feed only a split by block
// of the same width, both are left out and the lanes run on. Sources need no split, and sinks no merge.
#include "analysis/replication.h"
#include "il/table.h"
#include "rewrite/passes.h"

#define NO_QUEUE UINT32_MAX

typedef struct Fission {
    const Program *written; // As the rewrites before fission left it.
    const Graph *graph;
    const Role *roles;
    uint32_t *widths;
    Replication *replications; // For each operator as written.
    Program *program;
    VECTOR(Origin) origins;
    uint32_t *whole;  // For each queue as written: the new one, unless it runs only in lanes.
    IndexList *parts; // Likewise: its lanes, if its writer is replicated by block.
} Fission;

static bool is_dealt(const Fission *fission, uint32_t node) {
    return fission->widths[node] > 1 && fission->replications[node].kind == REPLICATION_STATELESS;
}

static bool joins_lanes(const Fission *fission, uint32_t node) {
    return is_dealt(fission, node) || (fission->replications[node].kind == REPLICATION_PARTIAL &&
                                       !partials_need_marker(fission->written->operators.items[node].aggregate));
}

static bool stays_in_lanes(const Fission *fission, uint32_t queue) {
    const Wiring *wiring = &fission->graph->queues[queue];
    if (wiring->readers.count != 1 || wiring->readers.items[0].port > 0) return false;
    uint32_t reader = wiring->readers.items[0].node;
    return is_dealt(fission, wiring->writer) && joins_lanes(fission, reader) &&
           fission->widths[wiring->writer] == fission->widths[reader];
}

static IndexList only(Fission *fission, uint32_t index) {
    IndexList list = {0};
    VECTOR_PUSH(fission->program->arena, &list, index);
    return list;
}

static IndexList add_queues(Fission *fission, const char *stem, const char *role, const Type *type, uint32_t count) {
    Arena *arena = fission->program->arena;
    IndexList queues = {ARENA_ARRAY(arena, uint32_t, count), count, count};
    for (uint32_t i = 1; i <= count; i++) {
        const char *name =
            count > 1 ? arena_format(arena, "%s%s_%u", stem, role, i) : arena_format(arena, "%s%s", stem, role);
        queues.items[i - 1] = program_add_queue(fission->program, name, type);
    }
    return queues;
}

static void add_operator(Fission *fission, Operator node, Origin origin) {
    origin.part = fission->roles[origin.node].part;
    origin.node = fission->roles[origin.node].node;
    VECTOR_PUSH(fission->program->arena, &fission->program->operators, node);
    VECTOR_PUSH(fission->program->arena, &fission->origins, origin);
}

// Adds a split, merge or marker on behalf of an operator as written.
static void add_router(Fission *fission, uint32_t index, OperatorKind kind, const Router *router, IndexList inputs,
                       IndexList outputs) {
    Span span = fission->written->operators.items[index].span;
    add_operator(fission,
                 (Operator){.kind = kind, .span = span, .inputs = inputs, .outputs = outputs, .router = router},
                 (Origin){.node = index, .replica_count = 1});
}

static IndexList whole_queues(Fission *fission, IndexList written) {
    IndexList queues = {0};
    FOR_EACH(queue, written) VECTOR_PUSH(fission->program->arena, &queues, fission->whole[*queue]);
    return queues;
}

static Operator copy_of(Fission *fission, uint32_t index) {
    Operator node = fission->written->operators.items[index];
    node.inputs = whole_queues(fission, node.inputs);
    node.outputs = whole_queues(fission, node.outputs);
    return node;
}

// A replica keeps the name that messages know it by, although its queue has another.
static AnnotationList named_annotations(Fission *fission, const Operator *node) {
    if (node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK) return node->annotations;
    return annotations_named(fission->program->arena, node->annotations, operator_name(fission->written, node),
                             node->span);
}

static IndexList fresh_variables(Fission *fission, IndexList written) {
    IndexList variables = {0};
    FOR_EACH(index, written) {
        uint32_t copy = program_add_variable(fission->program, fission->written->variables.items[*index]);
        VECTOR_PUSH(fission->program->arena, &variables, copy);
    }
    return variables;
}

// `outputs` has the lanes of each of the node's outputs.
static void add_replicas(Fission *fission, uint32_t index, Operator node, IndexList inputs, const IndexList *outputs) {
    uint32_t port_count = fission->written->operators.items[index].outputs.count;
    const Operator *written = &fission->written->operators.items[index];
    node.annotations = named_annotations(fission, written);
    for (uint32_t i = 0; i < fission->widths[index]; i++) {
        if (inputs.count) node.inputs = only(fission, inputs.items[i]);
        if (written->inputs.count > 1) // Every replica of a lookup reads the whole table.
            VECTOR_PUSH(fission->program->arena, &node.inputs, fission->whole[written->inputs.items[1]]);
        node.outputs = (IndexList){0};
        for (uint32_t port = 0; port < port_count; port++)
            VECTOR_PUSH(fission->program->arena, &node.outputs, outputs[port].items[i]);
        if (i) node.variables = fresh_variables(fission, written->variables);
        add_operator(fission, node, (Origin){.node = index, .replica = i, .replica_count = fission->widths[index]});
    }
}

// `queue` is the new graph's, and carries the operator's input.
static IndexList add_split(Fission *fission, uint32_t index, uint32_t queue) {
    const Router *router = fission->replications[index].router;
    const Queue *input = &fission->written->queues.items[fission->written->operators.items[index].inputs.items[0]];
    IndexList lanes = add_queues(fission, input->name, "_split", input->type, fission->widths[index]);
    add_router(fission, index, router ? OPERATOR_SPLIT_KEYS : OPERATOR_SPLIT_BLOCKS, router, only(fission, queue),
               lanes);
    return lanes;
}

static IndexList parts_of(Fission *fission, uint32_t queue) {
    const Queue *written = &fission->written->queues.items[queue];
    if (!fission->parts[queue].items)
        fission->parts[queue] = add_queues(fission, written->name, "", written->type,
                                           fission->widths[fission->graph->queues[queue].writer]);
    return fission->parts[queue];
}

// The lanes that carry a queue, as written, to an operator's replicas.
static IndexList lanes_into(Fission *fission, uint32_t index, uint32_t queue) {
    return fission->whole[queue] == NO_QUEUE ? parts_of(fission, queue)
                                             : add_split(fission, index, fission->whole[queue]);
}

static void replicate(Fission *fission, uint32_t index) {
    const Operator *node = &fission->written->operators.items[index];
    IndexList inputs = {0}, *outputs = ARENA_ARRAY(fission->program->arena, IndexList, node->outputs.count);
    if (node->inputs.count) inputs = lanes_into(fission, index, node->inputs.items[0]);
    for (uint32_t i = 0; i < node->outputs.count; i++) outputs[i] = parts_of(fission, node->outputs.items[i]);
    add_replicas(fission, index, *node, inputs, outputs);
    FOR_EACH(queue, node->outputs) {
        if (fission->whole[*queue] != NO_QUEUE)
            add_router(fission, index, OPERATOR_GATHER, NULL, fission->parts[*queue],
                       only(fission, fission->whole[*queue]));
    }
}

// Moves the final aggregate's window to a marker, and returns the lanes after that.
static IndexList add_marker(Fission *fission, uint32_t index, Operator *final, const char *name, const Type *row) {
    Arena *arena = fission->program->arena;
    IndexList marked = final->inputs;
    if (final->aggregate->window.size.kind != POLICY_PUNCTUATION) {
        Router marker = {.scope = final->aggregate->scope, .policy = final->aggregate->window.size};
        marked = add_queues(fission, name, "_marked", row, 1);
        add_router(fission, index, OPERATOR_MARK, arena_copy(arena, &marker, sizeof marker), final->inputs, marked);
    }
    Aggregate *merger = arena_copy(arena, final->aggregate, sizeof *merger);
    merger->window = (Window){.size.kind = POLICY_PUNCTUATION};
    final->aggregate = merger;
    return add_split(fission, index, marked.items[0]);
}

static void separate(Fission *fission, uint32_t index) {
    const Operator *written = &fission->written->operators.items[index];
    const char *name = fission->written->queues.items[written->outputs.items[0]].name;
    const Type *row = fission->written->queues.items[written->inputs.items[0]].type;
    Operator final = copy_of(fission, index);
    IndexList lanes = partials_need_marker(final.aggregate) ? add_marker(fission, index, &final, name, row)
                                                            : lanes_into(fission, index, written->inputs.items[0]);
    IndexList partials = add_queues(fission, name, "_partial", row, lanes.count);
    add_replicas(fission, index, (Operator){.kind = OPERATOR_PARTIAL, .span = final.span}, lanes, &partials);
    final.inputs = add_queues(fission, name, "_partials", row, 1);
    add_router(fission, index, OPERATOR_GATHER, NULL, partials, final.inputs);
    add_operator(fission, final, (Origin){.node = index, .replica_count = 1});
}

// The code and the endpoints, with no graph yet. Any @Plan goes, since its label is the old graph's.
static Program *outline_of(const Program *written) {
    Program *program = ARENA_NEW(written->arena, Program);
    *program = (Program){.arena = written->arena,
                         .types = written->types,
                         .functions = written->functions,
                         .inputs = written->inputs,
                         .outputs = written->outputs};
    FOR_EACH(annotation, written->annotations) {
        if (!text_is(text_of(annotation->name), "Plan"))
            VECTOR_PUSH(program->arena, &program->annotations, *annotation);
    }
    FOR_EACH(variable, written->variables) VECTOR_PUSH(program->arena, &program->variables, *variable);
    return program;
}

static void carry_over(Fission *fission, uint32_t index) {
    if (fission->roles[index].removed) return;
    switch (fission->replications[index].kind) {
    case REPLICATION_NONE:
        add_operator(fission, copy_of(fission, index), (Origin){.node = index, .replica_count = 1});
        break;
    case REPLICATION_PARTIAL: separate(fission, index); break;
    default: replicate(fission, index); break;
    }
}

static bool takes_checkpoints(const Program *program) {
    return program->inputs.count && program->inputs.items[0].settings.checkpointed;
}

// `wanted` is for the operators as lowered.
static void settle_widths(Fission *fission, const uint32_t *wanted) {
    const Lane *lanes = lanes_of(fission->graph);
    for (uint32_t i = 0; i < fission->written->operators.count; i++) {
        const Role *role = &fission->roles[i];
        if (wanted[role->peer] > 1 && !role->removed)
            fission->replications[i] = replication_of(fission->graph, lanes, i);
        if (fission->replications[i].fixed_shares && takes_checkpoints(fission->written))
            fission->replications[i] = (Replication){0};
        fission->widths[i] = fission->replications[i].kind == REPLICATION_NONE ? 1 : wanted[role->peer];
    }
}

// So that the definitions which the rewrites replaced are neither printed nor verified again.
static void keep_definitions(Program *program, const Program *lowered, const Program *rewritten) {
    Table used = {.arena = program->arena};
    FOR_EACH(definition, lowered->definitions) table_enter_address(&used, *definition)->number = 1;
    FOR_EACH(node, lowered->operators)
        if (node->kind == OPERATOR_CODE) table_enter_address(&used, node->definition)->number = 0;
    FOR_EACH(node, program->operators)
        if (node->kind == OPERATOR_CODE) table_enter_address(&used, node->definition)->number = 1;
    FOR_EACH(definition, rewritten->definitions) {
        if (table_enter_address(&used, *definition)->number)
            VECTOR_PUSH(program->arena, &program->definitions, *definition);
    }
}

void apply_fission(const Rewriting *rewriting, const uint32_t *widths) {
    Optimised *optimised = rewriting->optimised;
    const Program *written = rewriting->program;
    Arena *arena = written->arena;
    Fission fission = {.written = written,
                       .graph = rewriting->graph,
                       .roles = rewriting->roles.items,
                       .widths = ARENA_ARRAY(arena, uint32_t, written->operators.count),
                       .replications = ARENA_ARRAY(arena, Replication, written->operators.count),
                       .program = outline_of(written),
                       .whole = ARENA_ARRAY(arena, uint32_t, written->queues.count),
                       .parts = ARENA_ARRAY(arena, IndexList, written->queues.count)};
    settle_widths(&fission, widths);
    for (uint32_t i = 0; i < written->queues.count; i++) {
        bool gone = fission.roles[fission.graph->queues[i].writer].removed || stays_in_lanes(&fission, i);
        fission.whole[i] = gone ? NO_QUEUE : fission.program->queues.count;
        if (!gone) VECTOR_PUSH(arena, &fission.program->queues, written->queues.items[i]);
    }
    uint32_t lowered_count = optimised->written->operators.count;
    for (uint32_t i = 0; i < lowered_count; i++) {
        for (uint32_t added = lowered_count; added < written->operators.count; added++)
            if (fission.roles[added].before == i) carry_over(&fission, added);
        carry_over(&fission, i);
    }
    keep_definitions(fission.program, optimised->written, written);
    optimised->program = fission.program;
    optimised->graph = graph_create(fission.program);
    optimised->origins = fission.origins.items;
}
