// A sink of formatted bytes. It keeps nothing back: the commit hands it whole pages.
#include "io/connector.h"
#include "io/csv.h"
#include "io/open.h"
#include "io/table.h"
#include "runtime/time_style.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Writer {
    Sink sink;
    EndpointSettings settings;
    Connector connector;
    Framing framing; // Of what it writes.
    Buffer header;
    TableWriter *table; // Or NULL.
} Writer;

void sink_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    context->times = &sink->times;
    format_codec(sink->settings->format)->encode(sink, context, row, kind, out);
    context->times = NULL;
}

static bool write_table(Sink *sink, Text bytes, Error *error) {
    return table_write(((Writer *)sink)->table, bytes, error);
}

// Each row is a datagram of its own.
static bool write_datagrams(Sink *sink, Text bytes, Error *error) {
    Writer *writer = (Writer *)sink;
    while (bytes.length) {
        Scan scan = scan_from(0);
        scan_rows(&writer->framing, &scan, bytes.bytes, bytes.length, 1);
        if (!connector_write(&writer->connector, (Text){bytes.bytes, scan.scanned}, error)) return false;
        bytes = text_after(bytes, scan.scanned);
    }
    return true;
}

static bool write_stream(Sink *sink, Text bytes, Error *error) {
    bool written = connector_write(&((Writer *)sink)->connector, bytes, error);
    sink->abandoned = !written && errno == EPIPE;
    return written;
}

static bool writer_close(Sink *sink, Error *error) {
    Writer *writer = (Writer *)sink;
    bool closed = !writer->table || table_close(writer->table, error);
    closed = connector_close(&writer->connector, closed ? error : &(Error){0}) && closed;
    buffer_free(&writer->header);
    free(writer);
    return closed;
}

// A table lays out its own rows, so it shares its terminal with no other sink.
static Sink *as_table(Writer *writer, Error *error) {
    writer->table = table_open(&writer->settings, &writer->connector, error);
    writer->sink.write = write_table;
    writer->sink.device = writer->sink.inode = 0;
    if (writer->table) return &writer->sink;
    writer_close(&writer->sink, &(Error){0});
    return NULL;
}

Sink *sink_open(const EndpointSettings *settings, Error *error) {
    Format format = format_settle(settings);
    if (format == FORMAT_AUTOMATIC) format = FORMAT_CSV;
    Connector connector;
    if (!format_check(settings, format, "write", error) ||
        !connector_open(&connector, settings->path, DIRECTION_OUT, error))
        return NULL;
    Writer *writer = memory_zeroed(1, sizeof *writer);
    writer->settings = *settings;
    writer->settings.format = format;
    writer->connector = connector;
    if (format == FORMAT_RAW) writer->framing.row_size = raw_row_size(settings);
    if (format == FORMAT_CSV || format == FORMAT_TSV) {
        writer->framing.separators[0] = csv_output_separator(&writer->settings);
        if (settings->header == HEADER_PRESENT) csv_write_header(&writer->settings, &writer->header);
    }
    writer->sink = (Sink){.settings = &writer->settings,
                          .encode = sink_encode,
                          .times = time_style_of(settings->timezone, settings->time_format),
                          .write = connector.datagrams && format != FORMAT_TEXT ? write_datagrams : write_stream,
                          .close = writer_close,
                          .header = buffer_text(&writer->header),
                          .device = connector.device,
                          .inode = connector.inode};
    bool tabular = settings->tabular && settings->row->count && isatty(connector.descriptor);
    return tabular ? as_table(writer, error) : &writer->sink;
}
