// A script's commands.
#include "frontend/sql/parser.h"
#include "il/spelling.h"

// Letters of any alphabet may stand in a name.
static size_t measure_name(Text rest) {
    size_t length = 0;
    for (; length < rest.length; length++) {
        char byte = rest.bytes[length];
        if (!is_name_byte(byte) && !(byte & 0x80) && (byte != '$' || length == 0)) break;
    }
    return length;
}

static const LexerRules rules = {
    .symbols =
        (const char *const[]){"(", ")",  "[",  "]",  "{", "}",  ",",  ";",   ".",  ":",   "::", ":=", "=>", "+",  "-",
                              "*", "**", "/",  "//", "%", "^",  "=",  "==",  "<>", "!=",  "<",  "<=", ">",  ">=", "||",
                              "&", "|",  "<<", ">>", "~", "~*", "!~", "!~*", "->", "->>", "?",  "$",  NULL},
    .line_comment = "--",
    .comment_open = "/*",
    .comment_close = "*/",
    .quote = '\'',
    .measure_name = measure_name,
    .name_quotes = "\"`",
    .case_blind = true,
};

// column := name ("AS" expression | type ["NOT" "NULL" | "NULL"] [["GENERATED" "ALWAYS"] "AS" expression])
static ColumnDeclaration parse_column(SqlParser *parser) {
    sql_refuse_any(parser, "PRIMARY KEY|FOREIGN KEY|UNIQUE (|CHECK (|CONSTRAINT");
    ColumnDeclaration column = {.name = sql_parse_name(parser, "a column's name")};
    if (!sql_sees(parser, "AS")) column.type = sql_parse_type(parser);
    column.not_null = !sql_accept(parser, "NULL") && sql_accept(parser, "NOT NULL");
    if (sql_accept(parser, "AS") || sql_accept(parser, "GENERATED ALWAYS AS")) {
        const Token *first = sql_next(parser);
        column.computed = sql_parse_expression(parser);
        if (column.type)
            column.computed =
                sql_finish(parser, first,
                           (Node){.kind = NODE_CAST, .type = column.type, .children = NODES(parser, column.computed)});
        column.type = NULL;
        if (!sql_accept(parser, "VIRTUAL")) sql_accept(parser, "STORED");
    }
    sql_refuse_any(parser, "PRIMARY KEY|UNIQUE|DEFAULT|CHECK|REFERENCES|METADATA|COLLATE|COMMENT|CONSTRAINT");
    return column;
}

// watermark := "WATERMARK" "FOR" name "AS" expression
static void parse_watermark(SqlParser *parser, Command *command) {
    Name column = sql_parse_name(parser, "the time column");
    if (command->watermark) cursor_fail(&parser->cursor, column.span, "there is a watermark already");
    sql_expect(parser, "AS");
    command->watermark_column = column;
    command->watermark = sql_parse_expression(parser);
}

// declaration := "(" (column | watermark) {"," ...} ")" ["WITH" "(" option {"," option} ")"]
static void parse_declaration(SqlParser *parser, Command *command) {
    sql_expect(parser, "(");
    do {
        if (sql_accept(parser, "WATERMARK FOR"))
            parse_watermark(parser, command);
        else
            VECTOR_PUSH(parser->arena, &command->columns, parse_column(parser));
    } while (sql_accept(parser, ",") && !sql_sees(parser, ")"));
    sql_expect(parser, ")");
    sql_refuse_any(parser, "PARTITIONED BY|LIKE");
    if (!sql_accept(parser, "WITH")) return;
    sql_expect(parser, "(");
    do VECTOR_PUSH(parser->arena, &command->options, sql_parse_option(parser));
    while (sql_accept(parser, ",") && !sql_sees(parser, ")"));
    sql_expect(parser, ")");
}

// create := ("CREATE" | "REGISTER") ["TEMPORARY"] ("STREAM" | "TABLE" | "RELATION" | "VIEW") name
//           (declaration | [names] "AS" query)
static void parse_create(SqlParser *parser, Command *command) {
    sql_accept(parser, "OR REPLACE");
    if (!sql_accept(parser, "TEMPORARY") && !sql_accept(parser, "TEMP")) sql_accept(parser, "MATERIALIZED");
    if (sql_accept(parser, "STREAM"))
        command->kind = COMMAND_STREAM;
    else if (sql_accept(parser, "TABLE") || sql_accept(parser, "RELATION"))
        command->kind = COMMAND_TABLE;
    else if (sql_accept(parser, "VIEW"))
        command->kind = COMMAND_VIEW;
    else if (sql_sees_any(parser, 0, "INDEX|UNIQUE|FUNCTION|MACRO|SCHEMA|DATABASE|CATALOG|TYPE|SEQUENCE|TRIGGER"))
        sql_refuse(parser, arena_format(parser->arena, "CREATE %s", sql_next(parser)->text), NULL);
    else
        cursor_fail_expecting(&parser->cursor, "STREAM, TABLE or VIEW");
    sql_accept(parser, "IF NOT EXISTS");
    command->name = sql_parse_name(parser, "a name");
    if (command->kind != COMMAND_VIEW && !sql_sees(parser, "AS")) {
        parse_declaration(parser, command);
        return;
    }
    command->kind = COMMAND_VIEW;
    if (sql_sees(parser, "(")) command->column_names = sql_parse_names(parser);
    sql_expect(parser, "AS");
    command->query = sql_parse_query(parser);
    if (sql_sees(parser, "EMIT")) sql_refuse(parser, "EMIT in a view", "put it on the query that prints the view");
}

// output := query ["EMIT" ("CHANGES" | "FINAL")]
static void parse_output(SqlParser *parser, Command *command) {
    command->query = sql_parse_query(parser);
    command->emit_changes = !sql_accept(parser, "EMIT FINAL") && sql_accept(parser, "EMIT");
    if (command->emit_changes) sql_expect(parser, "CHANGES");
    if (sql_sees(parser, "LIMIT")) sql_refuse(parser, "LIMIT here", "it comes once, before any EMIT");
}

// insert := "INSERT" "INTO" name [names] output
static void parse_insert(SqlParser *parser, Command *command) {
    command->kind = COMMAND_INSERT;
    sql_expect(parser, "INTO");
    command->name = sql_parse_name(parser, "the name of a declared stream");
    if (sql_sees(parser, "(") && !sql_sees_subquery(parser)) command->column_names = sql_parse_names(parser);
    sql_refuse_any(parser, "BY NAME");
    parse_output(parser, command);
    sql_refuse_any(parser, "ON CONFLICT|RETURNING");
}

// set := "SET" (option | "TIME" "ZONE" expression)
static void parse_set(SqlParser *parser, Command *command) {
    Span span = sql_next(parser)->span;
    command->kind = COMMAND_SET;
    Option option = sql_accept(parser, "TIME ZONE") ? (Option){{"timezone", span}, sql_parse_expression(parser)}
                                                    : sql_parse_option(parser);
    VECTOR_PUSH(parser->arena, &command->options, option);
}

// describe := "DESCRIBE" (query | from)
static void parse_describe(SqlParser *parser, Command *command) {
    command->kind = COMMAND_DESCRIBE;
    if (!sql_sees_query(parser, 0)) {
        command->from = sql_parse_from(parser);
        return;
    }
    const Query *query = sql_parse_query(parser);
    From from = {.kind = FROM_QUERY, .span = query->span, .query = query};
    command->from = arena_copy(parser->arena, &from, sizeof from);
}

static void fail_command(SqlParser *parser) {
    static const char *const words[] = {"SELECT", "CREATE", "INSERT", "DESCRIBE", "WITH", "SET", "FROM", "VALUES"};
    Suggestion suggestion = {.wanted = sql_next(parser)->text};
    for (size_t i = 0; i < COUNT_OF(words); i++) suggestion_offer(&suggestion, words[i]);
    sql_refuse_any(parser, "UPDATE|DELETE|MERGE|DROP|ALTER|TRUNCATE|COPY|EXPLAIN|SHOW|USE|BEGIN|COMMIT|ROLLBACK|PRAGMA|"
                           "PIVOT|UNPIVOT|SUMMARIZE|ATTACH|INSTALL|LOAD|CALL|PREPARE|EXECUTE|GRANT|RESET");
    if (cursor_fail_expecting(&parser->cursor, "a query, CREATE, INSERT, SET or DESCRIBE"))
        diagnose_suggestion(parser->cursor.diagnostics, &suggestion);
}

static Command parse_command(SqlParser *parser) {
    const Token *first = sql_next(parser);
    Command command = {.kind = COMMAND_QUERY};
    if (sql_accept(parser, "CREATE") || sql_accept(parser, "REGISTER"))
        parse_create(parser, &command);
    else if (sql_accept(parser, "INSERT"))
        parse_insert(parser, &command);
    else if (sql_accept(parser, "SET"))
        parse_set(parser, &command);
    else if (sql_accept(parser, "DESCRIBE") || sql_accept(parser, "DESC"))
        parse_describe(parser, &command);
    else if (sql_sees_query(parser, 0) || sql_sees(parser, "("))
        parse_output(parser, &command);
    else
        fail_command(parser);
    command.span = sql_since(parser, first);
    sql_resolve_windows(parser);
    if (!sql_sees(parser, ";") && sql_next(parser)->kind != TOKEN_END)
        cursor_fail_expecting(&parser->cursor, "the end of the command");
    return command;
}

CommandList sql_parse(const SourceFile *file, Diagnostics *diagnostics) {
    TokenList tokens = tokens_scan(&rules, (Span){file, 0, (uint32_t)file->text.length}, diagnostics);
    SqlParser parser = {.cursor = {.diagnostics = diagnostics, .tokens = tokens}, .arena = diagnostics->arena};
    CommandList commands = {0};
    while (sql_next(&parser)->kind != TOKEN_END) {
        if (sql_accept(&parser, ";")) continue;
        parser.tallest = 0;
        Command command = parse_command(&parser);
        if (!parser.cursor.lost) VECTOR_PUSH(parser.arena, &commands, command);
        uint32_t at = parser.cursor.at;
        while (tokens.items[at].kind != TOKEN_END && !token_is(&tokens.items[at], ";")) at++;
        cursor_resume(&parser.cursor, at);
    }
    return commands;
}

bool sql_name_is_plain(const char *name) {
    static const char *const words[] = {"all",  "and",    "as",    "case",  "constraint", "create", "distinct",
                                        "else", "except", "false", "from",  "having",     "in",     "intersect",
                                        "is",   "join",   "not",   "null",  "on",         "or",     "select",
                                        "then", "true",   "union", "using", "when",       "where",  "with"};
    Text text = text_of(name);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal_folded(text, text_of(words[i]))) return false;
    return text.length && !is_digit(*name) && measure_name(text) == text.length;
}
