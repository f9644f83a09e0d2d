// The feed cuts the inputs into blocks, for either engine. One thread at a time takes from it.
//
// Inputs that are files advance in step: every block holds the same number of rows from each one that has not ended,
// so row n of each falls in one tick however the blocks are cut. Live and paced inputs give what they have.
// Inputs that are `first` come before the rest, and a timed input has its blocks to itself (see docs/event-time.md).
#ifndef RUNTIME_FEED_H
#define RUNTIME_FEED_H

#include "runtime/block.h"

// Asks a run to stop as if its input had ended. Raising it is safe from any thread and from a signal handler.
typedef struct Interrupt Interrupt;

Interrupt *interrupt_create(Error *error);
void interrupt_raise(Interrupt *interrupt);
// NULL is never raised.
bool interrupt_is_raised(Interrupt *interrupt);
// Readable for good once it is raised; -1 for NULL.
int interrupt_descriptor(const Interrupt *interrupt);
void interrupt_free(Interrupt *interrupt);

typedef struct Feed Feed;

typedef struct FeedRequest {
    size_t bytes;       // About how much to read of each input. A block holds at least one row, however long.
    size_t rows;        // At most this many of each; zero for no limit.
    bool timed;         // The program watches the clock: give a block with no rows after a few idle milliseconds.
    bool leaves_unread; // A chunk's extent may stand for its bytes.
    double patience;    // Unless zero, give one after this many idle seconds in any case.
} FeedRequest;

typedef enum FeedStatus { FEED_ROWS, FEED_ENDED, FEED_FAILED } FeedStatus;

// The sources and the interrupt outlive the feed.
Feed *feed_create(Source *const *sources, uint32_t count, Interrupt *interrupt);
// Waits for rows, and makes `block` a BLOCK_ROWS with its chunks and clock set. Once it returns FEED_ENDED it always
// does. An interrupt ends the input after the whole rows already read.
FeedStatus feed_next(Feed *feed, FeedRequest request, Block *block, Error *error);
// After the end of input, for a program that asked to keep running: sleeps a few milliseconds, unless interrupted,
// and makes `block` a BLOCK_ROWS with no rows.
void feed_idle(Feed *feed, Block *block);
// Microseconds since the feed was made.
int64_t feed_clock(const Feed *feed);
// Makes the present and all later calls of feed_next return FEED_ENDED at once. Safe from any thread.
void feed_cancel(Feed *feed);
void feed_free(Feed *feed);

// Makes `block` a BLOCK_ROWS with no rows, at once.
void feed_blank(Feed *feed, Block *block);

// Where inputs are `checkpointed`, the feed does not tell operators of an end that may prove to be a pause: one that
// comes of an interrupt or of `suspends`, or the very last. After FEED_ENDED, this makes it go on and tell of those.
void feed_release_ends(Feed *feed);

// What a checkpoint holds of the feed's dealings with one input.
typedef struct Bookmark {
    bool closed;     // Operators have been told of its end.
    int64_t shown;   // The event time that decides its turn.
    double previous; // When its latest row was due.
} Bookmark;

Bookmark feed_bookmark(const Feed *feed, uint32_t input);
// These two come before the first block.
void feed_restore(Feed *feed, uint32_t input, Bookmark bookmark, uint64_t rows_taken);
void feed_set_clock(Feed *feed, int64_t clock);

void source_close(Source *source);

typedef struct Demand {
    size_t bytes, rows; // Limits, as in FeedRequest; neither is zero.
    bool counted;       // The offer must say how many rows it holds.
    bool leaves_unread; // As in FeedRequest.
    bool closing;       // The run was interrupted: read no more.
    Buffer *spare;      // NULL, or the empty buffer of the chunk to come, which the source may exchange for its own.
} Demand;

#define ROWS_UNCOUNTED SIZE_MAX

typedef struct Offer {
    size_t rows;    // Whole rows at hand, or ROWS_UNCOUNTED for some.
    bool ended;     // With no rows: none will come.
    int descriptor; // With no rows, and not ended: becomes readable when it is worth asking again.
} Offer;

struct SourceMethods {
    // Reads what can be had without waiting. It fails only after all rows before the fault have been taken.
    bool (*offer)(Source *source, Demand demand, Offer *offer, Error *error);
    // Moves the first `rows` of the latest offer into an empty chunk, whose buffer it may exchange for another.
    void (*take)(Source *source, size_t rows, Chunk *chunk);
    // Of a paced source: the seconds to wait before the offered row at `*cursor`, which starts at zero and moves on.
    double (*delay)(Source *source, size_t *cursor);
    // Where the row begins that follows `rows` others from `offset`; the chunk's length if there is none.
    // Safe beside the other methods.
    size_t (*find_row)(const Source *source, const Chunk *chunk, size_t offset, size_t rows);
    void (*close)(Source *source);

    // For checkpoints; all NULL if a resumed run can only read whatever comes.
    //
    // Appends where the first row not yet taken begins, in a form that carries its own version and holds no secret.
    // It appends nothing if the input cannot be read again, as a pipe cannot. Called only when a checkpoint is cut,
    // and never beside `offer` or `take`.
    void (*tell)(Source *source, Buffer *position);
    // Before the first offer: goes on from a position, which is untrusted and not empty, but may be another kind of
    // source's. Refuses, with the difference, a replaced input or a position that has expired.
    bool (*resume)(Source *source, Text position, Error *error);
    // A checkpoint with this position is on disk. Optional, and called from another thread, beside the other methods.
    // A damaged checkpoint falls back on the one before, so a resume may still ask for the position before this one.
    void (*acknowledge)(Source *source, Text position);
};

#endif
