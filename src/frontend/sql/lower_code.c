// Rows, and the small functions of rows that templates and the libraries' operators need.
#include "frontend/sql/lower.h"

#include <assert.h>
#include <string.h>

static bool has_field(FieldList fields, const char *name) {
    FOR_EACH(field, fields)
        if (strcmp(field->name, name) == 0) return true;
    return false;
}

const Type *row_type(const Lowering *lowering, ColumnList columns) {
    FieldList fields = {0};
    FOR_EACH(column, columns) {
        const char *name = (*column)->name;
        for (uint32_t number = fields.count; has_field(fields, name); number++)
            name = arena_format(lowering->arena, "%s_%u", (*column)->name, number);
        VECTOR_PUSH(lowering->arena, &fields, (Field){.name = name, .type = (*column)->type});
    }
    return type_record(lowering->program->types, fields.items, fields.count);
}

const Expression *column_value(Sight *sight, const Column *column) {
    uint32_t i = sight->seen.count;
    while (i > 0 && sight->seen.items[i - 1].column != column) i--;
    assert(i > 0);
    return sight->seen.items[i - 1].value;
}

static const Expression *seen_value(Scalars *scalars, const Column *column) {
    return column_value(scalars->data, column);
}

Sight *sight_open(Lowering *lowering, Scope *scope, Span span) {
    Sight *sight = ARENA_NEW(lowering->arena, Sight);
    sight->scalars = (Scalars){
        {lowering->program, span, .scope = scope}, lowering->diagnostics, lowering->timezone, seen_value, sight};
    sight->builder = &sight->scalars.builder;
    return sight;
}

void see(Sight *sight, const Column *column, const Expression *value) {
    assert(value->type == column->type);
    VECTOR_PUSH(sight->builder->program->arena, &sight->seen, (Seen){column, value});
}

void see_row(Sight *sight, ColumnList columns, const Expression *row) {
    for (uint32_t i = 0; i < columns.count; i++) see(sight, columns.items[i], build_field(sight->builder, row, i));
}

const Expression *see_new_row(Lowering *lowering, Sight *sight, const char *name, ColumnList columns) {
    sight->row = build_local(sight->builder, build_declare_local(sight->builder, name, row_type(lowering, columns)));
    see_row(sight, columns, sight->row);
    return sight->row;
}

const Expression *value_as(Sight *sight, const Node *node, const Type *type) {
    const Expression *value = scalar_value(&sight->scalars, node);
    sight->builder->span = node->span;
    return scalar_cast(&sight->scalars, value, type);
}

const Expression *row_of(Lowering *lowering, Sight *sight, ColumnList columns) {
    ExpressionList values = {0};
    FOR_EACH(column, columns) {
        const Expression *value = column_value(sight, *column);
        VECTOR_PUSH(lowering->arena, &values, value);
    }
    return build_compose(sight->builder, row_type(lowering, columns), values.items, values.count);
}

const Expression *time_value(Sight *sight, const Column *column) {
    const Expression *value = column_value(sight, column);
    if (value->type->kind == TYPE_OPTIONAL && column->input &&
        columns_have(column->input->required, column->original)) {
        value = build_unary(sight->builder, EXPRESSION_UNWRAP, value);
    } else if (value->type->kind == TYPE_OPTIONAL) {
        const Function *known = snippet_function(sight->builder, embedded_sql_relations, "known_time",
                                                 HOLES({"Time", .type = value->type->element}));
        value = build_call(sight->builder, known, &value, 1);
    }
    return build_convert(sight->builder, value, &type_i64);
}

Sight *function_of_row(Lowering *lowering, const char *name, ColumnList columns, Span span) {
    Sight *sight = sight_open(lowering, NULL, span);
    sight->function = function_open(sight->builder, name);
    sight->function->parameter_count = 1;
    see_new_row(lowering, sight, "row", columns);
    return sight;
}

const Function *returning(Sight *sight, const Expression *result) {
    Program *program = sight->builder->program;
    Function *function = sight->function;
    build_statement(sight->builder, (Statement){.kind = STATEMENT_RETURN, .value = result});
    function->result = result->type;
    function->name = arena_format(program->arena, "%s_%u", function->name, program->functions.count + 1);
    VECTOR_PUSH(program->arena, &program->functions, function);
    return function;
}

const Function *picker(Lowering *lowering, const char *name, ColumnList columns, ColumnList picked, Span span) {
    Sight *sight = function_of_row(lowering, name, columns, span);
    return returning(sight, row_of(lowering, sight, picked));
}
