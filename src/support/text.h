// Text is a view of bytes that something else owns; it has no terminator. All zeros is the empty text.
//
// Text that reaches the runtime as a value is *padded*: TEXT_PADDING readable bytes follow it, so that a short text
// is copied, hashed and compared in one load. Arenas and buffers provide the padding; a C literal does not.
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_PADDING 64
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
// The two arguments of a "%.*s".
#define TEXT_ARGUMENTS(text) (int)(text).length, (text).length ? (text).bytes : ""

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

static inline Text text_of(const char *string) { return (Text){string, __builtin_strlen(string)}; }

static inline bool text_equal(Text left, Text right) {
    return left.length == right.length &&
           (left.length == 0 || __builtin_memcmp(left.bytes, right.bytes, left.length) == 0);
}

static inline bool text_is(Text text, const char *string) { return text_equal(text, text_of(string)); }

// Byte order; negative, zero or positive.
int text_compare(Text left, Text right);
// Ignores the case of ASCII letters.
bool text_equal_folded(Text left, Text right);

#endif
