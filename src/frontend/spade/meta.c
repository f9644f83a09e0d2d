// The comments of the form #Hirundo-meta:KEY:TEXT.
#include "frontend/spade/expand.h"

#include "support/files.h"

#include <ctype.h>
#include <string.h>

static const char *after_prefix(const Token *token) {
    bool is_meta = token->kind == TOKEN_DIRECTIVE && text_starts_with(text_of(token->text), META_PREFIX);
    return is_meta ? token->text + strlen(META_PREFIX) : NULL;
}

Freezing meta_freezing(const Token *directive) {
    const char *body = after_prefix(directive);
    if (!body) return FREEZING_NONE;
    Text word = {body, strcspn(body, " \t")};
    return text_is(word, "Froze:Start") ? FREEZING_START : text_is(word, "Froze:End") ? FREEZING_END : FREEZING_NONE;
}

// The text after the key, or NULL if the comment has another.
static const char *value_of(const char *body, const char *key) {
    return text_starts_with(text_of(body), key) ? body + strlen(key) + strspn(body + strlen(key), " \t") : NULL;
}

// Bare text is one value; else each string is.
static StringList read_values(const char *text, Span span, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    StringList values = {0};
    if (text[0] != '"') {
        VECTOR_PUSH(arena, &values, text);
        return values;
    }
    Cursor cursor = {.diagnostics = diagnostics};
    cursor.tokens = tokens_scan_text(&spade_lexer, text_of(text), span, diagnostics);
    do {
        const Token *string = cursor_expect_kind(&cursor, TOKEN_STRING, "a string");
        VECTOR_PUSH(arena, &values, token_string(arena, &spade_lexer, string).bytes);
    } while (!cursor.lost && !cursor_sees_kind(&cursor, TOKEN_END));
    return values;
}

static void refuse_comment(const Token *comment, const char *body, Diagnostics *diagnostics) {
    static const char *const keys[] = {"Froze:Start", "Froze:End", "Plan:", "Parameters:", "Origin:"};
    Suggestion suggestion = {.wanted = arena_string(diagnostics->arena, (Text){body, strcspn(body, " \t")})};
    diagnose_error(diagnostics, comment->span, "unknown comment \"" META_PREFIX "%s\"", suggestion.wanted);
    for (size_t i = 0; i < COUNT_OF(keys); i++) suggestion_offer(&suggestion, keys[i]);
    diagnose_suggestion(diagnostics, &suggestion);
}

static void read_comment(Meta *meta, const Token *comment, const char *body, Diagnostics *diagnostics) {
    const char *plan = value_of(body, "Plan:"), *origin = value_of(body, "Origin:");
    const char *parameters = value_of(body, "Parameters:");
    if (plan) {
        if (meta->plan) diagnose_error(diagnostics, comment->span, "the program has a plan already");
        meta->plan = read_values(plan, comment->span, diagnostics).items[0];
        meta->plan_span = comment->span;
    } else if (origin) {
        meta->origin = read_values(origin, comment->span, diagnostics).items[0];
    } else if (parameters) {
        StringList defaults = read_values(parameters, comment->span, diagnostics);
        for (uint32_t i = meta->parameters.count; i < defaults.count; i++)
            VECTOR_PUSH(diagnostics->arena, &meta->parameters, defaults.items[i]);
    } else {
        refuse_comment(comment, body, diagnostics);
    }
    VECTOR_PUSH(diagnostics->arena, &meta->comments, *comment);
}

Meta meta_read(const SourceFile *file, TokenList tokens, StringList parameters, Diagnostics *diagnostics) {
    Meta meta = {0};
    FOR_EACH(parameter, parameters) VECTOR_PUSH(diagnostics->arena, &meta.parameters, *parameter);
    FOR_EACH(token, tokens) {
        const char *body = after_prefix(token);
        if (body && meta_freezing(token) == FREEZING_NONE) read_comment(&meta, token, body, diagnostics);
    }
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    meta.origin = path_beside(diagnostics->arena, file->path, meta.origin ? meta.origin : name);
    return meta;
}

static bool may_stand_bare(const char *value) {
    if (!value[0] || value[0] == '"' || value[0] == ' ' || value[strlen(value) - 1] == ' ') return false;
    for (; *value; value++)
        if (iscntrl((unsigned char)*value) || *value == '\\') return false;
    return true;
}

static void print_comment(const char *key, const char *const *values, uint32_t count, Buffer *out) {
    buffer_format(out, META_PREFIX "%s:", key);
    if (count == 1 && may_stand_bare(values[0])) {
        buffer_format(out, " %s\n", values[0]);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        buffer_format(out, " \"");
        string_escape(&spade_lexer, text_of(values[i]), out);
        buffer_append_byte(out, '"');
    }
    buffer_append_byte(out, '\n');
}

void meta_print(const Meta *meta, Buffer *out) {
    if (meta->plan) print_comment("Plan", &meta->plan, 1, out);
    print_comment("Origin", &meta->origin, 1, out);
    if (meta->parameters.count) print_comment("Parameters", meta->parameters.items, meta->parameters.count, out);
}
