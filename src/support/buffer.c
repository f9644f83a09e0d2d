#include "support/buffer.h"

#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t needed = buffer->length + extra + 1;
    size_t doubled = buffer->capacity < 128 ? 256 : buffer->capacity * 2;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity + TEXT_PADDING);
}

void buffer_append(Buffer *buffer, Text text) {
    if (text.length == 0) return;
    memcpy(buffer_reserve(buffer, text.length), text.bytes, text.length);
    buffer->length += text.length;
}

void buffer_append_byte(Buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(buffer_reserve(buffer, length), length + 1, format, arguments);
    buffer->length += length;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_string(Buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
