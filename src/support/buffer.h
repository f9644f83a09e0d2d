// A growing run of bytes on the heap, padded (see text.h) past its capacity. All zeros is empty.
#ifndef SUPPORT_BUFFER_H
#define SUPPORT_BUFFER_H

#include "support/text.h"

#include <stdarg.h>

typedef struct Buffer {
    char *bytes;
    size_t length, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

// Makes room for `extra` more bytes and returns where they go. The caller adds to `length` what it wrote.
ALWAYS_INLINE char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (UNLIKELY(extra >= buffer->capacity - buffer->length)) buffer_grow(buffer, extra);
    return buffer->bytes + buffer->length;
}

static inline Text buffer_text(const Buffer *buffer) { return (Text){buffer->bytes, buffer->length}; }

void buffer_append(Buffer *buffer, Text text);
void buffer_append_byte(Buffer *buffer, char byte);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
// The contents with a terminator after them, valid until the next change.
char *buffer_string(Buffer *buffer);
void buffer_free(Buffer *buffer);

#endif
