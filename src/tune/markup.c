#include "tune/markup.h"

#include <assert.h>
#include <string.h>

static void append_escaped(const char *text, Buffer *out) {
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            buffer_format(out, "&#%d;", 0x2400 + *text); // Its picture.
        else if (strchr("<>&\"'", *text))
            buffer_format(out, "&#%d;", *text);
        else
            buffer_append_byte(out, *text);
    }
}

void markup(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            buffer_append_byte(out, *format);
        } else if (*format == 's') {
            append_escaped(va_arg(arguments, const char *), out);
        } else {
            assert(format[0] == '.' && format[2] == 'f');
            buffer_format(out, "%.*f", format[1] - '0', va_arg(arguments, double));
            format += 2;
        }
    }
    va_end(arguments);
}
