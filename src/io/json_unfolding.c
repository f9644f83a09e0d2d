// Makes JSON Lines of an array of objects, or of objects that are spread over several lines. It follows only strings
// and brackets, and leaves the rest to the decoder. Blank lines keep each object on the line where it began, if that is
// free.
#include "io/filter.h"
#include "io/formats.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAD_BYTES_MAX = 4 << 10 };

typedef enum Place { PLACE_OUTSIDE, PLACE_BEFORE_ITEM, PLACE_AFTER_ITEM, PLACE_IN_VALUE } Place;

typedef struct Unfolder {
    Filter filter;
    Place place;
    size_t mark_left; // Bytes of a byte-order mark.
    bool in_array, in_string, escaped;
    uint64_t depth;
    uint64_t lines_read, lines_written;
} Unfolder;

static bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }

static void end_value(Unfolder *self, Buffer *out) {
    buffer_append_byte(out, '\n');
    self->lines_written++;
    self->place = self->in_array ? PLACE_AFTER_ITEM : PLACE_OUTSIDE;
}

// Copies as much of the value as is there. A line end in a string becomes a tab, which is no more allowed there.
static void copy_value(Unfolder *self, Text *in, Buffer *out) {
    char *to = buffer_reserve(out, in->length);
    size_t at = 0;
    bool done = false;
    while (!done && at < in->length) {
        char byte = in->bytes[at];
        if (self->depth == 0 && !self->in_string &&
            (byte == '\n' || (self->in_array && (byte == ',' || byte == ']')))) {
            done = true;
            break;
        }
        self->lines_read += byte == '\n';
        to[at++] = (char)(byte != '\n' ? byte : self->in_string ? '\t' : ' ');
        if (self->in_string) {
            self->in_string = byte != '\n' && (self->escaped || byte != '"');
            self->escaped = self->in_string && !self->escaped && byte == '\\';
        } else if (byte == '"') {
            self->in_string = true;
        } else if (byte == '{' || byte == '[') {
            self->depth++;
        } else if ((byte == '}' || byte == ']') && self->depth) {
            done = --self->depth == 0;
        }
    }
    out->length += take_bytes(in, at).length;
    if (done) end_value(self, out);
}

// Takes one byte between values, or begins a value. False if the byte has no place there.
static bool pass_between(Unfolder *self, Text *in, Buffer *out) {
    char byte = in->bytes[0];
    if (is_space(byte)) {
        self->lines_read += byte == '\n';
    } else if (self->in_array && byte == ']') {
        self->in_array = false;
        self->place = PLACE_OUTSIDE;
    } else if (self->place == PLACE_OUTSIDE ? byte == '[' : self->place == PLACE_AFTER_ITEM && byte == ',') {
        self->in_array = true;
        self->place = PLACE_BEFORE_ITEM;
    } else if (self->place == PLACE_AFTER_ITEM || byte == ',') {
        return false;
    } else {
        for (; self->lines_written < self->lines_read; self->lines_written++) buffer_append_byte(out, '\n');
        self->place = PLACE_IN_VALUE;
        return true;
    }
    take_bytes(in, 1);
    return true;
}

static bool unfold(Filter *filter, Text *in, bool ended, size_t wanted, Buffer *out, Error *error) {
    (void)wanted;
    Unfolder *self = (Unfolder *)filter;
    take_bytes(in, self->mark_left);
    self->mark_left = 0;
    while (in->length) {
        if (self->place == PLACE_IN_VALUE)
            copy_value(self, in, out);
        else if (!pass_between(self, in, out))
            return FAIL(error, "invalid JSON on line %" PRIu64 ": expected %s", self->lines_read + 1,
                        self->place == PLACE_AFTER_ITEM ? "a comma or a closing bracket" : "an object");
    }
    filter->unfinished = self->in_array;
    return !ended || !self->in_array || FAIL(error, "its JSON array is never closed; the file was cut short");
}

static void unfolder_free(Filter *filter) { free(filter); }

static bool take_mark(Text *rest, char mark) {
    skip_spaces(rest);
    return take_byte(rest, mark);
}

// Where the format is open, "[" may as well begin a log's line, so a key must follow.
static bool is_folded(Text *rest, bool known) {
    if (take_mark(rest, '['))
        return known ? take_mark(rest, '{') || take_mark(rest, ']') : take_mark(rest, '{') && take_mark(rest, '"');
    if (!take_mark(rest, '{')) return false;
    take_byte(rest, '\r');
    return take_byte(rest, '\n') && take_mark(rest, '"');
}

bool choose_json_unfolding(const Evidence *evidence, Filter **filter) {
    const EndpointSettings *settings = evidence->settings;
    bool known = evidence->format == FORMAT_JSON_LINES;
    if (!known && (evidence->format != FORMAT_AUTOMATIC || settings->paced || settings->columns || settings->separator))
        return true;
    Text rest = evidence->head, mark = text_of(BYTE_ORDER_MARK);
    if (may_yet_begin_with(evidence, mark)) return false;
    bool complete = evidence->ended || rest.length >= LEAD_BYTES_MAX, marked = text_begins_with(rest, mark);
    if (rest.length > LEAD_BYTES_MAX) rest.length = LEAD_BYTES_MAX;
    if (marked) take_bytes(&rest, mark.length);
    if (!is_folded(&rest, known)) return rest.length || complete;
    Unfolder *self = memory_zeroed(1, sizeof *self);
    *self = (Unfolder){.filter = {.step = unfold, .free = unfolder_free}, .mark_left = marked ? mark.length : 0};
    *filter = &self->filter;
    return true;
}
