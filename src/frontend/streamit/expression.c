// Lowers expressions. StreamIt's may have effects and River's may not, so `++`, helpers and the like become statements
// ahead of the expression. Whatever was lowered before such statements is first frozen, to keep Java's order.
#include "frontend/streamit/worker.h"

const Expression *streamit_hold(Coder *coder, const char *name, const Expression *value) {
    const Expression *place = coder->worker ? streamit_worker_lasting_local(coder, name, value->type) : NULL;
    if (!place) return build_let_statement(&coder->builder, name, value);
    build_assign(&coder->builder, place, value);
    return place;
}

const Expression *streamit_freeze(Coder *coder, const Expression *value) {
    return value->kind <= EXPRESSION_ZERO ? value : streamit_hold(coder, "value", value);
}

const Expression *streamit_pin_place(Coder *coder, const Expression *place) {
    if (place->kind == EXPRESSION_LOCAL || place->kind == EXPRESSION_VARIABLE) return place;
    if (place->kind != EXPRESSION_FIELD && place->kind != EXPRESSION_INDEX) return streamit_freeze(coder, place);
    const Expression *whole = streamit_pin_place(coder, place->operands.items[0]);
    const Expression *index = place->kind == EXPRESSION_INDEX ? streamit_freeze(coder, place->operands.items[1]) : NULL;
    Builder builder = coder->builder;
    builder.span = place->span;
    return index ? build_binary(&builder, EXPRESSION_INDEX, whole, index) : build_field(&builder, whole, place->index);
}

static void note_pop(const Expression *expression, void *found) {
    *(bool *)found |= expression->kind == EXPRESSION_POP;
}

bool streamit_expression_pops(const Expression *expression) {
    bool found = false;
    expression_walk(expression, note_pop, &found);
    return found;
}

const Expression *streamit_lower_aside(Coder *coder, const Syntax *syntax, StatementList *aside) {
    StatementList *block = coder->builder.block;
    coder->builder.block = aside;
    const Expression *value = streamit_lower_value(coder, syntax);
    coder->builder.block = block;
    return value;
}

void streamit_append_statements(Coder *coder, StatementList statements) {
    FOR_EACH(statement, statements) VECTOR_PUSH(coder->builder.program->arena, coder->builder.block, *statement);
}

ExpressionList streamit_lower_values(Coder *coder, const Syntax *const *syntaxes, uint32_t count) {
    ExpressionList values = {0};
    for (uint32_t frozen = 0; values.count < count;) {
        StatementList aside = {0};
        const Expression *value = streamit_lower_aside(coder, syntaxes[values.count], &aside);
        for (; aside.count && frozen < values.count; frozen++) {
            const Expression **earlier = &values.items[frozen];
            *earlier = ((*earlier)->type->kind == TYPE_ARRAY ? streamit_pin_place : streamit_freeze)(coder, *earlier);
        }
        streamit_append_statements(coder, aside);
        VECTOR_PUSH(coder->builder.program->arena, &values, value);
    }
    return values;
}

// Code that is shared between instances reads a parameter from a variable, unless it has to agree on it anyway.
static bool is_folded(const Coder *coder, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_STATIC)
        return type_is_scalar(symbol->type) && (coder->folds || (symbol->fixed && symbol->value));
    if (symbol->kind != SYMBOL_PARAMETER) return false;
    return !coder->worker || (type_is_scalar(symbol->type) && symbol->shapes) ||
           (coder->folds && symbol->type == &type_i32);
}

const Expression *streamit_lower_symbol(Coder *coder, Symbol *symbol, Span span) {
    if (coder->trial) return streamit_trial_bind(coder, symbol, span);
    if (symbol->kind == SYMBOL_LOCAL) return symbol->place;
    if (is_folded(coder, symbol))
        return streamit_build_literal(&coder->builder, symbol->type, streamit_symbol_value(coder, symbol, span));
    if (coder->worker) return streamit_worker_variable(coder, symbol);
    if (symbol->kind == SYMBOL_STATIC) return streamit_build_static(&coder->builder, coder->unit, symbol->index);
    streamit_fault(coder->unit, span, "\"%s\" cannot be used here", symbol->name);
    return build_zero(&coder->builder, symbol->type);
}

static const Expression *lower_name(Coder *coder, const Token *name) {
    const Expression *literal = streamit_lower_named_literal(coder, name);
    Symbol *symbol = literal ? NULL : streamit_find_symbol(coder, name);
    return literal ? literal : symbol ? streamit_lower_symbol(coder, symbol, name->span) : build_int(coder, 0);
}

static const Expression *lower_field(Coder *coder, const Syntax *syntax) {
    const Expression *record = streamit_lower_value(coder, syntax_child(syntax, 0));
    const Type *type = record->type;
    Suggestion suggestion = {.wanted = syntax->token->text};
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++) {
        if (token_is(syntax->token, type->fields[i].name)) return build_field(&coder->builder, record, i);
        suggestion_offer(&suggestion, type->fields[i].name);
    }
    if (streamit_fault(coder->unit, syntax->token->span, "%s has no field \"%s\"",
                       streamit_spell_type(coder->unit, type), syntax->token->text))
        diagnose_suggestion(coder->unit->diagnostics, &suggestion);
    return build_int(coder, 0);
}

static const Expression *as_index(Coder *coder, const Expression *value, Span span) {
    value = streamit_coerce(coder, value, &type_i32, span);
    if (value->kind == EXPRESSION_INTEGER) return build_integer(&coder->builder, &type_i64, value->integer);
    return build_convert(&coder->builder, value, &type_i64);
}

const Expression *streamit_lower_index(Coder *coder, const Syntax *syntax) {
    return as_index(coder, streamit_lower_value(coder, syntax), syntax->span);
}

static const Expression *lower_item(Coder *coder, const Syntax *syntax) {
    const Expression *array = streamit_lower_value(coder, syntax_child(syntax, 0));
    if (array->type->kind != TYPE_ARRAY) {
        streamit_fault(coder->unit, syntax_child(syntax, 0)->span, "this is %s, which is not an array",
                       streamit_spell_type(coder->unit, array->type));
        return build_int(coder, 0);
    }
    StatementList aside = {0};
    const Expression *index = streamit_lower_aside(coder, syntax_child(syntax, 1), &aside);
    if (aside.count) array = streamit_pin_place(coder, array);
    streamit_append_statements(coder, aside);
    return build_binary(&coder->builder, EXPRESSION_INDEX, array,
                        as_index(coder, index, syntax_child(syntax, 1)->span));
}

static bool check_assignable(Coder *coder, const Syntax *syntax) {
    while (syntax->kind == SYNTAX_FIELD || syntax->kind == SYNTAX_INDEX) syntax = syntax_child(syntax, 0);
    if (syntax->kind != SYNTAX_NAME) {
        streamit_fault(coder->unit, syntax->span, "only a variable, or a part of one, can be assigned");
        return false;
    }
    const Symbol *symbol = streamit_find_symbol(coder, syntax->token);
    if (!symbol) return false;
    const char *obstacle = symbol->kind == SYMBOL_PARAMETER
                               ? "a stream's parameters, and the variables around it, are read-only"
                           : symbol->kind == SYMBOL_STATIC ? "a static is read-only outside its block"
                                                           : NULL;
    if (obstacle) streamit_fault(coder->unit, syntax->span, "cannot assign \"%s\": %s", symbol->name, obstacle);
    return !obstacle;
}

const Expression *streamit_lower_place(Coder *coder, const Syntax *syntax) {
    const Expression *place = check_assignable(coder, syntax) ? streamit_lower_value(coder, syntax) : NULL;
    if (!place || coder->unit->muted) return NULL;
    return streamit_expression_pops(place) ? streamit_pin_place(coder, place) : place;
}

static const Expression *lower_increment(Coder *coder, const Syntax *syntax, bool wanted) {
    static const OperatorRule up = {"++", 0, EXPRESSION_ADD}, down = {"--", 0, EXPRESSION_SUBTRACT};
    const Expression *place = streamit_lower_place(coder, syntax_child(syntax, 0));
    if (!place) return build_int(coder, 0);
    bool prefix = syntax->span.offset == syntax->token->span.offset;
    if (wanted && prefix) place = streamit_pin_place(coder, place);
    const Expression *before = wanted && !prefix ? streamit_hold(coder, "before", place) : place;
    const Expression *after =
        streamit_apply_infix(coder, token_is(syntax->token, "++") ? &up : &down, before, build_int(coder, 1));
    build_assign(&coder->builder, place, streamit_coerce(coder, after, place->type, syntax->span));
    return wanted ? before : NULL;
}

// condition ? then : otherwise, where each branch comes with its own statements.
static const Expression *choose(Coder *coder, const Expression *condition, const Expression *values[2],
                                StatementList asides[2]) {
    Builder *builder = &coder->builder;
    if (asides[0].count + asides[1].count == 0) return build_select(builder, condition, values[0], values[1]);
    const Expression *chosen = streamit_hold(coder, "chosen", build_zero(builder, values[0]->type));
    Nest *nest = nest_open_if(builder, condition);
    for (int i = 0; i < 2; i++) {
        if (i) nest_else(builder, nest);
        streamit_append_statements(coder, asides[i]);
        build_assign(builder, chosen, values[i]);
    }
    nest_close(builder, nest);
    return chosen;
}

static const Expression *lower_conditional(Coder *coder, const Syntax *syntax) {
    const Expression *condition = streamit_lower_condition(coder, syntax_child(syntax, 0)), *values[2];
    StatementList asides[2] = {0};
    for (uint32_t i = 0; i < 2; i++) values[i] = streamit_lower_aside(coder, syntax_child(syntax, i + 1), &asides[i]);
    const Type *type = streamit_common_type(coder->unit, values[0]->type, values[1]->type);
    for (uint32_t i = 0; i < 2; i++)
        values[i] = streamit_coerce(coder, values[i], type ? type : values[0]->type, syntax_child(syntax, i + 1)->span);
    return choose(coder, condition, values, asides);
}

static const Expression *lower_logical(Coder *coder, const Syntax *syntax) {
    const Expression *left = streamit_lower_condition(coder, syntax_child(syntax, 0)), *values[2];
    bool either = syntax->rule->meaning == EXPRESSION_OR;
    StatementList asides[2] = {0};
    const Syntax *right = syntax_child(syntax, 1);
    values[either] = streamit_as_condition(coder, streamit_lower_aside(coder, right, &asides[either]), right->span);
    if (asides[either].count == 0) return build_binary(&coder->builder, syntax->rule->meaning, left, values[either]);
    values[!either] = build_bool(&coder->builder, either);
    return choose(coder, left, values, asides);
}

static const Expression *lower_infix(Coder *coder, const Syntax *syntax) {
    if (syntax_is_infix(syntax, EXPRESSION_AND) || syntax_is_infix(syntax, EXPRESSION_OR))
        return lower_logical(coder, syntax);
    ExpressionList operands = streamit_lower_values(coder, syntax->children.items, 2);
    coder->builder.span = syntax->token->span;
    return streamit_apply_infix(coder, syntax->rule, operands.items[0], operands.items[1]);
}

static const Expression *lower_prefix(Coder *coder, const Syntax *syntax) {
    const Syntax *operand = syntax_child(syntax, 0);
    // The least int is no int's negative.
    if (syntax->rule->meaning == EXPRESSION_NEGATE && operand->kind == SYNTAX_NUMBER &&
        text_is(text_of(operand->token->text), "2147483648"))
        return build_int(coder, INT32_MIN);
    return streamit_apply_prefix(coder, syntax->rule, streamit_lower_value(coder, operand));
}

static const Expression *lower_cast(Coder *coder, const Syntax *syntax) {
    const Type *type = streamit_resolve_type(coder, (TypeSyntax){.name = syntax->token});
    const Expression *value = streamit_lower_value(coder, syntax_child(syntax, 0));
    if (!streamit_type_rank(coder->unit, value->type))
        return streamit_coerce(coder, value, type, syntax_child(syntax, 0)->span);
    return streamit_cast(coder, token_is(syntax->token, "bit") ? streamit_cast(coder, value, &type_bool) : value, type);
}

static const Expression *lower_special(Coder *coder, const Syntax *syntax, bool wanted) {
    if (syntax->token->kind == TOKEN_NAME) return lower_cast(coder, syntax);
    if (token_is(syntax->token, "?")) return lower_conditional(coder, syntax);
    return token_is(syntax->token, "(") ? streamit_lower_method(coder, syntax, NULL)
                                        : lower_increment(coder, syntax, wanted);
}

static const Expression *lower_form(Coder *coder, const Syntax *syntax, bool wanted) {
    Builder *builder = &coder->builder;
    switch (syntax->kind) {
    case SYNTAX_NUMBER: return streamit_lower_number(coder, syntax->token);
    case SYNTAX_STRING:
        return build_text(builder, token_string(builder->program->arena, &streamit_lexer, syntax->token));
    case SYNTAX_NAME: return lower_name(coder, syntax->token);
    case SYNTAX_PREFIX: return lower_prefix(coder, syntax);
    case SYNTAX_INFIX: return lower_infix(coder, syntax);
    case SYNTAX_CALL: return streamit_lower_call(coder, syntax);
    case SYNTAX_FIELD: return lower_field(coder, syntax);
    case SYNTAX_INDEX: return lower_item(coder, syntax);
    case SYNTAX_SPECIAL: return lower_special(coder, syntax, wanted);
    default:
        streamit_fault(coder->unit, syntax->span,
                       syntax->kind == SYNTAX_SLICE ? "StreamIt has no slices"
                                                    : "only an array can be given a list, in braces");
        return build_int(coder, 0);
    }
}

static const Expression *lower_at_span(Coder *coder, const Syntax *syntax, bool wanted) {
    Span outer = coder->builder.span;
    coder->builder.span = syntax->span;
    const Expression *value = lower_form(coder, syntax, wanted);
    coder->builder.span = outer;
    return value;
}

const Expression *streamit_lower_expression(Coder *coder, const Syntax *syntax) {
    return lower_at_span(coder, syntax, false);
}

const Expression *streamit_lower_value(Coder *coder, const Syntax *syntax) {
    const Expression *value = lower_at_span(coder, syntax, true);
    if (!value) streamit_fault(coder->unit, syntax->span, "this gives no value");
    return value ? value : build_int(coder, 0);
}

static const Expression *lower_initialiser(Coder *coder, const Syntax *syntax, const Type *type) {
    if (syntax->children.count != type->count) {
        if (syntax->children.count || type->count > 1)
            streamit_fault(coder->unit, syntax->span, "the array has %u items, but this gives %u", type->count,
                           syntax->children.count);
        return build_zero(&coder->builder, type);
    }
    const Expression **items = ARENA_ARRAY(coder->builder.program->arena, const Expression *, type->count);
    StatementList *block = coder->builder.block;
    for (uint32_t i = 0, frozen = 0; i < type->count; i++) {
        StatementList aside = {0};
        coder->builder.block = &aside;
        items[i] = streamit_lower_as(coder, syntax_child(syntax, i), type->element);
        coder->builder.block = block;
        for (; aside.count && frozen < i; frozen++) items[frozen] = streamit_freeze(coder, items[frozen]);
        streamit_append_statements(coder, aside);
    }
    return build_compose(&coder->builder, type, items, type->count);
}

const Expression *streamit_lower_as(Coder *coder, const Syntax *syntax, const Type *type) {
    if (!syntax)
        return type_is_scalar(type) ? streamit_build_literal(&coder->builder, type, &(Text){0})
                                    : build_zero(&coder->builder, type);
    if (syntax->kind == SYNTAX_LIST && type->kind == TYPE_ARRAY) return lower_initialiser(coder, syntax, type);
    return streamit_coerce(coder, streamit_lower_value(coder, syntax), type, syntax->span);
}

const Expression *streamit_lower_condition(Coder *coder, const Syntax *syntax) {
    return streamit_as_condition(coder, streamit_lower_value(coder, syntax), syntax->span);
}
