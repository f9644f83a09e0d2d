// A *watch* is an ordinary operator that reads the queues of a knot (analysis/cycles.h), and so takes its turn when the
// cycle has come to rest. Its first inputs count rows, from which the firings of each operator with rates follow. Its
// last ones take the rows from outside again, and fail if their reader is among operators that all wait for one
// another. Being River, it ends the run at the same row on both engines and under every plan.
#include "analysis/cycles.h"
#include "il/snippet.h"
#include "rewrite/lowering.h"

extern const char embedded_rewrite_watch[];

typedef struct Watch {
    Builder builder;
    Operator node;
    Buffer ports, handlers;
    VECTOR(Hole) holes;
} Watch;

static void add_input(Watch *watch, uint32_t queue, const char *body) {
    Program *program = watch->builder.program;
    uint32_t port = watch->node.inputs.count;
    VECTOR_PUSH(program->arena, &watch->node.inputs, queue);
    VECTOR_PUSH(program->arena, &watch->holes,
                (Hole){arena_format(program->arena, "Row%u", port), .type = program->queues.items[queue].type});
    buffer_format(&watch->ports, "rows%u: Row%u, ", port, port);
    buffer_format(&watch->handlers, "on rows%u(row) { %s }\n", port, body);
}

static void add_variable(Watch *watch, const char *name, const Expression *initial) {
    Program *program = watch->builder.program;
    Variable variable = {.name = name, .type = initial->type, .span = watch->builder.span, .initial = initial};
    VECTOR_PUSH(program->arena, &watch->node.variables, program_add_variable(program, variable));
}

static void add_variables(Watch *watch, const Knot *knot) {
    Builder *builder = &watch->builder;
    Program *program = builder->program;
    const char *waits = "";
    FOR_EACH(wait, knot->waits)
        waits = arena_format(program->arena, "%s%s{reader: %u, writer: %d, peek: %u, pop: %u, timed: %s}", waits,
                             *waits ? ", " : "", wait->reader, wait->writer, wait->peek, wait->pop,
                             wait->timed ? "true" : "false");
    add_variable(watch, "waits", snippet_expression(builder, arena_format(program->arena, "[%s]", waits), NULL));
    ExpressionList names = {0};
    FOR_EACH(member, knot->members)
        VECTOR_PUSH(program->arena, &names,
                    build_text(builder, text_of(operator_name(program, &program->operators.items[*member]))));
    add_variable(watch, "names",
                 build_compose(builder, type_list(program->types, &type_text), names.items, names.count));
    add_variable(watch, "seen",
                 snippet_expression(builder, arena_format(program->arena, "repeat(0, %u)", knot->waits.count), NULL));
}

static void add_watch(Program *program, const Knot *knot, Span span) {
    Arena *arena = program->arena;
    Watch watch = {.builder = {.program = program, .span = span, .scope = &(Scope){0}},
                   .node = {.kind = OPERATOR_CODE, .span = span}};
    for (uint32_t i = 0; i < knot->waits.count; i++)
        if (knot->waits.items[i].peek)
            add_input(&watch, knot->waits.items[i].queue, arena_format(arena, "$seen[%u] = $seen[%u] + 1;", i, i));
    for (uint32_t i = 0; i < knot->waits.count; i++)
        if (wait_piles_up(&knot->waits.items[i]))
            add_input(&watch, knot->waits.items[i].queue,
                      arena_format(arena, "check_wait($waits, $names, $seen, %u);", i));
    add_variables(&watch, knot);
    const char *text =
        arena_format(arena, "%s\noperator Watch(%s$waits: [Wait], $names: [text], $seen: [i64]) -> ($seen) {\n%s}",
                     embedded_rewrite_watch, buffer_string(&watch.ports), buffer_string(&watch.handlers));
    buffer_free(&watch.ports);
    buffer_free(&watch.handlers);
    VECTOR_PUSH(arena, &watch.holes, (Hole){0});
    watch.node.definition = snippet_definition(&watch.builder, text, "Watch", watch.holes.items);
    Annotation name = {.name = "Name", .span = span};
    VECTOR_PUSH(arena, &name.arguments, annotation_quote(arena, text_of("the watch for deadlock")));
    VECTOR_PUSH(arena, &watch.node.annotations, name);
    VECTOR_PUSH(arena, &watch.node.annotations, (Annotation){.name = "Watch", .span = span});
    VECTOR_PUSH(arena, &program->operators, watch.node);
}

// River that `lower` printed has its watches already.
static bool is_watched(const Graph *graph, const Knot *knot) {
    bool watched = false;
    FOR_EACH(wait, knot->waits) {
        if (wait->writer < 0) continue;
        FOR_EACH(reader, graph->queues[wait->queue].readers)
            watched |= annotation_find(graph->program->operators.items[reader->node].annotations, "Watch") != NULL;
    }
    return watched;
}

void watch_for_deadlocks(Program *program, Diagnostics *diagnostics) {
    const Program written = *program;
    const Graph *graph = graph_create(&written);
    FOR_EACH(component, graph->components) {
        Knot knot = find_knot(graph, component);
        if (!knot.members.count || is_watched(graph, &knot)) continue;
        const Wait *first = knot.waits.items;
        while (!wait_piles_up(first)) first++;
        const Operator *node = &written.operators.items[knot.members.items[first->reader]];
        if (knot.certain)
            diagnose_warning(diagnostics, node->span, "the cycle through %s has too few rows to go on for ever",
                             operator_name(&written, node));
        add_watch(program, &knot, node->span);
    }
}
