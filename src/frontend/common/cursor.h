// A parser's place among the tokens. After its first fault a cursor is *lost*: it matches nothing and reports nothing,
// so the parser unwinds without checks of its own, until it picks a place to go on from with cursor_resume.
#ifndef FRONTEND_COMMON_CURSOR_H
#define FRONTEND_COMMON_CURSOR_H

#include "frontend/common/lexer.h"

// Brackets, blocks and the trees of expressions are at most this deep, so that recursion over them is safe.
#define SYNTAX_DEPTH_MAX 100

typedef struct Cursor {
    Diagnostics *diagnostics;
    TokenList tokens; // The last is TOKEN_END.
    uint32_t at, depth;
    bool lost;
} Cursor;

// Never past the TOKEN_END.
const Token *cursor_peek(const Cursor *cursor, uint32_t ahead);
const Token *cursor_take(Cursor *cursor);
// From `first` to the token last taken.
Span cursor_span_from(const Cursor *cursor, const Token *first);

bool cursor_sees(const Cursor *cursor, const char *spelling);
bool cursor_sees_kind(const Cursor *cursor, TokenKind kind);
bool cursor_accept(Cursor *cursor, const char *spelling);
void cursor_expect(Cursor *cursor, const char *spelling);
// Gives the next token, even when that is a fault. `wanted` completes "expected ...".
const Token *cursor_expect_kind(Cursor *cursor, TokenKind kind, const char *wanted);

// These lose the cursor, and say whether they reported the fault, so that a hint may follow.
bool cursor_fail(Cursor *cursor, Span span, const char *message);
void cursor_fail_depth(Cursor *cursor, Span span, int limit);
bool cursor_fail_expecting(Cursor *cursor, const char *wanted);
void cursor_resume(Cursor *cursor, uint32_t at);

// Each descent is matched by an ascent. Going too deep loses the cursor.
void cursor_descend(Cursor *cursor);
static inline void cursor_ascend(Cursor *cursor) { cursor->depth--; }

#endif
