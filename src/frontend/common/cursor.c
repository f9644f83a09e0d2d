#include "frontend/common/cursor.h"

const Token *cursor_peek(const Cursor *cursor, uint32_t ahead) {
    uint32_t last = cursor->tokens.count - 1;
    return &cursor->tokens.items[ahead < last - cursor->at ? cursor->at + ahead : last];
}

const Token *cursor_take(Cursor *cursor) {
    const Token *token = cursor_peek(cursor, 0);
    cursor->at += !cursor->lost && token->kind != TOKEN_END;
    return token;
}

Span cursor_span_from(const Cursor *cursor, const Token *first) {
    return cursor->at ? span_join(first->span, cursor->tokens.items[cursor->at - 1].span) : first->span;
}

bool cursor_sees(const Cursor *cursor, const char *spelling) {
    return !cursor->lost && token_is(cursor_peek(cursor, 0), spelling);
}

bool cursor_sees_kind(const Cursor *cursor, TokenKind kind) {
    return !cursor->lost && cursor_peek(cursor, 0)->kind == kind;
}

bool cursor_accept(Cursor *cursor, const char *spelling) {
    bool seen = cursor_sees(cursor, spelling);
    cursor->at += seen;
    return seen;
}

void cursor_expect(Cursor *cursor, const char *spelling) {
    if (!cursor_accept(cursor, spelling))
        cursor_fail_expecting(cursor, arena_format(cursor->diagnostics->arena, "\"%s\"", spelling));
}

const Token *cursor_expect_kind(Cursor *cursor, TokenKind kind, const char *wanted) {
    if (!cursor_sees_kind(cursor, kind)) cursor_fail_expecting(cursor, wanted);
    return cursor_take(cursor);
}

bool cursor_fail(Cursor *cursor, Span span, const char *message) {
    if (cursor->lost) return false;
    diagnose_error(cursor->diagnostics, span, "%s", message);
    cursor->lost = true;
    return true;
}

void cursor_fail_depth(Cursor *cursor, Span span, int limit) {
    if (cursor_fail(cursor, span, "this is nested too deeply"))
        diagnose_hint(cursor->diagnostics,
                      "the limit is %d levels, and each link of a chain such as a + b + c may count as one", limit);
}

bool cursor_fail_expecting(Cursor *cursor, const char *wanted) {
    Arena *arena = cursor->diagnostics->arena;
    const Token *token = cursor_peek(cursor, 0);
    cursor->lost |= token->kind == TOKEN_INVALID;
    const char *found = token->kind == TOKEN_END      ? "nothing more"
                        : token->kind == TOKEN_STRING ? "a string"
                                                      : arena_format(arena, "\"%s\"", token->text);
    return cursor_fail(cursor, token->span, arena_format(arena, "expected %s, but found %s", wanted, found));
}

void cursor_resume(Cursor *cursor, uint32_t at) {
    cursor->at = at < cursor->tokens.count ? at : cursor->tokens.count - 1;
    cursor->lost = false;
}

void cursor_descend(Cursor *cursor) {
    if (++cursor->depth > SYNTAX_DEPTH_MAX) cursor_fail_depth(cursor, cursor_peek(cursor, 0)->span, SYNTAX_DEPTH_MAX);
}
