// The FROM clause: sources, windows of both kinds, and joins.
#include "frontend/sql/parser.h"

static From *parse_source(SqlParser *parser);
static From *parse_joins(SqlParser *parser);

// span := interval | (number | string) [unit]
static const Node *parse_span(SqlParser *parser) {
    const Token *first = sql_next(parser);
    const Node *amount = sql_parse_primary(parser);
    if (amount->kind == NODE_INTERVAL) return amount;
    const char *unit = sql_accept_unit(parser);
    if (!unit && amount->kind != NODE_STRING) unit = "second";
    return sql_finish(parser, first, (Node){.kind = NODE_INTERVAL, .text = unit, .children = NODES(parser, amount)});
}

// cql := "[" ("NOW" | ("RANGE" | "ROWS") "UNBOUNDED" | "RANGE" span ["SLIDE" span]
//            | ["PARTITION" "BY" expressions] "ROWS" number) "]"
static void parse_cql_window(SqlParser *parser, CqlWindow *window) {
    const Token *first = sql_next(parser);
    if (window->kind != CQL_NONE || !sql_accept(parser, "[")) return;
    if (sql_accept(parser, "NOW")) {
        window->kind = CQL_NOW;
    } else if (sql_accept(parser, "RANGE UNBOUNDED") || sql_accept(parser, "ROWS UNBOUNDED") ||
               sql_accept(parser, "UNBOUNDED")) {
        window->kind = CQL_UNBOUNDED;
    } else if (sql_accept(parser, "RANGE")) {
        *window = (CqlWindow){.kind = CQL_RANGE, .size = parse_span(parser)};
        if (sql_accept(parser, "SLIDE")) window->slide = parse_span(parser);
        if (sql_sees(parser, "ON")) sql_refuse(parser, "RANGE ON a column", "the range is of the stream's time column");
    } else {
        window->kind = CQL_ROWS;
        if (sql_accept(parser, "PARTITION BY")) window->partition = sql_parse_expressions(parser);
        if (!sql_accept(parser, "ROWS"))
            cursor_fail_expecting(&parser->cursor,
                                  window->partition.count ? "\"ROWS\"" : "NOW, RANGE, ROWS or PARTITION BY");
        window->size = sql_parse_primary(parser);
        if (sql_sees_any(parser, 0, "SLIDE|RANGE")) sql_refuse(parser, "SLIDE or RANGE in a window of ROWS", NULL);
    }
    sql_expect(parser, "]");
    window->span = sql_since(parser, first);
}

static const Node *parse_window_argument(SqlParser *parser) {
    if (!sql_accept(parser, "DESCRIPTOR (")) return sql_parse_expression(parser);
    const Node *column = sql_parse_expression(parser);
    sql_expect(parser, ")");
    return column;
}

static bool sees_named_argument(const SqlParser *parser, uint32_t ahead) {
    return sql_sees_name(parser, ahead) && sql_sees_at(parser, ahead + 1, "=>");
}

// data := ["TABLE"] source ["PARTITION" "BY" (expression | "(" expressions ")")]
static void parse_window_data(SqlParser *parser, From *from) {
    if (!sql_sees_at(parser, 1, "(") || sql_sees_query(parser, 2)) sql_accept(parser, "TABLE");
    from->left = parse_source(parser);
    if (from->kind != FROM_SESSION || !sql_accept(parser, "PARTITION BY")) return;
    from->partition =
        sql_accept(parser, "(") ? sql_parse_enclosed(parser, ")") : NODES(parser, sql_parse_expression(parser));
}

// Puts the named arguments that are left in their places, after those given by position.
static void parse_named_arguments(SqlParser *parser, From *from) {
    enum { NAMES_MAX = 4 };
    static const char *const tumble[NAMES_MAX] = {"TIMECOL", "SIZE", "OFFSET"},
                             *const session[NAMES_MAX] = {"TIMECOL", "GAP"},
                             *const hop[NAMES_MAX] = {"TIMECOL", "SLIDE", "SIZE", "OFFSET"};
    const char *const *names = from->kind == FROM_TUMBLE ? tumble : from->kind == FROM_HOP ? hop : session;
    const Node *values[NAMES_MAX] = {0};
    uint32_t end = 0;
    do {
        if (!from->left && sql_accept(parser, "DATA =>")) {
            parse_window_data(parser, from);
            continue;
        }
        uint32_t place = from->arguments.count;
        while (place < NAMES_MAX && (!names[place] || values[place] || !sql_accept(parser, names[place]))) place++;
        if (place >= NAMES_MAX) {
            cursor_fail_expecting(&parser->cursor, "the name of an argument that is yet to be given");
            return;
        }
        sql_expect(parser, "=>");
        values[place] = parse_window_argument(parser);
        if (place >= end) end = place + 1;
    } while (sql_accept(parser, ","));
    if (!from->left) cursor_fail_expecting(&parser->cursor, "the argument DATA");
    for (uint32_t place = from->arguments.count; place < end; place++) {
        if (!values[place])
            cursor_fail_expecting(&parser->cursor, arena_format(parser->arena, "the argument %s", names[place]));
        VECTOR_PUSH(parser->arena, &from->arguments, values[place]);
    }
}

// ("TUMBLE" | "HOP" | "SESSION") "(" data {"," argument} {"," name "=>" argument} ")"
static void parse_window_function(SqlParser *parser, From *from, FromKind kind) {
    from->kind = kind;
    if (!sees_named_argument(parser, 0)) parse_window_data(parser, from);
    while (!sees_named_argument(parser, 1) && sql_accept(parser, ","))
        VECTOR_PUSH(parser->arena, &from->arguments, parse_window_argument(parser));
    // Keys need no brackets, since the time and the gap come last.
    while (from->partition.count && from->arguments.count > 2) {
        VECTOR_PUSH(parser->arena, &from->partition, *from->arguments.items);
        from->arguments.items++, from->arguments.count--, from->arguments.capacity--;
    }
    if (!from->left || sql_accept(parser, ",")) parse_named_arguments(parser, from);
    sql_expect(parser, ")");
}

// reader := name "(" string {"," option} ")"
static void parse_reader(SqlParser *parser, From *from, const Token *first, const char *format) {
    if (sql_sees(parser, "[")) sql_refuse(parser, "a list of files", "use a pattern, such as 'logs/*.csv'");
    const Token *path = cursor_expect_kind(&parser->cursor, TOKEN_STRING, "a path in single quotes");
    *from = (From){.kind = FROM_FILE, .name = {path->text, path->span}};
    while (sql_accept(parser, ",")) {
        Option option = sql_parse_option(parser);
        if (text_equal_folded(text_of(option.name.text), text_of("format"))) format = NULL;
        VECTOR_PUSH(parser->arena, &from->options, option);
    }
    sql_expect(parser, ")");
    if (format)
        VECTOR_PUSH(parser->arena, &from->options,
                    (Option){{"format", first->span}, sql_string(parser, first, format)});
}

static void parse_table_function(SqlParser *parser, From *from) {
    static const char *const readers[][2] = {
        {"READ_CSV|READ_CSV_AUTO", "csv"},
        {"READ_TSV", "tsv"},
        {"READ_LINES", "lines"},
        {"READ_JSON|READ_JSON_AUTO|READ_JSONL|READ_NDJSON|READ_NDJSON_AUTO", "jsonl"},
    };
    const Token *first = sql_next(parser);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (!sql_sees_any(parser, 0, readers[i][0])) continue;
        parser->cursor.at += 2;
        parse_reader(parser, from, first, readers[i][1]);
        return;
    }
    if (sql_accept(parser, "TUMBLE (")) {
        parse_window_function(parser, from, FROM_TUMBLE);
    } else if (sql_accept(parser, "HOP (")) {
        parse_window_function(parser, from, FROM_HOP);
    } else if (sql_accept(parser, "SESSION (")) {
        parse_window_function(parser, from, FROM_SESSION);
    } else if (sql_accept(parser, "UNNEST (")) {
        *from = (From){.kind = FROM_UNNEST, .arguments = sql_parse_expressions(parser)};
        sql_expect(parser, ")");
    } else if (sql_sees_any(parser, 0, "GENERATE_SERIES|RANGE")) {
        *from = (From){.kind = FROM_UNNEST, .arguments = NODES(parser, sql_parse_call(parser))};
        VECTOR_PUSH(parser->arena, &from->column_aliases, (Name){from->arguments.items[0]->text, first->span});
    } else {
        sql_refuse(
            parser, arena_format(parser->arena, "the table function %s", first->text),
            "there are TUMBLE, HOP, SESSION, UNNEST, generate_series, range, read_csv, read_tsv, read_json and read_lines");
    }
    from->ordinality = from->kind == FROM_UNNEST && sql_accept(parser, "WITH ORDINALITY");
}

static void parse_plain_source(SqlParser *parser, From *from) {
    const Token *first = sql_next(parser);
    if (first->kind == TOKEN_STRING) {
        *from = (From){.kind = FROM_FILE, .name = {cursor_take(&parser->cursor)->text, first->span}};
        return;
    }
    if (sql_sees_any(parser, 0, "SELECT|WHERE|GROUP BY|ORDER BY|JOIN|ON"))
        cursor_fail_expecting(&parser->cursor, "a source");
    from->name = sql_parse_name(parser, "a stream, a table, a 'file' or a subquery");
    if (sql_sees_any(parser, 0, ".|/"))
        sql_refuse(parser, "a name of several parts", "a file's path goes in single quotes, as in FROM 'trades.csv'");
}

// source := name | string | "(" query ")" | "(" joins ")" | ["LATERAL"] function | "TABLE" "(" function ")"
static From *parse_source(SqlParser *parser) {
    const Token *first = sql_next(parser);
    From *from = ARENA_NEW(parser->arena, From);
    cursor_descend(&parser->cursor);
    if (sql_accept(parser, "LATERAL") && !sql_sees_any(parser, 0, "UNNEST (|GENERATE_SERIES (|RANGE (|TABLE ( UNNEST"))
        sql_refuse(parser, "LATERAL before anything but UNNEST", NULL);
    if (sql_sees_subquery(parser) && sql_accept(parser, "(")) {
        *from = (From){.kind = FROM_QUERY, .query = sql_parse_query(parser)};
        sql_expect(parser, ")");
    } else if (sql_accept(parser, "TABLE (") || sql_accept(parser, "(")) {
        from = parse_joins(parser);
        sql_expect(parser, ")");
    } else if (sql_sees_any(parser, 0, "ISTREAM (|DSTREAM (|RSTREAM (")) {
        cursor_fail(&parser->cursor, first->span, "a query in FROM needs brackets round it");
    } else if (sql_sees_name(parser, 0) && sql_sees_at(parser, 1, "(")) {
        parse_table_function(parser, from);
    } else {
        parse_plain_source(parser, from);
    }
    cursor_ascend(&parser->cursor);
    from->span = sql_since(parser, first);
    sql_note_height(parser, parser->tallest + (from->left != NULL));
    return from;
}

// item := source [cql] [alias [names]] [cql]
static From *parse_item(SqlParser *parser) {
    From *from = parse_source(parser);
    parse_cql_window(parser, &from->window);
    Name alias = sql_parse_alias(parser);
    if (alias.text) from->alias = alias;
    if (alias.text && sql_sees(parser, "(")) from->column_aliases = sql_parse_names(parser);
    parse_cql_window(parser, &from->window);
    if (sql_sees(parser, "FOR SYSTEM_TIME")) sql_refuse(parser, "FOR SYSTEM_TIME AS OF", "use ASOF JOIN");
    sql_refuse_any(parser, "MATCH_RECOGNIZE|PIVOT|UNPIVOT|TABLESAMPLE|USING SAMPLE|POSITIONAL JOIN|LATERAL VIEW|"
                           "CROSS APPLY|OUTER APPLY");
    return from;
}

// kind := ["NATURAL"] ["ASOF"] ["INNER" | ("LEFT" | "RIGHT" | "FULL") ["OUTER"] | ["LEFT"] ("SEMI" | "ANTI")] "JOIN"
static bool parse_join_kind(SqlParser *parser, From *join) {
    static const struct {
        const char *phrase;
        JoinKind kind;
    } kinds[] = {
        {"INNER", JOIN_INNER}, {"LEFT SEMI", JOIN_SEMI},  {"LEFT ANTI", JOIN_ANTI}, {"SEMI", JOIN_SEMI},
        {"ANTI", JOIN_ANTI},   {"LEFT OUTER", JOIN_LEFT}, {"LEFT", JOIN_LEFT},      {"RIGHT OUTER", JOIN_RIGHT},
        {"RIGHT", JOIN_RIGHT}, {"FULL OUTER", JOIN_FULL}, {"FULL", JOIN_FULL},
    };
    uint32_t start = parser->cursor.at;
    join->natural = sql_accept(parser, "NATURAL");
    join->asof = sql_accept(parser, "ASOF");
    size_t found = 0;
    while (found < COUNT_OF(kinds) && !sql_accept(parser, kinds[found].phrase)) found++;
    if (found < COUNT_OF(kinds)) join->join = kinds[found].kind;
    join->asof |= parser->cursor.at > start && sql_accept(parser, "ASOF");
    if (parser->cursor.at == start) return sql_accept(parser, "JOIN");
    sql_expect(parser, "JOIN");
    return true;
}

static From *finish_join(SqlParser *parser, const Token *first, From join) {
    join.kind = FROM_JOIN;
    join.span = sql_since(parser, first);
    sql_note_height(parser, parser->tallest + 1);
    return arena_copy(parser->arena, &join, sizeof join);
}

// joins := item {"CROSS" "JOIN" item | kind item ["ON" expression | "USING" names]}
static From *parse_joins(SqlParser *parser) {
    const Token *first = sql_next(parser);
    From *left = parse_item(parser);
    for (;;) {
        From join = {.left = left};
        bool cross = sql_accept(parser, "CROSS JOIN");
        if (!cross && !parse_join_kind(parser, &join)) return left;
        join.right = parse_item(parser);
        if (sql_sees(parser, "WITHIN"))
            sql_refuse(parser, "JOIN ... WITHIN",
                       "bound the times in ON, as in b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' HOUR");
        bool conditional = !cross && !join.natural;
        if (conditional && sql_accept(parser, "USING"))
            join.using = sql_parse_names(parser);
        else if (conditional && sql_accept(parser, "ON"))
            join.condition = sql_parse_expression(parser);
        else if (conditional && join.right->kind != FROM_UNNEST)
            cursor_fail_expecting(&parser->cursor, "ON or USING");
        left = finish_join(parser, first, join);
    }
}

const From *sql_parse_from(SqlParser *parser) {
    const Token *first = sql_next(parser);
    const From *left = parse_joins(parser);
    while (sql_accept(parser, ","))
        left = finish_join(parser, first, (From){.left = left, .right = parse_joins(parser)});
    return left;
}
