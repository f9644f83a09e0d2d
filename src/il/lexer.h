// Cuts River's text into tokens. Keywords are ordinary words here: only the parser knows where one is meant.
#ifndef IL_LEXER_H
#define IL_LEXER_H

#include "support/diagnostics.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED,   // A name in backquotes, which is never a keyword.
    TOKEN_VARIABLE, // $name
    TOKEN_NUMBER,   // Without a sign.
    TOKEN_TEXT,
    TOKEN_BYTES,
    TOKEN_SYMBOL, // An operator, or any other character.
    TOKEN_BROKEN, // Already reported.
} TokenKind;

typedef struct Token {
    TokenKind kind;
    Span span;
    Text text;          // Terminated, and without quotes, escapes, $ or suffix.
    const char *suffix; // Of a number: the name of its type, or empty.
} Token;

typedef VECTOR(Token) TokenList;

// The last token is TOKEN_END.
TokenList river_tokens(Arena *arena, const SourceFile *file, Diagnostics *diagnostics);

#endif
