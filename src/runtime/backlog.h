// How far the feed is behind one live input, and the shedding that follows from that (shedding.h). With any other
// input, these only pass its offers on.
#ifndef RUNTIME_BACKLOG_H
#define RUNTIME_BACKLOG_H

#include "runtime/shedding.h"

typedef struct Backlog {
    Source *source;
    int64_t caught_up_at; // On clock_microseconds: when the input last had nothing more to give.
    bool empty;           // It had no rows when it was last asked.
    Demand demand;        // The latest,
    size_t block_bytes;   // and its size before allowing for shedding.
    int64_t asked_at;
    bool sheds;
    Shedder shedder;
} Backlog;

Backlog backlog_start(Source *source);
// In place of the source's own method. It asks for more where rows are going to be shed.
bool backlog_offer(Backlog *backlog, Demand demand, Offer *offer, Error *error);
void backlog_note_taken(Backlog *backlog, size_t rows, const Chunk *chunk, Block *block);
// After a sleep that rows from the input would have ended.
void backlog_note_wait(Backlog *backlog);
// Once the feed has finished with the chunk.
void backlog_thin(Backlog *backlog, Chunk *chunk, Arena *arena);

#endif
