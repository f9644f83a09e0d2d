#include "io/reader.h"

#include "io/csv.h"
#include "runtime/line_count.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

// Tiny blocks are cut from larger reads.
enum { READ_BYTES_MIN = 16 << 10 };
// Checking all of the input would cost as much as reading it.
enum { CHECKED_BYTES_MAX = 16 << 10 };

Reader *reader_create(Arena *arena, const Connector *connector, const EndpointSettings *settings, const char *path) {
    Reader *reader = memory_zeroed(1, sizeof *reader);
    stream_start(&reader->stream, connector, settings, path);
    reader->arena = arena;
    reader->decoder = ARENA_NEW(arena, Decoder);
    decoder_start(reader->decoder, settings, reader->stream.evidence.format, connector->label);
    return reader;
}

void reader_free(Reader *reader) {
    if (!reader) return;
    connector_close(&reader->stream.connector, &reader->fault);
    stream_free(&reader->stream);
    buffer_free(&reader->buffer);
    free(reader);
}

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }
static const Framing *framing_of(const Reader *reader) { return &reader->decoder->layout.framing; }
static Text rest_of(const Reader *reader) { return text_after(buffer_text(&reader->buffer), reader->start); }
static size_t visible_end(const Reader *reader) { return reader->buffer.length - reader->held; }

bool reader_has_rest(const Reader *reader) { return reader->buffer.length > reader->start; }

// The next `length` bytes have been dealt with.
static void pass(Reader *reader, size_t length) {
    bool with_invented = length && reader->invented && reader->start + length == reader->buffer.length;
    if (reader->stream.traced)
        trail_add(&reader->taken, (Text){reader->buffer.bytes + reader->start, length - with_invented});
    reader->start += length;
}

static void forget_taken(Reader *reader) {
    reader->scan.scanned -= reader->start;
    reader->scan.whole -= reader->start;
    reader->start = 0;
}

static void compact(Reader *reader) {
    size_t kept = reader->buffer.length - reader->start;
    if (reader->start == 0 || reader->start < kept / 4) return;
    memmove(reader->buffer.bytes, reader->buffer.bytes + reader->start, kept);
    reader->buffer.length = kept;
    forget_taken(reader);
}

// After any change to the end of the buffer, once the rows have begun.
static void review_end(Reader *reader) {
    if (reader->opening.step != OPENING_DONE) return;
    Buffer *buffer = &reader->buffer;
    if (reader->drained && reader->decoder->source.textual && reader_has_rest(reader) &&
        buffer->bytes[buffer->length - 1] != '\n') {
        buffer_append_byte(buffer, '\n');
        reader->invented = true;
    }
    Scan *scan = &reader->scan;
    reader->held = csv_total_length(&reader->decoder->layout, text_after(buffer_text(buffer), scan->whole));
    if (scan->scanned > visible_end(reader))
        *scan = (Scan){.scanned = scan->whole, .whole = scan->whole, .rows = scan->rows};
}

// False if nothing has changed, and nothing will without waiting.
static bool read_more(Reader *reader, Demand demand) {
    if (reader->drained || reader->failed || demand.closing) return false;
    compact(reader);
    size_t held = reader->buffer.length - reader->start;
    if (held > ROW_BYTES_MAX && reader->scan.whole == reader->start) {
        reader->failed = true;
        return FAIL(&reader->fault, "cannot read %s: " ROW_TOO_LONG "%s", reader->decoder->source.label,
                    reader->scan.quoted || reader->opening.scan.quoted ? "; is a quote never closed?" : "");
    }
    size_t wanted = held < demand.bytes ? demand.bytes - held : demand.bytes;
    if (wanted < READ_BYTES_MIN) wanted = READ_BYTES_MIN;
    Arrival arrival = stream_read(&reader->stream, wanted, &reader->buffer, &reader->fault);
    reader->failed = arrival == ARRIVAL_FAILED;
    reader->drained = arrival == ARRIVAL_END;
    if (arrival != ARRIVAL_BYTES && arrival != ARRIVAL_END) return false;
    review_end(reader);
    return true;
}

static void read_opening(Reader *reader, Demand demand) {
    Opening *opening = &reader->opening;
    while (opening->step != OPENING_DONE && read_more(reader, demand)) {
        Text input = buffer_text(&reader->buffer);
        reader->failed =
            !opening_advance(opening, &reader->decoder->layout, reader->arena, input, reader->drained, &reader->fault);
        if (!reader->failed && opening->step != OPENING_DONE) continue;
        size_t lines = line_count((Text){input.bytes, opening->start});
        if (reader->failed) {
            error_format(&reader->fault, "%s:%zu: error: %s", reader->decoder->source.label, lines + 1,
                         reader->fault.message);
            return;
        }
        decoder_settle(reader->decoder);
        reader->lines = lines;
        pass(reader, opening->start);
        reader->scan = scan_from(reader->start);
        review_end(reader);
    }
}

static size_t rows_at_hand(const Reader *reader) {
    if (reader->counted) return reader->scan.rows;
    return reader->scan.whole > reader->start ? ROWS_UNCOUNTED : 0;
}

static bool is_satisfied(const Reader *reader, Demand demand) {
    if (reader->counted && reader->scan.rows >= demand.rows) return true;
    return rows_at_hand(reader) && reader->scan.scanned - reader->start >= demand.bytes;
}

static void scan_more(Reader *reader, Demand demand) {
    Scan *scan = &reader->scan;
    size_t seen = scan->scanned - reader->start;
    size_t end = smaller(visible_end(reader), (seen < demand.bytes ? reader->start : scan->scanned) + demand.bytes);
    if (reader->counted)
        scan_rows(framing_of(reader), scan, reader->buffer.bytes, end, demand.rows);
    else
        scan_all(framing_of(reader), scan, reader->buffer.bytes, end);
}

// Nothing followed the row that was held. It is dropped if the options say so, and else is bad, in a part of its own.
static void settle_total(Reader *reader) {
    reader->held = 0;
    if (reader->decoder->layout.settings->file.total_row == SWITCH_ON) {
        pass(reader, reader->buffer.length - reader->start);
        reader->scan = scan_from(reader->start);
    } else {
        reader->decoder = decoder_for_total(reader->arena, reader->decoder);
    }
}

static void gather_rows(Reader *reader, Demand demand) {
    if (demand.counted != reader->counted) reader->scan = scan_from(reader->start);
    reader->counted = demand.counted;
    Scan *scan = &reader->scan;
    while (!is_satisfied(reader, demand)) {
        if (scan->scanned < visible_end(reader)) {
            scan_more(reader, demand);
        } else if (reader->held && (scan->whole < scan->scanned || demand.closing || reader->failed)) {
            reader->held = 0; // It lies within quotes, or is not known to be the last.
        } else if (reader->held && reader->drained) {
            if (rows_at_hand(reader)) break;
            settle_total(reader);
        } else if (reader->drained && scan->whole < reader->buffer.length) {
            scan->whole = reader->buffer.length; // An unclosed quote, or part of a binary row.
            scan->rows++;
        } else if (!read_more(reader, demand) && !(reader->held && reader->failed)) {
            break;
        }
    }
}

// The chunk's buffer is likely to be in this thread's cache, and the reader's in that of whoever read last.
static void move_to_spare(Reader *reader, Demand demand) {
    if (!demand.spare || demand.spare->capacity < demand.bytes || reader->buffer.length > demand.bytes / 16) return;
    Buffer spare = *demand.spare;
    buffer_append(&spare, buffer_text(&reader->buffer));
    *demand.spare = (Buffer){reader->buffer.bytes, 0, reader->buffer.capacity};
    reader->buffer = spare;
}

bool reader_offer(Reader *reader, Demand demand, Offer *offer, Error *error) {
    move_to_spare(reader, demand);
    read_opening(reader, demand);
    reader->leap = reader->opening.step == OPENING_DONE ? reader_leap(reader, demand) : 0;
    if (reader->opening.step == OPENING_DONE && !reader->leap) gather_rows(reader, demand);
    *offer = (Offer){.rows = reader->leap ? ROWS_UNCOUNTED : rows_at_hand(reader),
                     .ended = reader->drained || demand.closing,
                     .descriptor = reader->stream.connector.descriptor};
    if (offer->rows || !reader->failed) return true;
    *error = reader->fault;
    return false;
}

static void number_lines(Reader *reader, Text rows, Chunk *chunk) {
    chunk->numbered = reader->lines != LINES_UNCOUNTED;
    chunk->lines_before = reader->lines;
    size_t row_size = framing_of(reader)->row_size;
    if (chunk->numbered && reader->counts_lines)
        reader->lines += row_size ? rows.length / row_size : line_count(rows);
    else
        reader->lines = LINES_UNCOUNTED;
}

// JSON's decoder checks for itself, and a log may hold any bytes.
static void check_encoding(Reader *reader, Text rows) {
    const Layout *layout = &reader->decoder->layout;
    if (!layout->notation.separator || layout->settings->file.encoding) return;
    while (rows.length && reader->checked < CHECKED_BYTES_MAX) {
        Text line = take_line(&rows);
        reader->checked += line.length + 1;
        if (!is_utf8(line)) layout_warn(layout, ODDITY_ENCODING, "its text " NOT_UTF8);
    }
}

// Of a plain file.
static bool seek_to(Reader *reader, uint64_t offset) {
    reader->buffer.length = reader->start = 0;
    reader->scan = scan_from(0);
    bool found = stream_seek(&reader->stream, offset);
    if (reader->stream.traced) reader->taken = reader->stream.stored;
    return found;
}

// Lines that are not read here are counted by whoever does read them.
static void take_unread(Reader *reader, Chunk *chunk) {
    buffer_reserve(&chunk->bytes, reader->leap);
    chunk->bytes.length = reader->leap;
    chunk->extent.unread = true;
    number_lines(reader, (Text){0}, chunk);
    reader->failed = !seek_to(reader, chunk->extent.offset + reader->leap);
    if (reader->failed) error_format(&reader->fault, "cannot read %s: it was cut short", reader->decoder->source.label);
}

void reader_take(Reader *reader, size_t rows, Chunk *chunk) {
    chunk->part = &reader->decoder->source;
    chunk->extent = reader_extent(reader);
    if (reader->leap) {
        take_unread(reader, chunk);
        return;
    }
    Scan taken = reader->scan;
    if (reader->counted && rows < reader->scan.rows) {
        taken = scan_from(reader->start);
        scan_rows(framing_of(reader), &taken, reader->buffer.bytes, reader->scan.whole, rows);
    }
    reader->scan.rows -= taken.rows;
    Text given = {reader->buffer.bytes + reader->start, taken.whole - reader->start};
    Text rest = text_after(buffer_text(&reader->buffer), taken.whole);
    bool exchange = reader->start == 0 && rest.length <= taken.whole;
    number_lines(reader, given, chunk);
    check_encoding(reader, given);
    pass(reader, given.length);
    if (!exchange) {
        buffer_append(&chunk->bytes, given);
        return;
    }
    Buffer spare = chunk->bytes;
    buffer_append(&spare, rest);
    chunk->bytes = reader->buffer;
    chunk->bytes.length = taken.whole;
    reader->buffer = spare;
    forget_taken(reader);
}

double reader_delay(const Reader *reader, size_t *cursor) {
    return decoder_delay(reader->decoder,
                         (Text){reader->buffer.bytes + reader->start, reader->scan.whole - reader->start}, cursor);
}

// Filters cannot start in the middle, so their output is read again and dropped.
static bool skip_to(Reader *reader, uint64_t offset, Demand demand) {
    if (stream_is_plain(&reader->stream) && reader->stream.connector.descriptor >= 0) return seek_to(reader, offset);
    do {
        pass(reader, smaller(rest_of(reader).length, offset - reader->taken.length));
        reader->scan = scan_from(reader->start);
    } while (reader->taken.length < offset && read_more(reader, demand));
    return true;
}

Reunion reader_resume(Reader *reader, Fingerprint taken, uint64_t lines) {
    const Demand demand = {.bytes = READ_BYTES_MIN, .rows = SIZE_MAX};
    if (taken.length == 0) return REUNION_MADE;
    read_opening(reader, demand);
    if (reader->opening.step != OPENING_DONE || reader->opening.start >= taken.length) {
        Trail head = {0};
        trail_add(&head, (Text){reader->buffer.bytes, smaller(reader->buffer.length, taken.length)});
        return trail_matches(&head, taken) ? REUNION_MADE : REUNION_DIFFERENT;
    }
    if (!skip_to(reader, taken.length, demand) || !trail_matches(&reader->taken, taken)) return REUNION_DIFFERENT;
    reader->lines = lines;
    Reunion reunion = REUNION_MADE;
    if (reader->decoder->source.textual && !trail_ends_line(&reader->taken)) {
        while (rest_of(reader).length < strlen("\r\n") && read_more(reader, demand)) continue;
        Text rest = rest_of(reader), line = take_line(&rest);
        if (line.length == 0) pass(reader, rest_of(reader).length - rest.length);
        if (line.length) reunion = REUNION_ROW_GREW;
        reader->scan = scan_from(reader->start);
    }
    review_end(reader);
    return reunion;
}
