// Other encodings, through iconv, and lines that end with a carriage return alone.
#include "io/csv.h"
#include "io/filter.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { UNIT_BYTES_MAX = 4, ROOM_BYTES = 64, FIRST_LINE_BYTES_MAX = 64 << 10 };

typedef struct Transcoder {
    Filter filter;
    iconv_t converter;
    const char *encoding;
    uint64_t passed; // Bytes.
} Transcoder;

static bool is_open(iconv_t converter) { return (intptr_t)converter != -1; }

const char *encoding_obstacle(Arena *arena, const char *encoding) {
    // After a slash, iconv takes leave to drop what it cannot read.
    bool plain = !strchr(encoding, '/');
    iconv_t converter = plain ? iconv_open("UTF-8", encoding) : NULL;
    if (plain && is_open(converter)) {
        iconv_close(converter);
        return NULL;
    }
    return arena_format(arena, "the encoding \"%s\" is unknown; iconv -l lists the names", encoding);
}

// With `in` NULL, it gives up a last letter that an accent might have followed. Returns an errno value, or zero.
static int convert(Transcoder *self, Text *in, Buffer *out) {
    char *from = in ? (char *)in->bytes : NULL;
    size_t left = in ? in->length : 0, room = 2 * left + ROOM_BYTES;
    char *start = buffer_reserve(out, room), *to = start;
    int cause = iconv(self->converter, &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    out->length += (size_t)(to - start);
    if (in) self->passed += take_bytes(in, in->length - left).length;
    return cause;
}

static bool transcode(Filter *filter, Text *in, bool ended, size_t wanted, Buffer *out, Error *error) {
    (void)wanted;
    Transcoder *self = (Transcoder *)filter;
    if (!is_open(self->converter))
        return FAIL(error, "it is %s, for which this system has no converter", self->encoding);
    int cause = E2BIG;
    while (cause == E2BIG) cause = in->length ? convert(self, in, out) : 0;
    if (cause == EILSEQ || (cause && ended))
        return FAIL(error, "byte %" PRIu64 " is not %s; name the right encoding, as in --with encoding=windows-1252",
                    self->passed + 1, self->encoding);
    if (ended) convert(self, NULL, out);
    return true;
}

static void transcoder_free(Filter *filter) {
    if (is_open(((Transcoder *)filter)->converter)) iconv_close(((Transcoder *)filter)->converter);
    free(filter);
}

// Without a mark, UTF-16 shows as a zero in every other byte.
static const char *unmarked_encoding(const char *head) {
    if (!head[0] != !head[2] || !head[1] != !head[3] || !head[0] == !head[1]) return NULL;
    return head[0] ? "UTF-16LE" : "UTF-16BE";
}

// A byte-order mark wins over the option, and comes out as UTF-8's.
bool choose_transcoding(const Evidence *evidence, Filter **filter) {
    static const struct {
        Text mark;
        const char *encoding;
    } marks[] = {{{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
                 {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
                 {{"\xFF\xFE", 2}, "UTF-16LE"},
                 {{"\xFE\xFF", 2}, "UTF-16BE"},
                 {{BYTE_ORDER_MARK, 3}, "UTF-8"}};
    if (evidence->format == FORMAT_RAW) return true;
    Text head = {evidence->head.bytes, evidence->head.length < UNIT_BYTES_MAX ? evidence->head.length : UNIT_BYTES_MAX};
    const char *line_feed = head.length ? memchr(head.bytes, '\n', head.length) : NULL;
    if (head.length < UNIT_BYTES_MAX && !line_feed && !evidence->ended) return false;
    if (line_feed) head.length = (size_t)(line_feed - head.bytes) + 1;
    const char *encoding = evidence->settings->file.encoding;
    if (!encoding && head.length == UNIT_BYTES_MAX) encoding = unmarked_encoding(head.bytes);
    for (size_t i = COUNT_OF(marks); i-- > 0;)
        if (text_begins_with(head, marks[i].mark)) encoding = marks[i].encoding;
    if (!encoding || strcasecmp(encoding, "UTF-8") == 0 || strcasecmp(encoding, "UTF8") == 0) return true;
    Transcoder *self = memory_zeroed(1, sizeof *self);
    *self = (Transcoder){{.step = transcode, .free = transcoder_free}, iconv_open("UTF-8", encoding), encoding, 0};
    *filter = &self->filter;
    return true;
}

typedef struct LineEnds {
    Filter filter;
    bool after_return;
} LineEnds;

static bool replace_returns(Filter *filter, Text *in, bool ended, size_t wanted, Buffer *out, Error *error) {
    (void)ended, (void)wanted, (void)error;
    LineEnds *self = (LineEnds *)filter;
    char *start = buffer_reserve(out, in->length), *to = start;
    for (Text bytes = take_bytes(in, in->length); bytes.length;) {
        char byte = take_bytes(&bytes, 1).bytes[0];
        if (byte != '\n' || !self->after_return) *to++ = (char)(byte == '\r' ? '\n' : byte);
        self->after_return = byte == '\r';
    }
    out->length += (size_t)(to - start);
    return true;
}

static void line_ends_free(Filter *filter) { free(filter); }

// The offset of the first line feed, or of a carriage return before it that is not in a quoted cell; else the length.
static size_t find_line_end(Text head) {
    bool quoted = false, may_open = true;
    for (size_t at = 0; at < head.length; at++) {
        char byte = head.bytes[at];
        if (byte == '\n' || (byte == '\r' && !quoted)) return at;
        bool turns = byte == '"' && (quoted || may_open);
        quoted ^= turns;
        may_open = turns || (byte && strchr(CSV_SEPARATORS "\xBF", byte)); // The last ends a byte-order mark.
    }
    return head.length;
}

// The first line's end decides. But a log's lines may hold returns, so there a line feed must be lacking altogether.
bool choose_line_ends(const Evidence *evidence, Filter **filter) {
    const Type *row = evidence->settings->row;
    if (evidence->format == FORMAT_RAW) return true;
    Text head = evidence->head;
    bool complete = evidence->ended || head.length >= FIRST_LINE_BYTES_MAX;
    if (head.length > FIRST_LINE_BYTES_MAX) head.length = FIRST_LINE_BYTES_MAX;
    size_t end = find_line_end(head);
    if (end == head.length) return complete;
    if (head.bytes[end] == '\n') return true;
    if (end + 1 == head.length && !complete) return false;
    if (end + 1 < head.length && head.bytes[end + 1] == '\n') return true;
    if (evidence->format == FORMAT_LINES || (evidence->format == FORMAT_AUTOMATIC && row && holds_one_text(row))) {
        if (memchr(head.bytes, '\n', head.length)) return true;
        if (!complete) return false;
    }
    LineEnds *self = memory_zeroed(1, sizeof *self);
    self->filter = (Filter){.step = replace_returns, .free = line_ends_free};
    *filter = &self->filter;
    return true;
}
