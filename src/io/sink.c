// A sink of formatted bytes. It keeps nothing back: the commit hands it whole pages.
#include "io/connector.h"
#include "io/csv.h"
#include "io/open.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>

typedef struct Writer {
    Sink sink;
    EndpointSettings settings;
    Connector connector;
    Framing framing; // Of what it writes.
    Buffer header;
} Writer;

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
    bool closed = connector_close(&writer->connector, error);
    buffer_free(&writer->header);
    free(writer);
    return closed;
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
                          .encode = format_codec(format)->encode,
                          .write = connector.datagrams && format != FORMAT_TEXT ? write_datagrams : write_stream,
                          .close = writer_close,
                          .header = buffer_text(&writer->header),
                          .device = connector.device,
                          .inode = connector.inode};
    return &writer->sink;
}
