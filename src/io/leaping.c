// Cuts a plain file into chunks without reading it, for a cluster whose hosts each read their own.
#include "io/reader.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A smaller chunk costs more to find than to read. A row's end is looked for in so many bytes.
enum { LEAP_BYTES_MIN = 32 << 10, LOOK_BYTES = 4 << 10 };

Extent reader_extent(const Reader *reader) {
    const Stream *stream = &reader->stream;
    const Connector *connector = &stream->connector;
    if (connector->live || connector->borrowed || connector->descriptor < 0 || stream->guarded || reader->invented ||
        !stream_is_plain(stream))
        return (Extent){0};
    return (Extent){stream->evidence.path, connector->descriptor,
                    stream->bytes_read - (reader->buffer.length - reader->start), false};
}

// Where quotes may hold a line feed, only the bytes before it tell whether it ends a row. The file's last rows are
// always read, since they may be unfinished.
size_t reader_leap(const Reader *reader, Demand demand) {
    const Framing *framing = &reader->decoder->layout.framing;
    if (!demand.leaves_unread || demand.counted || demand.closing || demand.bytes < LEAP_BYTES_MIN ||
        framing->separators[0] || reader->counts_lines || reader->drained || reader->failed)
        return 0;
    Extent extent = reader_extent(reader);
    struct stat status;
    if (!extent.path || fstat(extent.descriptor, &status) != 0 ||
        extent.offset + demand.bytes + LOOK_BYTES > (uint64_t)status.st_size)
        return 0;
    if (framing->row_size) return demand.bytes - demand.bytes % framing->row_size;
    char look[LOOK_BYTES];
    ssize_t seen = pread(extent.descriptor, look, sizeof look, (off_t)(extent.offset + demand.bytes));
    const char *line_feed = seen > 0 ? memchr(look, '\n', (size_t)seen) : NULL;
    return line_feed ? demand.bytes + (size_t)(line_feed - look) + 1 : 0;
}
