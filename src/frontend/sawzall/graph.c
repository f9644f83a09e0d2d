// Shorthand for adding operators to the graph.
#include "frontend/sawzall/lowering.h"

#include <string.h>

Handler szl_open_operator(Lowering *lowering, const char *name, uint32_t queue) {
    Program *program = lowering->program;
    Builder *builder = &lowering->builder;
    Definition *definition = ARENA_NEW(lowering->arena, Definition);
    *definition = (Definition){.name = arena_format(lowering->arena, "%s_%u", name, program->definitions.count + 1),
                               .span = builder->span};
    VECTOR_PUSH(lowering->arena, &program->definitions, definition);
    Function *on_row = function_open(builder, "rows");
    Port port = {.name = "rows", .type = program->queues.items[queue].type, .on_row = on_row};
    VECTOR_PUSH(lowering->arena, &definition->inputs, port);
    return (Handler){definition, function_add_parameter(builder, on_row, "row", port.type), queue};
}

uint32_t szl_add_port(Lowering *lowering, const Handler *handler, const char *name, const Type *row) {
    VECTOR_PUSH(lowering->arena, &handler->definition->outputs, (Port){.name = name, .type = row});
    return handler->definition->outputs.count - 1;
}

const Expression *szl_add_variable(Lowering *lowering, const Handler *handler, const char *name, const Type *type) {
    VECTOR_PUSH(lowering->arena, &handler->definition->variables, (FormalVariable){name, type, true, true});
    return build_variable(&lowering->builder, 0, type);
}

uint32_t szl_close_operator(Lowering *lowering, const Handler *handler) {
    Program *program = lowering->program;
    const Definition *definition = handler->definition;
    Operator node = {.kind = OPERATOR_CODE, .span = definition->span, .definition = definition};
    uint32_t first = program->queues.count;
    VECTOR_PUSH(lowering->arena, &node.inputs, handler->queue);
    FOR_EACH(port, definition->outputs)
        VECTOR_PUSH(lowering->arena, &node.outputs, program_add_queue(program, port->name, port->type));
    FOR_EACH(formal, definition->variables) {
        Variable variable = {.name = formal->name, .type = formal->type, .span = node.span};
        VECTOR_PUSH(lowering->arena, &node.variables, program_add_variable(program, variable));
    }
    VECTOR_PUSH(lowering->arena, &program->operators, node);
    return first;
}

uint32_t szl_number_rows(Lowering *lowering, uint32_t queue) {
    Handler handler = szl_open_operator(lowering, "Number", queue);
    const Expression *count = szl_add_variable(lowering, &handler, "count", &type_i64);
    const Expression *numbered = RECORD(lowering, "number row", count, handler.row);
    build_emit(&lowering->builder, szl_add_port(lowering, &handler, "numbered", numbered->type), numbered);
    build_increment(&lowering->builder, count);
    return szl_close_operator(lowering, &handler);
}

const Type *szl_text_row(Lowering *lowering) {
    return type_record(lowering->program->types, &(Field){.name = "line", .type = &type_text}, 1);
}

const Expression *szl_record(Lowering *lowering, const char *names, const Expression *const *values) {
    FieldList fields = {0};
    while (*names) {
        Text name = {names, strcspn(names, " ")};
        Field field = {.name = arena_string(lowering->arena, name), .type = values[fields.count]->type};
        VECTOR_PUSH(lowering->arena, &fields, field);
        names += name.length + (names[name.length] == ' ');
    }
    return build_compose(&lowering->builder, type_record(lowering->program->types, fields.items, fields.count), values,
                         fields.count);
}
