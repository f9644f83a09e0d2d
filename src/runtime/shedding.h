// Load shedding: what share of a live input's rows to keep, and which.
//
// Nothing says when an unread row arrived, but it came after the input was last found empty. So the *lag* is the time
// since then, and no row has waited longer. All are kept until the lag passes the limit; then the share falls until the
// input is empty again. The job was busy throughout, so the share that it kept over that stretch is the one that it
// can sustain. The steady share moves towards that, and creeps back up for as long as the input keeps running dry.
#ifndef RUNTIME_SHEDDING_H
#define RUNTIME_SHEDDING_H

#include "runtime/feed.h"

#define SHARE_KEPT_MIN 0.001

// Times are seconds on any one clock.
typedef struct Shedder {
    double limit;
    double steady, share;
    double decided_at;
    double caught_up_at;  // When the present stretch began.
    double offered, kept; // In it, by bytes.
    bool overran;         // In it, the share has had to fall.
    uint64_t random;
} Shedder;

// Why none of the input's rows may be shed, or NULL.
const char *shedding_obstacle(const EndpointSettings *settings);

Shedder shedder_start(double limit, double now);
// Sets and gives the share to keep of rows that are taken now.
double shedder_decide(Shedder *shedder, double caught_up_at, double now);
// Counts bytes that were taken at that share. If they are the `last` that wait, and no more than a block's work,
// dropping extra ones would gain nothing, and the share goes back to the steady one.
void shedder_count(Shedder *shedder, size_t bytes, bool last);
// Drops each of the chunk's rows by its own throw of the dice, and says so in the chunk.
void shedder_thin(Shedder *shedder, const Source *source, Chunk *chunk, Arena *arena);

#endif
