// Queues, operators, and the definitions of those that StreamIt implies: splitters, joiners and pacers.
#include "frontend/streamit/wiring.h"

#include <inttypes.h>

// A run of so few items is written out.
#define UNROLLED_MAX 2

const char *streamit_unique_name(Table *taken, const char *name) {
    TableEntry *wanted = table_enter(taken, name), *entry = wanted;
    while (entry->number) entry = table_enter(taken, arena_format(taken->arena, "%s_%u", name, ++wanted->number));
    entry->number = 1;
    return entry->key.bytes;
}

uint32_t streamit_wire_queue(Wiring *wiring, const char *name, const Type *type) {
    Program *program = wiring->unit->program;
    VECTOR_PUSH(program->arena, &program->queues,
                (Queue){.name = streamit_unique_name(&wiring->queue_names, name), .type = type});
    return program->queues.count - 1;
}

static IndexList copy_list(Arena *arena, IndexList list) {
    return (IndexList){arena_copy(arena, list.items, list.count * sizeof *list.items), list.count, list.count};
}

void streamit_wire_operator(Wiring *wiring, const char *name, Operator node, const Expression *const *initials) {
    Program *program = wiring->unit->program;
    Arena *arena = program->arena;
    node.span = wiring->builder.span;
    node.inputs = copy_list(arena, node.inputs);
    node.outputs = copy_list(arena, node.outputs);
    if (name) {
        Annotation named = {.name = "Name", .span = node.span};
        name = streamit_unique_name(&wiring->operator_names, name);
        VECTOR_PUSH(arena, &named.arguments, annotation_quote(arena, text_of(name)));
        VECTOR_PUSH(arena, &node.annotations, named);
    }
    for (uint32_t i = 0; node.kind == OPERATOR_CODE && i < node.definition->variables.count; i++) {
        const FormalVariable *formal = &node.definition->variables.items[i];
        Variable variable = {
            .name = streamit_unique_name(&wiring->variable_names, arena_format(arena, "%s_%s", name, formal->name)),
            .type = formal->type,
            .span = node.span,
            .initial = initials ? initials[i] : NULL};
        VECTOR_PUSH(arena, &node.variables, program->variables.count);
        VECTOR_PUSH(arena, &program->variables, variable);
    }
    VECTOR_PUSH(arena, &program->operators, node);
}

void streamit_wire_code(Wiring *wiring, const char *name, const Definition *definition, IndexList inputs,
                        IndexList outputs, const Expression *const *initials) {
    streamit_wire_operator(
        wiring, name, (Operator){.kind = OPERATOR_CODE, .definition = definition, .inputs = inputs, .outputs = outputs},
        initials);
}

void streamit_leave_unwatched(Wiring *wiring) {
    Program *program = wiring->unit->program;
    Operator *node = &program->operators.items[program->operators.count - 1];
    VECTOR_PUSH(program->arena, &node->annotations, (Annotation){.name = "Unwatched", .span = node->span});
}

const Definition *streamit_define(Wiring *wiring, const char *name, const char *text, const Type *in, const Type *out) {
    const char *key =
        arena_format(wiring->unit->arena, "%p %p %s", (const void *)in, (const void *)out, text ? text : name);
    TableEntry *entry = table_enter(&wiring->definitions, key);
    if (!entry->value)
        entry->value = (void *)snippet_definition(&wiring->builder, text ? text : embedded_streamit_library, name,
                                                  HOLES({"In", .type = in}, {"Out", .type = out}));
    return entry->value;
}

static void write_repeated(Buffer *out, uint64_t count, const char *statement) {
    for (uint64_t i = 0; count <= UNROLLED_MAX && i < count; i++) buffer_format(out, "%s\n", statement);
    if (count <= UNROLLED_MAX) return;
    size_t counter = out->length;
    buffer_format(out, "let i%zu = 0i32; while i%zu < %" PRIu64 "i32 { %s i%zu = i%zu +%% 1i32; }\n", counter, counter,
                  count, statement, counter, counter);
}

static const Definition *define_written(Wiring *wiring, const char *name, Buffer *text, const Type *in,
                                        const Type *out) {
    const Definition *definition = streamit_define(wiring, name, buffer_string(text), in, out);
    buffer_free(text);
    return definition;
}

uint32_t streamit_wire_pace(Wiring *wiring, const char *name, uint32_t from, uint64_t pop, uint64_t push,
                            uint64_t first) {
    const Type *nothing = wiring->unit->nothing;
    if (pop == 1 && push == 1 && first == 0 && queue_type(wiring, from) == nothing) return from;
    Buffer text = {0};
    buffer_format(&text, "operator Pace(rows: In peek %" PRIu64 " pop %" PRIu64 ") -> (out: Out push %" PRIu64 ") {",
                  pop, pop, push);
    if (first) buffer_format(&text, "on start {");
    write_repeated(&text, first, "emit out <- {};");
    buffer_format(&text, "%s on work {", first ? "}" : "");
    write_repeated(&text, pop, "pop(rows);");
    write_repeated(&text, push, "emit out <- {};");
    buffer_format(&text, "} }");
    uint32_t turns = streamit_wire_queue(wiring, name, nothing);
    streamit_wire_code(wiring, name, define_written(wiring, "Pace", &text, queue_type(wiring, from), nothing),
                       QUEUES(from), QUEUES(turns), NULL);
    return turns;
}

const Definition *streamit_define_router(Wiring *wiring, const Node *node) {
    bool joins = node->kind == NODE_JOIN;
    Buffer text = {0};
    buffer_format(&text, "operator %s(", joins ? "Join" : "Split");
    for (uint32_t i = 0; i < node->inputs.count; i++)
        buffer_format(&text, "%sin%u: In peek %u pop %u", i ? ", " : "", i, node->inputs.items[i]->peek,
                      node->inputs.items[i]->peek);
    buffer_format(&text, "%s) -> (", node->paced ? ", turn: {} peek 1 pop 1" : "");
    for (uint32_t i = 0; i < node->outputs.count; i++)
        buffer_format(&text, "%sout%u: Out push %u", i ? ", " : "", i, node->outputs.items[i]->rate.least);
    buffer_format(&text, ") { on work { %s", node->paced ? "pop(turn);" : "");
    EndList branches = joins ? node->inputs : node->outputs;
    for (uint32_t i = 0; i < branches.count; i++)
        write_repeated(&text, branches.items[i]->rate.least,
                       arena_format(wiring->unit->arena, "emit out%u <- pop(in%u);", joins ? 0 : i, joins ? i : 0));
    buffer_format(&text, "} }");
    return define_written(wiring, joins ? "Join" : "Split", &text, branches.items[0]->type, branches.items[0]->type);
}

uint32_t streamit_wire_merge(Wiring *wiring, const char *name, IndexList queues) {
    if (queues.count == 1) return queues.items[0];
    uint32_t merged = streamit_wire_queue(wiring, name, queue_type(wiring, queues.items[0]));
    streamit_wire_operator(wiring, NULL,
                           (Operator){.kind = OPERATOR_MERGE, .inputs = queues, .outputs = QUEUES(merged)}, NULL);
    return merged;
}

void streamit_declare_definition(Wiring *wiring, Definition *definition, const char *name) {
    Program *program = wiring->unit->program;
    if (table_enter_address(&wiring->definitions, definition)->number++) return;
    definition->name = arena_format(program->arena, "%s_%u", name, program->definitions.count + 1);
    VECTOR_PUSH(program->arena, &program->definitions, definition);
}
