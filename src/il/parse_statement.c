// Reads statements. After a fault one may lack a part, which is harmless: the program will not be used.
#include "il/parser.h"

uint32_t parse_port(Parser *parser, bool input) {
    const Token *name = parser_take_name(parser, input ? "an input's name" : "an output's name");
    const Definition *definition = parser->definition;
    if (!name) return NO_INDEX;
    if (!definition) {
        parser_fault(parser, name->span, "only an operator's handlers have %s", input ? "inputs" : "outputs");
        return NO_INDEX;
    }
    const Port *ports = input ? definition->inputs.items : definition->outputs.items;
    Suggestion suggestion = {.wanted = name->text.bytes};
    for (uint32_t i = 0; i < (input ? definition->inputs.count : definition->outputs.count); i++) {
        if (text_is(name->text, ports[i].name)) return i;
        suggestion_offer(&suggestion, ports[i].name);
    }
    parser_fault(parser, name->span, "\"%s\" has no %s \"%s\"", definition->name, input ? "input" : "output",
                 name->text.bytes);
    diagnose_suggestion(parser->diagnostics, &suggestion);
    return NO_INDEX;
}

// After "let": name [":" type] "=" expression
static void parse_declare(Parser *parser, Statement *statement) {
    const Token *name = parser_take_own_name(parser, "a name");
    if (!name) return;
    bool stated = parser_accept(parser, ":");
    const Type *type = stated ? parse_type(parser) : NULL;
    parser_expect(parser, "=");
    statement->value = parser_require_value(parser, parse_expression(parser));
    if (type) parser_require(parser, statement->value, type, "the value");
    if (!stated && statement->value) type = statement->value->type;
    statement->local = parser_bind(parser, name->text.bytes, type);
}

// After "append" or "remove": "(" place "," expression ")"
static void parse_change(Parser *parser, Statement *statement) {
    parser_expect(parser, "(");
    statement->place = parse_expression(parser);
    parser_expect(parser, ",");
    statement->value = parse_expression(parser);
    parser_expect(parser, ")");
}

// After "for": name "in" expression block
static void parse_for(Parser *parser, Statement *statement) {
    const Token *name = parser_take_own_name(parser, "a name");
    if (!name || !parser_expect(parser, "in")) return;
    const Expression *items = statement->value = parse_expression(parser);
    bool sequence = items && (items->type->kind == TYPE_LIST || items->type->kind == TYPE_ARRAY);
    if (items && !sequence &&
        parser_fault(parser, items->span, "\"for\" takes a list or an array, but was given %s",
                     type_spelling(parser->arena, items->type)) &&
        items->type->kind == TYPE_MAP)
        diagnose_hint(parser->diagnostics, "keys(...) gives a list of a map's keys");
    statement->local = parser_bind(parser, name->text.bytes, sequence ? items->type->element : NULL);
    statement->body = parse_block(parser);
    parser->bindings.count--;
}

static void parse_statement(Parser *parser, StatementList *block);

// After "if": expression block ["else" (if | block)]
static void parse_if(Parser *parser, Statement *statement) {
    statement->value = parse_expression(parser);
    statement->body = parse_block(parser);
    if (!parser_accept(parser, "else")) return;
    if (parser_sees(parser, "if"))
        parse_statement(parser, &statement->otherwise);
    else
        statement->otherwise = parse_block(parser);
}

// place "=" expression | expression
static void parse_unworded(Parser *parser, Statement *statement) {
    statement->value = parse_expression(parser);
    if (!parser_accept(parser, "=")) return;
    statement->kind = STATEMENT_ASSIGN;
    statement->place = statement->value;
    statement->value = parse_expression(parser);
}

// What follows the statement's word, less any ";".
static void parse_parts(Parser *parser, Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_DECLARE: parse_declare(parser, statement); break;
    case STATEMENT_ASSIGN:
    case STATEMENT_EVALUATE: parse_unworded(parser, statement); break;
    case STATEMENT_APPEND:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_REMOVE: parse_change(parser, statement); break;
    case STATEMENT_IF: parse_if(parser, statement); break;
    case STATEMENT_FOR: parse_for(parser, statement); break;
    case STATEMENT_WHILE:
        statement->value = parse_expression(parser);
        statement->body = parse_block(parser);
        break;
    case STATEMENT_TRY:
        statement->body = parse_block(parser);
        if (parser_accept(parser, "else")) statement->otherwise = parse_block(parser);
        break;
    case STATEMENT_RETURN:
    case STATEMENT_FAIL:
    case STATEMENT_REJECT:
    case STATEMENT_WARN:
        if ((statement->kind != STATEMENT_RETURN && statement->kind != STATEMENT_FAIL) || !parser_sees(parser, ";"))
            statement->value = parse_expression(parser);
        break;
    case STATEMENT_EMIT:
    case STATEMENT_INSERT:
    case STATEMENT_RETRACT:
    case STATEMENT_ADVANCE:
    case STATEMENT_PUNCTUATE:
        statement->port = parse_port(parser, false);
        if (statement->kind != STATEMENT_PUNCTUATE && parser_expect_arrow(parser))
            statement->value = parse_expression(parser);
        break;
    case STATEMENT_BREAK:
    case STATEMENT_LATE:
    case STATEMENT_HALT:
    case STATEMENT_CONTINUE: break;
    }
}

static StatementKind take_statement_word(Parser *parser) {
    if (parser_sees(parser, "try") && token_spells(token_ahead(parser, 1), "(")) return STATEMENT_EVALUATE;
    for (StatementKind kind = 0; kind <= STATEMENT_PUNCTUATE; kind++)
        if (statement_word(kind) && parser_accept(parser, statement_word(kind))) return kind;
    return STATEMENT_EVALUATE;
}

// Two names in a row start no expression, so the first is a misspelt keyword.
static void refuse_unknown_word(Parser *parser) {
    const Token *word = token_ahead(parser, 0), *next = token_ahead(parser, 1);
    if (word->kind != TOKEN_WORD || !token_is_name(next) || token_spells(next, "as")) return;
    Suggestion suggestion = {.wanted = word->text.bytes};
    for (StatementKind kind = 0; kind <= STATEMENT_PUNCTUATE; kind++)
        if (statement_word(kind)) suggestion_offer(&suggestion, statement_word(kind));
    parser_want(parser, "a statement");
    diagnose_suggestion(parser->diagnostics, &suggestion);
}

static void parse_statement(Parser *parser, StatementList *block) {
    const Token *first = parser->cursor.at;
    if (!parser_descend(parser)) return;
    Statement statement = {.kind = take_statement_word(parser)};
    if (statement.kind == STATEMENT_EVALUATE) refuse_unknown_word(parser);
    bool compound = statement.kind == STATEMENT_IF || statement.kind == STATEMENT_WHILE ||
                    statement.kind == STATEMENT_FOR || statement.kind == STATEMENT_TRY;
    parse_parts(parser, &statement);
    parser->depth--;
    parser->builder.span = compound ? first->span : parser_span_from(parser, first);
    parser->builder.block = block;
    build_statement(&parser->builder, statement);
    parser->builder.block = NULL;
    if (!compound) parser_expect(parser, ";");
    parser_recover(parser, first, compound);
}

// block := "{" statement* "}"
StatementList parse_block(Parser *parser) {
    StatementList block = {0};
    uint32_t outer = parser->bindings.count;
    parser_expect(parser, "{");
    while (token_ahead(parser, 0)->kind != TOKEN_END && !parser_sees(parser, "}")) parse_statement(parser, &block);
    parser_expect(parser, "}");
    parser->bindings.count = outer;
    return block;
}
