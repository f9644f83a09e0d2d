// Adds operators to the graph.
#include "frontend/sql/lower.h"

#include <ctype.h>

IndexList queue_list(Lowering *lowering, const Flow *flows, uint32_t count) {
    IndexList queues = {0};
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(lowering->arena, &queues, flows[i].queue);
    return queues;
}

Flow add_operator(Lowering *lowering, Operator node, Flow like, ColumnList columns, const char *name) {
    like.columns = columns;
    like.queue = program_add_queue(lowering->program, name, row_type(lowering, columns));
    VECTOR_PUSH(lowering->arena, &node.outputs, like.queue);
    VECTOR_PUSH(lowering->arena, &lowering->program->operators, node);
    return like;
}

IndexList add_code(Lowering *lowering, const Definition *definition, IndexList inputs, bool by_time, const char *name) {
    Program *program = lowering->program;
    Operator node = {OPERATOR_CODE, definition->span, .inputs = inputs, .by_time = by_time, .definition = definition};
    FOR_EACH(formal, definition->variables) {
        uint32_t variable = program_add_variable(program, (Variable){formal->name, formal->type, .span = node.span});
        VECTOR_PUSH(lowering->arena, &node.variables, variable);
    }
    FOR_EACH(port, definition->outputs) {
        uint32_t queue = program_add_queue(program, name, port->type);
        VECTOR_PUSH(lowering->arena, &node.outputs, queue);
    }
    VECTOR_PUSH(lowering->arena, &program->operators, node);
    return node.outputs;
}

Flow growing(Lowering *lowering, Flow flow, const char *cause) {
    Operator *node = &lowering->program->operators.items[lowering->program->operators.count - 1];
    while (node->outputs.count == 0 || node->outputs.items[0] != flow.queue) node--;
    Annotation growth = {.name = "Growth", .span = node->span};
    VECTOR_PUSH(lowering->arena, &growth.arguments, annotation_quote(lowering->arena, text_of(cause ? cause : "")));
    node->annotations.count = 0;
    VECTOR_PUSH(lowering->arena, &node->annotations, growth);
    return flow;
}

Flow add_library_step(Lowering *lowering, const char *library, const char *definition, Flow input, ColumnList columns,
                      Span span, const Hole *holes) {
    VECTOR(Hole) all = {0};
    VECTOR_PUSH(lowering->arena, &all, (Hole){"Row", .type = lowering->program->queues.items[input.queue].type});
    VECTOR_PUSH(lowering->arena, &all, (Hole){"Result", .type = row_type(lowering, columns)});
    for (; holes && holes->name; holes++) VECTOR_PUSH(lowering->arena, &all, *holes);
    VECTOR_PUSH(lowering->arena, &all, (Hole){0});
    char *name = arena_string(lowering->arena, text_of(definition));
    name[0] = (char)tolower(name[0]);
    const Definition *made =
        snippet_definition(&(Builder){.program = lowering->program, span}, library, definition, all.items);
    input.queue = add_code(lowering, made, queue_list(lowering, &input, 1), false, name).items[0];
    input.columns = columns;
    return growing(lowering, input, NULL);
}

Sight *step_open(Lowering *lowering, const Type *row, Span span) {
    Sight *step = sight_open(lowering, NULL, span);
    step->definition = ARENA_NEW(lowering->arena, Definition);
    step->definition->span = span;
    step->function = function_open(step->builder, "Step");
    if (!row) {
        step->definition->on_start = step->function;
        return step;
    }
    step->row = function_add_parameter(step->builder, step->function, "row", row);
    VECTOR_PUSH(lowering->arena, &step->definition->inputs, (Port){"rows", row, .on_row = step->function});
    return step;
}

Sight *step_on(Lowering *lowering, Flow input, Span span) {
    Sight *step = step_open(lowering, row_type(lowering, input.columns), span);
    see_row(step, input.columns, step->row);
    return step;
}

void step_declare_output(Lowering *lowering, Sight *step, ColumnList columns) {
    step->emitted = columns;
    if (!step->definition->outputs.count)
        VECTOR_PUSH(lowering->arena, &step->definition->outputs, (Port){.name = "out", row_type(lowering, columns)});
}

void step_emit(Lowering *lowering, Sight *step, ColumnList columns) {
    step_declare_output(lowering, step, columns);
    build_emit(step->builder, 0, row_of(lowering, step, columns));
}

Flow step_close(Lowering *lowering, Sight *step, Flow input, const char *name) {
    Program *program = lowering->program;
    Definition *definition = step->definition;
    definition->name = step->function->name = arena_format(lowering->arena, "Step_%u", program->definitions.count + 1);
    VECTOR_PUSH(lowering->arena, &program->definitions, definition);
    input.queue =
        add_code(lowering, definition, queue_list(lowering, &input, definition->inputs.count), false, name).items[0];
    input.columns = step->emitted;
    return input;
}

Flow projected(Lowering *lowering, Flow input, ColumnList columns, Span span) {
    bool same = input.columns.count == columns.count;
    for (uint32_t i = 0; same && i < columns.count; i++) same = input.columns.items[i] == columns.items[i];
    if (same) return input;
    Sight *step = step_on(lowering, input, span);
    step_emit(lowering, step, columns);
    return step_close(lowering, step, input, "picked");
}
