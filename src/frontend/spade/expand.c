#include "frontend/spade/expand.h"

#include "il/spelling.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Loops and macros may multiply a program's length only so far, counted in tokens and rounds.
enum { GROWTH_MAX = 1 << 18 };

typedef struct Macro {
    const char *name;
    TokenList body;
    bool active; // A macro's name stays as it is inside its own text.
} Macro;

typedef struct Counter {
    const char *name; // Without the @.
    int64_t value;
    const struct Counter *outer;
} Counter;

typedef struct Expander {
    Arena *arena;
    Diagnostics *diagnostics;
    StringList parameters;
    VECTOR(Macro *) macros;
    const Counter *counters;
    bool in_braces;       // Inside @{...} a counter needs no @.
    const Token *freezer; // The Froze:Start that is open.
    uint32_t depth;
    int64_t budget;
    Expansion result;
} Expander;

static void expand_range(Expander *expander, const Token *first, const Token *end, TokenList *out);
static void expand_token(Expander *expander, Token token, TokenList *out);

static void give_up(Expander *expander, Span span, const char *message) {
    if (!expander->result.incomplete) diagnose_error(expander->diagnostics, span, "%s", message);
    expander->result.incomplete = true;
}

static bool spend(Expander *expander, Span span) {
    if (--expander->budget < 0) give_up(expander, span, "loops and macros make the program too long");
    if (expander->depth > SYNTAX_DEPTH_MAX) give_up(expander, span, "loops and macros are nested too deeply");
    return !expander->result.incomplete;
}

static Macro *find_macro(const Expander *expander, const char *name) {
    FOR_EACH(macro, expander->macros)
        if (strcmp((*macro)->name, name) == 0) return *macro;
    return NULL;
}

// The counter with the longest name that `text` starts with.
static const Counter *find_counter(const Expander *expander, const char *text) {
    const Counter *best = NULL;
    for (const Counter *counter = expander->counters; counter; counter = counter->outer)
        if (text_starts_with(text_of(text), counter->name) && (!best || strlen(counter->name) > strlen(best->name)))
            best = counter;
    return best;
}

// The value of tokens that are yet to be expanded. A fault in them ends the expansion.
static int64_t evaluate(Expander *expander, const Token *first, const Token *end, const char *what) {
    Cursor cursor = {.diagnostics = expander->diagnostics};
    expand_range(expander, first, end, &cursor.tokens);
    if (expander->result.incomplete) return 0;
    VECTOR_PUSH(expander->arena, &cursor.tokens,
                (Token){.kind = TOKEN_END, .starts_line = true, .text = "", .span = end->span});
    const Syntax *syntax = syntax_parse(&cursor, &spade_grammar);
    cursor_expect_kind(&cursor, TOKEN_END, "an operator");
    int64_t value = 0;
    if (cursor.lost || !constant_integer(expander->diagnostics, syntax, what, INT32_MIN, INT32_MAX, &value))
        expander->result.incomplete = true;
    return value;
}

// Appends what the @name or @{expression} at `text` stands for, and returns its length; or 0 if it is neither.
static size_t substitute_counter(Expander *expander, const Token *token, const char *text, Buffer *out) {
    const char *close = text[1] == '{' && (expander->counters || token->kind == TOKEN_NAME) ? strchr(text, '}') : NULL;
    if (close) {
        Text inside = {text + 2, (size_t)(close - text) - 2};
        TokenList tokens = tokens_scan_text(&spade_lexer, inside, token->span, expander->diagnostics);
        bool was_in_braces = expander->in_braces;
        expander->in_braces = true;
        int64_t value = evaluate(expander, tokens.items, tokens.items + tokens.count - 1, "what stands in @{...}");
        expander->in_braces = was_in_braces;
        buffer_format(out, "%" PRId64, value);
        return inside.length + 3;
    }
    const Counter *counter = find_counter(expander, text + 1);
    if (!counter) return 0;
    size_t length = strlen(counter->name) + 1;
    // In a string, "user@internal" is no use of @i.
    if (token->kind == TOKEN_STRING && is_name_byte(text[length]) && text[length] != '_') return 0;
    buffer_format(out, "%" PRId64, counter->value);
    return length;
}

static const char *find_parameter(Expander *expander, Span span, unsigned long number) {
    if (number >= 1 && number <= expander->parameters.count) return expander->parameters.items[number - 1];
    diagnose_error(expander->diagnostics, span, "the program uses the parameter %%%lu, which was not given", number);
    diagnose_hint(expander->diagnostics, "for a remainder, put a space after the %%; in a string, write \\%%");
    return NULL;
}

// Like substitute_counter, for %1 in a string. One of several digits, such as %20, is plain text unless it was given.
static size_t substitute_parameter(Expander *expander, Token *token, const char *text, Buffer *out) {
    if (text[1] < '1' || text[1] > '9') return 0;
    char *end = NULL;
    unsigned long number = strtoul(text + 1, &end, 10);
    if (number > 9 && number > expander->parameters.count) return 0;
    const char *value = find_parameter(expander, token->span, number);
    if (value)
        string_escape(&spade_lexer, text_of(value), out);
    else
        token->kind = TOKEN_INVALID;
    return (size_t)(end - text);
}

static Token substitute(Expander *expander, Token token) {
    Buffer text = {0};
    for (const char *at = token.text; *at;) {
        size_t length = 0;
        if (*at == '@') length = substitute_counter(expander, &token, at, &text);
        if (*at == '%' && token.kind == TOKEN_STRING) length = substitute_parameter(expander, &token, at, &text);
        if (!length) {
            length = at[0] == '\\' && at[1] ? 2 : 1;
            buffer_append(&text, (Text){at, length});
        }
        at += length;
    }
    token.text = arena_string(expander->arena, buffer_text(&text));
    buffer_free(&text);
    return token;
}

// Puts the tokens of `text` in the place of `token`.
static void paste(Expander *expander, Token token, const char *text, TokenList *out) {
    TokenList tokens = tokens_scan_text(&spade_lexer, text_of(text), token.span, expander->diagnostics);
    tokens.items[0].starts_line = token.starts_line;
    for (uint32_t i = 0; i + 1 < tokens.count; i++) VECTOR_PUSH(expander->arena, out, tokens.items[i]);
}

static void put_invalid(Expander *expander, Token token, TokenList *out) {
    token.kind = TOKEN_INVALID;
    VECTOR_PUSH(expander->arena, out, token);
}

static void expand_counted_name(Expander *expander, Token token, TokenList *out) {
    Token counted = substitute(expander, token);
    const char *digits = counted.text + (counted.text[0] == '-');
    if (strchr(counted.text, '@')) {
        diagnose_error(expander->diagnostics, token.span, "no for_begin loop gives a value to \"%s\"",
                       strchr(counted.text, '@'));
        put_invalid(expander, token, out);
    } else if (is_digit(digits[0])) {
        paste(expander, token, counted.text, out);
    } else if (strchr(counted.text, '-')) {
        diagnose_error(expander->diagnostics, token.span, "the name \"%s\" holds a negative number", counted.text);
        put_invalid(expander, token, out);
    } else {
        expand_token(expander, counted, out);
    }
}

static void expand_macro(Expander *expander, Macro *macro, Token use, TokenList *out) {
    uint32_t start = out->count;
    macro->active = true;
    expand_range(expander, macro->body.items, macro->body.items + macro->body.count - 1, out);
    macro->active = false;
    for (uint32_t i = start; i < out->count; i++) {
        out->items[i].span = use.span;
        out->items[i].starts_line = i == start && use.starts_line;
    }
}

static void expand_name(Expander *expander, Token token, TokenList *out) {
    const Counter *counter = expander->in_braces ? find_counter(expander, token.text) : NULL;
    Macro *macro = find_macro(expander, token.text);
    if (counter && token_is(&token, counter->name)) {
        paste(expander, token, arena_format(expander->arena, "%" PRId64, counter->value), out);
    } else if (token.text[0] == '%') {
        const char *value = find_parameter(expander, token.span, strtoul(token.text + 1, NULL, 10));
        if (value)
            paste(expander, token, value, out);
        else
            put_invalid(expander, token, out);
    } else if (strchr(token.text, '@')) {
        expand_counted_name(expander, token, out);
    } else if (macro && !macro->active) {
        expand_macro(expander, macro, token, out);
    } else {
        VECTOR_PUSH(expander->arena, out, token);
    }
}

static void expand_token(Expander *expander, Token token, TokenList *out) {
    if (token.kind == TOKEN_STRING && strpbrk(token.text, "@%")) token = substitute(expander, token);
    if (token.kind == TOKEN_NAME)
        expand_name(expander, token, out);
    else
        VECTOR_PUSH(expander->arena, out, token);
}

// define := "#define" name tokens | "#undef" name
static void define_macro(Expander *expander, const Token *directive, const char *keyword) {
    uint32_t skipped = (uint32_t)strlen(keyword);
    Span rest = {directive->span.file, directive->span.offset + skipped, directive->span.length - skipped};
    TokenList tokens = tokens_scan(&spade_lexer, rest, expander->diagnostics);
    const Token *name = tokens.items;
    if (name->kind != TOKEN_NAME) {
        give_up(expander, directive->span, "expected a macro's name");
        return;
    }
    if (token_is(name + 1, "(") && name[1].span.offset == name->span.offset + name->span.length)
        give_up(expander, name->span, "macros with arguments are not supported");
    const char *spelling = substitute(expander, *name).text;
    Macro *macro = find_macro(expander, spelling);
    if (!macro) {
        macro = ARENA_NEW(expander->arena, Macro);
        VECTOR_PUSH(expander->arena, &expander->macros, macro);
    }
    macro->name = strcmp(keyword, "#undef") == 0 ? "" : spelling;
    macro->body = (TokenList){.items = tokens.items + 1, .count = tokens.count - 1};
}

static void freeze(Expander *expander, const Token *directive, bool starts) {
    if (starts == (expander->freezer != NULL)) {
        diagnose_error(expander->diagnostics, directive->span, "%s",
                       starts ? "Froze:Start follows another, with no Froze:End between"
                              : "Froze:End has no Froze:Start before it");
        return;
    }
    expander->freezer = starts ? directive : NULL;
    VECTOR_PUSH(expander->arena, &expander->result.frozen, expander->result.tokens.count);
}

static void obey_directive(Expander *expander, const Token *directive) {
    const char *keyword = arena_string(expander->arena, (Text){directive->text, strcspn(directive->text, " \t")});
    Freezing freezing = meta_freezing(directive);
    if (freezing != FREEZING_NONE)
        freeze(expander, directive, freezing == FREEZING_START);
    else if (strcmp(keyword, "#define") == 0 || strcmp(keyword, "#undef") == 0)
        define_macro(expander, directive, keyword);
    else if (!text_starts_with(text_of(keyword), META_PREFIX))
        give_up(expander, directive->span, arena_format(expander->arena, "%s is not supported", keyword));
}

static const Token *find_loop_end(const Token *begin, const Token *end) {
    uint32_t open = 0;
    for (const Token *token = begin; token < end; token++) {
        open += token_is(token, "for_begin");
        if (token_is(token, "for_end") && --open == 0) return token;
    }
    return NULL;
}

// The tokens after `begin` on its line.
static Cursor header_cursor(Expander *expander, const Token *begin, const Token *end) {
    Cursor cursor = {.diagnostics = expander->diagnostics};
    const Token *token = begin + 1;
    for (; token < end && !token->starts_line; token++) VECTOR_PUSH(expander->arena, &cursor.tokens, *token);
    VECTOR_PUSH(expander->arena, &cursor.tokens,
                (Token){.kind = TOKEN_END, .starts_line = true, .text = "", .span = token[-1].span});
    return cursor;
}

// The expression is parsed twice: as written to find its end, since the body may follow on the line, then expanded.
static int64_t parse_bound(Expander *expander, Cursor *cursor, const char *what) {
    const Token *first = cursor_peek(cursor, 0);
    syntax_parse(cursor, &spade_grammar);
    return cursor->lost ? 0 : evaluate(expander, first, cursor_peek(cursor, 0), what);
}

// loop := "for_begin" @name expression "to" expression ["step" expression] tokens "for_end"
static void expand_loop(Expander *expander, const Token *begin, const Token *end, TokenList *out) {
    Cursor cursor = header_cursor(expander, begin, end);
    const char *name = cursor_peek(&cursor, 0)->text;
    if (name[0] != '@' || !name[1]) cursor_fail_expecting(&cursor, "a counter, such as @i");
    cursor_take(&cursor);
    int64_t first = parse_bound(expander, &cursor, "a loop's bound");
    cursor_expect(&cursor, "to");
    int64_t last = parse_bound(expander, &cursor, "a loop's bound");
    int64_t step = cursor_accept(&cursor, "step") ? parse_bound(expander, &cursor, "a loop's step") : 1;
    expander->result.incomplete |= cursor.lost;
    if (step == 0) give_up(expander, cursor_span_from(&cursor, begin), "a loop's step cannot be 0");
    Counter counter = {name + 1, first, expander->counters};
    expander->counters = &counter;
    for (; (step > 0 ? counter.value <= last : counter.value >= last) && spend(expander, begin->span);
         counter.value += step)
        expand_range(expander, begin + 1 + cursor.at, end, out);
    expander->counters = counter.outer;
}

static void expand_range(Expander *expander, const Token *first, const Token *end, TokenList *out) {
    expander->depth++;
    for (const Token *token = first; token < end && spend(expander, token->span); token++) {
        const Token *loop_end = token_is(token, "for_begin") ? find_loop_end(token, end) : NULL;
        if (loop_end) {
            expand_loop(expander, token, loop_end, out);
            token = loop_end;
        } else if (token_is(token, "for_begin")) {
            give_up(expander, token->span, "this for_begin has no for_end");
        } else if (token_is(token, "for_end")) {
            give_up(expander, token->span, "this for_end has no for_begin");
        } else if (token_is(token, "<") && token_is(token + 1, "%")) {
            give_up(expander, token->span, "embedded Perl is not supported; use for_begin and #define");
        } else if (token->kind == TOKEN_DIRECTIVE && out == &expander->result.tokens) {
            obey_directive(expander, token);
        } else if (token->kind != TOKEN_DIRECTIVE) {
            expand_token(expander, *token, out);
        }
    }
    expander->depth--;
}

Expansion expand_tokens(TokenList source, StringList parameters, Diagnostics *diagnostics) {
    Expander expander = {.arena = diagnostics->arena,
                         .diagnostics = diagnostics,
                         .parameters = parameters,
                         .budget = (int64_t)source.count + GROWTH_MAX};
    const Token *end = &source.items[source.count - 1];
    expand_range(&expander, source.items, end, &expander.result.tokens);
    if (expander.freezer && !expander.result.incomplete)
        diagnose_error(diagnostics, expander.freezer->span, "Froze:Start has no Froze:End after it");
    VECTOR_PUSH(expander.arena, &expander.result.tokens, *end);
    return expander.result;
}

bool expansion_is_frozen(const Expansion *expansion, const Token *token) {
    bool frozen = false;
    FOR_EACH(edge, expansion->frozen) frozen ^= expansion->tokens.items + *edge <= token;
    return frozen;
}
