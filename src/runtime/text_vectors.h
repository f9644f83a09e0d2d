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

// Whether each byte is from its `low` to `span` above that.
ALWAYS_INLINE bool sixteen_within(const char *bytes, const char *lows, const char *spans) {
    return !sixteen_any((Sixteen)(sixteen_load(bytes) - sixteen_load(lows) > sixteen_load(spans)));
}

// Copies a text as a field of CSV, and may scribble on 16 bytes more. Sets `*awkward` if it needed quotes.
ALWAYS_INLINE char *csv_copy(char *out, Text text, unsigned char separator, bool *awkward) {
    const Sixteen places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t done = 0; done < text.length; done += 16) {
        Sixteen bytes = sixteen_load(text.bytes + done);
        unsigned char left = text.length - done < 16 ? (unsigned char)(text.length - done) : 16;
        *awkward |= sixteen_any(
            (Sixteen)(((bytes == separator) | (bytes == '"') | (bytes == '\n') | (bytes == '\r')) & (places < left)));
        __builtin_memcpy(out + done, &bytes, sizeof bytes);
    }
    return out + text.length;
}

#endif
