#include "il/program.h"

#include "il/spelling.h"

#include <stdlib.h>
#include <string.h>

const Annotation *annotation_find(AnnotationList annotations, const char *name) {
    FOR_EACH(annotation, annotations)
        if (strcmp(annotation->name, name) == 0) return annotation;
    return NULL;
}

static bool is_string_literal(Text text) {
    if (text.length < 2 || text.bytes[0] != '"') return false;
    size_t end = 1;
    while (end < text.length && text.bytes[end] != '"') end += text.bytes[end] == '\\' ? 2 : 1;
    return end == text.length - 1;
}

const char *annotation_text(Arena *arena, const Annotation *annotation, uint32_t index) {
    Text argument = text_of(annotation->arguments.items[index]), contents;
    size_t fault = 0;
    bool quoted = is_string_literal(argument) &&
                  unescape(arena, (Text){argument.bytes + 1, argument.length - 2}, &contents, &fault);
    return quoted ? contents.bytes : argument.bytes;
}

const char *annotation_quote(Arena *arena, Text text) {
    Buffer buffer = {0};
    spell_quoted(text, '"', &buffer);
    const char *literal = arena_string(arena, buffer_text(&buffer));
    buffer_free(&buffer);
    return literal;
}

Program *program_create(Arena *arena) {
    Program *program = ARENA_NEW(arena, Program);
    program->arena = arena;
    program->types = ARENA_NEW(arena, Types);
    program->types->arena = arena;
    return program;
}

// What one pass over the names in use has learnt about a wanted one.
typedef struct Clash {
    Text wanted;
    bool taken;
    uint64_t highest; // Among the names of the form wanted_N.
} Clash;

static void clash_offer(Clash *clash, const char *name) {
    if (strncmp(name, clash->wanted.bytes, clash->wanted.length) != 0) return;
    const char *rest = name + clash->wanted.length;
    clash->taken |= *rest == '\0';
    if (*rest++ != '_') return;
    uint64_t number = 0;
    while (is_digit(*rest) && number < UINT64_MAX / 100) number = number * 10 + (uint64_t)(*rest++ - '0');
    if (*rest == '\0' && number > clash->highest) clash->highest = number;
}

static const char *clash_settle(Arena *arena, const Clash *clash) {
    if (!clash->taken) return arena_string(arena, clash->wanted);
    return arena_format(arena, "%s_%llu", clash->wanted.bytes, (unsigned long long)clash->highest + 1);
}

uint32_t program_add_queue(Program *program, const char *name, const Type *type) {
    Clash clash = {.wanted = text_of(name), .highest = 1};
    FOR_EACH(queue, program->queues) clash_offer(&clash, queue->name);
    VECTOR_PUSH(program->arena, &program->queues, (Queue){clash_settle(program->arena, &clash), type});
    return program->queues.count - 1;
}

uint32_t program_add_variable(Program *program, Variable variable) {
    Clash clash = {.wanted = text_of(variable.name), .highest = 1};
    FOR_EACH(other, program->variables) clash_offer(&clash, other->name);
    variable.name = clash_settle(program->arena, &clash);
    VECTOR_PUSH(program->arena, &program->variables, variable);
    return program->variables.count - 1;
}

const char *operator_name(const Program *program, const Operator *node) {
    const Annotation *name = annotation_find(node->annotations, "Name");
    if (name && name->arguments.count) return annotation_text(program->arena, name, 0);
    if (node->kind == OPERATOR_SOURCE) return program->inputs.items[node->endpoint].settings.name;
    if (node->kind == OPERATOR_SINK) return program->outputs.items[node->endpoint].settings.name;
    if (node->outputs.count) return program->queues.items[node->outputs.items[0]].name;
    if (node->kind == OPERATOR_CODE) return node->definition->name;
    return node->kind == OPERATOR_EXTERNAL ? node->external->name : operator_kind_name(node->kind);
}

const char *operator_kind_name(OperatorKind kind) {
    static const char *const names[] = {
        [OPERATOR_SOURCE] = "source",      [OPERATOR_SINK] = "sink",           [OPERATOR_CODE] = "code",
        [OPERATOR_EXTERNAL] = "external",  [OPERATOR_AGGREGATE] = "aggregate", [OPERATOR_SORT] = "sort",
        [OPERATOR_JOIN] = "join",          [OPERATOR_MERGE] = "merge",         [OPERATOR_MERGE_ANY] = "merge",
        [OPERATOR_SPLIT_BLOCKS] = "split", [OPERATOR_SPLIT_KEYS] = "split",    [OPERATOR_GATHER] = "merge",
        [OPERATOR_MARK] = "window",        [OPERATOR_PARTIAL] = "partial"};
    return names[kind];
}

bool operator_passes_progress(const Operator *node, uint32_t port) {
    if (node->kind == OPERATOR_GATHER) return true;
    if (port > 0 || (node->kind == OPERATOR_CODE && node->definition->inputs.items[0].on_progress)) return false;
    return node->inputs.count == 1 || node->by_time || node->kind == OPERATOR_JOIN;
}

typedef struct Deeds {
    bool changes_variable, sends;
} Deeds;

static void note_deed(const Statement *statement, void *data) {
    Deeds *deeds = data;
    const Expression *root = statement->place;
    while (root && root->operands.count) root = root->operands.items[0];
    deeds->changes_variable |= root && root->kind == EXPRESSION_VARIABLE;
    deeds->sends |= statement->kind >= STATEMENT_EMIT;
}

static Deeds deeds_of(const Function *handler) {
    Deeds deeds = {0};
    if (handler) statements_walk(handler->body, note_deed, NULL, &deeds);
    return deeds;
}

bool definition_has_state(const Definition *definition) {
    bool has =
        definition->on_clock || definition->on_work || definition->on_end || deeds_of(definition->on_start).sends;
    FOR_EACH(port, definition->inputs)
        has |= deeds_of(port->on_row).changes_variable || deeds_of(port->on_punctuation).changes_variable ||
               deeds_of(port->on_progress).changes_variable;
    return has;
}

uint32_t operator_sharers(const Operator *node) {
    const Annotation *shared = annotation_find(node->annotations, "Shared");
    unsigned long count = shared && shared->arguments.count ? strtoul(shared->arguments.items[0], NULL, 10) : 1;
    return count >= 1 && count <= UINT32_MAX ? (uint32_t)count : 1;
}

static bool is_timed(const Window *window) {
    return window->size.kind == POLICY_TIME || window->slide.kind == POLICY_TIME;
}

bool operator_watches_clock(const Operator *node) {
    switch (node->kind) {
    case OPERATOR_CODE: return node->definition->on_clock != NULL;
    case OPERATOR_AGGREGATE: return is_timed(&node->aggregate->window);
    case OPERATOR_SORT: return is_timed(&node->sort->window);
    case OPERATOR_JOIN: return is_timed(&node->join->sides[0].window) || is_timed(&node->join->sides[1].window);
    case OPERATOR_MARK: return node->router->policy.kind == POLICY_TIME;
    default: return false;
    }
}
