// The built-in functions that work character by character. Text need not be valid UTF-8: a byte that starts no
// character counts as one by itself, and passes through unchanged.
#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/byte_lanes.h"
#include "runtime/text_cursor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utf8proc.h>

enum { CHARACTER_BYTES_MAX = 4, ASCII_LIMIT = 0x80, SHARP_S = 0xDF };

bool text_join(Context *context, const Text *parts, size_t count, Text *result) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) length += parts[i].length;
    if (UNLIKELY(length > TEXT_BYTES_MAX)) return context_fail(context, REASON_TOO_LARGE);
    // What the copies scribble on is the arena's free room or its padding.
    char *bytes = arena_allocate(context->arena, length), *out = bytes;
    for (size_t i = 0; i < count; i++) out = text_copy_padded(out, parts[i]);
    *result = (Text){bytes, length};
    return true;
}

// Of text that is not empty. A stray byte is given as its negative.
ALWAYS_INLINE int32_t take_character(Text *rest) {
    int32_t character = (uint8_t)rest->bytes[0], decoded;
    utf8proc_ssize_t length = 1;
    if (character >= ASCII_LIMIT) {
        length = utf8proc_iterate((const uint8_t *)rest->bytes, (utf8proc_ssize_t)rest->length, &decoded);
        character = length > 0 ? decoded : -character;
    }
    take_bytes(rest, length > 0 ? (size_t)length : 1);
    return character;
}

ALWAYS_INLINE char *write_in_case(char *out, int32_t character, bool upper) {
    if (character < ASCII_LIMIT) {
        bool changes = (uint32_t)(character - (upper ? 'a' : 'A')) < 26;
        *out = (char)(character < 0 ? -character : character ^ changes << 5);
        return out + 1;
    }
    // utf8proc gives the sharp s a capital, which Unicode's simple mapping does not.
    if (character != SHARP_S) character = upper ? utf8proc_toupper(character) : utf8proc_tolower(character);
    return out + utf8proc_encode_char(character, (uint8_t *)out);
}

ALWAYS_INLINE Text change_case(Arena *arena, Text rest, bool upper) {
    ArenaWriter writer = {.arena = arena};
    // At worst, characters of two bytes become ones of three.
    char *out = writer_reserve(&writer, rest.length + rest.length / 2 + CHARACTER_BYTES_MAX);
    while (rest.length) out = write_in_case(out, take_character(&rest), upper);
    writer_advance(&writer, out);
    return writer_finish(&writer);
}

bool builtin_lower(Context *context, Text text, Text *result) {
    *result = change_case(context->arena, text, false);
    return true;
}

bool builtin_upper(Context *context, Text text, Text *result) {
    *result = change_case(context->arena, text, true);
    return true;
}

typedef struct CharacterSet {
    Text members;
    uint64_t ascii[2]; // A bit for each.
} CharacterSet;

ALWAYS_INLINE CharacterSet character_set(Text members) {
    CharacterSet set = {.members = members};
    for (size_t i = 0; i < members.length; i++) {
        uint8_t byte = (uint8_t)members.bytes[i];
        if (byte < ASCII_LIMIT) set.ascii[byte / 64] |= (uint64_t)1 << byte % 64;
    }
    return set;
}

ALWAYS_INLINE bool set_has(const CharacterSet *set, int32_t character) {
    if ((uint32_t)character < ASCII_LIMIT) return set->ascii[character / 64] >> character % 64 & 1;
    for (Text rest = set->members; rest.length;)
        if (take_character(&rest) == character) return true;
    return false;
}

bool builtin_trim_start(Context *context, Text text, Text members, Text *result) {
    (void)context;
    CharacterSet set = character_set(members);
    for (Text rest = text; rest.length && set_has(&set, take_character(&rest));) text = rest;
    *result = text;
    return true;
}

// Of text that is not empty.
static int32_t take_last_character(Text *rest) {
    for (size_t length = 1; length <= CHARACTER_BYTES_MAX && length <= rest->length; length++) {
        Text tail = {rest->bytes + rest->length - length, length};
        int32_t character = take_character(&tail);
        if (character < 0 || tail.length) continue;
        rest->length -= length;
        return character;
    }
    return -(uint8_t)rest->bytes[--rest->length];
}

bool builtin_trim_end(Context *context, Text text, Text members, Text *result) {
    (void)context;
    CharacterSet set = character_set(members);
    for (Text rest = text; rest.length && set_has(&set, take_last_character(&rest));) text = rest;
    *result = text;
    return true;
}

ALWAYS_INLINE void add_piece(ArenaWriter *pieces, Text text, size_t start, size_t end, bool keep_empty) {
    *(Text *)(void *)writer_reserve(pieces, sizeof(Text)) =
        (Text){start ? text.bytes + start : text.bytes, end - start};
    pieces->length += keep_empty || end > start ? sizeof(Text) : 0;
}

// These two add every piece but the last, and return where that starts.
ALWAYS_INLINE size_t cut_at_byte(ArenaWriter *pieces, Text text, char separator, bool keep_empty) {
    size_t start = 0;
    for (size_t base = 0; base < text.length; base += sizeof(uint64_t)) {
        uint64_t hits = zero_lanes(load_word(text.bytes + base) ^ byte_in_each_lane(separator));
        for (; hits && base + first_lane(hits) < text.length; hits &= hits - 1) {
            add_piece(pieces, text, start, base + first_lane(hits), keep_empty);
            start = base + first_lane(hits) + 1;
        }
    }
    return start;
}

ALWAYS_INLINE size_t cut_at_set(ArenaWriter *pieces, Text text, Text members, bool keep_empty) {
    CharacterSet set = character_set(members);
    size_t start = 0;
    for (Text rest = text; rest.length;) {
        size_t end = text.length - rest.length;
        if (!set_has(&set, take_character(&rest))) continue;
        add_piece(pieces, text, start, end, keep_empty);
        start = text.length - rest.length;
    }
    return start;
}

bool builtin_tokenize(Context *context, Text text, Text members, bool keep_empty, List *result) {
    ArenaWriter pieces = {.arena = context->arena};
    size_t start = members.length == 1 && (uint8_t)members.bytes[0] < ASCII_LIMIT
                       ? cut_at_byte(&pieces, text, members.bytes[0], keep_empty)
                       : cut_at_set(&pieces, text, members, keep_empty);
    add_piece(&pieces, text, start, text.length, keep_empty);
    *result = (List){(void *)writer_finish(&pieces).bytes, (uint32_t)(pieces.length / sizeof(Text)), 0};
    return true;
}

bool builtin_split_text(Context *context, Text text, Text separator, List *result) {
    if (separator.length == 1) return builtin_tokenize(context, text, separator, true, result);
    ArenaWriter pieces = {.arena = context->arena};
    size_t start = 0;
    if (separator.length == 0) {
        for (Text rest = text; rest.length && (take_character(&rest), rest.length); start = text.length - rest.length)
            add_piece(&pieces, text, start, text.length - rest.length, true);
    } else {
        for (int64_t end; builtin_find(context, text, separator, (int64_t)start, &end) && end >= 0;) {
            add_piece(&pieces, text, start, (size_t)end, true);
            start = (size_t)end + separator.length;
        }
    }
    add_piece(&pieces, text, start, text.length, true);
    *result = (List){(void *)writer_finish(&pieces).bytes, (uint32_t)(pieces.length / sizeof(Text)), 0};
    return true;
}

bool builtin_join_texts(Context *context, List texts, Text separator, Text *result) {
    ArenaWriter writer = {.arena = context->arena};
    for (uint32_t i = 0; i < texts.count && writer.length <= TEXT_BYTES_MAX; i++) {
        if (i) writer_append(&writer, separator);
        writer_append(&writer, ((const Text *)texts.items)[i]);
    }
    return writer_finish_text(&writer, context, result);
}

// Takes up to `count` characters, and says how many there were.
static int64_t skip_characters(Text *rest, int64_t count) {
    int64_t taken = 0;
    while (taken < count && rest->length) {
        size_t run = rest->length < sizeof(uint64_t) ? rest->length : sizeof(uint64_t);
        if ((uint64_t)(count - taken) < run) run = (size_t)(count - taken);
        bool plain = !(short_text_word((Text){rest->bytes, run}) & byte_in_each_lane((char)ASCII_LIMIT));
        if (plain)
            take_bytes(rest, run);
        else
            take_character(rest);
        taken += plain ? (int64_t)run : 1;
    }
    return taken;
}

bool builtin_character_count(Context *context, Text text, int64_t *result) {
    (void)context;
    *result = skip_characters(&text, INT64_MAX);
    return true;
}

bool builtin_character_slice(Context *context, Text text, int64_t start, int64_t count, Text *result) {
    (void)context;
    skip_characters(&text, start);
    Text rest = text;
    if (count < (int64_t)text.length) {
        skip_characters(&rest, count);
        text.length -= rest.length;
    }
    *result = text;
    return true;
}

bool builtin_code_point(Context *context, Text text, int64_t *result) {
    (void)context;
    *result = text.length ? abs(take_character(&text)) : 0;
    return true;
}

bool builtin_code_point_text(Context *context, int64_t code, Text *result) {
    if (code < 0 || code > INT32_MAX || !utf8proc_codepoint_valid((int32_t)code))
        return context_fail_format(context, "%" PRId64 " is no character's code", code);
    char *bytes = arena_allocate(context->arena, CHARACTER_BYTES_MAX);
    *result = (Text){bytes, (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)bytes)};
    return true;
}

// After a mismatch only the latest % need take one more character, so the cost is at most the product of the lengths.
bool builtin_like(Context *context, Text text, Text pattern, Text escape, bool *result) {
    int32_t marker = escape.length ? take_character(&escape) : INT32_MAX;
    if (escape.length) return context_fail(context, "the escape of LIKE is more than one character");
    Text retry_text = {0}, retry_pattern = {0};
    while (pattern.length || text.length) {
        int32_t wanted = pattern.length ? take_character(&pattern) : INT32_MIN;
        bool escaped = wanted == marker;
        if (escaped && !pattern.length) return context_fail(context, "the pattern of LIKE ends with its escape");
        if (escaped) wanted = take_character(&pattern);
        if (wanted == '%' && !escaped) {
            if (!pattern.length) break;
            retry_text = text, retry_pattern = pattern;
        } else if (!text.length || (take_character(&text) != wanted && (wanted != '_' || escaped))) {
            if (!retry_text.length) {
                *result = false;
                return true;
            }
            take_character(&retry_text);
            text = retry_text, pattern = retry_pattern;
        }
    }
    return *result = true;
}
