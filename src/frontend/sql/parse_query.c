// Queries: SELECT, VALUES, set operations, and the clauses round them.
#include "frontend/sql/parser.h"

typedef VECTOR(Query *) QueryList;

bool sql_sees_query(const SqlParser *parser, uint32_t ahead) {
    return sql_sees_any(parser, ahead, "SELECT|WITH|FROM|VALUES (|ISTREAM (|DSTREAM (|RSTREAM (") ||
           (sql_sees_name(parser, ahead) && sql_sees_any(parser, ahead + 1, "UNION|EXCEPT|INTERSECT"));
}

// A query may start with brackets of its own, each of which must then be followed by more of a query.
bool sql_sees_subquery(const SqlParser *parser) {
    uint32_t open = 0;
    while (open <= SYNTAX_DEPTH_MAX && sql_sees_at(parser, open, "(")) open++;
    if (open == 0 || !sql_sees_query(parser, open)) return false;
    for (uint32_t ahead = open, depth = open; open > 1; ahead++) {
        const Token *token = cursor_peek(&parser->cursor, ahead);
        if (token->kind == TOKEN_END) break;
        depth += token_is(token, "(");
        if (!token_is(token, ")") || --depth >= open) continue;
        open--;
        if (!sql_sees_any(parser, ahead + 1, ")|UNION|EXCEPT|INTERSECT|ORDER BY|LIMIT|OFFSET|FETCH")) return false;
    }
    return true;
}

static Query *new_query(SqlParser *parser, Query query) { return arena_copy(parser->arena, &query, sizeof query); }

static QueryKind accept_stream_operator(SqlParser *parser) {
    if (sql_accept(parser, "ISTREAM (")) return QUERY_ISTREAM;
    if (sql_accept(parser, "DSTREAM (")) return QUERY_DSTREAM;
    return sql_accept(parser, "RSTREAM (") ? QUERY_RSTREAM : QUERY_SELECT;
}

// star := [expression "."] "*" ["EXCLUDE" (name | names)]
static const Node *parse_star(SqlParser *parser, const Token *first, const Node *owner) {
    Node star = {.kind = NODE_STAR, .children = NODES(parser, owner)};
    if (sql_accept(parser, "EXCLUDE") ||
        (sql_sees(parser, "EXCEPT (") && !sql_sees_query(parser, 2) && sql_accept(parser, "EXCEPT"))) {
        if (sql_sees(parser, "("))
            star.excluded = sql_parse_names(parser);
        else
            VECTOR_PUSH(parser->arena, &star.excluded, sql_parse_name(parser, "a column's name"));
    }
    sql_refuse_any(parser, "REPLACE|RENAME");
    return sql_finish(parser, first, star);
}

static SelectItem parse_select_item(SqlParser *parser) {
    const Token *first = sql_next(parser);
    if (sql_accept(parser, "*")) return (SelectItem){.value = parse_star(parser, first, NULL)};
    const Node *value = sql_parse_expression(parser);
    if (sql_accept(parser, ". *")) return (SelectItem){.value = parse_star(parser, first, value)};
    return (SelectItem){value, sql_parse_alias(parser)};
}

static void parse_quantifier(SqlParser *parser, Query *query) {
    if (sql_sees(parser, "DISTINCT ON")) sql_refuse(parser, "DISTINCT ON", "use QUALIFY ROW_NUMBER() OVER (...) = 1");
    query->distinct |= !sql_accept(parser, "ALL") && sql_accept(parser, "DISTINCT");
}

// list := ["DISTINCT"] (items | ("ISTREAM" | "DSTREAM" | "RSTREAM") "(" ["DISTINCT"] items ")")
static QueryKind parse_select_list(SqlParser *parser, Query *query) {
    parse_quantifier(parser, query);
    if (sql_sees(parser, "TOP") && cursor_peek(&parser->cursor, 1)->kind == TOKEN_NUMBER)
        sql_refuse(parser, "TOP", "use LIMIT");
    QueryKind wrapper = accept_stream_operator(parser);
    if (wrapper != QUERY_SELECT) parse_quantifier(parser, query);
    do VECTOR_PUSH(parser->arena, &query->items, parse_select_item(parser));
    while (sql_accept(parser, ",") && !sql_sees(parser, "FROM"));
    if (wrapper != QUERY_SELECT) sql_expect(parser, ")");
    if (sql_sees(parser, "INTO")) sql_refuse(parser, "SELECT INTO", "use INSERT INTO or CREATE VIEW");
    return wrapper;
}

static void parse_grouping(SqlParser *parser, Query *query) {
    query->group_by_all = sql_accept(parser, "ALL");
    if (query->group_by_all) return;
    if (sql_sees(parser, "( )")) sql_refuse(parser, "GROUP BY ()", "leave the clause out");
    do {
        sql_refuse_any(parser, "GROUPING SETS");
        const Node *key = sql_parse_expression(parser);
        NodeList keys =
            key->kind == NODE_CALL && text_is(text_of(key->text), "row") ? key->children : NODES(parser, key);
        FOR_EACH(item, keys) VECTOR_PUSH(parser->arena, &query->group, *item);
    } while (sql_accept(parser, ","));
    sql_refuse_any(parser, "WITH ROLLUP|WITH CUBE");
}

// select := ("SELECT" list ["FROM" from] | "FROM" from ["SELECT" list]) ["WHERE" expression]
//           ["GROUP" "BY" ("ALL" | expressions)] ["HAVING" expression] [windows] ["QUALIFY" expression]
static Query *parse_select(SqlParser *parser) {
    const Token *first = sql_next(parser);
    Query *query = new_query(parser, (Query){.kind = QUERY_SELECT});
    QueryKind wrapper = QUERY_SELECT;
    parser->windows = (Windows){0};
    if (sql_accept(parser, "FROM")) query->from = sql_parse_from(parser);
    if (sql_accept(parser, "SELECT"))
        wrapper = parse_select_list(parser, query);
    else if (query->from)
        VECTOR_PUSH(parser->arena, &query->items,
                    (SelectItem){.value = sql_finish(parser, first, (Node){.kind = NODE_STAR})});
    else
        cursor_fail_expecting(&parser->cursor, "a query");
    if (!query->from && sql_accept(parser, "FROM")) query->from = sql_parse_from(parser);
    if (sql_sees_any(parser, 0, "WINDOW TUMBLING (|WINDOW HOPPING (|WINDOW SESSION ("))
        sql_refuse(parser, "WINDOW TUMBLING, HOPPING or SESSION",
                   "use FROM TUMBLE(stream, time, size), HOP or SESSION, and GROUP BY window_start");
    if (sql_accept(parser, "WHERE")) query->where = sql_parse_expression(parser);
    if (sql_accept(parser, "GROUP BY")) parse_grouping(parser, query);
    if (sql_accept(parser, "HAVING")) query->having = sql_parse_expression(parser);
    if (sql_accept(parser, "WINDOW")) sql_parse_window_clause(parser);
    if (sql_accept(parser, "QUALIFY")) query->qualify = sql_parse_expression(parser);
    if (sql_accept(parser, "WINDOW")) sql_parse_window_clause(parser);
    sql_resolve_windows(parser);
    query->span = sql_since(parser, first);
    return wrapper == QUERY_SELECT ? query : new_query(parser, (Query){.kind = wrapper, .left = query});
}

// values := "VALUES" "(" expressions ")" {"," "(" expressions ")"}
static Query *parse_values(SqlParser *parser) {
    Query *query = new_query(parser, (Query){.kind = QUERY_VALUES});
    do {
        sql_accept(parser, "ROW");
        sql_expect(parser, "(");
        VECTOR_PUSH(parser->arena, &query->rows, sql_parse_expressions(parser));
        sql_expect(parser, ")");
    } while (sql_accept(parser, ","));
    return query;
}

// In CQL a name stands for all that it holds, as in `a EXCEPT b`.
static bool sees_bare_name(const SqlParser *parser) {
    return sql_sees_name(parser, 0) && !sql_sees_any(parser, 0, "SELECT|FROM|VALUES") &&
           (sql_sees_any(parser, 1, "UNION|EXCEPT|INTERSECT|)|;|EMIT|ORDER BY|LIMIT") ||
            cursor_peek(&parser->cursor, 1)->kind == TOKEN_END);
}

static Query *parse_bare_name(SqlParser *parser) {
    const Token *first = sql_next(parser);
    From from = {FROM_NAME, first->span, .name = sql_parse_name(parser, "a name")};
    Query *query = new_query(parser, (Query){QUERY_SELECT, .from = arena_copy(parser->arena, &from, sizeof from)});
    VECTOR_PUSH(parser->arena, &query->items,
                (SelectItem){.value = sql_finish(parser, first, (Node){.kind = NODE_STAR})});
    return query;
}

// term := name | select | values | ["ISTREAM" | "DSTREAM" | "RSTREAM"] "(" query ")"
static Query *parse_term(SqlParser *parser) {
    const Token *first = sql_next(parser);
    QueryKind wrapper = accept_stream_operator(parser);
    Query *query;
    if (wrapper != QUERY_SELECT || sql_accept(parser, "(")) {
        query = sql_parse_query(parser);
        sql_expect(parser, ")");
        if (wrapper != QUERY_SELECT) query = new_query(parser, (Query){.kind = wrapper, .left = query});
    } else if (sees_bare_name(parser)) {
        query = parse_bare_name(parser);
    } else {
        query = sql_accept(parser, "VALUES") ? parse_values(parser) : parse_select(parser);
    }
    query->span = sql_since(parser, first);
    return query;
}

static bool parse_all(SqlParser *parser) {
    bool all = !sql_accept(parser, "DISTINCT") && sql_accept(parser, "ALL");
    if (sql_sees(parser, "BY NAME")) sql_refuse(parser, "UNION BY NAME", NULL);
    return all;
}

static Query *combine(SqlParser *parser, QueryKind kind, bool all, const Query *left, const Query *right) {
    Span span = span_join(left->span, right->span);
    return new_query(parser, (Query){.kind = kind, .span = span, .left = left, .right = right, .all = all});
}

static Query *parse_intersection(SqlParser *parser) {
    Query *left = parse_term(parser);
    while (sql_accept(parser, "INTERSECT")) {
        bool all = parse_all(parser);
        left = combine(parser, QUERY_INTERSECT, all, left, parse_term(parser));
        sql_note_height(parser, parser->tallest + 1);
    }
    return left;
}

static Query *join_unions(SqlParser *parser, bool all, Query *const *terms, uint32_t count) {
    if (count == 1) return terms[0];
    uint32_t half = count > CHAIN_LENGTH_MAX ? count / 2 : count - 1;
    return combine(parser, QUERY_UNION, all, join_unions(parser, all, terms, half),
                   join_unions(parser, all, terms + half, count - half));
}

static Query *parse_unions(SqlParser *parser, Query *left) {
    QueryList terms = {0};
    VECTOR_PUSH(parser->arena, &terms, left);
    bool all = sql_sees(parser, "UNION ALL");
    while (all == sql_sees(parser, "UNION ALL") && sql_accept(parser, "UNION")) {
        parse_all(parser);
        VECTOR_PUSH(parser->arena, &terms, parse_intersection(parser));
    }
    sql_note_height(parser, parser->tallest + (terms.count < CHAIN_LENGTH_MAX ? terms.count : 2 * CHAIN_LENGTH_MAX));
    return join_unions(parser, all, terms.items, terms.count);
}

// body := intersection {("UNION" | "EXCEPT") ["ALL" | "DISTINCT"] intersection}
static Query *parse_body(SqlParser *parser) {
    Query *left = parse_intersection(parser);
    for (;;) {
        if (sql_sees(parser, "UNION")) {
            left = parse_unions(parser, left);
        } else if (sql_accept(parser, "EXCEPT") || sql_accept(parser, "MINUS")) {
            bool all = parse_all(parser);
            left = combine(parser, QUERY_EXCEPT, all, left, parse_intersection(parser));
            sql_note_height(parser, parser->tallest + 1);
        } else {
            return left;
        }
    }
}

// with := "WITH" name [names] "AS" "(" query ")" {"," ...}
static void parse_with(SqlParser *parser, Query *clauses) {
    sql_refuse_any(parser, "WITH RECURSIVE");
    if (!sql_accept(parser, "WITH")) return;
    do {
        NamedQuery named = {.name = sql_parse_name(parser, "a name for the query")};
        if (sql_sees(parser, "(")) named.columns = sql_parse_names(parser);
        sql_expect(parser, "AS");
        if (!sql_accept(parser, "MATERIALIZED")) sql_accept(parser, "NOT MATERIALIZED");
        sql_expect(parser, "(");
        named.query = sql_parse_query(parser);
        sql_expect(parser, ")");
        VECTOR_PUSH(parser->arena, &clauses->with, named);
    } while (sql_accept(parser, ","));
}

static bool accept_rows(SqlParser *parser) { return sql_accept(parser, "ROWS") || sql_accept(parser, "ROW"); }

// fetch := "FETCH" ("FIRST" | "NEXT") [expression] ("ROW" | "ROWS") "ONLY"
static const Node *parse_fetch(SqlParser *parser) {
    const Node *count = sql_sees_any(parser, 0, "ROW|ROWS")
                            ? sql_finish(parser, sql_next(parser), (Node){.kind = NODE_NUMBER, .text = "1"})
                            : sql_parse_operand(parser);
    sql_refuse_any(parser, "PERCENT");
    if (!accept_rows(parser)) sql_expect(parser, "ROWS");
    sql_refuse_any(parser, "WITH TIES");
    sql_expect(parser, "ONLY");
    return count;
}

// tail := ["ORDER" "BY" ("ALL" direction | orderings)] {"LIMIT" expression | "OFFSET" expression ["ROWS"] | fetch}
static void parse_tail(SqlParser *parser, Query *clauses) {
    if (sql_accept(parser, "ORDER BY ALL")) {
        clauses->order_by_all = true;
        VECTOR_PUSH(parser->arena, &clauses->order, (Ordering){0});
        sql_parse_direction(parser, clauses->order.items);
    } else if (sql_accept(parser, "ORDER BY")) {
        clauses->order = sql_parse_orderings(parser);
    }
    sql_resolve_windows(parser);
    sql_accept(parser, "LIMIT ALL");
    for (;;) {
        if (!clauses->limit && sql_accept(parser, "LIMIT")) {
            clauses->limit = sql_parse_operand(parser);
        } else if (!clauses->limit && (sql_accept(parser, "FETCH FIRST") || sql_accept(parser, "FETCH NEXT"))) {
            clauses->limit = parse_fetch(parser);
        } else if (!clauses->offset && sql_accept(parser, "OFFSET")) {
            clauses->offset = sql_parse_operand(parser);
            accept_rows(parser);
        } else {
            break;
        }
    }
    sql_refuse_any(parser, "FOR UPDATE|PERCENT|USING SAMPLE");
}

static bool has_tail(const Query *query) { return query->order.count || query->limit || query->offset; }

// query := [with] body tail
Query *sql_parse_query(SqlParser *parser) {
    const Token *first = sql_next(parser);
    Windows outer = parser->windows;
    uint32_t tallest = parser->tallest;
    Query clauses = {0};
    parser->windows = (Windows){0};
    parser->tallest = 0;
    cursor_descend(&parser->cursor);
    parse_with(parser, &clauses);
    bool bare = sql_sees_any(parser, 0, "SELECT|FROM");
    Query *query = parse_body(parser);
    parse_tail(parser, &clauses);
    cursor_ascend(&parser->cursor);
    parser->windows = outer;
    sql_note_height(parser, parser->tallest + 1);
    sql_note_height(parser, tallest);

    if ((clauses.with.count || has_tail(&clauses)) && (query->with.count || has_tail(query)))
        query = new_query(parser, (Query){.kind = QUERY_NESTED, .left = query});
    query->span = sql_since(parser, first);
    if (clauses.with.count) query->with = clauses.with;
    if (!has_tail(&clauses)) return query;
    // In SELECT ISTREAM(...) FROM ... ORDER BY ..., all the clauses are inside the operator.
    Query *owner = bare && query->kind >= QUERY_ISTREAM && query->kind <= QUERY_RSTREAM ? (Query *)query->left : query;
    owner->order = clauses.order;
    owner->order_by_all = clauses.order_by_all;
    owner->limit = clauses.limit;
    owner->offset = clauses.offset;
    return query;
}
