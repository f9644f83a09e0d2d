// The static blocks become one function that gives a record of all their variables. Each filter calls it at start-up
// for its own copy of those that it reads, so that no variable is shared.
#include "frontend/streamit/coder.h"

const Expression *streamit_build_static(Builder *builder, const Unit *unit, uint32_t index) {
    return build_field(builder, build_call(builder, unit->make_statics, NULL, 0), index);
}

static const Expression *declare_hidden(Coder *coder, const char *name, const Type *type) {
    Symbol symbol = {
        .name = name, .type = type, .place = streamit_hold(coder, name, build_zero(&coder->builder, type))};
    return streamit_scope_add(coder->unit, &coder->scope, symbol)->place;
}

void streamit_lower_statics(Unit *unit) {
    const Tree *tree = &unit->tree;
    if (tree->statics.count + tree->static_inits.count == 0) return;
    Coder coder = {.unit = unit, .builder = {.program = unit->program}};
    coder.builder.span = (tree->statics.count ? tree->statics.items[0]->name : tree->static_inits.items[0]->name)->span;
    Function *function = function_open(&coder.builder, "statics");
    const Expression *printed = declare_hidden(&coder, PRINTED_NAME, unit->texts);
    declare_hidden(&coder, SEED_NAME, &type_u64);
    FieldList fields = {0};
    ExpressionList places = {0};
    FOR_EACH(each, tree->statics) {
        const Declarator *declarator = *each;
        if (streamit_scope_find(unit->statics, declarator->name->text))
            streamit_fault(unit, declarator->name->span, "there are two statics called \"%s\"", declarator->name->text);
        Symbol outside = *streamit_declare_local(
            &coder, declarator,
            streamit_lower_as(&coder, declarator->initial, streamit_resolve_type(&coder, declarator->type)));
        VECTOR_PUSH(unit->arena, &places, outside.place);
        outside.kind = SYMBOL_STATIC;
        outside.index = fields.count;
        outside.place = NULL;
        if (outside.fixed && outside.origin && outside.origin->kind == SYNTAX_NUMBER)
            outside.value = streamit_evaluate_as(&coder, outside.origin, outside.type);
        streamit_scope_add(unit, &unit->statics, outside);
        VECTOR_PUSH(unit->arena, &fields, (Field){.name = outside.name, .type = outside.type});
    }
    FOR_EACH(init, tree->static_inits) streamit_expand_member(&coder, *init);
    VECTOR_PUSH(unit->arena, &fields, (Field){.name = PRINTED_NAME, .type = unit->texts});
    VECTOR_PUSH(unit->arena, &places, printed);
    function->result = type_record(unit->program->types, fields.items, fields.count);
    if (type_obstacle(function->result))
        streamit_fault(unit, function->span, "the statics together take more than 16 MiB");
    const Expression *all = build_compose(&coder.builder, function->result, places.items, places.count);
    build_statement(&coder.builder, (Statement){.kind = STATEMENT_RETURN, .value = all});
    VECTOR_PUSH(unit->arena, &unit->program->functions, function);
    unit->make_statics = function;
}
