// The checkpoints of one run of the native engine.
//
// A checkpoint is cut just after one block. The feed notes where the inputs stand and gives the block a snapshot, each
// ordered stage adds its state as the block leaves it, and the commit adds where the outputs stand. No stage waits for
// another. A thread of its own then syncs the outputs and writes the file.
//
// The last is cut at the *brink*: when the input has run out, but before any operator is told so. A suspended run ends
// there. Another goes on to the end and leaves a note, so that a rerun starts from the brink only if there are new
// rows.
#ifndef RUNTIME_CHECKPOINT_CHECKPOINTS_H
#define RUNTIME_CHECKPOINT_CHECKPOINTS_H

#include "runtime/checkpoint/folder.h"
#include "runtime/checkpoint/summons.h"
#include "runtime/worker.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum Occasion {
    OCCASION_PERIODIC,
    OCCASION_BRINK,
    OCCASION_SUSPENSION,
    OCCASION_NOTHING_NEW, // A finished job was run again. Nothing is saved.
} Occasion;

// A checkpoint in the making. It belongs to whoever has its block, and then to the writer.
struct Snapshot {
    Occasion occasion;
    Buffer archive;
    Buffer *positions; // For each input.
    int64_t cut_at;    // These two are in microseconds.
    int64_t cost;      // Of processor time, so far.
    uint64_t answers;  // The latest summons that it does, or zero.
    bool committed;
    Error fault; // Empty, unless some state could not be saved.
};

struct Checkpoints {
    // The caller's, to set between opening and attaching.
    int64_t interval; // In microseconds.
    bool suspends;    // The end of input suspends the run.
    Summons *summons; // Or NULL.
    Buffer opening;   // An archive that has been begun, with what every checkpoint says of the program.

    Folder folder;
    Arena arena, loaded;
    Archive saved; // What the run resumes from, until it has started. It lies in `loaded`.
    bool resumes;
    Archive note;                // Of a job that has finished; else empty.
    const Surroundings *outside; // For the length of the run.
    uint32_t input_count;
    Snapshot periodic, last;

    // The feed's.
    bool begun, past_brink;
    bool unsaved;      // There has been a block since the latest cut.
    uint64_t answered; // The latest summons for which one has been cut.
    _Atomic int64_t due;

    // The commit's.
    Error misfit;   // Why the state could not be restored, or empty.
    uint64_t *rows; // For each input, since the job began.
    Text *lengths;  // For each outlet, the position to cut it back to.
    bool cut_back;

    // The writer's.
    pthread_t writer;
    bool writing;
    Buffer *earlier; // For each input, its position in the newest checkpoint on disk.
    atomic_bool failed;
    Error fault;
};

// Locks the folder and loads its newest sound checkpoint; see folder_load. NULL on failure.
Checkpoints *checkpoints_open(const char *path, Error *passed, Error *error);
void checkpoints_free(Checkpoints *checkpoints);

// These take an input or output by its name, or the rejects as NULL.
bool checkpoints_can_reread(const Checkpoints *checkpoints, const char *input);
bool checkpoints_knows_output(const Checkpoints *checkpoints, const char *output);
// Whether the job has finished, because its program asked to stop.
bool checkpoints_job_stopped(const Checkpoints *checkpoints);

// Once the inputs are open: takes each to where it stood. Nothing changes in an output until the state is restored.
bool checkpoints_attach(Checkpoints *checkpoints, const Surroundings *outside, Error *error);

// The pool's part. The first comes before any block, the second and last replace feed_next and commit_block, and the
// third follows each turn at an ordered stage.
void checkpoints_start(Checkpoints *checkpoints, Feed *feed, Commit *commit);
FeedStatus checkpoints_feed(Checkpoints *checkpoints, Feed *feed, FeedRequest request, Block *block, Error *error);
void checkpoints_visit(Checkpoints *checkpoints, Worker *worker, StageState *state);
bool checkpoints_commit(Checkpoints *checkpoints, Commit *commit, Block *block, Error *error);

// After the pool has stopped, and before the endpoints close: writes what is still to be written. `done` says whether
// the run came to its end or was `stopped` by its program, and the result whether all is well.
bool checkpoints_finish(Checkpoints *checkpoints, bool done, bool stopped, Error *error);

// Whether the run ended with its last snapshot, for this reason.
static inline bool checkpoints_ended_on(const Checkpoints *checkpoints, Occasion occasion) {
    return checkpoints->last.committed && checkpoints->last.occasion == occasion;
}

#endif
