// A source whose bytes come in messages, each of whole rows, from one or more partitions. A transport keeps a lane for
// each partition filled, and the intake merges the lanes into one order:
//
// - The next row is the head with the least event time, or without one the least stamp; ties go to the first lane.
// - While a lane is empty but known to have more on its way, all wait. So what a broker already holds is read in an
//   order that depends on nothing else, and a row is late only if it is late within its own partition.
// - A lane that is simply quiet holds no rows back, only event time (see Chunk.horizon), until it counts as idle.
#ifndef IO_NETWORK_INTAKE_H
#define IO_NETWORK_INTAKE_H

#include "io/decoding.h"
#include "io/network/ends.h"

// A row of a partition: the number of its message, and how many rows of that come before it.
typedef struct RowMark {
    uint64_t number, rows;
} RowMark;

typedef struct Lane {
    // The transport sets these.
    int64_t partition;    // -1 where there are no partitions.
    uint64_t oldest, end; // On opening, the broker held the numbers from the first up to the second.
    uint64_t next;        // The first that is yet to be received.
    bool behind;          // The broker is known to have more.
    bool floats;          // It is to begin with the oldest, whichever that is by then, and has yet to.
    void *transport;

    Buffer bytes, messages;
    size_t head, start; // The first message that is not used up, and where its rest begins.
    uint64_t rows_used; // Of that message.
    size_t row_end;     // Of the row at `start`, once it has been found; else zero.
    bool row_unfinished;
    int64_t key;     // Of that row.
    size_t peeked;   // Messages.
    RowMark resumed; // The rows before it are passed over.
    int64_t latest;  // The greatest event time that it has given.
    int64_t heard_at;
} Lane;

typedef struct Intake Intake;

typedef struct Transport {
    // Adds what has come to the lanes that have room, without waiting. At first, and after `stop`, it begins to fetch
    // at each lane's `next`.
    bool (*receive)(Intake *intake, Error *error);
    void (*stop)(Intake *intake);
    // As a source's, and optional.
    void (*acknowledge)(const Intake *intake, Text position);
} Transport;

struct Intake {
    Receiver receiver;
    // The transport sets these on opening.
    const Transport *transport;
    bool bounded;         // Each lane ends at its `end`.
    const char *identity; // Of a broker's cluster or stream; NULL if messages have no numbers.

    Arena arena;
    VECTOR(Lane *) lanes;
    bool started;
    Buffer opener; // The beginning of the first message, which settles the layout.
    Decoder decoder;
    Text preamble; // A header, or the like, with which any message may begin.
    bool settled;
    Buffer staged, staged_rows; // Merged, and not yet taken.
    size_t rows_taken;          // Of those.
    int64_t horizon;
    Arena scratch;
    Context context;
};

// A row that is staged.
typedef struct StagedRow {
    Lane *lane;
    RowMark mark;
    size_t end;
} StagedRow;

Lane *intake_add_lane(Intake *intake, int64_t partition);
bool lane_has_room(const Intake *intake, const Lane *lane);
bool lane_is_complete(const Intake *intake, const Lane *lane);
// Adds a message, unless it lies beyond a bounded lane's end.
void lane_add(const Intake *intake, Lane *lane, uint64_t number, int64_t stamp, Text message);
// Refuses a `next` that is not from `oldest` up to `end`, with the difference; and sets `behind`.
bool lane_check_start(Lane *lane, Error *error);

Arrival intake_peek(Receiver *receiver, Buffer *into, Error *error);
bool intake_offer(Source *source, Demand demand, Offer *offer, Error *error);
void intake_take(Source *source, size_t rows, Chunk *chunk);
double intake_delay(Source *source, size_t *cursor);
void intake_free(Intake *intake);

// Checks that the broker has what each lane is to begin with.
bool intake_check_start(Intake *intake, Error *error);
size_t intake_staged_count(const Intake *intake);
const StagedRow *intake_staged_row(const Intake *intake, size_t index);

// For the merge.
bool lane_is_empty(const Lane *lane);
void lane_clear(Lane *lane);
// The lane's first message that holds more than spaces, and its stamp. False if there is none.
bool lane_first_message(const Lane *lane, Text *message, int64_t *stamp);
// Appends the messages that it has not appended before.
void lane_peek(Lane *lane, Buffer *into);
// Finds the lane's next row and its key, unless that is done. False if it is empty.
bool lane_find_row(Intake *intake, Lane *lane);
// Of the first row that has not been used.
RowMark lane_mark(const Lane *lane);
// Gives the row that was found, and moves past it.
Text lane_use_row(Lane *lane);

#endif
