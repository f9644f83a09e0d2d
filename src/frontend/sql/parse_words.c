// Keywords, names, options and types.
#include "frontend/sql/parser.h"

#include <ctype.h>
#include <string.h>

// With the several levels of River that each level of SQL may need, this stays below CODE_DEPTH_MAX.
enum { HEIGHT_MAX = 200, TYPE_SIZE_MAX = 1000000000 };

// How many tokens spell the phrase, or 0.
static uint32_t measure_phrase(const SqlParser *parser, uint32_t ahead, Text phrase) {
    if (parser->cursor.lost) return 0;
    for (uint32_t count = 1;; count++) {
        const Token *token = cursor_peek(&parser->cursor, ahead + count - 1);
        const char *space = memchr(phrase.bytes, ' ', phrase.length);
        Text word = {phrase.bytes, space ? (size_t)(space - phrase.bytes) : phrase.length};
        bool plain = token->kind == TOKEN_NAME || token->kind == TOKEN_SYMBOL;
        if (!plain || !text_equal_folded(text_of(token->text), word)) return 0;
        if (!space) return count;
        phrase = text_after(phrase, word.length + 1);
    }
}

bool sql_sees_at(const SqlParser *parser, uint32_t ahead, const char *phrase) {
    return measure_phrase(parser, ahead, text_of(phrase)) > 0;
}

bool sql_sees(const SqlParser *parser, const char *phrase) { return sql_sees_at(parser, 0, phrase); }

bool sql_accept(SqlParser *parser, const char *phrase) {
    uint32_t count = measure_phrase(parser, 0, text_of(phrase));
    parser->cursor.at += count;
    return count > 0;
}

void sql_expect(SqlParser *parser, const char *phrase) {
    if (!sql_accept(parser, phrase))
        cursor_fail_expecting(&parser->cursor, arena_format(parser->arena, "\"%s\"", phrase));
}

static Text find_phrase(const SqlParser *parser, uint32_t ahead, const char *phrases) {
    for (const char *at = phrases;; at++) {
        Text phrase = {at, strcspn(at, "|")};
        if (measure_phrase(parser, ahead, phrase)) return phrase;
        at += phrase.length;
        if (!*at) return (Text){0};
    }
}

bool sql_sees_any(const SqlParser *parser, uint32_t ahead, const char *phrases) {
    return find_phrase(parser, ahead, phrases).length > 0;
}

void sql_refuse(SqlParser *parser, const char *what, const char *hint) {
    const char *message = arena_format(parser->arena, "%s is not supported", what);
    if (cursor_fail(&parser->cursor, sql_next(parser)->span, message) && hint)
        diagnose_hint(parser->cursor.diagnostics, "%s", hint);
}

void sql_refuse_any(SqlParser *parser, const char *phrases) {
    Text phrase = find_phrase(parser, 0, phrases);
    if (!phrase.length) return;
    if (phrase.length > 2 && phrase.bytes[phrase.length - 1] == '(') phrase.length -= 2;
    sql_refuse(parser, arena_string(parser->arena, phrase), NULL);
}

bool sql_sees_name(const SqlParser *parser, uint32_t ahead) {
    TokenKind kind = cursor_peek(&parser->cursor, ahead)->kind;
    return !parser->cursor.lost && (kind == TOKEN_NAME || kind == TOKEN_QUOTED);
}

const char *sql_lower_case(Arena *arena, const char *word) {
    char *lowered = arena_string(arena, text_of(word));
    for (char *at = lowered; *at; at++)
        if (*at >= 'A' && *at <= 'Z') *at = (char)(*at - 'A' + 'a');
    return lowered;
}

void sql_note_height(SqlParser *parser, uint32_t height) {
    if (height > parser->tallest) parser->tallest = height;
    if (height > HEIGHT_MAX) cursor_fail_depth(&parser->cursor, sql_next(parser)->span, HEIGHT_MAX);
}

Name sql_parse_name(SqlParser *parser, const char *wanted) {
    if (!sql_sees_name(parser, 0)) cursor_fail_expecting(&parser->cursor, wanted);
    const Token *token = cursor_take(&parser->cursor);
    if (!*token->text) cursor_fail(&parser->cursor, token->span, "a name cannot be empty");
    return (Name){token->text, token->span};
}

// names := "(" name {"," name} ")"
NameList sql_parse_names(SqlParser *parser) {
    NameList names = {0};
    sql_expect(parser, "(");
    do VECTOR_PUSH(parser->arena, &names, sql_parse_name(parser, "a column's name"));
    while (sql_accept(parser, ","));
    sql_expect(parser, ")");
    return names;
}

// alias := ["AS" (name | string) | name]
Name sql_parse_alias(SqlParser *parser) {
    static const char clause_starts[] =
        "FROM|WHERE|GROUP|HAVING|WINDOW|QUALIFY|ORDER|LIMIT|OFFSET|FETCH|UNION|EXCEPT|INTERSECT|MINUS|EMIT|INTO|"
        "JOIN|INNER|LEFT|RIGHT|FULL|CROSS|NATURAL|SEMI|ANTI|ASOF|OUTER|POSITIONAL|ON|USING|WITH|FOR|SELECT|CREATE|"
        "INSERT|PIVOT|UNPIVOT|TABLESAMPLE|MATCH_RECOGNIZE|LATERAL|WITHIN|AND|OR|NOT|NULL|WHEN|THEN|ELSE|END";
    if (!sql_accept(parser, "AS"))
        return sql_sees_name(parser, 0) && !sql_sees_any(parser, 0, clause_starts) ? sql_parse_name(parser, "a name")
                                                                                   : (Name){0};
    if (!cursor_sees_kind(&parser->cursor, TOKEN_STRING) || !*sql_next(parser)->text)
        return sql_parse_name(parser, "a name");
    const Token *token = cursor_take(&parser->cursor);
    return (Name){token->text, token->span};
}

static Name parse_option_name(SqlParser *parser) {
    const Token *first = sql_next(parser);
    if (first->kind == TOKEN_STRING) return (Name){cursor_take(&parser->cursor)->text, first->span};
    Buffer name = {0};
    buffer_format(&name, "%s", sql_parse_name(parser, "an option").text);
    while (sql_sees_any(parser, 0, ".|-")) {
        buffer_format(&name, "%s", cursor_take(&parser->cursor)->text);
        buffer_format(&name, "%s", sql_parse_name(parser, "the rest of the option's name").text);
    }
    Name whole = {arena_format(parser->arena, "%s", buffer_string(&name)), sql_since(parser, first)};
    buffer_free(&name);
    return whole;
}

// option := (string | name {("." | "-") name}) ("=" | ":=" | "=>" | "TO") expression
Option sql_parse_option(SqlParser *parser) {
    Option option = {.name = parse_option_name(parser)};
    if (!sql_accept(parser, ":=") && !sql_accept(parser, "=>") && !sql_accept(parser, "TO")) sql_expect(parser, "=");
    option.value = sql_parse_expression(parser);
    return option;
}

static uint32_t parse_size(SqlParser *parser) {
    const Token *token = cursor_expect_kind(&parser->cursor, TOKEN_NUMBER, "a size");
    uint64_t size = 0;
    const char *at = token->text;
    for (; isdigit((unsigned char)*at) && size <= TYPE_SIZE_MAX; at++) size = size * 10 + (uint64_t)(*at - '0');
    if (*at || size > TYPE_SIZE_MAX) cursor_fail(&parser->cursor, token->span, "this is not a valid size");
    return (uint32_t)size;
}

static void expect_closer(SqlParser *parser, bool angled) {
    if (angled && sql_sees(parser, ">>"))
        parser->cursor.tokens.items[parser->cursor.at].text = ">";
    else
        sql_expect(parser, angled ? ">" : ")");
}

static void parse_members(SqlParser *parser, TypeName *type, bool named) {
    bool angled = sql_accept(parser, "<");
    if (!angled) sql_expect(parser, "(");
    do {
        Member member = {.name = named ? sql_parse_name(parser, "a field's name") : (Name){0}};
        member.type = sql_parse_type(parser);
        VECTOR_PUSH(parser->arena, &type->members, member);
    } while (named && sql_accept(parser, ","));
    expect_closer(parser, angled);
    type->word = named ? "row" : "array";
}

static void parse_plain_type(SqlParser *parser, TypeName *type) {
    if (sql_accept(parser, "DOUBLE PRECISION"))
        type->word = "double precision";
    else if (sql_accept(parser, "CHARACTER VARYING") || sql_accept(parser, "CHAR VARYING"))
        type->word = "character varying";
    else
        type->word = sql_lower_case(parser->arena, sql_parse_name(parser, "a type").text);
    if (sql_accept(parser, "(")) {
        do VECTOR_PUSH(parser->arena, &type->sizes, parse_size(parser));
        while (sql_accept(parser, ","));
        sql_expect(parser, ")");
    }
    if (sql_accept(parser, "WITH TIME ZONE") || sql_accept(parser, "WITH LOCAL TIME ZONE"))
        type->word = arena_format(parser->arena, "%s with time zone", type->word);
    else if (sql_accept(parser, "WITHOUT TIME ZONE"))
        type->word = arena_format(parser->arena, "%s without time zone", type->word);
}

// type := ( ("ROW" | "STRUCT") "(" name type {"," name type} ")" | "ARRAY" "<" type ">"
//         | words ["(" size {"," size} ")"] ) {"[" "]" | "ARRAY"}
const TypeName *sql_parse_type(SqlParser *parser) {
    const Token *first = sql_next(parser);
    TypeName *type = ARENA_NEW(parser->arena, TypeName);
    uint32_t depth = parser->cursor.depth;
    cursor_descend(&parser->cursor);
    sql_refuse_any(parser, "MAP|UNION|ENUM|MULTISET");
    if (sql_accept(parser, "ROW") || sql_accept(parser, "STRUCT"))
        parse_members(parser, type, true);
    else if (sql_accept(parser, "ARRAY"))
        parse_members(parser, type, false);
    else
        parse_plain_type(parser, type);
    type->span = sql_since(parser, first);
    while (sql_accept(parser, "[ ]") || sql_accept(parser, "ARRAY")) {
        cursor_descend(&parser->cursor);
        TypeName *array = ARENA_NEW(parser->arena, TypeName);
        *array = (TypeName){.word = "array", .span = sql_since(parser, first)};
        VECTOR_PUSH(parser->arena, &array->members, (Member){.type = type});
        type = array;
    }
    if (sql_sees(parser, "[")) sql_refuse(parser, "an array of fixed size", "leave the brackets empty");
    parser->cursor.depth = depth;
    return type;
}
