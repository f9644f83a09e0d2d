// One partition's messages, from their arrival until their rows are merged.
#include "io/network/intake.h"

#include "runtime/text_cursor.h"

#include <inttypes.h>
#include <string.h>

// What the lanes of an input hold between them before the transport is left to wait, and the least for one.
enum { INTAKE_BYTES = 2 << 20, LANE_BYTES_MIN = 16 << 10 };

typedef struct Message {
    size_t end;
    uint64_t number;
    int64_t stamp;
} Message;

static size_t message_count(const Lane *lane) { return lane->messages.length / sizeof(Message); }

static Message *message_at(const Lane *lane, size_t index) { return (Message *)lane->messages.bytes + index; }

static Text message_text(const Lane *lane, size_t index) {
    size_t start = index > lane->head ? message_at(lane, index - 1)->end : lane->start;
    return (Text){lane->bytes.bytes + start, message_at(lane, index)->end - start};
}

Lane *intake_add_lane(Intake *intake, int64_t partition) {
    Lane *lane = ARENA_NEW(&intake->arena, Lane);
    *lane = (Lane){.partition = partition, .latest = INT64_MIN, .heard_at = clock_microseconds()};
    VECTOR_PUSH(&intake->arena, &intake->lanes, lane);
    return lane;
}

bool lane_is_empty(const Lane *lane) { return lane->head == message_count(lane); }

void lane_clear(Lane *lane) {
    lane->bytes.length = lane->messages.length = 0;
    lane->head = lane->start = lane->row_end = lane->peeked = 0;
    lane->rows_used = 0;
}

bool lane_has_room(const Intake *intake, const Lane *lane) {
    size_t held = lane->bytes.length - lane->start + (message_count(lane) - lane->head) * sizeof(Message);
    return held < LANE_BYTES_MIN || held < INTAKE_BYTES / intake->lanes.count;
}

bool lane_is_complete(const Intake *intake, const Lane *lane) { return intake->bounded && lane->next >= lane->end; }

static bool refuse_expired(const Lane *lane, Error *error) {
    uint64_t oldest = lane->oldest;
    if (lane->partition < 0)
        return FAIL(error, "sequence %" PRIu64 " has expired: the stream now begins at %" PRIu64 ", %" PRIu64 " later",
                    lane->next, oldest, oldest - lane->next);
    return FAIL(error,
                "offset %" PRIu64 " of partition %" PRId64 " has expired: it now begins at %" PRIu64 ", %" PRIu64
                " later",
                lane->next, lane->partition, oldest, oldest - lane->next);
}

bool lane_check_start(Lane *lane, Error *error) {
    lane->behind = lane->next < lane->end;
    if (lane->next < lane->oldest) return refuse_expired(lane, error);
    if (lane->next <= lane->end) return true;
    if (lane->partition < 0)
        return FAIL(error, "sequence %" PRIu64 " lies beyond the stream's end at %" PRIu64, lane->next, lane->end);
    return FAIL(error, "offset %" PRIu64 " of partition %" PRId64 " lies beyond its end at %" PRIu64, lane->next,
                lane->partition, lane->end);
}

static void compact(Lane *lane) {
    if (lane->start == 0 || lane->start < lane->bytes.length / 2) return;
    size_t kept = message_count(lane) - lane->head;
    lane->bytes.length -= lane->start;
    memmove(lane->bytes.bytes, lane->bytes.bytes + lane->start, lane->bytes.length);
    for (size_t i = 0; i < kept; i++) {
        *message_at(lane, i) = *message_at(lane, lane->head + i);
        message_at(lane, i)->end -= lane->start;
    }
    lane->messages.length = kept * sizeof(Message);
    if (lane->row_end) lane->row_end -= lane->start;
    lane->head = lane->start = 0;
}

// An object whose first line does not close it is one row, printed over several lines.
static void unfold_object(char *bytes, size_t length) {
    Text rest = without_spaces((Text){bytes, length});
    char *end = bytes + length;
    char *line_end = rest.length && rest.bytes[0] == '{' ? memchr(rest.bytes, '\n', rest.length) : NULL;
    if (!line_end) return;
    Text line = without_spaces((Text){rest.bytes, (size_t)(line_end - rest.bytes)});
    if (line.bytes[line.length - 1] == '}') return;
    for (; line_end; line_end = memchr(line_end, '\n', (size_t)(end - line_end))) *line_end = ' ';
}

void lane_add(const Intake *intake, Lane *lane, uint64_t number, int64_t stamp, Text message) {
    bool beyond = intake->bounded && number >= lane->end;
    lane->floats = false;
    lane->next = beyond ? lane->end : number + 1;
    if (beyond) return;
    compact(lane);
    Buffer *bytes = &lane->bytes;
    Format format = intake->receiver.format;
    buffer_append(bytes, message);
    if (message.length && (format == FORMAT_AUTOMATIC || format == FORMAT_JSON_LINES))
        unfold_object(bytes->bytes + bytes->length - message.length, message.length);
    if (format != FORMAT_RAW && (!message.length || bytes->bytes[bytes->length - 1] != '\n'))
        buffer_append_byte(bytes, '\n');
    buffer_append(&lane->messages, (Text){(const char *)&(Message){bytes->length, number, stamp}, sizeof(Message)});
}

bool lane_first_message(const Lane *lane, Text *message, int64_t *stamp) {
    for (size_t i = lane->head; i < message_count(lane); i++) {
        *message = message_text(lane, i);
        *stamp = message_at(lane, i)->stamp;
        if (without_spaces(*message).length) return true;
    }
    return false;
}

void lane_peek(Lane *lane, Buffer *into) {
    for (; lane->peeked < message_count(lane); lane->peeked++) buffer_append(into, message_text(lane, lane->peeked));
}

// A row without a time goes first, and moves no watermark.
static int64_t event_time_of(Intake *intake, const Lane *lane) {
    const Source *source = &intake->receiver.source;
    Chunk chunk = {.bytes = {lane->bytes.bytes, lane->row_end, lane->row_end}, .part = &intake->decoder.source};
    size_t offset = lane->start;
    intake->context.arena = &intake->scratch;
    arena_reset(&intake->scratch);
    void *row = arena_allocate(&intake->scratch, source->settings->row->size);
    int64_t time = 0;
    bool known = source->decode(source, &intake->context, &chunk, &offset, row) == DECODED_ROW &&
                 source->event_time.evaluate(source->event_time.function, row, &time);
    return known ? time : INT64_MIN;
}

// False if the first message is used up.
static bool find_row_in_message(const Intake *intake, Lane *lane) {
    const Framing *framing = &intake->decoder.layout.framing;
    Text rest = message_text(lane, lane->head), preamble = intake->preamble;
    if (lane->rows_used == 0 && preamble.length && rest.length >= preamble.length &&
        memcmp(rest.bytes, preamble.bytes, preamble.length) == 0)
        lane->start += preamble.length;
    size_t end = message_at(lane, lane->head)->end;
    lane->start = skip_blanks(framing, (Text){lane->bytes.bytes, end}, lane->start);
    if (lane->start == end) return false;
    Scan scan = scan_from(lane->start);
    scan_rows(framing, &scan, lane->bytes.bytes, end, 1);
    lane->row_unfinished = scan.rows == 0;
    lane->row_end = scan.rows ? scan.whole : end;
    return true;
}

bool lane_find_row(Intake *intake, Lane *lane) {
    while (!lane->row_end && !lane_is_empty(lane)) {
        const Message *message = message_at(lane, lane->head);
        if (!find_row_in_message(intake, lane)) {
            lane->head++;
            lane->rows_used = 0;
        } else if (message->number == lane->resumed.number && lane->rows_used < lane->resumed.rows) {
            lane_use_row(lane);
        } else {
            bool timed = intake->receiver.source.event_time.evaluate && intake->lanes.count > 1;
            lane->key = timed ? event_time_of(intake, lane) : message->stamp;
        }
    }
    return lane->row_end != 0;
}

RowMark lane_mark(const Lane *lane) {
    RowMark mark = {lane_is_empty(lane) ? lane->next : message_at(lane, lane->head)->number, lane->rows_used};
    return mark.number == lane->resumed.number && mark.rows < lane->resumed.rows ? lane->resumed : mark;
}

Text lane_use_row(Lane *lane) {
    Text row = {lane->bytes.bytes + lane->start, lane->row_end - lane->start};
    bool last = lane->row_end == message_at(lane, lane->head)->end;
    lane->start = lane->row_end;
    lane->row_end = 0;
    lane->head += last;
    lane->rows_used = last ? 0 : lane->rows_used + 1;
    return row;
}
