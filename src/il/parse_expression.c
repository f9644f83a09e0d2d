// Reads expressions by precedence climbing, over the table of operations.
#include "il/parser.h"

#include "il/spelling.h"

Builder *parser_builder(Parser *parser, const Token *first) {
    parser->builder.span = parser_span_from(parser, first);
    return &parser->builder;
}

const Expression *parser_require_value(Parser *parser, const Expression *expression) {
    if (!expression || expression->type != &type_void) return expression;
    parser_fault(parser, expression->span, "this call gives no value");
    return NULL;
}

const Expression *parser_require(Parser *parser, const Expression *expression, const Type *type, const char *what) {
    if (!expression || expression->type == type) return expression;
    parser_fault(parser, expression->span, "%s must be %s, but is %s", what, type_spelling(parser->arena, type),
                 type_spelling(parser->arena, expression->type));
    return NULL;
}

bool parse_expressions(Parser *parser, const char *closer, ExpressionList *list) {
    bool sound = true;
    for (bool first = true; parser_next_item(parser, &first, closer);) {
        const Expression *item = parser_require_value(parser, parse_expression(parser));
        sound &= item != NULL;
        VECTOR_PUSH(parser->arena, list, item);
    }
    return sound && !parser->cursor.lost;
}

static const Expression *operate(Parser *parser, Span span, ExpressionKind kind, const Expression *const *operands,
                                 uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!operands[i]) return NULL;
    const char *why = NULL;
    const Type *type = operation_type(parser->program->types, kind, operands, count, &why);
    if (!type && parser_fault(parser, span, "%s", why) && count == 2 && type_is_number(operands[0]->type) &&
        type_is_number(operands[1]->type) && operands[0]->type != operands[1]->type)
        diagnose_hint(parser->diagnostics, "nothing converts by itself; use \"as\"");
    if (!parser_check_type(parser, type, span)) return NULL;
    parser->builder.span = span;
    return build_operation(&parser->builder, kind, operands, count);
}

static const Binding *find_binding(const Parser *parser, const Token *name) {
    for (uint32_t i = parser->bindings.count; i-- > 0;)
        if (text_is(name->text, parser->bindings.items[i].name)) return &parser->bindings.items[i];
    return NULL;
}

static const Expression *parse_local(Parser *parser) {
    const Token *name = parser->cursor.at++;
    const Binding *binding = find_binding(parser, name);
    if (binding) return binding->local ? build_local(parser_builder(parser, name), binding->local) : NULL;
    for (const Hole *hole = parser->holes; hole && hole->name; hole++)
        if (hole->value && text_is(name->text, hole->name)) return hole->value;
    parser_fault(parser, name->span, "unknown name \"%s\"", name->text.bytes);
    Suggestion suggestion = {.wanted = name->text.bytes};
    FOR_EACH(known, parser->bindings) suggestion_offer(&suggestion, known->name);
    if (parser->definition) {
        FOR_EACH(variable, parser->definition->variables)
            suggestion_offer(&suggestion, arena_format(parser->arena, "$%s", variable->name));
    }
    if (table_find(&parser->functions, name->text.bytes))
        diagnose_hint(parser->diagnostics, "bind(%s) makes a closure of that function", name->text.bytes);
    else
        diagnose_suggestion(parser->diagnostics, &suggestion);
    return NULL;
}

static const Expression *parse_variable(Parser *parser) {
    const Token *name = parser->cursor.at++;
    if (!parser->definition) {
        parser_fault(parser, name->span, "only an operator's handlers can use variables");
        return NULL;
    }
    Suggestion suggestion = {.wanted = name->text.bytes};
    for (uint32_t i = 0; i < parser->definition->variables.count; i++) {
        const FormalVariable *variable = &parser->definition->variables.items[i];
        if (text_is(name->text, variable->name))
            return variable->type ? build_variable(parser_builder(parser, name), i, variable->type) : NULL;
        suggestion_offer(&suggestion, variable->name);
    }
    parser_fault(parser, name->span, "$%s is not among the inputs or outputs of \"%s\"", name->text.bytes,
                 parser->definition->name);
    diagnose_suggestion(parser->diagnostics, &suggestion);
    return NULL;
}

const Function *parser_find_function(Parser *parser, const Token *name) {
    const TableEntry *entry = table_find(&parser->functions, name->text.bytes);
    const Declaration *declaration = entry ? entry->value : NULL;
    if (declaration) return declaration->faulty ? NULL : declaration->function;
    if (!parser_fault(parser, name->span, "unknown function \"%s\"", name->text.bytes)) return NULL;
    Suggestion suggestion = {.wanted = name->text.bytes};
    FOR_EACH(known, parser->functions.entries) suggestion_offer(&suggestion, (*known)->key.bytes);
    for (BuiltinId builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        suggestion_offer(&suggestion, builtin_name(builtin));
    for (ExpressionKind kind = OPERATION_FIRST; kind < EXPRESSION_KIND_COUNT; kind++)
        if (operation_of(kind)->form == FORM_FUNCTION) suggestion_offer(&suggestion, operation_of(kind)->spelling);
    diagnose_suggestion(parser->diagnostics, &suggestion);
    return NULL;
}

// With `leading`, the arguments may stop short.
static bool arguments_suit(Parser *parser, const Token *name, const Type *signature, ExpressionList arguments,
                           bool leading) {
    if (arguments.count > signature->count || (!leading && arguments.count < signature->count)) {
        parser_fault(parser, parser_span_from(parser, name), "\"%s\" takes %u argument%s, but was given %u",
                     name->text.bytes, signature->count, signature->count == 1 ? "" : "s", arguments.count);
        return false;
    }
    bool sound = true;
    for (uint32_t i = 0; i < arguments.count; i++)
        sound &= parser_require(parser, arguments.items[i], signature->fields[i].type, "this argument") != NULL;
    return sound;
}

// After "bind" "(": name { "," expression } ")"
static const Expression *parse_bind(Parser *parser, const Token *first) {
    const Token *name = parser_take_name(parser, "a function's name");
    if (!name) return NULL;
    const Function *function = parser_find_function(parser, name);
    ExpressionList arguments = {0};
    if (!parser_sees(parser, ")")) parser_expect(parser, ",");
    if (!parse_expressions(parser, ")", &arguments) || !function ||
        !arguments_suit(parser, name, function_type(parser->program->types, function, 0), arguments, true))
        return NULL;
    return build_bind(parser_builder(parser, first), function, arguments.items, arguments.count);
}

// After "peek" "(": port "," expression ")"; after "pop" "(": port ")"
static const Expression *parse_waiting_row(Parser *parser, const Token *first) {
    uint32_t port = parse_port(parser, true);
    bool peeks = token_spells(first, "peek");
    const Expression *position = NULL;
    if (peeks && parser_expect(parser, ","))
        position = parser_require(parser, parse_expression(parser), &type_i64, "the position");
    if (!parser_expect(parser, ")") || port == NO_INDEX || (peeks && !position)) return NULL;
    const Type *row = parser->definition->inputs.items[port].type;
    if (!row) return NULL;
    Builder *builder = parser_builder(parser, first);
    return peeks ? build_peek(builder, port, row, position) : build_pop(builder, port, row);
}

// After the name and "(".
static const Expression *parse_intrinsic(Parser *parser, const Token *name) {
    if (token_spells(name, "bind")) return parse_bind(parser, name);
    if (token_spells(name, "peek") || token_spells(name, "pop")) return parse_waiting_row(parser, name);
    if (token_spells(name, "zero")) {
        const Type *type = parse_type(parser);
        return parser_expect(parser, ")") && type ? build_zero(parser_builder(parser, name), type) : NULL;
    }
    ExpressionList arguments = {0};
    if (!parse_expressions(parser, ")", &arguments)) return NULL;
    BuiltinId builtin = builtin_named(name->text.bytes);
    if (builtin == BUILTIN_COUNT)
        return operate(parser, parser_span_from(parser, name), operation_spelt(FORM_FUNCTION, name->text.bytes),
                       arguments.items, arguments.count);
    if (!arguments_suit(parser, name, builtin_type(parser->program->types, builtin), arguments, false)) return NULL;
    return build_builtin(parser_builder(parser, name), builtin, arguments.items, arguments.count);
}

// After the name and "(": { expression } ")"
static const Expression *parse_call(Parser *parser, const Token *name) {
    const Function *function = parser_find_function(parser, name);
    ExpressionList arguments = {0};
    if (!parse_expressions(parser, ")", &arguments) || !function ||
        !arguments_suit(parser, name, function_type(parser->program->types, function, 0), arguments, false))
        return NULL;
    return build_call(parser_builder(parser, name), function, arguments.items, arguments.count);
}

// Before "(", a name is River's own, else a closure in scope, else a function. Before "{", it is a local or else a
// type.
static const Expression *parse_name(Parser *parser) {
    const Token *name = token_ahead(parser, 0), *next = token_ahead(parser, 1);
    bool word = name->kind == TOKEN_WORD, called = token_spells(next, "(");
    if (called && word && is_intrinsic(name->text.bytes)) {
        parser->cursor.at += 2;
        return parse_intrinsic(parser, name);
    }
    if (!token_is_name(name) || (word && is_keyword(name->text.bytes))) {
        parser_want(parser, "an expression");
        return NULL;
    }
    const Binding *binding = find_binding(parser, name);
    if (called && (!binding || (binding->local && binding->local->type->kind != TYPE_CLOSURE))) {
        parser->cursor.at += 2;
        return parse_call(parser, name);
    }
    bool record = token_spells(next, "{") &&
                  (table_find(&parser->types, name->text.bytes) || token_spells(token_ahead(parser, 3), ":"));
    return record && !binding ? parse_compound(parser) : parse_local(parser);
}

static const Expression *parse_primary(Parser *parser) {
    const Token *token = token_ahead(parser, 0);
    if (parser_sees_number(parser)) return parse_number(parser);
    if (token->kind == TOKEN_VARIABLE) return parse_variable(parser);
    if (token->kind == TOKEN_TEXT || token->kind == TOKEN_BYTES) {
        parser->cursor.at++;
        return (token->kind == TOKEN_TEXT ? build_text : build_bytes)(parser_builder(parser, token), token->text);
    }
    if (parser_accept(parser, "true") || parser_accept(parser, "false"))
        return build_bool(parser_builder(parser, token), token_spells(token, "true"));
    if (parser_accept(parser, "weight") || parser_accept(parser, "firing"))
        return operate(parser, token->span, operation_spelt(FORM_WORD, token->text.bytes), NULL, 0);
    if (parser_sees(parser, "{") || parser_sees(parser, "[") || parser_sees(parser, "array") ||
        parser_sees(parser, "map"))
        return parse_compound(parser);
    if (!parser_accept(parser, "(")) return parse_name(parser);
    const Expression *inner = parse_expression(parser);
    return parser_expect(parser, ")") ? inner : NULL;
}

// After ".": name
static const Expression *parse_field(Parser *parser, const Token *first, const Expression *record) {
    const Token *name = parser_take_name(parser, "a field's name");
    if (!name || !record) return NULL;
    const Type *type = record->type;
    int32_t index = type->kind == TYPE_RECORD ? type_find_field(type, name->text.bytes) : -1;
    if (index >= 0) return build_field(parser_builder(parser, first), record, (uint32_t)index);
    parser_fault(parser, name->span, "%s has no field \"%s\"", type_spelling(parser->arena, type), name->text.bytes);
    Suggestion suggestion = {.wanted = name->text.bytes};
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        suggestion_offer(&suggestion, type->fields[i].name);
    diagnose_suggestion(parser->diagnostics, &suggestion);
    if (type->kind == TYPE_OPTIONAL) diagnose_hint(parser->diagnostics, "unwrap(...) gives an optional's value");
    return NULL;
}

// postfix := primary ("." name | "[" expression "]" | "(" { expression } ")")*
static const Expression *parse_postfix(Parser *parser) {
    const Token *first = parser->cursor.at;
    const Expression *value = parse_primary(parser);
    for (;;) {
        if (parser_accept(parser, ".")) {
            value = parse_field(parser, first, value);
            continue;
        }
        bool indexes = parser_accept(parser, "[");
        if (!indexes && !parser_accept(parser, "(")) return value;
        ExpressionList operands = {0};
        VECTOR_PUSH(parser->arena, &operands, value);
        if (!parse_expressions(parser, indexes ? "]" : ")", &operands)) operands.items[0] = NULL;
        value = operate(parser, parser_span_from(parser, first), indexes ? EXPRESSION_INDEX : EXPRESSION_APPLY,
                        operands.items, operands.count);
    }
}

static ExpressionKind operator_ahead(const Parser *parser, Form form) {
    const Token *token = token_ahead(parser, 0);
    return token->kind == TOKEN_SYMBOL ? operation_spelt(form, token->text.bytes) : EXPRESSION_KIND_COUNT;
}

static const Expression *parse_binary(Parser *parser, Precedence least);

// prefix := ("-" | "!" | "~") prefix | postfix
static const Expression *parse_prefix(Parser *parser) {
    ExpressionKind kind = operator_ahead(parser, FORM_PREFIX);
    if (kind == EXPRESSION_KIND_COUNT || parser_sees_number(parser)) return parse_postfix(parser);
    const Token *first = parser->cursor.at++;
    const Expression *operand = parse_binary(parser, PRECEDENCE_PREFIX);
    return operate(parser, parser_span_from(parser, first), kind, &operand, 1);
}

// After "as": ["%"] plain_type
static const Expression *parse_conversion(Parser *parser, const Token *first, const Expression *value) {
    bool wraps = parser_accept(parser, "%");
    const Type *type = parse_plain_type(parser);
    if (!value || !type) return NULL;
    if (wraps ? type_is_integer(value->type) && type_is_integer(type) : conversion_exists(value->type, type))
        return (wraps ? build_wrap : build_convert)(parser_builder(parser, first), value, type);
    parser_fault(parser, parser_span_from(parser, first), "\"as%s\" cannot convert %s to %s", wraps ? "%" : "",
                 type_spelling(parser->arena, value->type), type_spelling(parser->arena, type));
    return NULL;
}

// binary := prefix ("as" conversion)* (operator binary)*
static const Expression *parse_binary(Parser *parser, Precedence least) {
    const Token *first = parser->cursor.at;
    if (!parser_descend(parser)) return NULL;
    const Expression *left = parse_prefix(parser);
    while (least <= PRECEDENCE_CONVERT && parser_accept(parser, "as")) left = parse_conversion(parser, first, left);
    for (;;) {
        ExpressionKind kind = operator_ahead(parser, FORM_INFIX);
        if (kind == EXPRESSION_KIND_COUNT || operation_of(kind)->precedence < least) break;
        parser->cursor.at++;
        const Expression *operands[] = {left, parse_binary(parser, operation_of(kind)->precedence + 1)};
        left = operate(parser, parser_span_from(parser, first), kind, operands, 2);
    }
    parser->depth--;
    return left;
}

// After "let": name "=" expression "in" expression
static const Expression *parse_let(Parser *parser, const Token *first) {
    const Token *name = parser_take_own_name(parser, "a name");
    if (!name || !parser_expect(parser, "=")) return NULL;
    const Expression *value = parser_require_value(parser, parse_expression(parser));
    parser_expect(parser, "in");
    const Local *local = parser_bind(parser, name->text.bytes, value ? value->type : NULL);
    const Expression *body = parser_require_value(parser, parse_expression(parser));
    parser->bindings.count--;
    return value && body ? build_let(parser_builder(parser, first), local, value, body) : NULL;
}

// After "?": expression ":" expression
static const Expression *parse_select(Parser *parser, const Token *first, const Expression *condition) {
    const Expression *operands[3] = {condition, parse_expression(parser)};
    parser_expect(parser, ":");
    operands[2] = parse_expression(parser);
    return operate(parser, parser_span_from(parser, first), EXPRESSION_SELECT, operands, 3);
}

// expression := "let" let | binary ["?" select]
const Expression *parse_expression(Parser *parser) {
    const Token *first = parser->cursor.at;
    bool binds = parser_accept(parser, "let");
    const Expression *value = binds ? NULL : parse_binary(parser, PRECEDENCE_OR);
    if (!binds && !parser_accept(parser, "?")) return value;
    if (!parser_descend(parser)) return NULL;
    value = binds ? parse_let(parser, first) : parse_select(parser, first, value);
    parser->depth--;
    return value;
}
