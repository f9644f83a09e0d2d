// Sawzall's strings, which are valid UTF-8 without the character 0, and its ways to and from bytes.
#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"
#include "runtime/text_vectors.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, CHARACTER_BYTES_MAX = 4 };

// Whether every byte of a padded text is from 1 to 127.
ALWAYS_INLINE bool is_plain(Text text) {
    typedef signed char Signed __attribute__((vector_size(16)));
    Sixteen odd = {0};
    size_t at = 0;
    for (; at + 16 < text.length; at += 16) odd |= (Sixteen)((Signed)sixteen_load(text.bytes + at) <= 0);
    return !text.length || (!sixteen_any(odd) &&
                            !sixteen_any_of((Sixteen)((Signed)sixteen_load(text.bytes + at) <= 0), text.length - at));
}

// A surrogate or a number beyond Unicode, spelt as a character would be; else just the one byte.
static size_t measure_excess(Text rest) {
    uint8_t first = (uint8_t)rest.bytes[0];
    size_t length = first == 0xED ? 3 : first >= 0xF4 && first <= 0xF7 ? 4 : 1;
    for (size_t i = 1; i < length; i++)
        if (i == rest.length || (rest.bytes[i] & 0xC0) != 0x80) return 1;
    return length;
}

// What is no character is taken as the replacement character.
static int32_t take_code(Text *rest) {
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)rest->bytes, (utf8proc_ssize_t)rest->length, &code);
    take_bytes(rest, length > 0 ? (size_t)length : measure_excess(*rest));
    return length > 0 ? code : REPLACEMENT_CHARACTER;
}

static void write_code(ArenaWriter *writer, int64_t code) {
    bool valid = code > 0 && code <= INT32_MAX && utf8proc_codepoint_valid((int32_t)code);
    uint8_t *out = (uint8_t *)writer_reserve(writer, CHARACTER_BYTES_MAX);
    writer->length += (size_t)utf8proc_encode_char(valid ? (int32_t)code : REPLACEMENT_CHARACTER, out);
}

static void write_byte(ArenaWriter *writer, int byte) {
    *writer_reserve(writer, 1) = (char)byte;
    writer->length++;
}

static bool decode_characters(Context *context, Text bytes, bool latin, Text *result) {
    const char *zero = bytes.length ? memchr(bytes.bytes, 0, bytes.length) : NULL;
    if (zero) return context_fail_format(context, "byte %td is 0, which a string cannot hold", zero - bytes.bytes);
    ArenaWriter writer = {.arena = context->arena};
    while (bytes.length) write_code(&writer, latin ? (uint8_t)take_bytes(&bytes, 1).bytes[0] : take_code(&bytes));
    return writer_finish_text(&writer, context, result);
}

bool builtin_szl_string(Context *context, Text bytes, Text *result) {
    if (UNLIKELY(!is_plain(bytes))) return decode_characters(context, bytes, false, result);
    *result = bytes;
    return true;
}

static bool names(Text encoding, const char *name) { return text_equal_folded(encoding, text_of(name)); }

static bool refuse_encoding(Context *context, Text encoding) {
    return context_fail_format(context, "%s is no encoding for this conversion",
                               text_excerpt(context->arena, encoding));
}

static bool spell_hexadecimal(Context *context, Text bytes, bool as_literal, Text *result) {
    const char *digits = as_literal ? "0123456789ABCDEF" : "0123456789abcdef";
    ArenaWriter writer = {.arena = context->arena};
    if (as_literal) write_byte(&writer, 'X'), write_byte(&writer, '"');
    for (size_t i = 0; i < bytes.length; i++) {
        write_byte(&writer, digits[(uint8_t)bytes.bytes[i] / 16]);
        write_byte(&writer, digits[(uint8_t)bytes.bytes[i] % 16]);
    }
    if (as_literal) write_byte(&writer, '"');
    return writer_finish_text(&writer, context, result);
}

static bool spell_literal(Context *context, Text bytes, Text *result) {
    for (size_t i = 0; i < bytes.length; i++)
        if ((uint8_t)bytes.bytes[i] < ' ' || (uint8_t)bytes.bytes[i] > '~')
            return spell_hexadecimal(context, bytes, true, result);
    Text parts[] = {arena_text(context->arena, text_of("B")), {0}};
    return builtin_szl_format_text(context, text_of("%q"), bytes, &parts[1]) &&
           text_join(context, parts, COUNT_OF(parts), result);
}

bool builtin_szl_decode(Context *context, Text bytes, Text encoding, Text *result) {
    if (names(encoding, "UTF-8")) return builtin_szl_string(context, bytes, result);
    if (names(encoding, "latin-1")) return decode_characters(context, bytes, true, result);
    if (names(encoding, "hex")) return spell_hexadecimal(context, bytes, false, result);
    return names(encoding, "array-literal") ? spell_literal(context, bytes, result)
                                            : refuse_encoding(context, encoding);
}

// Negative if the text does not start with two hexadecimal digits.
static int take_pair(Text *rest) {
    int value = 0;
    for (int i = 0; i < 2; i++) {
        int digit = rest->length ? tolower((uint8_t)take_bytes(rest, 1).bytes[0]) : 0;
        if (!isxdigit(digit)) return -1;
        value = value * 16 + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return value;
}

bool builtin_szl_encode(Context *context, Text text, Text encoding, Text *result) {
    bool latin = names(encoding, "latin-1");
    *result = text;
    if (!latin && !names(encoding, "hex")) return names(encoding, "UTF-8") || refuse_encoding(context, encoding);
    ArenaWriter writer = {.arena = context->arena};
    for (Text rest = text; rest.length;) {
        int32_t byte = latin ? take_code(&rest) : take_pair(&rest);
        if (byte < 0 || byte > UINT8_MAX)
            return context_fail_format(context, "%s is not %s", text_excerpt(context->arena, text),
                                       latin ? "within Latin-1" : "pairs of hexadecimal digits");
        write_byte(&writer, byte);
    }
    *result = writer_finish(&writer);
    return true;
}

static bool spell_codes(Context *context, const int64_t *codes, size_t count, Text *result) {
    ArenaWriter writer = {.arena = context->arena};
    for (size_t i = 0; i < count; i++) {
        if (codes[i] == 0) return context_fail(context, "a string cannot hold the character 0");
        write_code(&writer, codes[i]);
    }
    return writer_finish_text(&writer, context, result);
}

bool builtin_szl_character(Context *context, int64_t code, Text *result) {
    return spell_codes(context, &code, 1, result);
}

bool builtin_szl_characters(Context *context, List codes, Text encoding, Text *result) {
    return names(encoding, "unicode") ? spell_codes(context, codes.items, codes.count, result)
                                      : refuse_encoding(context, encoding);
}

bool builtin_szl_code_points(Context *context, Text text, Text encoding, List *result) {
    if (!names(encoding, "unicode")) return refuse_encoding(context, encoding);
    int64_t *codes = arena_allocate(context->arena, text.length * sizeof *codes);
    *result = (List){.items = codes};
    while (text.length) codes[result->count++] = take_code(&text);
    return true;
}

bool builtin_szl_character_at(Context *context, Text text, int64_t index, int64_t *result) {
    Text character = {0};
    if (index >= 0) builtin_character_slice(context, text, index, 1, &character);
    if (character.length) return builtin_code_point(context, character, result);
    builtin_character_count(context, text, result);
    return context_fail_index(context, index, (size_t)*result);
}

bool builtin_szl_byte(Context *context, int64_t number, Text *result) {
    uint8_t low = (uint8_t)number;
    *result = (Text){arena_copy(context->arena, &low, 1), 1};
    return true;
}

bool builtin_szl_repeat(Context *context, Text text, int64_t count, Text *result) {
    *result = (Text){0};
    if (count <= 0 || text.length == 0) return true;
    if ((uint64_t)count > TEXT_BYTES_MAX / text.length) return context_fail(context, REASON_TOO_LARGE);
    char *bytes = arena_allocate(context->arena, (size_t)count * text.length);
    for (; count > 0; count--, result->length += text.length) memcpy(bytes + result->length, text.bytes, text.length);
    result->bytes = bytes;
    return true;
}

// As szl echoes them: signed, with commas between.
bool builtin_szl_byte_numbers(Context *context, Text bytes, Text *result) {
    ArenaWriter writer = {.arena = context->arena};
    for (size_t i = 0; i < bytes.length; i++) {
        if (i) write_byte(&writer, ','), write_byte(&writer, ' ');
        writer_advance(&writer, write_i64(writer_reserve(&writer, NUMBER_TEXT_MAX), (int8_t)bytes.bytes[i]));
    }
    return writer_finish_text(&writer, context, result);
}

static const char *base64_digits(bool web_safe) {
    return web_safe ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                    : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
}

bool builtin_szl_to_base64(Context *context, Text bytes, bool web_safe, Text *result) {
    const char *digits = base64_digits(web_safe);
    ArenaWriter writer = {.arena = context->arena};
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        bits = bits << 8 | (uint8_t)bytes.bytes[i];
        for (count += 8; count >= 6; count -= 6) write_byte(&writer, digits[bits >> (count - 6) & 63]);
    }
    if (count) write_byte(&writer, digits[bits << (6 - count) & 63]);
    while (!web_safe && writer.length % 4) write_byte(&writer, '=');
    return writer_finish_text(&writer, context, result);
}

// Spaces may stand anywhere. The padding may be left out, but if it is there it must be right.
bool builtin_szl_from_base64(Context *context, Text text, bool web_safe, Text *result) {
    const char *digits = base64_digits(web_safe);
    ArenaWriter writer = {.arena = context->arena};
    uint32_t bits = 0, count = 0, padding = 0;
    bool sound = true;
    for (size_t i = 0; i < text.length && sound; i++) {
        const char *digit = padding ? NULL : memchr(digits, text.bytes[i], 64);
        padding += text.bytes[i] == '=';
        sound = digit || text.bytes[i] == '=' || byte_is_space(text.bytes[i]);
        if (!digit) continue;
        bits = bits << 6 | (uint32_t)(digit - digits);
        for (count += 6; count >= 8; count -= 8) write_byte(&writer, (int)(bits >> (count - 8) & 255));
    }
    *result = writer_finish(&writer);
    if (sound && count < 6 && (padding == 0 || padding == count / 2)) return true;
    return context_fail_format(context, "%s is not base64", text_excerpt(context->arena, text));
}

static Text take_until(Text *rest, char end) {
    const char *found = rest->length ? memchr(rest->bytes, end, rest->length) : NULL;
    return take_bytes(rest, found ? (size_t)(found - rest->bytes) : rest->length);
}

// Leaves `rest` at the comma after the field, if there is one. What follows a closing quote is dropped.
static Text take_field(Arena *arena, Text *rest) {
    skip_spaces(rest);
    if (!take_byte(rest, '"')) return without_spaces(take_until(rest, ','));
    ArenaWriter writer = {.arena = arena};
    for (writer_append(&writer, take_until(rest, '"')); take_byte(rest, '"');) {
        if (!take_byte(rest, '"')) break; // Only a doubled quote stands for one.

        write_byte(&writer, '"');
        writer_append(&writer, take_until(rest, '"'));
    }
    take_until(rest, ',');
    return writer_finish(&writer);
}

bool builtin_szl_split_csv_line(Context *context, Text line, List *result) {
    size_t commas = 0;
    for (size_t i = 0; i < line.length; i++) commas += line.bytes[i] == ',';
    Text *fields = arena_allocate(context->arena, (commas + 1) * sizeof *fields);
    *result = (List){.items = fields};
    for (bool more = line.length > 0; more; more = take_byte(&line, ','))
        fields[result->count++] = take_field(context->arena, &line);
    return true;
}

bool builtin_szl_split_csv(Context *context, Text lines, List columns, List *result) {
    uint64_t count = 1;
    for (size_t i = 0; i < lines.length; i++) count += lines.bytes[i] == '\n';
    if (count * columns.count > CONTAINER_ITEMS_MAX) return context_fail(context, REASON_TOO_LARGE);
    Text *chosen = arena_allocate(context->arena, count * columns.count * sizeof *chosen);
    *result = (List){.items = chosen};
    for (List fields; lines.length; take_byte(&lines, '\n')) {
        builtin_szl_split_csv_line(context, take_until(&lines, '\n'), &fields);
        for (uint32_t i = 0; i < columns.count; i++) {
            int64_t column = ((const int64_t *)columns.items)[i];
            if (column < 1)
                return context_fail_format(context, "fields are numbered from 1, so there is no field %" PRId64,
                                           column);
            chosen[result->count++] = column <= fields.count ? ((const Text *)fields.items)[column - 1] : (Text){0};
        }
    }
    return true;
}
