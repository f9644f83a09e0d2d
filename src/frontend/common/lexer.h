// Cuts source text into tokens, by rules that each language fills in.
#ifndef FRONTEND_COMMON_LEXER_H
#define FRONTEND_COMMON_LEXER_H

#include "support/diagnostics.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NAME,      // Keywords too.
    TOKEN_NUMBER,    // With any letters that follow it, for the language to judge.
    TOKEN_STRING,    // Its text is what stands between the quotes: see token_string.
    TOKEN_SYMBOL,    //
    TOKEN_DIRECTIVE, // A whole line, and the next too if it ends with a backslash.
    TOKEN_INVALID,   // Already reported.
    TOKEN_QUOTED,    // A name in quotes, and so no keyword.
} TokenKind;

typedef struct Token {
    TokenKind kind;
    bool starts_line;
    const char *text;
    Span span;
    bool case_blind;
} Token;

typedef VECTOR(Token) TokenList;

typedef struct LexerRules {
    const char *const *symbols; // Ends with NULL. The longest that fits is taken.
    const char *line_comment, *comment_open, *comment_close;
    char quote;
    const char *escaped; // What stands for itself after a backslash, besides the quote and the backslash.
    // Whether `rest` starts with a directive, even if it looks like a comment. May be NULL.
    bool (*starts_directive)(Text rest);
    // The length of the name that `rest` starts with, or 0. NULL gives C's names.
    size_t (*measure_name)(Text rest);
    // If set, quotes are SQL's: each of these encloses a name; within any quotes a doubled one stands for itself, a
    // backslash is plain and lines may end; and the token's text is its value.
    const char *name_quotes;
    bool case_blind; // Whether token_is ignores the case of names.
} LexerRules;

// The tokens of a part of a file, and a last one of TOKEN_END.
TokenList tokens_scan(const LexerRules *rules, Span source, Diagnostics *diagnostics);
// Likewise for text that is in no file, such as a parameter's. Tokens and faults are all placed at `span`.
TokenList tokens_scan_text(const LexerRules *rules, Text text, Span span, Diagnostics *diagnostics);

// Whether it is this symbol or name.
bool token_is(const Token *token, const char *spelling);
// The value of a string: \n, \t, \r and \xHH are C's. An unknown escape keeps its backslash, as patterns need.
Text token_string(Arena *arena, const LexerRules *rules, const Token *token);
// Appends what, between quotes, stands for this text.
void string_escape(const LexerRules *rules, Text text, Buffer *out);

bool text_starts_with(Text text, const char *prefix);
// What is left after the first `count` bytes.
static inline Text text_after(Text text, size_t count) { return (Text){text.bytes + count, text.length - count}; }

#endif
