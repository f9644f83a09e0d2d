// Takes tokens, reports faults and recovers from them.
#include "il/parser.h"

#include "il/spelling.h"

#include <string.h>

// Printing may spend two levels on each level of code, and some more on a type.
enum { PARSER_DEPTH_MAX = 2 * CODE_DEPTH_MAX + 250 };

Parser parser_create(Program *program, const SourceFile *file, Diagnostics *diagnostics) {
    TokenList tokens = river_tokens(program->arena, file, diagnostics);
    Table empty = {.arena = program->arena};
    return (Parser){program->arena,
                    file,
                    diagnostics,
                    program,
                    .cursor = {tokens.items, tokens.items + tokens.count - 1, false},
                    .types = empty,
                    .functions = empty,
                    .definitions = empty,
                    .variables = empty,
                    .queues = empty,
                    .inputs = empty,
                    .outputs = empty,
                    .builder = {.program = program}};
}

const Token *token_ahead(const Parser *parser, uint32_t distance) {
    static const Token none = {.kind = TOKEN_END, .text = {"", 0}};
    const Cursor *cursor = &parser->cursor;
    return cursor->lost || cursor->end - cursor->at <= (ptrdiff_t)distance ? &none : cursor->at + distance;
}

bool token_spells(const Token *token, const char *spelling) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && text_is(token->text, spelling);
}

bool token_is_name(const Token *token) { return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED; }

int token_nesting(const Token *token) {
    if (token->kind != TOKEN_SYMBOL) return 0;
    char byte = token->text.bytes[0];
    return (byte == '(' || byte == '[' || byte == '{') - (byte == ')' || byte == ']' || byte == '}');
}

bool parser_sees(const Parser *parser, const char *spelling) { return token_spells(token_ahead(parser, 0), spelling); }

bool parser_accept(Parser *parser, const char *spelling) {
    if (!parser_sees(parser, spelling)) return false;
    parser->cursor.at++;
    return true;
}

bool parser_fault(Parser *parser, Span span, const char *format, ...) {
    if (parser->cursor.lost) return false;
    va_list arguments;
    va_start(arguments, format);
    diagnose_error(parser->diagnostics, span, "%s", arena_format_list(parser->arena, format, arguments));
    va_end(arguments);
    return true;
}

void parser_want(Parser *parser, const char *wanted) {
    const Token *found = parser->cursor.at;
    if (found->kind == TOKEN_END) {
        parser_fault(parser, found->span, "expected %s, but the file ends", wanted);
    } else if (found->kind != TOKEN_BROKEN && !parser->cursor.lost) {
        Buffer shown = {0};
        spell_quoted((Text){parser->file->text.bytes + found->span.offset, found->span.length}, '"', &shown);
        parser_fault(parser, found->span, "expected %s, but found %s", wanted,
                     found->kind == TOKEN_TEXT ? "text in quotes" : buffer_string(&shown));
        buffer_free(&shown);
    }
    parser->cursor.lost = true;
}

bool parser_expect(Parser *parser, const char *spelling) {
    if (parser_accept(parser, spelling)) return true;
    if (strcmp(spelling, ";") == 0 && !parser->cursor.lost && parser->cursor.at->kind != TOKEN_BROKEN) {
        // The next token is often on another line, and not at fault.
        Span last = parser->cursor.at[-1].span;
        parser_fault(parser, (Span){last.file, last.offset + last.length, 1}, "expected \";\" here");
        parser->cursor.lost = true;
    }
    parser_want(parser, arena_format(parser->arena, "\"%s\"", spelling));
    return false;
}

bool parser_expect_arrow(Parser *parser) {
    if (parser_sees(parser, "<") && token_spells(token_ahead(parser, 1), "-")) {
        parser->cursor.at += 2;
        return true;
    }
    parser_want(parser, "\"<-\"");
    return false;
}

const Token *parser_take(Parser *parser, TokenKind kind, const char *wanted) {
    if (token_ahead(parser, 0)->kind == kind) return parser->cursor.at++;
    parser_want(parser, wanted);
    return NULL;
}

const Token *parser_take_name(Parser *parser, const char *wanted) {
    return parser_take(parser, token_ahead(parser, 0)->kind == TOKEN_QUOTED ? TOKEN_QUOTED : TOKEN_WORD, wanted);
}

const Token *parser_take_own_name(Parser *parser, const char *wanted) {
    const Token *name = parser_take_name(parser, wanted);
    if (name && name->kind == TOKEN_WORD && is_keyword(name->text.bytes)) {
        parser_fault(parser, name->span, "\"%s\" is a keyword", name->text.bytes);
        diagnose_hint(parser->diagnostics, "choose another name, or write `%s`", name->text.bytes);
    }
    return name;
}

size_t parser_take_word(Parser *parser, const char *const *words, size_t count, const char *wanted) {
    const Token *token = token_ahead(parser, 0);
    Suggestion suggestion = {.wanted = token->text.bytes};
    for (size_t i = 0; i < count; i++) {
        if (parser_accept(parser, words[i])) return i;
        suggestion_offer(&suggestion, words[i]);
    }
    parser_want(parser, wanted);
    if (token->kind == TOKEN_WORD) diagnose_suggestion(parser->diagnostics, &suggestion);
    return count;
}

int64_t parser_take_count(Parser *parser, int64_t least, int64_t most, const char *wanted) {
    if (!parser_sees_number(parser)) {
        parser_want(parser, wanted);
        return least;
    }
    const Expression *number = parse_number(parser);
    if (!number) return least;
    if (number->type == &type_i64 && number->integer >= least && number->integer <= most)
        return (int64_t)number->integer;
    parser_fault(parser, number->span, "%s must be a whole number from %lld to %lld", wanted, (long long)least,
                 (long long)most);
    return least;
}

bool parser_next_item(Parser *parser, bool *first, const char *closer) {
    bool separated = *first || parser_accept(parser, ",");
    *first = false;
    if (parser_accept(parser, closer)) return false;
    if (!separated && strcmp(closer, ";") == 0) parser_expect(parser, closer);
    if (!separated) parser_want(parser, arena_format(parser->arena, "\",\" or \"%s\"", closer));
    return !parser->cursor.lost;
}

Span parser_span_from(const Parser *parser, const Token *first) {
    return parser->cursor.at > first ? span_join(first->span, parser->cursor.at[-1].span) : first->span;
}

void parser_unknown(Parser *parser, const Token *name, const char *what, const Table *table) {
    if (!parser_fault(parser, name->span, "unknown %s \"%s\"", what, name->text.bytes)) return;
    Suggestion suggestion = {.wanted = name->text.bytes};
    FOR_EACH(entry, table->entries) suggestion_offer(&suggestion, (*entry)->key.bytes);
    diagnose_suggestion(parser->diagnostics, &suggestion);
}

bool parser_descend(Parser *parser) {
    if (parser->depth == PARSER_DEPTH_MAX) {
        parser_fault(parser, parser->cursor.at->span, "this is nested too deeply");
        parser->cursor.lost = true;
    }
    if (parser->cursor.lost) return false;
    parser->depth++;
    return true;
}

void parser_recover(Parser *parser, const Token *first, bool ends_with_block) {
    if (!parser->cursor.lost) return;
    uint32_t braces = 0;
    for (const Token *token = first; token < parser->cursor.end; token++) {
        bool closes = token_spells(token, "}"), passed = token >= parser->cursor.at;
        if (closes && braces == 0) {
            parser->cursor = (Cursor){token, parser->cursor.end, false};
            return;
        }
        braces = braces + token_spells(token, "{") - closes;
        bool ends = ends_with_block ? closes && !token_spells(token + 1, "else") : token_spells(token, ";");
        if (ends && braces == 0 && passed) {
            parser->cursor = (Cursor){token + 1, parser->cursor.end, false};
            return;
        }
    }
}

void parser_open_scope(Parser *parser, Scope *scope) {
    parser->builder.scope = scope;
    parser->bindings.count = 0;
}

const Local *parser_bind(Parser *parser, const char *name, const Type *type) {
    const Local *local = type ? build_declare_local(&parser->builder, name, type) : NULL;
    VECTOR_PUSH(parser->arena, &parser->bindings, (Binding){name, local});
    return local;
}
