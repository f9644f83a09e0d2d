#include "runtime/attendant.h"

#include "support/buffer.h"

void attendant_warn(const Attendant *attendant, const char *format, ...) {
    if (!attendant) return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    attendant->warn(attendant->data, buffer_string(&text));
    buffer_free(&text);
}
