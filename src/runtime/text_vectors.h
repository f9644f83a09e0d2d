// Tests on padded text, sixteen bytes at a time, for generated code.
#ifndef RUNTIME_TEXT_VECTORS_H
#define RUNTIME_TEXT_VECTORS_H

#include "support/text.h"

typedef unsigned char Sixteen __attribute__((vector_size(16)));

ALWAYS_INLINE Sixteen sixteen_load(const char *bytes) {
    Sixteen loaded;
    __builtin_memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

// Of the result of a comparison.
ALWAYS_INLINE bool sixteen_any(Sixteen flags) {
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(16)));
    return __builtin_ia32_pmovmskb128((Plain)flags) != 0;
#else
    uint64_t halves[2];
    __builtin_memcpy(halves, &flags, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

// Likewise: a bit for each byte.
ALWAYS_INLINE uint32_t sixteen_bits(Sixteen flags) {
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(16)));
    return (uint32_t)__builtin_ia32_pmovmskb128((Plain)flags);
#else
    // The multiplication gathers a different bit of each byte in the top one.
    uint64_t halves[2];
    __builtin_memcpy(halves, &flags, sizeof halves);
    for (int i = 0; i < 2; i++) halves[i] = (halves[i] & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return (uint32_t)(halves[0] | halves[1] << 8);
#endif
}

// Those bytes that cannot simply stand in a JSON string: quotes, backslashes, controls, and all beyond ASCII.
ALWAYS_INLINE Sixteen sixteen_json_stops(Sixteen bytes) {
    typedef signed char Signed __attribute__((vector_size(16)));
    return (Sixteen)((Signed)bytes < ' ') | (Sixteen)((bytes == '"') | (bytes == '\\'));
}

// Whether each byte is from its `low` to `span` above that.
ALWAYS_INLINE bool sixteen_within(const char *bytes, const char *lows, const char *spans) {
    return !sixteen_any((Sixteen)(sixteen_load(bytes) - sixteen_load(lows) > sixteen_load(spans)));
}

// These write a text in quotes, in at most twice and six times its length, and two bytes more.
char *csv_quote(char *out, Text text);
char *json_quote(char *out, Text text);

// Of sixteen flags, whether any of the first `count` is set.
ALWAYS_INLINE bool sixteen_any_of(Sixteen flags, size_t count) {
    return (size_t)__builtin_ctz(sixteen_bits(flags) | 1U << 16) < (count < 16 ? count : 16);
}

// Writes a text as a field of CSV, quoted if it must be. These two may scribble on 16 bytes more.
ALWAYS_INLINE char *write_csv_text(char *out, Text text, unsigned char separator, bool quoted_if_empty) {
    if (UNLIKELY(quoted_if_empty && !text.length)) return csv_quote(out, text);
    for (size_t done = 0; done < text.length; done += 16) {
        Sixteen bytes = sixteen_load(text.bytes + done);
        Sixteen marks = (Sixteen)((bytes == separator) | (bytes == '"') | (bytes == '\n') | (bytes == '\r'));
        if (UNLIKELY(sixteen_any_of(marks, text.length - done))) return csv_quote(out, text);
        __builtin_memcpy(out + done, &bytes, sizeof bytes);
    }
    return out + text.length;
}

ALWAYS_INLINE char *write_json_text(char *out, Text text) {
    for (size_t done = 0; done < text.length; done += 16) {
        Sixteen bytes = sixteen_load(text.bytes + done);
        if (UNLIKELY(sixteen_any_of(sixteen_json_stops(bytes), text.length - done))) return json_quote(out, text);
        __builtin_memcpy(out + 1 + done, &bytes, sizeof bytes);
    }
    out[0] = out[1 + text.length] = '"';
    return out + text.length + 2;
}

// The places of one byte in a text, found 64 at a time so that a short text needs no loop. Start with {text, byte}.
typedef struct ByteSearch {
    Text text;
    unsigned char byte;
    size_t reached; // The end of what has been looked through.
    uint64_t found; // A bit for each of the 64 bytes before that, of the places that have not been given yet.
} ByteSearch;

// The next place, or the text's length once there is none.
ALWAYS_INLINE size_t byte_search_next(ByteSearch *search) {
    for (size_t length = search->text.length; !search->found; search->reached += 64) {
        if (search->reached >= length) return length;
        size_t rest = length - search->reached;
#pragma GCC unroll 4
        for (size_t offset = 0; offset < 64; offset += 16) {
            // Only the bytes just after a text are sure to be its own.
            Sixteen bytes = sixteen_load(search->text.bytes + search->reached + (offset < rest ? offset : 0));
            search->found |= (uint64_t)sixteen_bits((Sixteen)(bytes == search->byte)) << offset;
        }
        search->found &= UINT64_MAX >> (rest < 64 ? 64 - rest : 0);
    }
    size_t place = search->reached - 64 + (size_t)__builtin_ctzll(search->found);
    search->found &= search->found - 1;
    return place;
}

// The text from `start` up to the next such byte, or to its end.
ALWAYS_INLINE Text text_piece_at(Text text, size_t start, unsigned char separator) {
    size_t end = start;
    for (; end < text.length; end += 16) {
        uint32_t found = sixteen_bits((Sixteen)(sixteen_load(text.bytes + end) == separator));
        if (!found) continue;
        end += (size_t)__builtin_ctz(found);
        break;
    }
    return (Text){text.bytes + start, (end < text.length ? end : text.length) - start};
}

#endif
