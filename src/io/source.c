// A source of formatted bytes. It reads into one buffer and scans each byte once. When a block takes most of that
// buffer, the buffer itself becomes the chunk and only the rest is copied; otherwise the rows taken are copied. Either
// way the copying is bounded by what was taken.
#include "io/connector.h"
#include "io/csv.h"
#include "io/open.h"
#include "io/opening.h"
#include "runtime/json_string.h"
#include "runtime/line_count.h"
#include "runtime/scalars.h"
#include "runtime/time_style.h"
#include "runtime/turn.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

// Tiny blocks are cut from larger reads.
enum { READ_BYTES_MIN = 16 << 10 };

typedef struct Reader {
    Source source;
    Layout layout;
    Arena arena; // For the layout.
    Connector connector;
    Opening opening;
    Buffer buffer;
    size_t start; // The bytes before it have been taken.
    Scan scan;
    uint32_t later_files; // Those that have been opened.
    bool counted;         // The scan's rows are those from `start`.
    bool drained;         // The connector has no more.
    bool failed;
    Error fault;
} Reader;

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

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

static void end_last_line(Reader *reader) {
    Buffer *buffer = &reader->buffer;
    if (reader->source.textual && buffer->length > reader->start && buffer->bytes[buffer->length - 1] != '\n')
        buffer_append_byte(buffer, '\n');
}

static Arrival open_next_file(Reader *reader) {
    Connector next;
    const char *path = reader->source.settings->later_paths.items[reader->later_files++];
    if (!connector_open(&next, path, DIRECTION_IN, &reader->fault)) return ARRIVAL_FAILED;
    connector_close(&reader->connector, &reader->fault);
    reader->connector = next;
    end_last_line(reader);
    return ARRIVAL_BYTES;
}

// False if nothing has changed, and nothing will without waiting.
static bool read_more(Reader *reader, Demand demand) {
    if (reader->drained || reader->failed || demand.closing) return false;
    compact(reader);
    size_t held = reader->buffer.length - reader->start;
    if (held > TEXT_BYTES_MAX) {
        reader->failed = true;
        return FAIL(&reader->fault, "cannot read %s: a row is longer than 1 GiB%s", reader->source.label,
                    reader->scan.quoted ? "; is a quote never closed?" : "");
    }
    size_t wanted = held < demand.bytes ? demand.bytes - held : demand.bytes;
    if (wanted < READ_BYTES_MIN) wanted = READ_BYTES_MIN;
    Arrival arrival = connector_read(&reader->connector, wanted, &reader->buffer, &reader->fault);
    if (arrival == ARRIVAL_END && reader->later_files < reader->source.settings->later_paths.count)
        arrival = open_next_file(reader);
    reader->failed = arrival == ARRIVAL_FAILED;
    reader->drained = arrival == ARRIVAL_END;
    if (arrival == ARRIVAL_BYTES && reader->connector.datagrams) end_last_line(reader);
    return arrival == ARRIVAL_BYTES || arrival == ARRIVAL_END;
}

static void begin_rows(Reader *reader) {
    Source *source = &reader->source;
    reader->start = reader->opening.start;
    reader->scan = scan_from(reader->start);
    source->lines_skipped = line_count((Text){reader->buffer.bytes, reader->start});
    if (reader->layout.separator) source->dialect = csv_dialect(&reader->layout);
    if (reader->layout.format == FORMAT_JSON_LINES) source->dialect.format = FORMAT_JSON_LINES;
    if (reader->layout.format == FORMAT_LINES) {
        static const uint32_t only_column = 0;
        source->dialect =
            (Dialect){.format = FORMAT_LINES, .blank_is_row = true, .column_count = 1, .columns = &only_column};
    }
}

static void read_opening(Reader *reader, Demand demand) {
    Opening *opening = &reader->opening;
    while (opening->step != OPENING_DONE && read_more(reader, demand)) {
        Text input = buffer_text(&reader->buffer);
        reader->failed =
            !opening_advance(opening, &reader->layout, &reader->arena, input, reader->drained, &reader->fault);
        if (reader->failed)
            error_format(&reader->fault, "%s:%zu: error: %s", reader->source.label,
                         line_count((Text){input.bytes, opening->start}) + 1, reader->fault.message);
        else if (opening->step == OPENING_DONE)
            begin_rows(reader);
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
    size_t end = smaller(reader->buffer.length, (seen < demand.bytes ? reader->start : scan->scanned) + demand.bytes);
    if (reader->counted)
        scan_rows(&reader->layout.framing, scan, reader->buffer.bytes, end, demand.rows);
    else
        scan_all(&reader->layout.framing, scan, reader->buffer.bytes, end);
}

// Makes a row of what follows the last row end: a line without its end, an unclosed quote, or part of a binary row.
static void finish_last_row(Reader *reader) {
    end_last_line(reader);
    if (reader->scan.scanned < reader->buffer.length) return;
    reader->scan.whole = reader->buffer.length;
    reader->scan.rows++;
}

static void gather_rows(Reader *reader, Demand demand) {
    if (demand.counted != reader->counted) reader->scan = scan_from(reader->start);
    reader->counted = demand.counted;
    while (!is_satisfied(reader, demand)) {
        if (reader->scan.scanned < reader->buffer.length)
            scan_more(reader, demand);
        else if (reader->drained && reader->scan.whole < reader->buffer.length)
            finish_last_row(reader);
        else if (!read_more(reader, demand))
            break;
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

static bool reader_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    Reader *reader = (Reader *)source;
    move_to_spare(reader, demand);
    read_opening(reader, demand);
    if (reader->opening.step == OPENING_DONE) gather_rows(reader, demand);
    *offer = (Offer){rows_at_hand(reader), reader->drained || demand.closing, reader->connector.descriptor};
    if (offer->rows || !reader->failed) return true;
    *error = reader->fault;
    return false;
}

static void reader_take(Source *source, size_t rows, Chunk *chunk) {
    Reader *reader = (Reader *)source;
    Scan taken = reader->scan;
    if (reader->counted && rows < reader->scan.rows) {
        taken = scan_from(reader->start);
        scan_rows(&reader->layout.framing, &taken, reader->buffer.bytes, reader->scan.whole, rows);
    }
    reader->scan.rows -= taken.rows;
    Text rest = text_after(buffer_text(&reader->buffer), taken.whole);
    bool exchange = reader->start == 0 && rest.length <= taken.whole;
    if (!exchange)
        buffer_append(&chunk->bytes, (Text){reader->buffer.bytes + reader->start, taken.whole - reader->start});
    reader->start = taken.whole;
    if (!exchange) return;
    Buffer spare = chunk->bytes;
    buffer_append(&spare, rest);
    chunk->bytes = reader->buffer;
    chunk->bytes.length = taken.whole;
    reader->buffer = spare;
    forget_taken(reader);
}

static size_t row_after(const Framing *framing, Text text, size_t offset, size_t rows) {
    Scan scan = scan_from(offset);
    scan_rows(framing, &scan, text.bytes, text.length, rows);
    return scan.rows < rows ? text.length : skip_blanks(framing, text, scan.whole);
}

static size_t reader_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows) {
    return row_after(&((const Reader *)source)->layout.framing, buffer_text(&chunk->bytes), offset, rows);
}

// A row without a good delay does not wait; decoding it will say what is wrong.
static double reader_delay(Source *source, size_t *cursor) {
    const Reader *reader = (const Reader *)source;
    const Layout *layout = &reader->layout;
    Text rows = {reader->buffer.bytes + reader->start, reader->scan.whole - reader->start};
    Text rest = text_after(rows, row_after(&layout->framing, rows, *cursor, 0));
    *cursor = row_after(&layout->framing, rows, *cursor, 1);
    Arena arena = {0};
    double seconds = 0;
    bool good =
        cell_delay(&(Context){.arena = &arena}, cell_take(&rest, layout->separator), layout->separator, &seconds);
    arena_free(&arena);
    return good ? seconds : 0;
}

static Decoded reader_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row) {
    // The layout may still be changing while chunks are empty.
    if (*offset >= chunk->bytes.length) return DECODED_END;
    const Layout *layout = &((const Reader *)source)->layout;
    Text all = buffer_text(&chunk->bytes);
    *offset = skip_blanks(&layout->framing, all, *offset);
    if (*offset == all.length) return DECODED_END;
    Text rest = text_after(all, *offset);
    memset(row, 0, layout->settings->row->size);
    context->times = &source->times;
    bool good = format_codec(layout->format)->decode(layout, context, &rest, row);
    context->times = NULL;
    Text text = {all.bytes + *offset, all.length - rest.length - *offset};
    *offset += text.length;
    if (!good && text_equal(text, layout->title))
        context_fail_format(context, "%s (if lines stand above the header, the option skip passes them)",
                            context->reason);
    if (!good && layout->settings->inferred && strncmp(context->reason, "column \"", strlen("column \"")) == 0)
        context_fail_format(context,
                            "%s (the columns were inferred from the first rows; DESCRIBE prints a declaration to edit)",
                            context->reason);
    return good ? DECODED_ROW : DECODED_BAD;
}

static bool convert_part(const Dialect *dialect, Context *context, const Type *type, Text part, void *value) {
    bool escaped = plain_is_escaped(part);
    part.length &= PLAIN_ESCAPED - 1;
    if (dialect->format != FORMAT_JSON_LINES)
        return cell_convert(context, type, (Cell){.text = part, .doubled = escaped}, dialect->separator, value);
    if (!type_is_scalar(type)) return json_convert(context, type, part, value);
    return (!escaped || json_unescape(context, &part)) && value_parse(context, type, part, value);
}

static bool reader_convert(const Source *source, Context *context, const Type *type, Text part, void *value) {
    context->times = &source->times;
    bool converted = convert_part(&source->dialect, context, type, part, value);
    context->times = NULL;
    return converted;
}

static void reader_close(Source *source) {
    Reader *reader = (Reader *)source;
    connector_close(&reader->connector, &reader->fault);
    buffer_free(&reader->buffer);
    arena_free(&reader->arena);
    free(reader);
}

Source *source_open(const EndpointSettings *settings, Error *error) {
    return source_open_surveyed(settings, NULL, error);
}

Source *source_open_surveyed(const EndpointSettings *settings, Survey *survey, Error *error) {
    static const SourceMethods methods = {.offer = reader_offer,
                                          .take = reader_take,
                                          .delay = reader_delay,
                                          .find_row = reader_find_row,
                                          .close = reader_close};
    Format format = format_settle(settings);
    Connector connector;
    if (!format_check(settings, format, "read", error)) return NULL;
    bool begun = survey && survey_release(survey, settings->path, &connector);
    if (!begun && !connector_open(&connector, settings->path, DIRECTION_IN, error)) return NULL;
    Reader *reader = memory_zeroed(1, sizeof *reader);
    reader->source = (Source){.methods = &methods,
                              .settings = settings,
                              .decode = reader_decode,
                              .convert = reader_convert,
                              .times = time_style_of(settings->timezone, settings->time_format),
                              .label = connector.label,
                              .live = connector.live,
                              .textual = format != FORMAT_RAW};
    reader->layout = (Layout){.settings = settings, .format = format};
    if (format == FORMAT_RAW) reader->layout.framing.row_size = raw_row_size(settings);
    reader->connector = connector;
    if (settings->later_paths.count)
        reader->source.label = arena_format(&reader->arena, "%s and the files after it", connector.label);
    FOR_EACH(path, settings->later_paths) reader->source.live |= path_is_live(*path);
    return &reader->source;
}
