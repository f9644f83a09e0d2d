#include "rewrite/rewriting.h"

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
    return rewriting;
}

void rewriting_refresh(Rewriting *rewriting) { rewriting->graph = graph_create(rewriting->program); }

static bool is_defined(const Program *program, const char *name) {
    FOR_EACH(definition, program->definitions) {
        if (strcmp((*definition)->name, name) == 0) return true;
    }
    return false;
}

const Definition *rewriting_define(Rewriting *rewriting, Definition definition) {
    Program *program = rewriting->program;
    const char *stem = definition.name;
    for (uint32_t number = program->definitions.count + 1; is_defined(program, definition.name); number++)
        definition.name = arena_format(program->arena, "%s_%u", stem, number);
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
    const Program *written = rewriting->optimised->written;
    const char *name = operator_name(written, &written->operators.items[role.node]);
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
