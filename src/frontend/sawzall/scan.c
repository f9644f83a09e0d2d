// Cuts Sawzall into tokens, and follows its include clauses.
#include "frontend/sawzall/checker.h"

#include "il/spelling.h"
#include "support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { INCLUDE_DEPTH_MAX = 32 };

typedef struct Scanner {
    Arena *arena;
    Diagnostics *diagnostics;
    TokenList tokens;
    Table included;
    uint32_t depth;
} Scanner;

static bool is_reserved(Text word) {
    static const char *const keywords[] = {
        "all",  "and",    "array",    "break",         "case",   "continue", "default", "do",      "each",
        "else", "emit",   "file",     "for",           "format", "function", "if",      "include", "map",
        "not",  "of",     "or",       "parsedmessage", "proc",   "proto",    "rest",    "return",  "skip",
        "some", "static", "submatch", "switch",        "table",  "type",     "weight",  "when",    "while"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_is(word, keywords[i])) return true;
    return false;
}

static char byte_at(Text text, size_t index) { return (char)(index < text.length ? text.bytes[index] : '\0'); }

static size_t skip_line(Text text, size_t at) {
    while (at < text.length && text.bytes[at] != '\n') at++;
    return at;
}

static size_t skip_blanks(Text text, size_t at) {
    while (isspace((unsigned char)byte_at(text, at)) || byte_at(text, at) == '#')
        at = text.bytes[at] == '#' ? skip_line(text, at) : at + 1;
    return at;
}

static size_t skip_word(Text text, size_t at) {
    while (is_name_byte(byte_at(text, at))) at++;
    return at;
}

// With any letters after it, for the reader of literals to judge.
static size_t measure_number(Text rest) {
    size_t length = 0;
    while (is_digit(byte_at(rest, length))) length++;
    bool has_point = byte_at(rest, length) == '.';
    length = skip_word(rest, length + has_point);
    char last = rest.bytes[length - 1], next = byte_at(rest, length), second = byte_at(rest, 1);
    bool exponent = (last == 'e' || last == 'E') && second != 'x' && second != 'X';
    return exponent && (next == '+' || next == '-') ? skip_word(rest, length + 1) : length;
}

// Zero if the line ends first.
static size_t measure_quoted(Text rest, size_t start) {
    char quote = rest.bytes[start];
    size_t end = start + 1;
    while (end < rest.length && rest.bytes[end] != quote && rest.bytes[end] != '\n')
        end += rest.bytes[end] == '\\' && quote != '`' ? 2 : 1;
    return byte_at(rest, end) == quote ? end + 1 : 0;
}

static size_t measure_symbol(Text rest) {
    static const char *const pairs[] = {"<<", ">>", "==", "!=", "<=", ">=", "&&", "||", "<-", "++", "--"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_starts_with(rest, pairs[i])) return 2;
    return rest.bytes[0] && strchr("+-*/%&|^<>()[]{}~!.,;:=$?@", rest.bytes[0]);
}

static Token scan_token(Scanner *scanner, const SourceFile *file, size_t at) {
    Text rest = text_after(file->text, at);
    char first = rest.bytes[0], second = byte_at(rest, 1);
    bool prefixed = (first == 'B' || first == 'X' || first == 'T') && (second == '"' || second == '`');
    TokenKind kind = TOKEN_SYMBOL;
    size_t length = 0;
    if (prefixed || first == '"' || first == '`' || first == '\'') {
        kind = TOKEN_STRING;
        length = measure_quoted(rest, prefixed);
    } else if (is_digit(first) || (first == '.' && is_digit(second))) {
        kind = TOKEN_NUMBER;
        length = measure_number(rest);
    } else if (is_name_byte(first)) {
        length = skip_word(rest, 0);
        kind = is_reserved((Text){rest.bytes, length}) ? TOKEN_SYMBOL : TOKEN_NAME;
    } else {
        length = measure_symbol(rest);
    }
    if (length == 0) {
        diagnose_error(scanner->diagnostics, (Span){file, (uint32_t)at, 1}, "%s",
                       kind == TOKEN_STRING ? "this has no closing quote" : "this character has no meaning here");
        kind = TOKEN_INVALID;
        length = skip_line(rest, 0);
    }
    return (Token){.kind = kind,
                   .text = arena_string(scanner->arena, (Text){rest.bytes, length}),
                   .span = {file, (uint32_t)at, (uint32_t)length}};
}

static void scan_file(Scanner *scanner, const SourceFile *file);

// Whether the file, by whatever path, has not been met before.
static bool is_new(Scanner *scanner, const char *path) {
    char *real = realpath(path, NULL);
    bool fresh = table_enter(&scanner->included, arena_format(scanner->arena, "%s", real ? real : path))->number++ == 0;
    free(real);
    return fresh;
}

static const char *read_included(Scanner *scanner, const Token *name, SourceFile *file) {
    if (name->kind != TOKEN_STRING || !strchr("\"`", name->text[0]) || name->span.length == 2)
        return "\"include\" takes a file's name in quotes";
    if (scanner->depth == INCLUDE_DEPTH_MAX) return "includes are nested too deeply";
    const char *path = arena_string(scanner->arena, (Text){name->text + 1, name->span.length - 2});
    const char *includer = name->span.file->path, *slash = strrchr(includer, '/');
    file->path = slash && path[0] != '/'
                     ? arena_format(scanner->arena, "%.*s/%s", (int)(slash - includer), includer, path)
                     : path;
    Error error;
    if (!is_new(scanner, file->path)) return NULL;
    if (!file_read_within(scanner->arena, file->path, SOURCE_BYTES_MAX, &file->text, &error))
        return arena_format(scanner->arena, "%s", error.message);
    return file->text.length > INT32_MAX ? "this file is too large to be a program" : NULL;
}

// Puts the file in place of the latest token.
static void include(Scanner *scanner, const Token *name) {
    SourceFile *file = ARENA_NEW(scanner->arena, SourceFile);
    const char *fault = read_included(scanner, name, file);
    if (fault) {
        diagnose_error(scanner->diagnostics, name->span, "%s", fault);
        scanner->tokens.items[scanner->tokens.count - 1].kind = TOKEN_INVALID;
        return;
    }
    scanner->tokens.count--;
    scanner->depth++;
    scan_file(scanner, file);
    scanner->depth--;
}

static void scan_file(Scanner *scanner, const SourceFile *file) {
    size_t at = text_starts_with(file->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    bool includes = false;
    while ((at = skip_blanks(file->text, at)) < file->text.length) {
        Token token = scan_token(scanner, file, at);
        at += token.span.length;
        if (includes)
            include(scanner, &token);
        else
            VECTOR_PUSH(scanner->arena, &scanner->tokens, token);
        includes = !includes && token_is(&token, "include");
    }
}

TokenList szl_scan(const SourceFile *file, Diagnostics *diagnostics) {
    Scanner scanner = {diagnostics->arena, diagnostics, .included.arena = diagnostics->arena};
    is_new(&scanner, file->path);
    scan_file(&scanner, file);
    Span last = scanner.tokens.count ? scanner.tokens.items[scanner.tokens.count - 1].span : (Span){.file = file};
    Token end = {.kind = TOKEN_END, .text = "", .span = {last.file, last.offset + last.length, 0}};
    VECTOR_PUSH(scanner.arena, &scanner.tokens, end);
    return scanner.tokens;
}
