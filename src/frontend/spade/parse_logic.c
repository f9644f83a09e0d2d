// The statements inside an operator's <...> blocks.
#include "frontend/spade/tree.h"

// The last statement of a block needs no semicolon, so ">" before another block or a bracket is no comparison.
static bool at_block_end(const Cursor *cursor) {
    const Token *next = cursor_peek(cursor, 1);
    return cursor_sees(cursor, ">") && (token_is(next, "<") || token_is(next, "[") || token_is(next, "]"));
}

static const Syntax *parse_value(Cursor *cursor) {
    Grammar grammar = spade_grammar;
    grammar.ends = at_block_end;
    return syntax_parse(cursor, &grammar);
}

static void parse_statement(Cursor *cursor, LogicList *statements);

// statements := {statement [";"]} closer
static void parse_statements(Cursor *cursor, const char *closer, LogicList *statements) {
    while (!cursor_accept(cursor, closer) && !cursor->lost)
        if (!cursor_accept(cursor, ";") && !cursor_accept(cursor, ",")) parse_statement(cursor, statements);
}

// body := "{" statements | statement [";"]
static LogicList parse_body(Cursor *cursor) {
    LogicList body = {0};
    if (cursor_accept(cursor, "{"))
        parse_statements(cursor, "}", &body);
    else
        parse_statement(cursor, &body);
    cursor_accept(cursor, ";");
    return body;
}

// guarded := "(" expression ")" body
static void parse_guarded(Cursor *cursor, Logic *logic, LogicKind kind) {
    logic->kind = kind;
    cursor_expect(cursor, "(");
    if (kind == LOGIC_FOR) {
        logic->declared.name = cursor_expect_kind(cursor, TOKEN_NAME, "a name for each element");
        cursor_expect(cursor, "in");
    }
    logic->value = parse_value(cursor);
    cursor_expect(cursor, ")");
    logic->body = parse_body(cursor);
}

// declaration := (type name | name ":" type) [(":=" | "=") expression]
static void parse_declaration(Cursor *cursor, Logic *logic) {
    const Token *first = cursor_take(cursor);
    bool name_first = cursor_accept(cursor, ":");
    const Token *second = cursor_expect_kind(cursor, TOKEN_NAME, "a type");
    logic->kind = LOGIC_DECLARE;
    logic->declared = name_first ? (TypedName){first, second} : (TypedName){second, first};
    if (cursor_accept(cursor, ":=") || cursor_accept(cursor, "=")) logic->value = parse_value(cursor);
}

// The value of `place += operand` and its kin, or NULL if none follows.
static const Syntax *parse_compound(Cursor *cursor, const Token *first, const Syntax *place) {
    static const OperatorRule compounds[] = {{"+=", 0, EXPRESSION_ADD},
                                             {"-=", 0, EXPRESSION_SUBTRACT},
                                             {"*=", 0, EXPRESSION_MULTIPLY},
                                             {"/=", 0, EXPRESSION_DIVIDE}};
    Arena *arena = cursor->diagnostics->arena;
    for (const OperatorRule *rule = compounds; rule < compounds + COUNT_OF(compounds); rule++) {
        if (!cursor_sees(cursor, rule->spelling)) continue;
        Syntax node = {.kind = SYNTAX_INFIX, .token = cursor_take(cursor), .rule = rule};
        VECTOR_PUSH(arena, &node.children, place);
        VECTOR_PUSH(arena, &node.children, parse_value(cursor));
        return syntax_finish(cursor, first, node);
    }
    return NULL;
}

// assignment := place (":=" | "=" | "+=" | "-=" | "*=" | "/=") expression | call
static void parse_assignment(Cursor *cursor, Logic *logic) {
    const Token *first = cursor_peek(cursor, 0);
    if (first->kind != TOKEN_NAME) cursor_fail_expecting(cursor, "a statement or \">\"");
    logic->place = syntax_parse_above(cursor, &spade_grammar, UINT32_MAX);
    logic->kind = logic->place->kind == SYNTAX_CALL ? LOGIC_CALL : LOGIC_ASSIGN;
    logic->value = logic->kind == LOGIC_CALL ? logic->place : parse_compound(cursor, first, logic->place);
    if (logic->value) return;
    if (!cursor_accept(cursor, "=")) cursor_expect(cursor, ":=");
    logic->value = parse_value(cursor);
}

// statement := ("if" | "elif") guarded ["else" body | "elif" ...] | "while" guarded
//            | "for" "(" name "in" expression ")" body | "break" | "continue" | declaration | assignment
static void parse_statement(Cursor *cursor, LogicList *statements) {
    Logic *logic = ARENA_NEW(cursor->diagnostics->arena, Logic);
    const Token *first = cursor_peek(cursor, 0), *next = cursor_peek(cursor, 1);
    cursor_descend(cursor);
    if (cursor_accept(cursor, "if") || cursor_accept(cursor, "elif")) {
        parse_guarded(cursor, logic, LOGIC_IF);
        if (cursor_sees(cursor, "elif") || cursor_accept(cursor, "else")) logic->otherwise = parse_body(cursor);
    } else if (cursor_accept(cursor, "while") || cursor_accept(cursor, "for")) {
        parse_guarded(cursor, logic, token_is(first, "for") ? LOGIC_FOR : LOGIC_WHILE);
    } else if (cursor_accept(cursor, "break") || cursor_accept(cursor, "continue")) {
        logic->kind = token_is(first, "break") ? LOGIC_BREAK : LOGIC_CONTINUE;
    } else if (first->kind == TOKEN_NAME && (next->kind == TOKEN_NAME || token_is(next, ":"))) {
        parse_declaration(cursor, logic);
    } else {
        parse_assignment(cursor, logic);
    }
    cursor_ascend(cursor);
    logic->span = cursor_span_from(cursor, first);
    VECTOR_PUSH(cursor->diagnostics->arena, statements, logic);
}

// blocks := {"<" statements}
void logic_parse_blocks(Cursor *cursor, LogicList *statements) {
    while (cursor_accept(cursor, "<")) parse_statements(cursor, ">", statements);
}
