#include "runtime/json_string.h"

#include "runtime/text_vectors.h"

#include <string.h>
#include <utf8proc.h>

// Of four hexadecimal digits; otherwise -1.
static int32_t code_unit(const char *digits) {
    int32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        int letter = digits[i] | 0x20;
        if (digits[i] >= '0' && digits[i] <= '9')
            unit = unit * 16 + digits[i] - '0';
        else if (letter >= 'a' && letter <= 'f')
            unit = unit * 16 + letter - 'a' + 10;
        else
            return -1;
    }
    return unit;
}

// What a backslash and this letter stand for, or zero.
static char escaped_byte(char letter) {
    static const char bytes[] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    if ((unsigned char)letter >= sizeof bytes) return 0;
    return bytes[(unsigned char)letter];
}

bool json_unescape(Context *context, Text *text) {
    char *bytes = arena_allocate(context->arena, text->length), *out = bytes;
    for (const char *at = text->bytes, *end = at + text->length; at < end;) {
        if (*at != '\\' || at[1] != 'u') {
            *out++ = (char)(*at == '\\' ? escaped_byte(at[1]) : *at);
            at += *at == '\\' ? 2 : 1;
            continue;
        }
        int32_t character = code_unit(at + 2);
        at += 6;
        if (character >> 10 == 0xD800 >> 10 && at[0] == '\\' && at[1] == 'u' &&
            code_unit(at + 2) >> 10 == 0xDC00 >> 10) {
            character = 0x10000 + ((character & 0x3FF) << 10 | (code_unit(at + 2) & 0x3FF));
            at += 6;
        }
        if (!utf8proc_codepoint_valid(character))
            return context_fail_format(context, "\\u%04x is half of a surrogate pair", (unsigned)character);
        out += utf8proc_encode_char(character, (uint8_t *)out);
    }
    *text = (Text){bytes, (size_t)(out - bytes)};
    return true;
}

ALWAYS_INLINE bool continues(unsigned char byte) { return (byte & 0xC0) == 0x80; }

// Of the character beyond ASCII that begins here, if it is well-formed and has at most `room` bytes; else zero.
ALWAYS_INLINE size_t wide_length(const char *at, size_t room) {
    const unsigned char *bytes = (const unsigned char *)at;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC2 || length > room || !continues(bytes[1])) return 0;
    if (length == 2) return length;
    // The first two bytes rule out overlong forms, surrogates and what lies beyond Unicode.
    unsigned head = (unsigned)bytes[0] << 8 | bytes[1];
    if (head < 0xE0A0 || (head >= 0xEDA0 && head < 0xEE00) || (head >= 0xF000 && head < 0xF090) || head >= 0xF490)
        return 0;
    return continues(bytes[2]) && (length == 3 || continues(bytes[3])) ? length : 0;
}

// Of the escape, or the character beyond ASCII, that begins here; zero if it is neither.
static size_t character_length(const char *at) {
    if (*at != '\\') return wide_length(at, 4);
    return escaped_byte(at[1]) ? 2 : at[1] == 'u' && code_unit(at + 2) >= 0 ? 6 : 0;
}

const char *json_string_end(const char *at, bool *escaped) {
    for (;;) {
        uint32_t stops = sixteen_bits(sixteen_json_stops(sixteen_load(at)));
        at += stops ? __builtin_ctz(stops) : 16;
        if (!stops) continue;
        if (*at == '"') return at;
        *escaped |= *at == '\\';
        do {
            size_t length = character_length(at);
            if (length == 0) return at;
            at += length;
        } while ((unsigned char)*at >= 0x80);
    }
}

static char *write_escape(char *out, unsigned char byte) {
    static const char letters[] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    *out++ = '\\';
    if (byte < sizeof letters && letters[byte]) {
        *out = letters[byte];
        return out + 1;
    }
    unsigned unit = byte < 0x80 ? byte : 0xFFFDU;
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) *out++ = "0123456789abcdef"[unit >> shift & 15];
    return out;
}

// The text need not be padded.
static char *write_string(char *out, Text text, bool *faithful) {
    *out++ = '"';
    for (size_t at = 0; at < text.length;) {
        unsigned char byte = (unsigned char)text.bytes[at];
        size_t length =
            byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\' : wide_length(text.bytes + at, text.length - at);
        if (length == 0) {
            *faithful &= byte < 0x80;
            out = write_escape(out, byte);
            at++;
        }
        for (; length; length--) *out++ = text.bytes[at++];
    }
    *out = '"';
    return out + 1;
}

char *json_quote(char *out, Text text) { return write_string(out, text, &(bool){true}); }

bool json_string_write(Text text, Buffer *out) {
    bool faithful = true;
    char *start = buffer_reserve(out, 6 * text.length + 2);
    out->length += (size_t)(write_string(start, text, &faithful) - start);
    return faithful;
}
