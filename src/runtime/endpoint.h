// The interfaces through which the engines reach the outside. io/ implements them.
#ifndef RUNTIME_ENDPOINT_H
#define RUNTIME_ENDPOINT_H

#include "runtime/attendant.h"
#include "runtime/batch.h"
#include "runtime/context.h"
#include "runtime/file_options.h"
#include "runtime/foreign.h"
#include "support/error.h"
#include "support/vector.h"

typedef enum Format {
    FORMAT_AUTOMATIC,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSON_LINES,
    FORMAT_LINES,
    FORMAT_TEXT,
    FORMAT_RAW
} Format;

// The path of an input that gives rows of zeros without end.
#define TICKS_PATH "ticks:"
#define ITEMS_MAX (1 << 20)

typedef enum Header {
    HEADER_AUTOMATIC, // An input has one if its first row spells the columns' names; an output has none.
    HEADER_PRESENT,
    HEADER_ABSENT,
} Header;

// An input with this path is one empty line.
#define BLANK_PATH "blank:"

typedef VECTOR(ForeignSetting) SettingList;

// The embedding program's end of an input or output. The path then only tells the format.
typedef struct Hatch {
    int descriptor; // Of an input.
    bool (*receive)(void *data, const char *bytes, size_t length);
    void *data;
} Hatch;

// One input or output of a program.
typedef struct EndpointSettings {
    const char *name;
    const char *path;        // A file, "-", or a socket's address.
    const Type *row;         // A record.
    const char *timezone;    // Of times that are read without a zone, and of all that are written. NULL for UTC.
    const char *time_format; // For strptime or strftime; NULL for ISO 8601.
    Format format;
    Header header;
    FileOptions file;
    char separator;             // Of CSV. Zero: an input's is detected, and an output's is the comma.
    bool nulls;                 // In CSV an empty field without quotes is NULL, even where a text is not optional.
    SettingList client;         // For a broker, if the path is its address. Both may still hold ${NAME}, and secrets.
    const Attendant *attendant; // Or NULL.
    const Hatch *hatch;         // Likewise.

    // Inputs.
    bool first;              // It is read whole before any input that is not.
    bool inferred;           // The columns came from a sample, so a misfit says what to do.
    uint32_t skip;           // Lines to pass over before the header or the first row.
    const uint32_t *columns; // For each field, its column from 0; or NULL, for the header or the fields' order.
    const bool *dates; // For each field, whether it is a text that holds a date, to be given as in ISO 8601; or NULL.
    const bool *used;  // For each field, whether the program reads it; NULL means all.
    StringList later_paths; // Files to read after `path`. Only a binding gives them.
    double initial_delay;   // Seconds to wait before the first row.
    double rows_per_second; // A limit, unless zero.
    double idle_timeout;    // Seconds after which a quiet partition no longer holds time back; zero for never.
    double shed_after;      // Rows may be dropped when the job is this many seconds behind, unless it is zero.
    bool never_shed;        // Its rows depend on one another.
    uint64_t lead, round;   // N iterations take `lead` rows and N times `round`.
    uint64_t row_limit;     // The input ends after this many, unless zero.
    // If not zero, a raw row's one field is a list of this many numbers, or of those that are left; and a tick
    // counts as this many bytes.
    uint32_t items;
    bool paced; // Each row starts with one more column: the seconds to wait before it.
    // The run takes checkpoints, so what has been read may be asked for again until it is acknowledged.
    bool checkpointed;
    // Its end is only a pause: a last row without its line end, an unfinished header too, is left for the next run.
    bool suspends;

    // Outputs.
    bool changes; // Each row starts with one more column, + or -.
    bool tabular; // It has a header, and nothing chose its format: on a terminal it is a table, and elsewhere CSV.
    bool resumed; // Opening leaves a file as it is, and `resume` is called before any write.
} EndpointSettings;

// The broker's message that held a row.
typedef struct MessagePlace {
    int64_t partition; // Negative if there are none, and the number is a sequence number and not an offset.
    uint64_t number;
} MessagePlace;

// The rows that were taken out of a chunk to keep up. In a format without lines, each row counts as one.
typedef struct Shed {
    uint32_t rows, lines;
    IndexList lines_before; // For each row that is left. It lies in the block's arena.
} Shed;

typedef struct Source Source;

// Where a chunk's bytes lie in a file, so that another process can read them there.
typedef struct Extent {
    const char *path; // NULL if they do not lie so. It lasts as long as the source.
    int descriptor;   // Good until the next offer; or -1.
    uint64_t offset;
    bool unread; // The chunk has room for the bytes, and their length, but does not hold them.
} Extent;

// Whole rows of one input, in its own format, less any byte-order mark and header. In the text formats every row
// ends with a line feed, even the input's last. A chunk stays under 2 GiB.
typedef struct Chunk {
    Buffer bytes;
    // These three hold only while it has bytes, and a source that has no use for them leaves them zero.
    const Source *part; // Stands in for the source, where each file has its own label and dialect. It lasts as long.
    bool numbered;      // The count of lines starts anew, with so many before the chunk.
    uint64_t lines_before;
    // If `held_back`: a partition of its timed input had nothing more to give, and has shown no time above this.
    bool held_back;
    int64_t horizon;
    Buffer places; // A MessagePlace for each row, if they came from a broker.
    Shed shed;
    Extent extent;
    bool ends_time;              // It has no rows, and its timed input has ended.
    size_t lines, counted_bytes; // An engine that has counted the lines in so many bytes spares the commit that work.
} Chunk;

// What generated code needs in order to read a chunk of delimited text by itself. It is settled before the first
// chunk with rows is handed out, and never changes afterwards.
typedef struct Dialect {
    // FORMAT_CSV: RFC 4180 with this separator, and with plain numbers meaning what they do in C. FORMAT_LINES: each
    // line, less a carriage return at its end, is the one text field. FORMAT_JSON_LINES. Anything else: only `decode`
    // can read it.
    Format format;
    char separator;
    bool blank_is_row;
    bool doubts_points;      // But a number with three places after a point is for `convert`.
    uint32_t column_count;   // In every good row.
    const uint32_t *columns; // For each used field, its column.
} Dialect;

typedef enum Decoded {
    DECODED_ROW,
    DECODED_BAD, // The context's reason says why, naming the column and its text.
    DECODED_END, // No row was left; blank lines are none.
} Decoded;

// How the feed learns a row's event time. `evaluate` gives false if that fails, and is NULL unless the input is timed.
typedef struct EventTime {
    bool (*evaluate)(const void *function, const void *row, int64_t *time);
    const void *function;
} EventTime;

typedef struct SourceMethods SourceMethods; // See feed.h.

struct Source {
    const SourceMethods *methods;
    const EndpointSettings *settings;
    Dialect dialect;
    // Reads the first row at or after `*offset` into `row`, with unused fields zero, and moves `*offset` past it.
    // Text may point into the chunk. Any number of threads may call it at once.
    Decoded (*decode)(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row);

    // Converts one part of a plain row (see turn.h), given the type of its value. It works on a copy of the source too.
    bool (*convert)(const Source *source, Context *context, const Type *type, Text part, void *value);
    TimeStyle times;

    // For the feed and the commit.
    const char *label; // What messages call it: its path, as a rule.
    bool live;         // Rows come when they come, so other inputs do not wait for them.
    bool textual;      // Places in it are lines; otherwise they are row numbers.
    EventTime event_time;
    // Bytes as they are stored, over all its files: those read so far, and all of them. A size of zero is unknown.
    uint64_t stored_read, stored_size;
};

// What describes the chunk's rows, and converts them.
static inline const Source *chunk_source(const Chunk *chunk, const Source *source) {
    return chunk->bytes.length && chunk->part ? chunk->part : source;
}

typedef struct Sink Sink;

struct Sink {
    const EndpointSettings *settings; // With the format settled.
    // Appends one row, with its line end. Any number of threads may call it at once.
    void (*encode)(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);
    // Passes whole rows, which are padded, on at once.
    bool (*write)(Sink *sink, Text bytes, Error *error);
    // Frees the sink, even when it fails.
    bool (*close)(Sink *sink, Error *error);

    // For checkpoints; each is NULL where there is nothing to do. Of sinks that share a destination only the first,
    // which writes for them all, is asked. Standard output is never cut back.
    //
    // Between writes: passes on whatever is kept back, and appends where the output stands, in a form that carries its
    // own version.
    bool (*mark)(Sink *sink, Buffer *position, Error *error);
    // Waits until all before the latest mark would survive a power cut. Safe from another thread, beside `write`.
    bool (*sync)(Sink *sink, Error *error);
    // Cuts a file back to a position, which is untrusted and may be empty or another kind of sink's. Refuses, with the
    // difference, a file that does not begin with what had been written.
    bool (*resume)(Sink *sink, Text position, Error *error);

    TimeStyle times;
    Text header; // The commit writes it before any row.
    // Sinks that agree in both share a destination, unless both are zero.
    uint64_t device, inode;
    bool rewinds;   // `resume` takes back what was written after the position.
    bool abandoned; // A write failed because the reader had gone.
};

#endif
