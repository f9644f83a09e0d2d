// A stream is a connector's bytes after the filters that they turn out to need. Where they need none, reads go straight
// to the connector.
#ifndef IO_STREAM_H
#define IO_STREAM_H

#include "io/connector.h"
#include "io/filter.h"
#include "io/fingerprint.h"

enum { STREAM_STEPS = 4 };

typedef struct StreamStep {
    Filter *filter; // Or NULL.
    bool chosen, ended, failed;
    Buffer waiting; // What has reached it, less the first `start` bytes.
    size_t start;
} StreamStep;

typedef struct Stream {
    Connector connector;
    Evidence evidence;
    StreamStep steps[STREAM_STEPS];
    Error fault;
    Buffer *recording; // If not NULL, it gets a copy of the stored bytes.
    uint64_t bytes_read;

    // The rest is for regular files.
    uint64_t origin; // Standard input need not stand at its start.
    bool patient;    // The file's end is not the stream's: more may be appended.
    bool traced;     // `stored` is kept.
    Trail stored;    // The bytes read so far, before any filter.
    bool guarded;    // Each read checks that the file still has those bytes.
    bool truncated;  // It has not, and nothing more is read.
    int64_t changed; // When the file had last been written, as of the latest check, in nanoseconds.
} Stream;

// The stream takes over the connector. The settings and the path outlive it.
void stream_start(Stream *stream, const Connector *connector, const EndpointSettings *settings, const char *path);
// As connector_read, though it may append somewhat more than is wanted.
Arrival stream_read(Stream *stream, size_t wanted, Buffer *into, Error *error);
// Whether the stream is known to be the stored bytes.
bool stream_is_plain(const Stream *stream);
// Whether some bytes wait in it for those that follow them.
bool stream_withholds(const Stream *stream);
// Whether it stands between archives and arrays, and not inside one.
bool stream_could_end(const Stream *stream);
// Makes a plain stream go on from that offset. If it is traced, false when the file is shorter.
bool stream_seek(Stream *stream, uint64_t offset);
// Makes a truncated stream go on in this copy of its file, and takes over the descriptor.
void stream_move_to(Stream *stream, int descriptor);
// Leaves the connector open.
void stream_free(Stream *stream);

struct stat;
int64_t file_changed(const struct stat *status);

#endif
