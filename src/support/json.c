#include "support/json.h"

json_t *json_any_string(const char *string) {
    json_t *value = json_string(string);
    if (value) return value;
    Buffer plain = {0};
    for (const char *byte = string; *byte; byte++) buffer_append_byte(&plain, (char)(*byte & 0x80 ? '?' : *byte));
    value = json_string(buffer_string(&plain));
    buffer_free(&plain);
    return value;
}

static int append(const char *bytes, size_t length, void *out) {
    buffer_append(out, (Text){bytes, length});
    return 0;
}

void json_print_and_release(json_t *document, Buffer *out) {
    json_dump_callback(document, append, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    buffer_append_byte(out, '\n');
    json_decref(document);
}
