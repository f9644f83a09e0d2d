// Cuts one stream into chunks of whole rows. It reads into one buffer and scans each byte once. When a block takes most
// of that buffer, the buffer itself becomes the chunk and only the rest is copied; otherwise the rows taken are copied.
// Either way the copying is bounded by what was taken.
#ifndef IO_READER_H
#define IO_READER_H

#include "io/decoding.h"
#include "io/opening.h"
#include "io/stream.h"

#define LINES_UNCOUNTED UINT64_MAX

typedef struct Reader {
    Stream stream;
    Arena *arena; // For its decoders, which chunks name after the reader has gone.
    Decoder *decoder;
    Opening opening;
    Buffer buffer;
    size_t start; // The bytes before it have been taken.
    size_t held;  // So many at the end may be a row of totals, and wait for what follows them.
    Scan scan;
    size_t checked; // Bytes of rows, for being UTF-8.
    bool counted;   // The scan's rows are those from `start`.
    bool drained;   // The stream has no more.
    bool invented;  // The buffer ends with a line feed that the stream lacked.
    size_t leap;    // If not zero, the latest offer was of so many bytes, which are left unread.
    bool failed;
    Error fault;

    Trail taken;       // With the header. Kept if the stream is traced.
    uint64_t lines;    // Taken, or rows if it has no lines; or LINES_UNCOUNTED once the commit does the counting.
    bool counts_lines; // It never leaves that to the commit.
} Reader;

// As stream_start.
Reader *reader_create(Arena *arena, const Connector *connector, const EndpointSettings *settings, const char *path);
// As the methods of a source.
bool reader_offer(Reader *reader, Demand demand, Offer *offer, Error *error);
void reader_take(Reader *reader, size_t rows, Chunk *chunk);
double reader_delay(const Reader *reader, size_t *cursor);

// Where the first row that it has not given lies, if its rows are a file's very bytes.
Extent reader_extent(const Reader *reader);
// How many bytes of whole rows can be passed over from there, going by a look at their end alone; zero if that cannot
// be told.
size_t reader_leap(const Reader *reader, Demand demand);

// Whether it has bytes that it has not given.
bool reader_has_rest(const Reader *reader);

typedef enum Reunion { REUNION_MADE, REUNION_DIFFERENT, REUNION_ROW_GREW, REUNION_FAILED } Reunion;
// Makes a new, traced reader go on after what another had taken, if the stream still begins with that, and has not
// added to a last row that lacked its line end.
Reunion reader_resume(Reader *reader, Fingerprint taken, uint64_t lines);
// Closes its connector too. Does nothing with NULL.
void reader_free(Reader *reader);

#endif
