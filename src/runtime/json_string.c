#include "runtime/json_string.h"

#include <utf8proc.h>

static void write_escape(unsigned char byte, Buffer *out) {
    static const char letters[] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    if (byte < sizeof letters && letters[byte])
        buffer_append(out, (Text){(char[]){'\\', letters[byte]}, 2});
    else
        buffer_format(out, "\\u%04x", byte < 0x80 ? byte : 0xFFFDU);
}

// The bytes of the character at `at` if it may stand as it is; else zero.
static size_t plain_length(Text text, size_t at) {
    const unsigned char *bytes = (const unsigned char *)text.bytes + at;
    if (*bytes < 0x80) return *bytes >= ' ' && *bytes != '"' && *bytes != '\\';
    utf8proc_int32_t character;
    utf8proc_ssize_t length = utf8proc_iterate(bytes, (utf8proc_ssize_t)(text.length - at), &character);
    return length > 0 ? (size_t)length : 0;
}

bool json_string_write(Text text, Buffer *out) {
    bool faithful = true;
    buffer_append_byte(out, '"');
    for (size_t at = 0; at < text.length; at++) {
        size_t start = at, step = 0;
        while (at < text.length && (step = plain_length(text, at)) > 0) at += step;
        buffer_append(out, (Text){text.bytes + start, at - start});
        if (at == text.length) break;
        faithful &= (unsigned char)text.bytes[at] < 0x80;
        write_escape((unsigned char)text.bytes[at], out);
    }
    buffer_append_byte(out, '"');
    return faithful;
}
