// The pieces of value_print that conversions and messages also need.
#ifndef RUNTIME_SCALAR_TEXT_H
#define RUNTIME_SCALAR_TEXT_H

#include "runtime/context.h"

// Writes any scalar but text or bytes, scribbling on at most NUMBER_TEXT_MAX bytes. Returns the end of what it wrote.
char *scalar_write(char *out, const Type *type, const void *value);
// The text in quotes for a message, on one line, and cut short if it is long.
const char *text_excerpt(Arena *arena, Text text);
// Fails because the number spelt `shown` is beyond a numeric type.
bool context_fail_range(Context *context, const char *shown, const Type *type);

#endif
