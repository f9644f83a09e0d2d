// StreamIt's tokens and expressions. Its precedences are not C's: | & ^ share a level, and shifts bind like *.
#include "frontend/streamit/reader.h"
#include "il/spelling.h"

#include <string.h>

enum { PRECEDENCE_UNARY = 8 };

// A character in single quotes passes as a name.
static size_t measure_name(Text rest) {
    if (rest.bytes[0] == '\'') {
        size_t length = rest.length > 1 && rest.bytes[1] == '\\' ? 4 : 3;
        return rest.length >= length && rest.bytes[length - 1] == '\'' ? length : 0;
    }
    size_t length = 0;
    while (length < rest.length && is_name_byte(rest.bytes[length])) length++;
    return length;
}

static const char *const symbols[] = {"->", "(",  ")",  "{",  "}",  "[",  "]",   ",",   ";",  ":",  "?",  ".",
                                      "+",  "-",  "*",  "/",  "%",  "<<", ">>",  "&",   "|",  "^",  "~",  "!",
                                      "&&", "||", "==", "!=", "<",  "<=", ">",   ">=",  "=",  "++", "--", "+=",
                                      "-=", "*=", "/=", "%=", "&=", "|=", "<<=", ">>=", "^=", NULL};

const LexerRules streamit_lexer = {.symbols = symbols,
                                   .line_comment = "//",
                                   .comment_open = "/*",
                                   .comment_close = "*/",
                                   .quote = '"',
                                   .escaped = "'",
                                   .measure_name = measure_name};

static const OperatorRule prefixes[] = {{"-", PRECEDENCE_UNARY, EXPRESSION_NEGATE},
                                        {"!", PRECEDENCE_UNARY, EXPRESSION_NOT},
                                        {"~", PRECEDENCE_UNARY, EXPRESSION_COMPLEMENT},
                                        {0}};

static const OperatorRule infixes[] = {{"||", 1, EXPRESSION_OR},
                                       {"&&", 2, EXPRESSION_AND},
                                       {"|", 3, EXPRESSION_BIT_OR},
                                       {"&", 3, EXPRESSION_BIT_AND},
                                       {"^", 3, EXPRESSION_BIT_XOR},
                                       {"==", 4, EXPRESSION_EQUAL},
                                       {"!=", 4, EXPRESSION_NOT_EQUAL},
                                       {"<", 5, EXPRESSION_LESS},
                                       {"<=", 5, EXPRESSION_LESS_EQUAL},
                                       {">", 5, EXPRESSION_GREATER},
                                       {">=", 5, EXPRESSION_GREATER_EQUAL},
                                       {"+", 6, EXPRESSION_ADD},
                                       {"-", 6, EXPRESSION_SUBTRACT},
                                       {"*", 7, EXPRESSION_MULTIPLY},
                                       {"/", 7, EXPRESSION_DIVIDE},
                                       {"%", 7, EXPRESSION_REMAINDER},
                                       {"<<", 7, EXPRESSION_SHIFT_LEFT},
                                       {">>", 7, EXPRESSION_SHIFT_RIGHT},
                                       {0}};

void streamit_note_assignment(Reader *reader, const Syntax *place) {
    while (place->kind == SYNTAX_FIELD || place->kind == SYNTAX_INDEX) place = syntax_child(place, 0);
    table_enter(&reader->assigned, place->token->text)->number = reader->cursor.at;
}

void streamit_mark_changed(const Reader *reader, DeclaratorList declarators, uint32_t start) {
    FOR_EACH(declarator, declarators) {
        const TableEntry *latest = table_find(&reader->assigned, (*declarator)->name->text);
        (*declarator)->changed |= latest && latest->number > start;
    }
}

static bool sees_cast(const Cursor *cursor) {
    static const char *const types[] = {"boolean", "bit", "int", "float", "double", "complex"};
    if (!cursor_sees(cursor, "(") || !token_is(cursor_peek(cursor, 2), ")")) return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (token_is(cursor_peek(cursor, 1), types[i])) return true;
    return false;
}

static bool sees_increment(const Cursor *cursor) { return cursor_sees(cursor, "++") || cursor_sees(cursor, "--"); }

// special := "(" type ")" operand | ("++" | "--") operand
static const Syntax *read_special(Cursor *cursor, const Grammar *grammar) {
    Reader *reader = (Reader *)cursor;
    bool casts = sees_cast(cursor);
    if (!casts && !sees_increment(cursor)) return NULL;
    const Token *first = cursor_take(cursor);
    Syntax node = {.kind = SYNTAX_SPECIAL, .token = casts ? cursor_take(cursor) : first};
    if (casts) cursor_take(cursor);
    const Syntax *operand = syntax_parse_above(cursor, grammar, PRECEDENCE_UNARY);
    if (!casts) streamit_note_assignment(reader, operand);
    VECTOR_PUSH(reader->arena, &node.children, operand);
    return syntax_finish(cursor, first, node);
}

// suffix := "++" | "--" | "(" arguments | "?" expression ":" expression
static bool read_suffix(Cursor *cursor, uint32_t precedence, Syntax *node) {
    Reader *reader = (Reader *)cursor;
    const Syntax *left = syntax_child(node, 0);
    if (sees_increment(cursor)) {
        streamit_note_assignment(reader, left);
        cursor_take(cursor);
    } else if (left->kind == SYNTAX_FIELD && cursor_accept(cursor, "(")) {
        SyntaxList arguments = streamit_read_arguments(reader);
        FOR_EACH(argument, arguments) VECTOR_PUSH(reader->arena, &node->children, *argument);
    } else if (precedence == 0 && cursor_accept(cursor, "?")) {
        VECTOR_PUSH(reader->arena, &node->children, streamit_read_expression(reader));
        cursor_expect(cursor, ":");
        VECTOR_PUSH(reader->arena, &node->children, streamit_read_expression(reader));
    } else {
        return false;
    }
    return true;
}

static const Grammar grammar = {
    .prefixes = prefixes, .infixes = infixes, .special = read_special, .suffix = read_suffix};

const Syntax *streamit_read_expression(Reader *reader) { return syntax_parse(&reader->cursor, &grammar); }

SyntaxList streamit_read_arguments(Reader *reader) { return syntax_parse_list(&reader->cursor, &grammar, ")"); }

// initialiser := expression | "{" [initialiser {"," initialiser}] "}"
const Syntax *streamit_read_initialiser(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    if (!cursor_sees(cursor, "{")) return streamit_read_expression(reader);
    Syntax node = {.kind = SYNTAX_LIST, .token = cursor_take(cursor)};
    cursor_descend(cursor);
    while (!cursor->lost && !cursor_sees(cursor, "}")) {
        VECTOR_PUSH(reader->arena, &node.children, streamit_read_initialiser(reader));
        if (!cursor_accept(cursor, ",")) break;
    }
    cursor_ascend(cursor);
    cursor_expect(cursor, "}");
    return syntax_finish(cursor, node.token, node);
}

const OperatorRule *streamit_read_compound_assignment(Reader *reader) {
    if (!cursor_sees_kind(&reader->cursor, TOKEN_SYMBOL)) return NULL;
    const char *text = cursor_peek(&reader->cursor, 0)->text;
    size_t length = strlen(text) - 1;
    for (const OperatorRule *rule = infixes; text[length] == '=' && rule->spelling; rule++) {
        if (!text_is((Text){text, length}, rule->spelling)) continue;
        cursor_take(&reader->cursor);
        return rule;
    }
    return NULL;
}
