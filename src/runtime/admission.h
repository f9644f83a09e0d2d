// Decides what a run's next block is: the start, rows from the feed, an idle tick, or the end. Whoever moves the
// blocks, the pool or a cluster's leader, calls all this under its own lock, but for admission_fill.
#ifndef RUNTIME_ADMISSION_H
#define RUNTIME_ADMISSION_H

#include "runtime/landing.h"

typedef enum AdmissionStep { ADMISSION_STARTING, ADMISSION_READING, ADMISSION_DRAINING, ADMISSION_ENDED } AdmissionStep;

// What one call of admission_fill works with.
typedef struct Draught {
    AdmissionStep step;
    size_t bytes;
    bool waiting; // An operator has asked for the clock to go on.
} Draught;

typedef struct Admission {
    Feed *feed;
    Checkpoints *checkpoints; // Or NULL.
    FeedRequest request;
    bool live; // Some input is.
    Sizing sizing;

    Draught next;
    bool reading;
    uint64_t first_telling; // Blocks before this one say nothing of how large the next should be.
    bool failed;
    Error fault; // Reported after the blocks before it.
} Admission;

void admission_start(Admission *admission, const Runway *runway);
void admission_free(Admission *admission);

// Whether the clock must go on after the input is known only once every block has passed every operator.
static inline bool admission_is_ready(const Admission *admission, const Traffic *traffic) {
    if (admission->reading || admission->next.step == ADMISSION_ENDED) return false;
    return admission->next.step == ADMISSION_DRAINING ? traffic_is_empty(traffic) : traffic_has_room(traffic);
}

// These three follow one another. The second may wait for rows, and tells whether the flight now has a block; if so the
// third gets that flight, once it is admitted, and else NULL.
Draught admission_begin(Admission *admission);
bool admission_fill(Admission *admission, Draught *draught, Flight *flight, Stopwatch *stopwatch);
void admission_end(Admission *admission, Draught draught, const Flight *admitted);

void admission_note_landing(Admission *admission, const Flight *flight, const Landing *landing);

#endif
