// Reads numbers, characters, strings, bytes and times.
#include "frontend/sawzall/checker.h"

#include "runtime/builtins.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { CHARACTER_MAX = 0x10FFFF, REPLACEMENT_CHARACTER = 0xFFFD };

static const char *read_float(Arena *arena, const char *text, bool negative, Term *term) {
    Context context = {.arena = arena};
    bool read = builtin_szl_parse_float(&context, text_of(text), &term->real);
    term->type = szl_plain_type(SZL_FLOAT);
    if (negative) term->real = -term->real;
    return read ? NULL : context.reason;
}

static const char *read_integer(const char *text, bool negative, Term *term) {
    int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : -1;
    int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix < 0 ? 10 : 8;
    const char *digits = text + (base == 16 || base == 2 ? 2 : 0);
    char *end = NULL;
    errno = 0;
    term->integer = strtoull(digits, &end, base);
    int suffix = tolower((unsigned char)*end);
    SzlKind kind = suffix == 'u' ? SZL_UINT : suffix == 'p' ? SZL_FINGERPRINT : suffix == 't' ? SZL_TIME : SZL_INT;
    term->type = szl_plain_type(kind);
    if (end == digits || end[kind != SZL_INT]) return "this is not a number";
    if (negative && kind != SZL_INT) return "a number of this type cannot be negative";
    if (errno == ERANGE || (kind == SZL_INT && term->integer > (uint64_t)INT64_MAX + negative))
        return "this number is too large";
    if (negative) term->integer = 0 - term->integer;
    return NULL;
}

static int digit_value(char byte) {
    if (!isxdigit((unsigned char)byte)) return 16;
    return isdigit((unsigned char)byte) ? byte - '0' : tolower((unsigned char)byte) - 'a' + 10;
}

// Takes from `least` to `most` digits. Negative if they are too few, or their value is above `limit`.
static int32_t take_code(Text *rest, int base, size_t least, size_t most, int32_t limit) {
    int64_t code = 0;
    size_t count = 0;
    for (; count < most && count < rest->length && digit_value(rest->bytes[count]) < base && code <= limit; count++)
        code = code * base + digit_value(rest->bytes[count]);
    *rest = text_after(*rest, count);
    return count < least || code > limit ? -1 : (int32_t)code;
}

static int32_t take_plain(Text *rest) {
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)rest->bytes, (utf8proc_ssize_t)rest->length, &code);
    *rest = text_after(*rest, length > 0 ? (size_t)length : 1);
    return length > 0 ? code : REPLACEMENT_CHARACTER;
}

// Negative for a faulty escape.
static int32_t take_character(Text *rest, bool raw) {
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    if (raw || rest->bytes[0] != '\\') return take_plain(rest);
    *rest = text_after(*rest, 1);
    if (digit_value(rest->bytes[0]) < 8) return take_code(rest, 8, 1, 3, UINT8_MAX);
    int32_t letter = take_plain(rest);
    if (letter == 'x') return take_code(rest, 16, 1, SIZE_MAX, UINT8_MAX);
    if (letter == 'u' || letter == 'U') {
        size_t count = letter == 'u' ? 4 : 8;
        int32_t code = take_code(rest, 16, count, count, CHARACTER_MAX);
        return code > 0 && utf8proc_codepoint_valid(code) ? code : -1;
    }
    const char *control = letter > 0 && letter <= 'z' ? strchr(letters, letter) : NULL;
    return control ? controls[control - letters] : letter;
}

// `form` is the letter before the quote, or else the quote.
static const char *read_characters(Arena *arena, Text rest, char form, bool raw, Text *value) {
    uint8_t *bytes = arena_allocate(arena, 3 * rest.length + 1);
    size_t length = 0;
    while (rest.length) {
        int32_t code = form == 'X' ? take_code(&rest, 16, 2, 2, UINT8_MAX) : take_character(&rest, raw);
        if (code < 0)
            return form == 'X' ? "this takes pairs of hexadecimal digits"
                               : "an escape here is malformed or out of range";
        if (form == 'B' || form == 'X') {
            if (code > UINT8_MAX) return "a character here does not fit in a byte";
            bytes[length++] = (uint8_t)code;
        } else {
            if (code == 0) return "a string cannot hold the character 0";
            length += (size_t)utf8proc_encode_char(code, bytes + length);
        }
    }
    *value = (Text){(const char *)bytes, length};
    return NULL;
}

static const char *read_time(Arena *arena, Text text, Term *term) {
    Context context = {.arena = arena};
    int64_t time = 0;
    bool read = builtin_szl_parse_time(&context, text, arena_text(arena, text_of("")), &time);
    context_free(&context);
    term->type = szl_plain_type(SZL_TIME);
    term->integer = (uint64_t)time;
    return read ? NULL : context.reason;
}

static const char *read_quoted(Arena *arena, const Token *token, Term *term) {
    Text whole = {token->span.file->text.bytes + token->span.offset, token->span.length};
    char form = whole.bytes[0];
    size_t start = isalpha((unsigned char)form) ? 2 : 1;
    Text inside = {whole.bytes + start, whole.length - start - 1};
    if (form == '\'') {
        int32_t code = inside.length ? take_character(&inside, false) : -1;
        term->type = szl_plain_type(SZL_INT);
        term->integer = (uint64_t)code;
        return code < 0 || inside.length ? "single quotes hold exactly one character or escape" : NULL;
    }
    term->type = szl_plain_type(form == 'B' || form == 'X' ? SZL_BYTES : SZL_STRING);
    const char *fault = read_characters(arena, inside, form, whole.bytes[start - 1] == '`', &term->text);
    return form == 'T' && !fault ? read_time(arena, term->text, term) : fault;
}

Term *szl_parse_literal(Checker *checker, bool negative) {
    const Token *token = cursor_take(&checker->cursor);
    Term term = {.kind = TERM_LITERAL, .span = token->span};
    const char *fault = NULL;
    if (token->kind == TOKEN_STRING)
        fault = read_quoted(checker->arena, token, &term);
    else if (strpbrk(token->text, ".eE") && !strpbrk(token->text, "xX"))
        fault = read_float(checker->arena, token->text, negative, &term);
    else
        fault = read_integer(token->text, negative, &term);
    if (!fault) return szl_term(checker, term);
    szl_fault(checker, token->span, "%s", fault);
    return szl_faulty_term(checker, token->span);
}
