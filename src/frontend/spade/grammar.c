#include "frontend/spade/grammar.h"

#include "il/spelling.h"

#include <string.h>

static const char *const symbols[] = {
    "(",  ")",  "[",  "]",  "{",  "}",  ",",  ";",  ":",  ".",  "^",   ":=", "->",  "+=", "-=",  "*=", "/=",
    "=",  "==", "!=", "<",  "<=", ">",  ">=", "<<", ">>", "+",  "-",   "*",  "/",   "%",  "!",   "~",  "&",
    "&&", "|",  "||", ".+", ".-", ".*", "./", ".&", ".|", ".=", ".!=", ".<", ".<=", ".>", ".>=", NULL,
};

static bool starts_directive(Text rest) {
    static const char *const openings[] = {META_PREFIX, "#define ",    "#define\t",  "#undef ", "#undef\t",
                                           "#ifdef ",   "#include \"", "#include <", "#ifndef "};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (text_starts_with(rest, openings[i])) return true;
    return false;
}

// name := "%" digits | ["$"] {letter | digit | "_" | "@" | "@{" text "}"}
static size_t measure_name(Text rest) {
    size_t length = rest.bytes[0] == '$' || rest.bytes[0] == '%';
    if (rest.bytes[0] == '%') {
        while (length < rest.length && is_digit(rest.bytes[length])) length++;
        return length > 1 ? length : 0;
    }
    while (length < rest.length && (is_name_byte(rest.bytes[length]) || rest.bytes[length] == '@')) {
        Text here = text_after(rest, length);
        const char *close = text_starts_with(here, "@{") ? memchr(here.bytes, '}', here.length) : NULL;
        length += close ? (size_t)(close - here.bytes) + 1 : 1;
    }
    return length;
}

const LexerRules spade_lexer = {.symbols = symbols,
                                .line_comment = "#",
                                .comment_open = "#*",
                                .comment_close = "*#",
                                .quote = '"',
                                .escaped = "%@",
                                .starts_directive = starts_directive,
                                .measure_name = measure_name};

enum { EITHER = 1, BOTH, EQUALITY, ORDER = SPADE_COMPARISON, SHIFT, SUM, PRODUCT, SIGN };

static const OperatorRule prefixes[] = {
    {"-", SIGN, EXPRESSION_NEGATE}, {"!", SIGN, EXPRESSION_NOT}, {"~", SIGN, EXPRESSION_COMPLEMENT}, {0}};

// Those that start with a point act on each element of a list.
static const OperatorRule infixes[] = {
    {"|", EITHER, EXPRESSION_OR},
    {"||", EITHER, EXPRESSION_OR},
    {".|", EITHER, EXPRESSION_OR},
    {"&", BOTH, EXPRESSION_AND},
    {"&&", BOTH, EXPRESSION_AND},
    {".&", BOTH, EXPRESSION_AND},
    {"=", EQUALITY, EXPRESSION_EQUAL},
    {"==", EQUALITY, EXPRESSION_EQUAL},
    {".=", EQUALITY, EXPRESSION_EQUAL},
    {"!=", EQUALITY, EXPRESSION_NOT_EQUAL},
    {".!=", EQUALITY, EXPRESSION_NOT_EQUAL},
    {"<", ORDER, EXPRESSION_LESS},
    {".<", ORDER, EXPRESSION_LESS},
    {"<=", ORDER, EXPRESSION_LESS_EQUAL},
    {".<=", ORDER, EXPRESSION_LESS_EQUAL},
    {">", ORDER, EXPRESSION_GREATER},
    {".>", ORDER, EXPRESSION_GREATER},
    {">=", ORDER, EXPRESSION_GREATER_EQUAL},
    {".>=", ORDER, EXPRESSION_GREATER_EQUAL},
    {"<<", SHIFT, EXPRESSION_SHIFT_LEFT},
    {">>", SHIFT, EXPRESSION_SHIFT_RIGHT},
    {"+", SUM, EXPRESSION_ADD},
    {".+", SUM, EXPRESSION_ADD},
    {"-", SUM, EXPRESSION_SUBTRACT},
    {".-", SUM, EXPRESSION_SUBTRACT},
    {"*", PRODUCT, EXPRESSION_MULTIPLY},
    {".*", PRODUCT, EXPRESSION_MULTIPLY},
    {"/", PRODUCT, EXPRESSION_DIVIDE},
    {"./", PRODUCT, EXPRESSION_DIVIDE},
    {"%", PRODUCT, EXPRESSION_REMAINDER},
    {0},
};

// special := "^" number | "{" list
static const Syntax *parse_special(Cursor *cursor, const Grammar *grammar) {
    const Token *first = cursor_peek(cursor, 0);
    Syntax node = {.kind = SYNTAX_SPECIAL, .token = first};
    if (cursor_accept(cursor, "^"))
        node.token = cursor_expect_kind(cursor, TOKEN_NUMBER, "a number, as in ^1.price");
    else if (cursor_accept(cursor, "{"))
        node.children = syntax_parse_list(cursor, grammar, "}");
    else
        return NULL;
    return syntax_finish(cursor, first, node);
}

const Grammar spade_grammar = {.prefixes = prefixes, .infixes = infixes, .special = parse_special};
