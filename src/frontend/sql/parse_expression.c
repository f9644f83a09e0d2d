// Operators, with PostgreSQL's precedence.
#include "frontend/sql/parser.h"

// Loosest first.
typedef enum Level {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_IS,
    LEVEL_COMPARE,
    LEVEL_MATCH,
    LEVEL_OTHER,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_POWER,
    LEVEL_ZONE,
    LEVEL_PREFIX,
} Level;

typedef enum Shape { SHAPE_BINARY, SHAPE_CHAIN, SHAPE_POSTFIX, SHAPE_PATTERN, SHAPE_BETWEEN, SHAPE_IN } Shape;

typedef struct Infix {
    const char *phrase, *call;
    Level level;
    Shape shape;
    bool negated;
} Infix;

static const Infix infixes[] = {
    {"OR", "or", LEVEL_OR, SHAPE_CHAIN, false},
    {"AND", "and", LEVEL_AND, SHAPE_CHAIN, false},
    {"IS NULL", "is null", LEVEL_IS, SHAPE_POSTFIX, false},
    {"IS NOT NULL", "is null", LEVEL_IS, SHAPE_POSTFIX, true},
    {"ISNULL", "is null", LEVEL_IS, SHAPE_POSTFIX, false},
    {"NOTNULL", "is null", LEVEL_IS, SHAPE_POSTFIX, true},
    {"IS UNKNOWN", "is null", LEVEL_IS, SHAPE_POSTFIX, false},
    {"IS NOT UNKNOWN", "is null", LEVEL_IS, SHAPE_POSTFIX, true},
    {"IS TRUE", "is true", LEVEL_IS, SHAPE_POSTFIX, false},
    {"IS NOT TRUE", "is true", LEVEL_IS, SHAPE_POSTFIX, true},
    {"IS FALSE", "is false", LEVEL_IS, SHAPE_POSTFIX, false},
    {"IS NOT FALSE", "is false", LEVEL_IS, SHAPE_POSTFIX, true},
    {"IS DISTINCT FROM", "is distinct from", LEVEL_IS, SHAPE_BINARY, false},
    {"IS NOT DISTINCT FROM", "is distinct from", LEVEL_IS, SHAPE_BINARY, true},
    {"=", "=", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"==", "=", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"<>", "<>", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"!=", "<>", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"<", "<", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"<=", "<=", LEVEL_COMPARE, SHAPE_BINARY, false},
    {">", ">", LEVEL_COMPARE, SHAPE_BINARY, false},
    {">=", ">=", LEVEL_COMPARE, SHAPE_BINARY, false},
    {"BETWEEN", "between", LEVEL_MATCH, SHAPE_BETWEEN, false},
    {"NOT BETWEEN", "between", LEVEL_MATCH, SHAPE_BETWEEN, true},
    {"IN", "in", LEVEL_MATCH, SHAPE_IN, false},
    {"NOT IN", "in", LEVEL_MATCH, SHAPE_IN, true},
    {"LIKE", "like", LEVEL_MATCH, SHAPE_PATTERN, false},
    {"NOT LIKE", "like", LEVEL_MATCH, SHAPE_PATTERN, true},
    {"ILIKE", "ilike", LEVEL_MATCH, SHAPE_PATTERN, false},
    {"NOT ILIKE", "ilike", LEVEL_MATCH, SHAPE_PATTERN, true},
    {"SIMILAR TO", "similar to", LEVEL_MATCH, SHAPE_PATTERN, false},
    {"NOT SIMILAR TO", "similar to", LEVEL_MATCH, SHAPE_PATTERN, true},
    {"||", "||", LEVEL_OTHER, SHAPE_CHAIN, false},
    {"~", "regexp_matches", LEVEL_OTHER, SHAPE_BINARY, false},
    {"!~", "regexp_matches", LEVEL_OTHER, SHAPE_BINARY, true},
    {"~*", "~*", LEVEL_OTHER, SHAPE_BINARY, false},
    {"!~*", "~*", LEVEL_OTHER, SHAPE_BINARY, true},
    {"&", "&", LEVEL_OTHER, SHAPE_BINARY, false},
    {"|", "|", LEVEL_OTHER, SHAPE_BINARY, false},
    {"<<", "<<", LEVEL_OTHER, SHAPE_BINARY, false},
    {">>", ">>", LEVEL_OTHER, SHAPE_BINARY, false},
    {"+", "+", LEVEL_SUM, SHAPE_BINARY, false},
    {"-", "-", LEVEL_SUM, SHAPE_BINARY, false},
    {"*", "*", LEVEL_PRODUCT, SHAPE_BINARY, false},
    {"/", "/", LEVEL_PRODUCT, SHAPE_BINARY, false},
    {"//", "/", LEVEL_PRODUCT, SHAPE_BINARY, false},
    {"%", "%", LEVEL_PRODUCT, SHAPE_BINARY, false},
    {"^", "power", LEVEL_POWER, SHAPE_BINARY, false},
    {"**", "power", LEVEL_POWER, SHAPE_BINARY, false},
    {"AT TIME ZONE", "at time zone", LEVEL_ZONE, SHAPE_BINARY, false},
};

static const Node *parse_above(SqlParser *parser, Level level);

const Node *sql_finish(SqlParser *parser, const Token *first, Node node) {
    if (!node.span.file) node.span = sql_since(parser, first);
    FOR_EACH(child, node.children) {
        if ((*child)->height > node.height) node.height = (*child)->height;
    }
    sql_note_height(parser, ++node.height);
    return arena_copy(parser->arena, &node, sizeof node);
}

const Node *sql_finish_call(SqlParser *parser, const Token *first, const char *name, NodeList children) {
    return sql_finish(parser, first, (Node){.kind = NODE_CALL, .text = name, .children = children});
}

const Node *sql_string(SqlParser *parser, const Token *first, const char *text) {
    return sql_finish(parser, first, (Node){.kind = NODE_STRING, .text = text});
}

NodeList sql_nodes(SqlParser *parser, const Node *const *nodes) {
    NodeList list = {0};
    for (; *nodes; nodes++) VECTOR_PUSH(parser->arena, &list, *nodes);
    return list;
}

// slice := "[" [expression] ":" [expression] "]"; subscript := "[" expression "]"
static const Node *parse_subscript(SqlParser *parser, const Token *first, const Node *list) {
    const Node *start = sql_sees(parser, ":") ? sql_finish(parser, first, (Node){.kind = NODE_NUMBER, .text = "1"})
                                              : sql_parse_expression(parser);
    NodeList children = NODES(parser, list, start);
    bool slice = sql_accept(parser, ":");
    if (slice && !sql_sees(parser, "]")) VECTOR_PUSH(parser->arena, &children, sql_parse_expression(parser));
    sql_expect(parser, "]");
    return sql_finish_call(parser, first, slice ? "[:]" : "[]", children);
}

static const Node *parse_postfixes(SqlParser *parser) {
    const Token *first = sql_next(parser);
    const Node *value = sql_parse_primary(parser);
    while (!sql_sees(parser, ". *")) {
        Node node = {.kind = NODE_FIELD};
        if (sql_accept(parser, "[")) {
            value = parse_subscript(parser, first, value);
            continue;
        }
        if (sql_accept(parser, "::"))
            node = (Node){.kind = NODE_CAST, .type = sql_parse_type(parser)};
        else if (sql_accept(parser, "."))
            node.text = sql_parse_name(parser, "a column or a field").text;
        else
            break;
        if (node.kind == NODE_FIELD && sql_sees(parser, "("))
            sql_refuse(parser, "a call after a dot", "write f(x) for x.f()");
        node.children = NODES(parser, value);
        value = sql_finish(parser, first, node);
    }
    return value;
}

static const Node *parse_prefixes(SqlParser *parser) {
    const Token *first = sql_next(parser);
    if (sql_accept(parser, "NOT"))
        return sql_finish_call(parser, first, "not", NODES(parser, parse_above(parser, LEVEL_NOT)));
    if (!sql_sees_any(parser, 0, "-|+|~")) return parse_postfixes(parser);
    cursor_take(&parser->cursor);
    return sql_finish_call(parser, first, first->text, NODES(parser, parse_above(parser, LEVEL_PREFIX)));
}

static const Node *join_chain(SqlParser *parser, const char *call, const Node *const *links, uint32_t count) {
    if (count == 1) return links[0];
    uint32_t half = count > CHAIN_LENGTH_MAX ? count / 2 : count - 1;
    const Node *left = join_chain(parser, call, links, half);
    const Node *right = join_chain(parser, call, links + half, count - half);
    Span span = span_join(left->span, right->span);
    return sql_finish(parser, NULL,
                      (Node){.kind = NODE_CALL, .span = span, .text = call, .children = NODES(parser, left, right)});
}

static const Node *parse_in(SqlParser *parser, const Token *first, NodeList children) {
    if (sql_sees_subquery(parser))
        return sql_parse_subquery(parser, first, (Node){.kind = NODE_IN_QUERY, .children = children});
    const char *closer = sql_accept(parser, "[") ? "]" : ")";
    if (*closer == ')') sql_expect(parser, "(");
    NodeList items = sql_parse_expressions(parser);
    FOR_EACH(item, items) VECTOR_PUSH(parser->arena, &children, *item);
    sql_expect(parser, closer);
    return sql_finish_call(parser, first, "in", children);
}

static void refuse_quantifier(SqlParser *parser) {
    if (sql_sees_any(parser, 0, "ANY (|SOME (|ALL ("))
        sql_refuse(parser, "comparing with ANY, SOME or ALL", "use IN, EXISTS, or a subquery with MIN or MAX");
}

static const Node *parse_infix(SqlParser *parser, const Token *first, const Node *left, const Infix *infix) {
    NodeList children = NODES(parser, left);
    if (infix->shape == SHAPE_IN) return parse_in(parser, first, children);
    refuse_quantifier(parser);
    if (infix->shape == SHAPE_BETWEEN && sql_sees(parser, "SYMMETRIC")) sql_refuse(parser, "BETWEEN SYMMETRIC", NULL);
    if (infix->shape != SHAPE_POSTFIX) VECTOR_PUSH(parser->arena, &children, parse_above(parser, infix->level));
    if (infix->shape == SHAPE_BETWEEN) sql_expect(parser, "AND");
    if (infix->shape == SHAPE_BETWEEN || (infix->shape == SHAPE_PATTERN && sql_accept(parser, "ESCAPE")))
        VECTOR_PUSH(parser->arena, &children, parse_above(parser, infix->level));
    if (infix->shape != SHAPE_CHAIN) return sql_finish_call(parser, first, infix->call, children);
    while (sql_accept(parser, infix->phrase)) VECTOR_PUSH(parser->arena, &children, parse_above(parser, infix->level));
    Node *whole = (Node *)join_chain(parser, infix->call, children.items, children.count);
    whole->span = sql_since(parser, first);
    return whole;
}

static const Infix *accept_infix(SqlParser *parser, Level level) {
    if (sql_sees_any(parser, 0, ",|)")) return NULL;
    for (const Infix *infix = infixes; infix < infixes + COUNT_OF(infixes); infix++)
        if (sql_sees(parser, infix->phrase))
            return infix->level > level && sql_accept(parser, infix->phrase) ? infix : NULL;
    if (sql_sees_any(parser, 0, "->|->>"))
        sql_refuse(parser, "\"->\"", "there are no lambdas; reach into JSON by declaring a ROW, as in venue.code");
    sql_refuse_any(parser, "COLLATE|OVERLAPS|GLOB|NOT GLOB|RLIKE|REGEXP|IS JSON");
    if (sql_accept(parser, "IS NOT") || sql_accept(parser, "IS"))
        cursor_fail_expecting(&parser->cursor, "NULL, TRUE, FALSE or DISTINCT FROM");
    return NULL;
}

static const Node *parse_above(SqlParser *parser, Level level) {
    const Token *first = sql_next(parser);
    cursor_descend(&parser->cursor);
    const Node *left = parse_prefixes(parser);
    for (const Infix *infix; (infix = accept_infix(parser, level));) {
        left = parse_infix(parser, first, left, infix);
        if (infix->negated) left = sql_finish_call(parser, first, "not", NODES(parser, left));
    }
    cursor_ascend(&parser->cursor);
    return left;
}

const Node *sql_parse_expression(SqlParser *parser) { return parse_above(parser, LEVEL_NONE); }

const Node *sql_parse_operand(SqlParser *parser) { return parse_above(parser, LEVEL_MATCH); }

NodeList sql_parse_expressions(SqlParser *parser) {
    NodeList list = {0};
    do VECTOR_PUSH(parser->arena, &list, sql_parse_expression(parser));
    while (sql_accept(parser, ","));
    return list;
}

NodeList sql_parse_enclosed(SqlParser *parser, const char *closer) {
    NodeList list = sql_sees(parser, closer) ? (NodeList){0} : sql_parse_expressions(parser);
    sql_expect(parser, closer);
    return list;
}

// direction := ["ASC" | "DESC"] ["NULLS" ("FIRST" | "LAST")]
void sql_parse_direction(SqlParser *parser, Ordering *ordering) {
    ordering->descending = !sql_accept(parser, "ASC") && sql_accept(parser, "DESC");
    ordering->nulls = sql_accept(parser, "NULLS FIRST")  ? NULLS_FIRST
                      : sql_accept(parser, "NULLS LAST") ? NULLS_LAST
                                                         : NULLS_UNSTATED;
}

OrderingList sql_parse_orderings(SqlParser *parser) {
    OrderingList list = {0};
    do {
        Ordering ordering = {.value = sql_parse_expression(parser)};
        sql_parse_direction(parser, &ordering);
        VECTOR_PUSH(parser->arena, &list, ordering);
    } while (sql_accept(parser, ","));
    return list;
}
