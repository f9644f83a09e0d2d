// What lets a run with checkpoints outlive a rank: it is made again from the latest one, on the hosts that remain.
#ifndef API_RELAUNCH_H
#define API_RELAUNCH_H

#include "api/handle.h"
#include "io/lasting.h"

// All zeros before the first attempt.
typedef struct Relaunch {
    uint32_t count;
    const char *obstacle; // Why the rows since the checkpoint cannot be had again, or NULL.
    Job *first;           // The lasting outputs' settings lie in it.
    Lasting **outlets;    // For each output and the rejects: NULL, unless it stays open.
    uint32_t outlet_count;
} Relaunch;

// These stand in for sink_open and precede source_close, where a run may be made again.
Sink *relaunch_open_outlet(Relaunch *relaunch, Job *job, uint32_t outlet, const EndpointSettings *settings,
                           Error *error);
void relaunch_note_input(Relaunch *relaunch, HirundoJob *handle, Source *source);

// After an attempt has failed with this error: whether to make another, for which the cluster is then ready to start.
// It tells the listener, or else adds to the error.
bool relaunch_is_due(Relaunch *relaunch, const HirundoJob *handle, Error *error);
// Frees an attempt's job, unless it is still needed.
void relaunch_release(const Relaunch *relaunch, Job *job);
// Closes the outputs that have stayed open.
bool relaunch_finish(Relaunch *relaunch, Error *error);

#endif
