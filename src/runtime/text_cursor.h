// Takes small pieces from the front of a text, for the readers of numbers, times and lists.
#ifndef RUNTIME_TEXT_CURSOR_H
#define RUNTIME_TEXT_CURSOR_H

#include "support/text.h"

// `count` is at most the length.
static inline Text take_bytes(Text *rest, size_t count) {
    Text taken = {rest->bytes, count};
    if (count) *rest = (Text){rest->bytes + count, rest->length - count};
    return taken;
}

static inline bool take_byte(Text *rest, char wanted) {
    if (rest->length == 0 || rest->bytes[0] != wanted) return false;
    take_bytes(rest, 1);
    return true;
}

// -1, 1, or 0 if there is no sign.
static inline int take_sign(Text *rest) { return take_byte(rest, '-') ? -1 : take_byte(rest, '+'); }

static inline Text take_digits(Text *rest) {
    size_t count = 0;
    while (count < rest->length && rest->bytes[count] >= '0' && rest->bytes[count] <= '9') count++;
    return take_bytes(rest, count);
}

static inline bool byte_is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

static inline void skip_spaces(Text *rest) {
    while (rest->length && byte_is_space(rest->bytes[0])) take_bytes(rest, 1);
}

static inline Text without_spaces(Text text) {
    skip_spaces(&text);
    while (text.length && byte_is_space(text.bytes[text.length - 1])) text.length--;
    return text;
}

#endif
