#include "frontend/common/lexer.h"

#include "il/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Scanner {
    const LexerRules *rules;
    Diagnostics *diagnostics;
    Text text;
    size_t at;
    Span origin;
    bool in_file; // Whether `text` is what `origin` spans.
    bool fresh_line;
} Scanner;

bool text_starts_with(Text text, const char *prefix) {
    size_t length = strlen(prefix);
    return text.length >= length && text_is((Text){text.bytes, length}, prefix);
}

static Text rest_of(const Scanner *scanner) { return text_after(scanner->text, scanner->at); }

static char byte_at(Text text, size_t index) { return (char)(index < text.length ? text.bytes[index] : '\0'); }

static Span span_here(const Scanner *scanner, size_t length) {
    if (!scanner->in_file) return scanner->origin;
    return (Span){scanner->origin.file, scanner->origin.offset + (uint32_t)scanner->at, (uint32_t)length};
}

static size_t measure_line(Text rest) {
    const char *end = memchr(rest.bytes, '\n', rest.length);
    return end ? (size_t)(end - rest.bytes) : rest.length;
}

static size_t measure_continuation(Text rest) {
    if (text_starts_with(rest, "\\\r\n")) return 3;
    return text_starts_with(rest, "\\\n") ? 2 : 0;
}

static size_t measure_directive(Text rest) {
    size_t length = 0;
    while (length < rest.length && rest.bytes[length] != '\n') {
        size_t continuation = measure_continuation(text_after(rest, length));
        length += continuation ? continuation : 1;
    }
    while (length > 1 && isspace((unsigned char)rest.bytes[length - 1])) length--;
    return length;
}

static bool at_directive(const Scanner *scanner) {
    return scanner->rules->starts_directive && scanner->rules->starts_directive(rest_of(scanner));
}

static size_t measure_comment(const Scanner *scanner) {
    const LexerRules *rules = scanner->rules;
    Text rest = rest_of(scanner);
    if (!rules->comment_open || !text_starts_with(rest, rules->comment_open))
        return text_starts_with(rest, rules->line_comment) ? measure_line(rest) : 0;
    size_t open = strlen(rules->comment_open), close = strlen(rules->comment_close);
    const char *end = memmem(rest.bytes + open, rest.length - open, rules->comment_close, close);
    if (end) return (size_t)(end - rest.bytes) + close;
    diagnose_error(scanner->diagnostics, span_here(scanner, open), "this comment has no closing \"%s\"",
                   rules->comment_close);
    return rest.length;
}

static void skip_blanks(Scanner *scanner) {
    while (scanner->at < scanner->text.length && !at_directive(scanner)) {
        Text rest = rest_of(scanner);
        size_t length = isspace((unsigned char)rest.bytes[0]) ? 1 : measure_comment(scanner);
        scanner->fresh_line |= memchr(rest.bytes, '\n', length) != NULL;
        if (!length) length = measure_continuation(rest);
        if (!length) return;
        scanner->at += length;
    }
}

static size_t measure_word(Text rest) {
    size_t length = 0;
    while (is_name_byte(byte_at(rest, length))) length++;
    return length;
}

// The point belongs to the number in "1.5" and "(1.)", but not in "^1.a" or "2.*list".
static size_t measure_number(Text rest) {
    size_t length = 0;
    while (is_digit(byte_at(rest, length))) length++;
    char after = byte_at(rest, length + 1);
    bool fraction = is_digit(after) || (length > 0 && (isspace((unsigned char)after) || strchr(",;)]}", after)));
    if (byte_at(rest, length) == '.' && fraction) length++;
    if (length == 0) return 0;
    length += measure_word(text_after(rest, length));
    bool exponent = tolower((unsigned char)rest.bytes[length - 1]) == 'e' && tolower(byte_at(rest, 1) & 0x7F) != 'x';
    char sign = byte_at(rest, length);
    if (exponent && (sign == '+' || sign == '-')) length += 1 + measure_word(text_after(rest, length + 1));
    return length;
}

static size_t measure_symbol(const LexerRules *rules, Text rest) {
    size_t longest = 0;
    for (const char *const *symbol = rules->symbols; *symbol; symbol++)
        if (text_starts_with(rest, *symbol) && strlen(*symbol) > longest) longest = strlen(*symbol);
    return longest;
}

static Token take(Scanner *scanner, TokenKind kind, size_t length) {
    size_t quote = kind == TOKEN_STRING;
    Text text = {rest_of(scanner).bytes + quote, length - 2 * quote};
    Token token = {kind, scanner->fresh_line, arena_string(scanner->diagnostics->arena, text),
                   span_here(scanner, length), scanner->rules->case_blind};
    scanner->at += length;
    scanner->fresh_line = false;
    return token;
}

static Token take_string(Scanner *scanner) {
    Text line = {rest_of(scanner).bytes, measure_line(rest_of(scanner))};
    size_t end = 1;
    while (byte_at(line, end) && line.bytes[end] != scanner->rules->quote)
        end += line.bytes[end] == '\\' && byte_at(line, end + 1) ? 2 : 1;
    if (byte_at(line, end)) return take(scanner, TOKEN_STRING, end + 1);
    diagnose_error(scanner->diagnostics, span_here(scanner, line.length), "this string has no closing quote");
    return take(scanner, TOKEN_INVALID, line.length);
}

static Token take_doubling(Scanner *scanner, TokenKind kind) {
    Text rest = rest_of(scanner);
    char quote = rest.bytes[0];
    size_t end = 1, length = 0;
    while (byte_at(rest, end) && (rest.bytes[end] != quote || byte_at(rest, end + 1) == quote))
        end += rest.bytes[end] == quote ? 2 : 1;
    if (!byte_at(rest, end)) {
        diagnose_error(scanner->diagnostics, span_here(scanner, measure_line(rest)), "this %s has no closing quote",
                       kind == TOKEN_STRING ? "string" : "name");
        return take(scanner, TOKEN_INVALID, rest.length);
    }
    char *value = arena_zeroed(scanner->diagnostics->arena, end);
    for (size_t i = 1; i < end; i += rest.bytes[i] == quote ? 2 : 1) value[length++] = rest.bytes[i];
    Token token = take(scanner, kind, end + 1);
    token.text = value;
    return token;
}

// Takes all up to the next blank, so that a run of foreign text is one fault.
static Token take_stray(Scanner *scanner) {
    Text rest = rest_of(scanner);
    size_t character = 1, length = 1;
    while (character < 4 && (byte_at(rest, character) & 0xC0) == 0x80) character++;
    while (length < rest.length && !isspace((unsigned char)rest.bytes[length])) length++;
    Buffer spelt = {0};
    spell_quoted((Text){rest.bytes, character}, '"', &spelt);
    diagnose_error(scanner->diagnostics, span_here(scanner, character), "unexpected character %s",
                   buffer_string(&spelt));
    buffer_free(&spelt);
    return take(scanner, TOKEN_INVALID, length);
}

static Token take_token(Scanner *scanner) {
    const LexerRules *rules = scanner->rules;
    Text rest = rest_of(scanner);
    if (at_directive(scanner)) return take(scanner, TOKEN_DIRECTIVE, measure_directive(rest));
    if (rules->name_quotes && rest.bytes[0] == rules->quote) return take_doubling(scanner, TOKEN_STRING);
    if (rules->name_quotes && rest.bytes[0] && strchr(rules->name_quotes, rest.bytes[0]))
        return take_doubling(scanner, TOKEN_QUOTED);
    if (rest.bytes[0] == rules->quote) return take_string(scanner);
    size_t length = measure_number(rest);
    if (length) return take(scanner, TOKEN_NUMBER, length);
    length = rules->measure_name ? rules->measure_name(rest) : measure_word(rest);
    if (length) return take(scanner, TOKEN_NAME, length);
    length = measure_symbol(rules, rest);
    return length ? take(scanner, TOKEN_SYMBOL, length) : take_stray(scanner);
}

static TokenList scan_all(Scanner scanner) {
    Arena *arena = scanner.diagnostics->arena;
    TokenList tokens = {0};
    if (text_starts_with(scanner.text, BYTE_ORDER_MARK)) scanner.at = strlen(BYTE_ORDER_MARK);
    Span end = span_here(&scanner, 0);
    for (skip_blanks(&scanner); scanner.at < scanner.text.length; skip_blanks(&scanner)) {
        VECTOR_PUSH(arena, &tokens, take_token(&scanner));
        end = span_here(&scanner, 0);
    }
    VECTOR_PUSH(arena, &tokens, (Token){.kind = TOKEN_END, .starts_line = true, .text = "", .span = end});
    return tokens;
}

TokenList tokens_scan(const LexerRules *rules, Span source, Diagnostics *diagnostics) {
    Text text = {source.length ? source.file->text.bytes + source.offset : "", source.length};
    return scan_all((Scanner){rules, diagnostics, text, .origin = source, .in_file = true, .fresh_line = true});
}

TokenList tokens_scan_text(const LexerRules *rules, Text text, Span span, Diagnostics *diagnostics) {
    return scan_all((Scanner){rules, diagnostics, text, .origin = span});
}

bool token_is(const Token *token, const char *spelling) {
    if (token->kind != TOKEN_SYMBOL && token->kind != TOKEN_NAME) return false;
    return token->case_blind ? text_equal_folded(text_of(token->text), text_of(spelling))
                             : strcmp(token->text, spelling) == 0;
}

static bool needs_backslash(const LexerRules *rules, char byte) {
    return byte == '\\' || byte == rules->quote || (byte && strchr(rules->escaped, byte));
}

// Reads the byte or escape at `*at`, and leaves `*at` on its last byte.
static char read_escape(const LexerRules *rules, const char **at) {
    const char *text = *at;
    if (text[0] != '\\' || !text[1]) return text[0];
    if (text[1] == 'x' && isxdigit((unsigned char)text[2]) && isxdigit((unsigned char)text[3])) {
        *at += 3;
        return (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
    }
    static const char letters[] = "ntr", controls[] = "\n\t\r";
    const char *letter = strchr(letters, text[1]);
    if (!letter && !needs_backslash(rules, text[1])) return '\\';
    ++*at;
    return *(letter ? &controls[letter - letters] : &text[1]);
}

Text token_string(Arena *arena, const LexerRules *rules, const Token *token) {
    char *value = arena_zeroed(arena, strlen(token->text) + 1);
    size_t length = 0;
    for (const char *at = token->text; *at; at++) value[length++] = read_escape(rules, &at);
    return (Text){value, length};
}

void string_escape(const LexerRules *rules, Text text, Buffer *out) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < ' ')
            buffer_format(out, "\\x%02X", byte);
        else
            buffer_format(out, "%s%c", needs_backslash(rules, text.bytes[i]) ? "\\" : "", byte);
    }
}
