// Literals, names, CASE, casts and subqueries.
#include "frontend/sql/parser.h"

const char *sql_accept_unit(SqlParser *parser) {
    static const char *const units[][2] = {
        {"microsecond", "microseconds"},
        {"millisecond", "milliseconds"},
        {"second", "seconds"},
        {"minute", "minutes"},
        {"hour", "hours"},
        {"day", "days"},
        {"week", "weeks"},
        {"month", "months"},
        {"quarter", "quarters"},
        {"year", "years"},
        {"decade", "decades"},
        {"century", "centuries"},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (sql_accept(parser, units[i][0]) || sql_accept(parser, units[i][1])) return units[i][0];
    return NULL;
}

static bool sees_literal_at(const SqlParser *parser, uint32_t ahead, TokenKind kind) {
    return cursor_peek(&parser->cursor, ahead)->kind == kind;
}

// interval := "INTERVAL" (string | number | "(" expression ")") [unit]
static const Node *parse_interval(SqlParser *parser, const Token *first) {
    bool negative = sql_accept(parser, "-");
    const Node *amount = sql_parse_primary(parser);
    if (negative) amount = sql_finish_call(parser, first, "-", NODES(parser, amount));
    const char *unit = sql_accept_unit(parser);
    if (!unit && amount->kind != NODE_STRING) cursor_fail_expecting(&parser->cursor, "a unit, such as SECONDS");
    if (unit && sql_sees(parser, "TO"))
        sql_refuse(parser, "an interval from one unit TO another", "write INTERVAL '1 day 02:30:00'");
    return sql_finish(parser, first, (Node){.kind = NODE_INTERVAL, .text = unit, .children = NODES(parser, amount)});
}

static bool sees_interval(const SqlParser *parser) {
    if (!sql_sees(parser, "INTERVAL")) return false;
    if (sql_sees_at(parser, 1, "-") && sees_literal_at(parser, 2, TOKEN_NUMBER)) {
        SqlParser probe = *parser;
        probe.cursor.at += 3;
        return sql_accept_unit(&probe) != NULL;
    }
    return sees_literal_at(parser, 1, TOKEN_STRING) || sees_literal_at(parser, 1, TOKEN_NUMBER) ||
           sql_sees_at(parser, 1, "(");
}

// case := "CASE" [expression] {"WHEN" expression "THEN" expression} ["ELSE" expression] "END"
static const Node *parse_case(SqlParser *parser, const Token *first) {
    NodeList children = {0};
    bool simple = !sql_sees(parser, "WHEN");
    if (simple) VECTOR_PUSH(parser->arena, &children, sql_parse_expression(parser));
    sql_expect(parser, "WHEN");
    do {
        VECTOR_PUSH(parser->arena, &children, sql_parse_expression(parser));
        sql_expect(parser, "THEN");
        VECTOR_PUSH(parser->arena, &children, sql_parse_expression(parser));
    } while (sql_accept(parser, "WHEN"));
    const Node *otherwise = sql_accept(parser, "ELSE") ? sql_parse_expression(parser)
                                                       : sql_finish(parser, first, (Node){.kind = NODE_NULL});
    VECTOR_PUSH(parser->arena, &children, otherwise);
    sql_expect(parser, "END");
    return sql_finish_call(parser, first, simple ? "case of" : "case", children);
}

// cast := ("CAST" | "TRY_CAST") "(" expression "AS" type ")"
static const Node *parse_cast(SqlParser *parser, const Token *first, bool lenient) {
    Node node = {.kind = NODE_CAST, .lenient = lenient, .children = NODES(parser, sql_parse_expression(parser))};
    sql_expect(parser, "AS");
    node.type = sql_parse_type(parser);
    sql_expect(parser, ")");
    return sql_finish(parser, first, node);
}

static bool sees_typed_literal(const SqlParser *parser) {
    if (sql_sees_any(parser, 0, "TIMESTAMP WITH TIME ZONE|TIMESTAMP WITHOUT TIME ZONE")) return true;
    return sees_literal_at(parser, 1, TOKEN_STRING) &&
           sql_sees_any(
               parser, 0,
               "DATE|TIME|TIMESTAMP|TIMESTAMPTZ|DATETIME|DECIMAL|NUMERIC|DOUBLE|BIGINT|INTEGER|INT|BOOLEAN|TEXT");
}

static const Node *parse_typed_literal(SqlParser *parser, const Token *first) {
    Node node = {.kind = NODE_CAST, .type = sql_parse_type(parser)};
    const Token *string = cursor_expect_kind(&parser->cursor, TOKEN_STRING, "a string");
    node.children = NODES(parser, sql_string(parser, string, string->text));
    return sql_finish(parser, first, node);
}

// A letter that touches a string's opening quote.
static bool sees_string_prefix(const SqlParser *parser) {
    const Token *letter = sql_next(parser), *string = cursor_peek(&parser->cursor, 1);
    return sql_sees_name(parser, 0) && string->kind == TOKEN_STRING && letter->span.offset + 1 == string->span.offset;
}

static const Node *parse_escaped_string(SqlParser *parser, const Token *first) {
    static const LexerRules rules = {.quote = '\'', .escaped = ""};
    if (!sql_accept(parser, "E")) sql_refuse(parser, "a string with this prefix", NULL);
    Text value = token_string(parser->arena, &rules, cursor_take(&parser->cursor));
    if (text_of(value.bytes).length < value.length)
        cursor_fail(&parser->cursor, first->span, "a string cannot hold a zero byte");
    return sql_string(parser, first, value.bytes);
}

// struct := "{" (name | string) ":" expression {"," ...} "}"
static const Node *parse_struct(SqlParser *parser, const Token *first) {
    NodeList children = {0};
    do {
        const Token *name = sql_next(parser);
        if (name->kind == TOKEN_STRING)
            cursor_take(&parser->cursor);
        else
            sql_parse_name(parser, "a field's name");
        VECTOR_PUSH(parser->arena, &children, sql_string(parser, name, name->text));
        sql_expect(parser, ":");
        VECTOR_PUSH(parser->arena, &children, sql_parse_expression(parser));
    } while (sql_accept(parser, ","));
    sql_expect(parser, "}");
    return sql_finish_call(parser, first, "{}", children);
}

const Node *sql_parse_subquery(SqlParser *parser, const Token *first, Node node) {
    uint32_t tallest = parser->tallest;
    parser->tallest = 0;
    sql_expect(parser, "(");
    node.query = sql_parse_query(parser);
    sql_expect(parser, ")");
    node.height = parser->tallest;
    sql_note_height(parser, tallest);
    return sql_finish(parser, first, node);
}

static const Node *parse_brackets(SqlParser *parser, const Token *first) {
    NodeList items = sql_parse_expressions(parser);
    sql_expect(parser, ")");
    return items.count == 1 ? items.items[0] : sql_finish_call(parser, first, "row", items);
}

static const Node *parse_named(SqlParser *parser, const Token *first) {
    static const char reserved[] = "SELECT|FROM|WHERE|GROUP BY|HAVING|ORDER BY|UNION|EXCEPT|INTERSECT|JOIN|ON|USING|"
                                   "AND|OR|AS|IN|IS|WHEN|THEN|ELSE|DISTINCT|WITH|CREATE";
    if (sql_sees(parser, "?") || sql_sees(parser, "$")) sql_refuse(parser, "a parameter", NULL);
    if (sql_sees_any(parser, 0, reserved) && cursor_fail_expecting(&parser->cursor, "an expression"))
        diagnose_hint(parser->cursor.diagnostics, "if this is a column, put its name in double quotes");
    if (sql_sees_name(parser, 0) && sql_sees_at(parser, 1, "(")) return sql_parse_call(parser);
    const char *name = sql_parse_name(parser, "an expression").text;
    return sql_finish(parser, first, (Node){.kind = NODE_NAME, .text = name});
}

const Node *sql_parse_primary(SqlParser *parser) {
    const Token *first = sql_next(parser);
    if (first->kind == TOKEN_NUMBER || first->kind == TOKEN_STRING) {
        NodeKind kind = cursor_take(&parser->cursor)->kind == TOKEN_NUMBER ? NODE_NUMBER : NODE_STRING;
        return sql_finish(parser, first, (Node){.kind = kind, .text = first->text});
    }
    if (sql_accept(parser, "NULL")) return sql_finish(parser, first, (Node){.kind = NODE_NULL});
    if (sql_sees_subquery(parser)) return sql_parse_subquery(parser, first, (Node){.kind = NODE_SUBQUERY});
    if (sql_accept(parser, "(")) return parse_brackets(parser, first);
    if (sql_accept(parser, "[") || sql_accept(parser, "ARRAY ["))
        return sql_finish_call(parser, first, "list_value", sql_parse_enclosed(parser, "]"));
    if (sql_accept(parser, "{")) return parse_struct(parser, first);
    if (sql_accept(parser, "CASE")) return parse_case(parser, first);
    if (sql_accept(parser, "CAST (")) return parse_cast(parser, first, false);
    if (sql_accept(parser, "TRY_CAST (")) return parse_cast(parser, first, true);
    if (sql_sees(parser, "EXISTS (") && sql_accept(parser, "EXISTS"))
        return sql_parse_subquery(parser, first, (Node){.kind = NODE_EXISTS});
    if (sees_interval(parser) && sql_accept(parser, "INTERVAL")) return parse_interval(parser, first);
    if (sees_typed_literal(parser)) return parse_typed_literal(parser, first);
    if (sees_string_prefix(parser)) return parse_escaped_string(parser, first);
    return parse_named(parser, first);
}
