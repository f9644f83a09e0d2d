#include "rewrite/rewriting.h"

#include "analysis/steps.h"

#include <string.h>

// With no room to spare, a vector moves before it grows, and so leaves the original alone.
#define DETACH(arena, vector)                                                                                          \
    ((vector).items = arena_copy(arena, (const void *)(vector).items, (vector).count * sizeof *(vector).items),        \
     (vector).capacity = (vector).count)

Rewriting rewriting_start(Optimised *optimised) {
    Arena *arena = optimised->written->arena;
    Program *program = arena_copy(arena, optimised->written, sizeof *program);
    DETACH(arena, program->functions);
    DETACH(arena, program->definitions);
    DETACH(arena, program->queues);
    DETACH(arena, program->variables);
    DETACH(arena, program->operators);
    Rewriting rewriting = {.optimised = optimised, .program = program, .graph = graph_create(program)};
    for (uint32_t i = 0; i < program->operators.count; i++)
        VECTOR_PUSH(arena, &rewriting.roles, (Role){.node = i, .before = i, .peer = i});
    rewriting.defined.arena = arena;
    FOR_EACH(definition, program->definitions) table_enter(&rewriting.defined, (*definition)->name);
    return rewriting;
}

void rewriting_refresh(Rewriting *rewriting) { rewriting->graph = graph_create(rewriting->program); }

const char *rewriting_name(const Rewriting *rewriting, uint32_t node) {
    const Program *written = rewriting->optimised->written;
    return operator_name(written, &written->operators.items[rewriting->roles.items[node].node]);
}

bool rewriting_is_pinned(const Rewriting *rewriting, uint32_t node) {
    FOR_EACH(annotation, rewriting_operator(rewriting, node)->annotations) {
        if (strcmp(annotation->name, "Name") != 0 && strcmp(annotation->name, "Growth") != 0) return true;
    }
    return false;
}

const Function *rewriting_step(const Rewriting *rewriting, uint32_t node) {
    const Operator *step = rewriting_operator(rewriting, node);
    const Function *handler = step_handler(step);
    bool open = handler && !graph_is_cyclic(rewriting->graph, node) && !annotation_find(step->annotations, "Frozen") &&
                handler_is_shallow(handler);
    return open ? handler : NULL;
}

void rewriting_each_handler(Rewriting *rewriting,
                            void (*visit)(Rewriting *rewriting, Reader reader, const Function *handler)) {
    for (uint32_t i = 0; i < rewriting->program->operators.count; i++) {
        const Operator *node = rewriting_operator(rewriting, i);
        for (uint32_t port = 0; node->kind == OPERATOR_CODE && port < node->inputs.count; port++) {
            const Function *handler = node->definition->inputs.items[port].on_row;
            if (handler && handler_is_shallow(handler)) visit(rewriting, (Reader){i, port}, handler);
        }
    }
}

void rewriting_set_handler(Rewriting *rewriting, Reader reader, const Function *handler) {
    Operator *node = rewriting_operator(rewriting, reader.node);
    Definition definition = *node->definition;
    DETACH(rewriting->program->arena, definition.inputs);
    definition.inputs.items[reader.port].on_row = handler;
    node->definition = rewriting_define(rewriting, definition);
}

const Definition *rewriting_define(Rewriting *rewriting, Definition definition) {
    Program *program = rewriting->program;
    const char *stem = definition.name, *suffix = strstr(stem, "_rewritten_");
    int length = (int)(suffix ? (size_t)(suffix - stem) : strlen(stem));
    for (uint32_t number = program->definitions.count + 1; table_find(&rewriting->defined, definition.name); number++)
        definition.name = arena_format(program->arena, "%.*s_rewritten_%u", length, stem, number);
    table_enter(&rewriting->defined, definition.name);
    const Definition *copy = arena_copy(program->arena, &definition, sizeof definition);
    VECTOR_PUSH(program->arena, &program->definitions, copy);
    rewriting->changed = true;
    return copy;
}

AnnotationList annotations_named(Arena *arena, AnnotationList annotations, const char *name, Span span) {
    if (annotation_find(annotations, "Name")) return annotations;
    Annotation added = {.name = "Name", .span = span};
    VECTOR_PUSH(arena, &added.arguments, annotation_quote(arena, text_of(name)));
    AnnotationList named = {0};
    VECTOR_PUSH(arena, &named, added);
    FOR_EACH(annotation, annotations) VECTOR_PUSH(arena, &named, *annotation);
    return named;
}

uint32_t rewriting_add(Rewriting *rewriting, Operator node, Role role) {
    Program *program = rewriting->program;
    const char *name = rewriting_name(rewriting, role.node);
    node.annotations = annotations_named(program->arena, node.annotations, name, node.span);
    VECTOR_PUSH(program->arena, &program->operators, node);
    VECTOR_PUSH(program->arena, &rewriting->roles, role);
    rewriting->changed = true;
    return program->operators.count - 1;
}

void rewriting_connect(Rewriting *rewriting, Reader reader, uint32_t queue) {
    Operator *node = rewriting_operator(rewriting, reader.node);
    DETACH(rewriting->program->arena, node->inputs);
    node->inputs.items[reader.port] = queue;
    rewriting->changed = true;
}

void rewriting_redirect(Rewriting *rewriting, uint32_t from, uint32_t to) {
    for (uint32_t node = 0; node < rewriting->program->operators.count; node++)
        for (uint32_t port = 0; port < rewriting_operator(rewriting, node)->inputs.count; port++)
            if (rewriting_operator(rewriting, node)->inputs.items[port] == from)
                rewriting_connect(rewriting, (Reader){node, port}, to);
}

void rewriting_remove(Rewriting *rewriting, uint32_t node) {
    Arena *arena = rewriting->program->arena;
    Operator *removed = rewriting_operator(rewriting, node);
    Definition stump = {.name = "Removed", .span = removed->span};
    FOR_EACH(output, removed->outputs) {
        const Queue *queue = &rewriting->program->queues.items[*output];
        VECTOR_PUSH(arena, &stump.outputs, (Port){.name = queue->name, .type = queue->type});
    }
    *removed = (Operator){.kind = OPERATOR_CODE,
                          .span = removed->span,
                          .outputs = removed->outputs,
                          .definition = rewriting_define(rewriting, stump)};
    rewriting->roles.items[node].removed = true;
}
