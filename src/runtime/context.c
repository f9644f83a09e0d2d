#include "runtime/context.h"

#include "runtime/builtins.h"
#include "runtime/zone.h"

#include <inttypes.h>

void context_free(Context *context) {
    regex_cache_free(context->regexes);
    context->regexes = NULL;
    zones_free(context->zones);
    context->zones = NULL;
    buffer_free(&context->scratch);
}

bool context_fail_format(Context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context->reason = arena_format_list(context->arena, format, arguments);
    va_end(arguments);
    return false;
}

bool context_fail_index(Context *context, int64_t index, size_t length) {
    return context_fail_format(context, "index %" PRId64 " is out of range for a length of %zu", index, length);
}

bool context_fail_text(Context *context, Text message) {
    return context_fail(context, arena_string(context->arena, message));
}
