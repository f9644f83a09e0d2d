// Sawzall's types as River's, and shorthand for writing River.
#include "frontend/sawzall/lowering.h"

// More are joined as a list, so that code stays shallow.
enum { CHAINED_TEXTS_MAX = 16 };

static FieldList fields_of(Lowering *lowering, const SzlType *tuple) {
    FieldList fields = {0};
    FOR_EACH(part, tuple->parts) {
        Field field = {.name = part->name ? part->name : arena_format(lowering->arena, "%u", fields.count),
                       .type = szl_river_type(lowering, part->type)};
        VECTOR_PUSH(lowering->arena, &fields, field);
    }
    return fields;
}

const Type *szl_contents_type(Lowering *lowering, const SzlType *type) {
    const Type *element = szl_river_type(lowering, type->element.type);
    if (type->kind == SZL_ARRAY) return type_list(lowering->program->types, element);
    return type_map(lowering->program->types, szl_river_type(lowering, szl_part(type, 0)), element);
}

// Only a named record can recur in River.
static const Type *recursive_type(Lowering *lowering, const SzlType *type, uint32_t number) {
    TableEntry *entry = table_enter_address(&lowering->river_types, type);
    if (entry->value) return entry->value;
    Type *named =
        type_declare_named(lowering->program->types, arena_format(lowering->arena, "%s_%u", type->name, number));
    entry->value = named;
    Field items = {.name = "items", .type = type->kind == SZL_TUPLE ? NULL : szl_contents_type(lowering, type)};
    FieldList fields = items.type ? (FieldList){&items, 1, 1} : fields_of(lowering, type);
    type_define_named(lowering->program->types, named, fields.items, fields.count);
    return named;
}

static const Type *composite_type(Lowering *lowering, const SzlType *type) {
    const Script *script = lowering->script;
    for (uint32_t i = 0; i < script->recursive_types.count; i++)
        if (szl_types_equal(type, script->recursive_types.items[i]))
            return recursive_type(lowering, script->recursive_types.items[i], i + 1);
    if (type->kind != SZL_TUPLE) return szl_contents_type(lowering, type);
    FieldList fields = fields_of(lowering, type);
    return type_record(lowering->program->types, fields.items, fields.count);
}

const Type *szl_river_type(Lowering *lowering, const SzlType *type) {
    static const Type *const plain[] = {
        [SZL_BOOL] = &type_bool, [SZL_BYTES] = &type_bytes, [SZL_FINGERPRINT] = &type_u64,
        [SZL_FLOAT] = &type_f64, [SZL_INT] = &type_i64,     [SZL_STRING] = &type_text,
        [SZL_TIME] = &type_u64,  [SZL_UINT] = &type_u64,    [SZL_VOID] = &type_void};
    static const Field function[] = {{.name = "number", .type = &type_i64}, {.name = "link", .type = &type_i64}};
    if (type->kind <= SZL_VOID) return plain[type->kind];
    if (type->kind == SZL_TABLE) return &type_i64;
    if (type->kind == SZL_FUNCTION) return type_record(lowering->program->types, function, COUNT_OF(function));
    TableEntry *entry = table_enter_address(&lowering->river_types, type);
    if (!entry->value) entry->value = (void *)composite_type(lowering, type);
    return entry->value;
}

const Expression *szl_contents(Lowering *lowering, const Expression *value) {
    return value->type->kind == TYPE_RECORD ? build_field(&lowering->builder, value, 0) : value;
}

const Expression *szl_wrap(Lowering *lowering, const SzlType *type, const Expression *contents) {
    const Type *wanted = szl_river_type(lowering, type);
    return wanted == contents->type ? contents : build_compose(&lowering->builder, wanted, &contents, 1);
}

typedef struct Operands {
    Hole holes[5];
} Operands;

static Operands holes_of(const Expression *const operands[4]) {
    static const char *const names[] = {"a", "b", "c", "d"};
    Operands filled = {0};
    for (size_t i = 0; i < COUNT_OF(names) && operands[i]; i++)
        filled.holes[i] = (Hole){names[i], .value = operands[i]};
    return filled;
}

const Expression *szl_code(Lowering *lowering, const char *text, const Expression *const operands[4]) {
    Operands filled = holes_of(operands);
    return snippet_expression(&lowering->builder, text, filled.holes);
}

void szl_steps(Lowering *lowering, const char *text, const Expression *const operands[4]) {
    Operands filled = holes_of(operands);
    snippet_statements(&lowering->builder, NULL, text, filled.holes);
}

const Expression *szl_text(Lowering *lowering, const char *text) {
    return build_text(&lowering->builder, text_of(text));
}

const Expression *szl_join(Lowering *lowering, ExpressionList texts) {
    Builder *builder = &lowering->builder;
    if (texts.count > CHAINED_TEXTS_MAX)
        return CODE(lowering, "join_texts(a, \"\")",
                    build_compose(builder, type_list(lowering->program->types, &type_text), texts.items, texts.count));
    const Expression *joined = texts.count ? texts.items[0] : szl_text(lowering, "");
    for (uint32_t i = 1; i < texts.count; i++)
        joined = build_binary(builder, EXPRESSION_CONCATENATE, joined, texts.items[i]);
    return joined;
}

static bool is_literal(const Expression *value) { return value->kind <= EXPRESSION_ZERO; }

const Expression *szl_hold(Lowering *lowering, const Expression *value) {
    return is_literal(value) ? value : build_let_statement(&lowering->builder, "value", value);
}

static bool is_path(const Expression *value, bool may_index) {
    if (value->kind == EXPRESSION_FIELD) return is_path(value->operands.items[0], may_index);
    if (value->kind == EXPRESSION_INDEX)
        return may_index && is_path(value->operands.items[0], true) && is_path(value->operands.items[1], false);
    return is_literal(value) || value->kind == EXPRESSION_LOCAL || value->kind == EXPRESSION_VARIABLE;
}

const Expression *szl_pin(Lowering *lowering, const Expression *value) {
    if (is_path(value, false)) return value;
    if (!value->type->holds_container || !is_path(value, true)) return szl_hold(lowering, value);
    // It must fail here, even if it is never looked at.
    build_statement(&lowering->builder, (Statement){.kind = STATEMENT_EVALUATE, .value = value});
    return value;
}

Function *szl_new_function(Lowering *lowering, const char *name, const Type *result) {
    Program *program = lowering->program;
    Function *function =
        function_open(&lowering->builder, arena_format(lowering->arena, "%s_%u", name, program->functions.count + 1));
    function->result = result;
    VECTOR_PUSH(lowering->arena, &program->functions, function);
    return function;
}

Function *szl_helper(Lowering *lowering, const SzlType *type, const void *purpose, const char *name, Function **fresh) {
    FOR_EACH(helper, lowering->helpers)
        if (helper->purpose == purpose && szl_types_equal(helper->type, type)) return helper->function;
    *fresh = szl_new_function(lowering, name, &type_void);
    VECTOR_PUSH(lowering->arena, &lowering->helpers, (Helper){type, purpose, *fresh});
    return NULL;
}
