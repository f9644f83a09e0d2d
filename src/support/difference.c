#include "support/difference.h"

#include <ctype.h>
#include <string.h>

enum { LINES_MAX = 5, LINE_BYTES_MAX = 130 };

static Text take_line(Text *rest) {
    const char *end = memchr(rest->bytes, '\n', rest->length);
    Text line = {rest->bytes, end ? (size_t)(end - rest->bytes) + 1 : rest->length};
    *rest = (Text){rest->bytes + line.length, rest->length - line.length};
    return line;
}

static bool has_line(Text text, Text line) {
    while (text.length)
        if (text_equal(take_line(&text), line)) return true;
    return false;
}

static void show_line(char sign, Text line, Buffer *out) {
    while (line.length && isspace((unsigned char)line.bytes[0])) line = (Text){line.bytes + 1, line.length - 1};
    while (line.length && isspace((unsigned char)line.bytes[line.length - 1])) line.length--;
    buffer_format(out, "\n    %c ", sign);
    for (size_t i = 0; i < line.length && i < LINE_BYTES_MAX; i++)
        buffer_append_byte(out, iscntrl((unsigned char)line.bytes[i]) ? '?' : line.bytes[i]);
    if (line.length > LINE_BYTES_MAX) buffer_append(out, text_of("..."));
}

// The first line differs, even if it has only moved. Looking on only so far keeps this linear.
static void show_own_lines(char sign, Text text, Text other, Buffer *out) {
    enum { LINES_SEARCHED_MAX = 500 };
    for (unsigned searched = 0, shown = 0; text.length && searched < LINES_SEARCHED_MAX && shown < LINES_MAX;
         searched++) {
        Text line = take_line(&text);
        if (searched && has_line(other, line)) continue;
        show_line(sign, line, out);
        shown++;
    }
}

static bool begins_line(Text text, size_t offset) { return offset == 0 || text.bytes[offset - 1] == '\n'; }

void difference_show(Text before, Text after, Buffer *out) {
    for (Text old = before, new = after; old.length &&new.length &&text_equal(take_line(&old), take_line(&new));) {
        before = old;
        after = new;
    }
    size_t common = 0;
    for (size_t tail = 1; tail <= before.length && tail <= after.length; tail++) {
        if (before.bytes[before.length - tail] != after.bytes[after.length - tail]) break;
        if (begins_line(before, before.length - tail) && begins_line(after, after.length - tail)) common = tail;
    }
    before.length -= common;
    after.length -= common;
    show_own_lines('-', before, after, out);
    show_own_lines('+', after, before, out);
}
