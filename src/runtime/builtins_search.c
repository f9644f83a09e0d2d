// The built-in functions that look for one text in another. Most texts are short, so the search needs no set-up: it
// tests sixteen positions at once for the part's first and last bytes, which padding lets it do up to the very end.
#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/text_vectors.h"

#include <string.h>

// Past this many positions, memmem repays its set-up, and bounds the worst case.
enum { NEAR_POSITIONS = 256 };

#define NOT_FOUND SIZE_MAX

ALWAYS_INLINE bool middle_matches(const char *candidate, Text part) {
    if (part.length <= 2) return true;
    return padded_text_equal((Text){candidate + 1, part.length - 2}, (Text){part.bytes + 1, part.length - 2});
}

// The part is not empty, and `from` is at most the text's length.
ALWAYS_INLINE size_t search(Text text, Text part, size_t from) {
    if (part.length > text.length - from) return NOT_FOUND;
    size_t end = text.length - part.length + 1, base = from;
    unsigned char first = (unsigned char)part.bytes[0], last = (unsigned char)part.bytes[part.length - 1];
    for (; base < end && base - from < NEAR_POSITIONS; base += sizeof(Sixteen)) {
        const char *bytes = text.bytes + base;
        uint32_t hits =
            sixteen_bits((Sixteen)((sixteen_load(bytes) == first) & (sixteen_load(bytes + part.length - 1) == last)));
        for (; hits; hits &= hits - 1) {
            size_t position = base + (size_t)__builtin_ctz(hits);
            if (position >= end) return NOT_FOUND;
            if (middle_matches(text.bytes + position, part)) return position;
        }
    }
    if (base >= end) return NOT_FOUND;
    const char *found = memmem(text.bytes + base, text.length - base, part.bytes, part.length);
    return found ? (size_t)(found - text.bytes) : NOT_FOUND;
}

bool builtin_find(Context *context, Text text, Text part, int64_t from, int64_t *result) {
    (void)context;
    size_t start = from < 0 ? 0 : (size_t)from;
    size_t position = start > text.length ? NOT_FOUND : part.length ? search(text, part, start) : start;
    *result = position == NOT_FOUND ? -1 : (int64_t)position;
    return true;
}

bool builtin_find_last(Context *context, Text text, Text part, int64_t until, int64_t *result) {
    (void)context;
    int64_t position = (int64_t)text.length - (int64_t)part.length;
    if (until < position) position = until;
    while (position >= 0 && !padded_text_equal(text_slice(text, position, (int64_t)part.length), part)) position--;
    *result = position < 0 ? -1 : position;
    return true;
}

bool builtin_replace(Context *context, Text text, Text old, Text replacement, bool all, Text *result) {
    size_t position = old.length ? search(text, old, 0) : NOT_FOUND, copied = 0;
    if (position == NOT_FOUND) {
        *result = text;
        return true;
    }
    ArenaWriter writer = {.arena = context->arena};
    do {
        Text before = {text.bytes + copied, position - copied};
        char *out = writer_reserve(&writer, before.length + replacement.length);
        writer_advance(&writer, text_copy_padded(text_copy_padded(out, before), replacement));
        copied = position + old.length;
        position = all ? search(text, old, copied) : NOT_FOUND;
    } while (position != NOT_FOUND && writer.length <= TEXT_BYTES_MAX);
    writer_append(&writer, (Text){text.bytes + copied, text.length - copied});
    return writer_finish_text(&writer, context, result);
}
