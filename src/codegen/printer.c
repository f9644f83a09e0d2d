#include "codegen/printer.h"

#include <ctype.h>
#include <string.h>

static void print_line(Printer *printer, Text line) {
    if (line.length) {
        printer->depth -= line.bytes[0] == '}';
        buffer_format(&printer->text, "%*s%.*s", 4 * printer->depth, "", TEXT_ARGUMENTS(line));
        printer->depth += line.bytes[line.length - 1] == '{';
    }
    buffer_append_byte(&printer->text, '\n');
}

void print(Printer *printer, const char *format, ...) {
    Buffer lines = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&lines, format, arguments);
    va_end(arguments);
    for (const char *line = buffer_string(&lines);; line++) {
        size_t length = strcspn(line, "\n");
        print_line(printer, (Text){line, length});
        line += length;
        if (!*line) break;
    }
    buffer_free(&lines);
}

const char *c_string(Arena *arena, Text text) {
    char *literal = arena_allocate(arena, 4 * text.length + 3), *out = literal;
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte && byte < 128 && (isalnum(byte) || strchr(" !#%&'()*+,-./:;<=>[]^_|~", byte))) {
            *out++ = (char)byte;
            continue;
        }
        *out++ = '\\';
        for (int shift = 6; shift >= 0; shift -= 3) *out++ = (char)('0' + (byte >> shift & 7));
    }
    memcpy(out, "\"", 2);
    return literal;
}
