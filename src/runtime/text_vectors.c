#include "runtime/text_vectors.h"

char *csv_quote(char *out, Text text) {
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        out[0] = out[1] = text.bytes[i];
        out += 1 + (text.bytes[i] == '"');
    }
    *out = '"';
    return out + 1;
}
