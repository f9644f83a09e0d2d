#include "il/lexer.h"

#include "il/spelling.h"

#include <string.h>

typedef struct Lexer {
    Arena *arena;
    const SourceFile *file;
    Diagnostics *diagnostics;
    uint32_t at;
} Lexer;

static bool at_end(const Lexer *lexer) { return lexer->at >= lexer->file->text.length; }

static char ahead(const Lexer *lexer, uint32_t distance) {
    Text text = lexer->file->text;
    if ((size_t)lexer->at + distance >= text.length) return '\0';
    return text.bytes[lexer->at + distance];
}

static Text text_since(const Lexer *lexer, uint32_t start) {
    return (Text){arena_string(lexer->arena, (Text){lexer->file->text.bytes + start, lexer->at - start}),
                  lexer->at - start};
}

static void skip_blanks(Lexer *lexer) {
    for (;;) {
        char byte = ahead(lexer, 0);
        if (byte == '/' && ahead(lexer, 1) == '/') {
            while (!at_end(lexer) && ahead(lexer, 0) != '\n') lexer->at++;
        } else if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') {
            lexer->at++;
        } else {
            return;
        }
    }
}

static Token broken(Lexer *lexer, size_t offset, uint32_t length, const char *message) {
    diagnose_error(lexer->diagnostics, (Span){lexer->file, (uint32_t)offset, length}, "%s", message);
    return (Token){.kind = TOKEN_BROKEN, .text = text_of("")};
}

static Token lex_quoted(Lexer *lexer, TokenKind kind) {
    char quote = ahead(lexer, 0);
    uint32_t start = ++lexer->at;
    while (ahead(lexer, 0) != quote) {
        if (at_end(lexer) || ahead(lexer, 0) == '\n')
            return broken(lexer, start - 1, 1, "this quote is not closed on its line");
        lexer->at += ahead(lexer, 0) == '\\' && ahead(lexer, 1) && ahead(lexer, 1) != '\n' ? 2 : 1;
    }
    Token token = {.kind = kind};
    size_t fault = 0;
    Text escaped = {lexer->file->text.bytes + start, lexer->at++ - start};
    if (memchr(escaped.bytes, 0, escaped.length))
        return broken(lexer, start, (uint32_t)escaped.length, "write a zero byte as \\x00");
    if (!unescape(lexer->arena, escaped, &token.text, &fault))
        return broken(lexer, start + fault, 2, "unknown escape; River has \\n \\t \\r \\\\ \\\" \\` and \\xHH");
    if (quote == '`' && strlen(token.text.bytes) != token.text.length)
        return broken(lexer, start, (uint32_t)escaped.length, "a name cannot hold a zero byte");
    return token;
}

static Token lex_word(Lexer *lexer, TokenKind kind) {
    uint32_t start = lexer->at;
    while (is_name_byte(ahead(lexer, 0))) lexer->at++;
    return (Token){.kind = kind, .text = text_since(lexer, start)};
}

static void skip_digits(Lexer *lexer, uint32_t lead) {
    if (!is_digit(ahead(lexer, lead))) return;
    lexer->at += lead;
    while (is_digit(ahead(lexer, 0))) lexer->at++;
}

// number := digits ["." digits] [("e" | "E") ["+" | "-"] digits] [["_"] word]
static Token lex_number(Lexer *lexer) {
    uint32_t start = lexer->at;
    skip_digits(lexer, 0);
    if (ahead(lexer, 0) == '.') skip_digits(lexer, 1);
    if (ahead(lexer, 0) == 'e' || ahead(lexer, 0) == 'E')
        skip_digits(lexer, ahead(lexer, 1) == '+' || ahead(lexer, 1) == '-' ? 2 : 1);
    Token token = {.kind = TOKEN_NUMBER, .text = text_since(lexer, start)};
    if (ahead(lexer, 0) == '_' && is_name_byte(ahead(lexer, 1))) lexer->at++;
    token.suffix = lex_word(lexer, TOKEN_WORD).text.bytes;
    return token;
}

// "<-" is not among the pairs, so that a<-1 compares.
static Token lex_symbol(Lexer *lexer) {
    static const char *const pairs[] = {"->", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "+%", "-%", "*%", "++"};
    uint32_t start = lexer->at, length = 1;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (ahead(lexer, 0) == pairs[i][0] && ahead(lexer, 1) == pairs[i][1]) length = 2;
    while ((ahead(lexer, length) & 0xC0) == 0x80) length++;
    lexer->at += length;
    return (Token){.kind = TOKEN_SYMBOL, .text = text_since(lexer, start)};
}

static Token lex_token(Lexer *lexer) {
    char byte = ahead(lexer, 0), next = ahead(lexer, 1);
    if (at_end(lexer)) return (Token){.kind = TOKEN_END, .text = text_of("")};
    if (byte == '$' && (next == '`' || is_name_byte(next))) {
        lexer->at++;
        return next == '`' ? lex_quoted(lexer, TOKEN_VARIABLE) : lex_word(lexer, TOKEN_VARIABLE);
    }
    if (byte == 'b' && next == '"') {
        lexer->at++;
        return lex_quoted(lexer, TOKEN_BYTES);
    }
    if (byte == '"' || byte == '`') return lex_quoted(lexer, byte == '"' ? TOKEN_TEXT : TOKEN_QUOTED);
    if (is_digit(byte)) return lex_number(lexer);
    return is_name_byte(byte) ? lex_word(lexer, TOKEN_WORD) : lex_symbol(lexer);
}

TokenList river_tokens(Arena *arena, const SourceFile *file, Diagnostics *diagnostics) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Lexer lexer = {.arena = arena, .file = file, .diagnostics = diagnostics};
    if (file->text.length >= 3 && memcmp(file->text.bytes, byte_order_mark, 3) == 0) lexer.at = 3;
    TokenList tokens = {0};
    Token token;
    do {
        skip_blanks(&lexer);
        uint32_t start = lexer.at;
        token = lex_token(&lexer);
        token.span = (Span){file, start, lexer.at - start};
        VECTOR_PUSH(arena, &tokens, token);
    } while (token.kind != TOKEN_END);
    return tokens;
}
