// Conversions and the operations that depend on their operands' type, for both engines. docs/river.md defines them.
// Those that return a bool fail by setting the context's reason.
#ifndef RUNTIME_SCALARS_H
#define RUNTIME_SCALARS_H

#include "runtime/containers.h"
#include "runtime/context.h"
#include "support/buffer.h"

// Of a bool, a time, a decimal or any integer type. Storing wraps.
Int128 integer_load(const Type *type, const void *value);
void integer_store(const Type *type, void *value, Int128 number);
// Whether an integer, time or decimal type can hold the number.
bool integer_fits(const Type *type, Int128 number);

// Reads a scalar, or a list or array of what it can read, spelt [a,b] with text elements bare or in double quotes.
// Spaces round anything but a whole text are ignored. An optional is absent if empty, or null in a list. Nothing is
// rounded to fit, bar a float's last digit. The reason quotes the text and says what was expected. Text results are
// views of `text` unless they hold escapes.
bool value_parse(Context *context, const Type *type, Text text, void *result);
// Appends any value but a closure: scalars bare, absent as nothing, and the rest as [1,2], {a:1,b:"x"} or {"k":1},
// inside which text is quoted and absent is null.
void value_print(const Type *type, const void *value, Buffer *out);
// The same, with times in the context's style.
void value_print_in(Context *context, const Type *type, const void *value, Buffer *out);
// `value as to`.
bool value_convert(Context *context, const Type *from, const void *value, const Type *to, void *result);

// `operation` is '+', '-' or '*', on the unscaled numbers; the result must fit `type`.
bool decimal_compute(Context *context, char operation, const Type *type, Int128 left, Int128 right, Int128 *result);

// These give shared results in the context's arena. `type` is the list's. They duplicate the items' bytes, so the
// caller first shares an argument whose items hold containers.
bool list_join(Context *context, const Type *type, List left, List right, List *result);
bool list_repeat(Context *context, const Type *type, const void *item, int64_t count, List *result);
// Stable, in the order of value_compare.
List list_sorted(Context *context, const Type *type, List list);
bool list_contains(const Type *type, List list, const void *item);
bool text_join(Context *context, const Text *parts, size_t count, Text *result);

// Clamps `start` and `length` to a sequence of `count` items, as `slice` does. Returns the length.
ALWAYS_INLINE size_t slice_clamp(size_t count, int64_t *start, int64_t length) {
    if (UNLIKELY((uint64_t)*start > count)) *start = *start < 0 ? 0 : (int64_t)count;
    size_t rest = count - (size_t)*start;
    if (UNLIKELY((uint64_t)length > rest)) return length < 0 ? 0 : rest;
    return (size_t)length;
}

ALWAYS_INLINE Text text_slice(Text text, int64_t start, int64_t length) {
    size_t kept = slice_clamp(text.length, &start, length);
    return (Text){start ? text.bytes + start : text.bytes, kept};
}

ALWAYS_INLINE List list_slice(List list, size_t item_size, int64_t start, int64_t length) {
    size_t kept = slice_clamp(list.count, &start, length);
    return (List){start ? (char *)list.items + (size_t)start * item_size : list.items, (uint32_t)kept, 0};
}

// Copies padded text, and may scribble on the 16 bytes from `out`. Returns the end of the copy.
ALWAYS_INLINE char *text_copy_padded(char *out, Text text) {
    if (text.length - 1 < 16) {
        char sixteen[16];
        __builtin_memcpy(sixteen, text.bytes, sizeof sixteen);
        __builtin_memcpy(out, sixteen, sizeof sixteen);
    } else if (text.length) {
        __builtin_memcpy(out, text.bytes, text.length);
    }
    return out + text.length;
}

#endif
