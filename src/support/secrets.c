#include "support/secrets.h"

#include "support/buffer.h"

#include <ctype.h>
#include <string.h>

typedef struct Search {
    Text text;
    bool lone_address; // A text that begins as an address is one to its end, spaces and all.
    void (*found)(void *data, Text secret);
    void *data;
} Search;

static Text between(const char *start, const char *end) { return (Text){start, (size_t)(end - start)}; }

static bool is_one_of(char byte, const char *set) { return byte && strchr(set, byte); }

static bool is_word_byte(char byte) { return isalnum((unsigned char)byte) || is_one_of(byte, "._-+"); }

static const char *word_end(const char *at, const char *end) {
    while (at < end && is_word_byte(*at)) at++;
    return at;
}

static const char *first_of(const char *at, const char *end, const char *set) {
    while (at < end && !is_one_of(*at, set)) at++;
    return at;
}

static const char *first_not_of(const char *at, const char *end, const char *set) {
    while (at < end && is_one_of(*at, set)) at++;
    return at;
}

static bool has_at(Text text, size_t offset, const char *part) {
    return text.length >= offset + strlen(part) &&
           text_equal_folded((Text){text.bytes + offset, strlen(part)}, text_of(part));
}

static bool gives_nothing_away(Text value) {
    const char *end = value.bytes + value.length;
    return value.length == 0 || (has_at(value, 0, "${") && first_of(value.bytes, end, "}") == end - 1);
}

bool setting_is_secret(Text name, Text value) {
    static const char *const signs[] = {"password", "passphrase", "secret", "token", "key.pem", ".config"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        for (size_t offset = 0; offset < name.length; offset++)
            if (has_at(name, offset, signs[i])) return !gives_nothing_away(value);
    return false;
}

// People paste passwords unescaped, so the login goes on to the last @ before the options.
size_t login_length(Text rest) {
    const char *end = rest.bytes + rest.length;
    size_t length = 0;
    for (const char *at = rest.bytes; at < end; at++) {
        if (*at == '@') length = (size_t)(at + 1 - rest.bytes);
        const char *after = *at == '?' ? word_end(at + 1, end) : end;
        if (after < end && *after == '=') break;
    }
    return length;
}

static void search_address(const Search *search, Text rest) {
    const char *end = rest.bytes + rest.length, *host = rest.bytes + login_length(rest);
    if (host > rest.bytes) {
        const char *colon = first_of(rest.bytes, host, ":");
        Text secret = between(colon < host ? colon + 1 : rest.bytes, host - 1);
        if (!gives_nothing_away(secret)) search->found(search->data, secret);
    }
    for (const char *option = first_of(host, end, "?"), *next; option < end; option = next) {
        next = first_of(option + 1, end, "&");
        const char *equals = first_of(option, next, "=");
        if (equals < next && setting_is_secret(between(option, equals), between(equals + 1, next)))
            search->found(search->data, between(equals + 1, next));
    }
}

// A quote is escaped by another or by a backslash, as the language may have it.
static const char *closing_quote(const char *at, const char *end, char quote) {
    for (; at < end && *at != '\n'; at++) {
        bool escapes = at + 1 < end && at[1] == quote && (*at == quote || (*at == '\\' && quote == '"'));
        if (*at == quote && !escapes) break;
        at += escapes;
    }
    return at;
}

// setting := name [quote] ("=" | ":" | ":=" | "=>") quote value quote
// Gives where the search goes on.
static const char *search_setting(const Search *search, Text name) {
    const char *end = search->text.bytes + search->text.length, *name_end = name.bytes + name.length;
    if (!has_at(name, 0, "properties.") && !has_at(name, 0, "sasl.") && !has_at(name, 0, "ssl.")) return name_end;
    const char *at = first_not_of(name_end + (name_end < end && is_one_of(*name_end, "'\"`")), end, " \t\r\n=:>");
    if (at == end || !is_one_of(*at, "'\"")) return name_end;
    Text value = between(at + 1, closing_quote(at + 1, end, *at));
    if (!setting_is_secret(name, value)) return name_end;
    search->found(search->data, value);
    return value.bytes + value.length;
}

static const char *address_end(const Search *search, const char *scheme) {
    const char *start = search->text.bytes, *end = start + search->text.length;
    if (scheme == start && search->lone_address) return end;
    if (scheme > start && is_one_of(scheme[-1], "'\"")) return closing_quote(scheme, end, scheme[-1]);
    return first_of(scheme, end, " \t\r\n");
}

static void search_text(const Search *search) {
    for (const char *at = search->text.bytes, *end = at + search->text.length; at < end;) {
        const char *after = word_end(at, end);
        if (after == at) {
            at++;
        } else if (has_at(between(after, end), 0, "://")) {
            at = address_end(search, at);
            search_address(search, between(after + strlen("://"), at));
        } else {
            at = search_setting(search, between(at, after));
        }
    }
}

typedef struct Copy {
    Buffer out;
    const char *copied;
} Copy;

static void copy_without(void *data, Text secret) {
    Copy *copy = data;
    buffer_append(&copy->out, between(copy->copied, secret.bytes));
    buffer_append(&copy->out, text_of(SECRET_MASK));
    copy->copied = secret.bytes + secret.length;
}

const char *redacted(Arena *arena, Text text) {
    if (text.length == 0) return "";
    Copy copy = {.copied = text.bytes};
    search_text(&(Search){text, true, copy_without, &copy});
    buffer_append(&copy.out, between(copy.copied, text.bytes + text.length));
    const char *result = arena_string(arena, buffer_text(&copy.out));
    buffer_free(&copy.out);
    return result;
}

static void overwrite(void *data, Text secret) {
    char *bytes = data;
    memset(bytes + (secret.bytes - bytes), '*', secret.length);
}

void mask_secrets(char *bytes, size_t length) {
    if (length) search_text(&(Search){{bytes, length}, false, overwrite, bytes});
}
