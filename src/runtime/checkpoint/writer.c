// Puts committed snapshots on disk, after the output that they count on.
#include "runtime/checkpoint/parts.h"
#include "runtime/stopwatch.h"
#include "runtime/thread.h"
#include "support/clock.h"

// However short the interval, this many times a checkpoint's cost passes before the next is cut.
enum { REST_FOR_COST = 20 };

// A source may forget what it is told has been saved, so it hears only of the older of the two checkpoints.
static bool write_snapshot(Checkpoints *checkpoints, Snapshot *snapshot, Error *error) {
    archive_seal(&snapshot->archive);
    if (!outputs_sync(checkpoints, error) || !folder_add(&checkpoints->folder, buffer_text(&snapshot->archive), error))
        return false;
    buffer_free(&snapshot->archive);
    inputs_acknowledge(checkpoints, checkpoints->earlier);
    Buffer *spare = checkpoints->earlier;
    checkpoints->earlier = snapshot->positions;
    snapshot->positions = spare;
    return true;
}

static void *write_periodic(void *argument) {
    Checkpoints *checkpoints = argument;
    Snapshot *snapshot = &checkpoints->periodic;
    Stopwatch stopwatch = stopwatch_start();
    if (!write_snapshot(checkpoints, snapshot, &checkpoints->fault)) {
        checkpoints->failed = true;
        return NULL;
    }
    if (checkpoints->summons) summons_answer(checkpoints->summons, snapshot->answers);
    int64_t cost = snapshot->cost + stopwatch_lap_after_wait(&stopwatch) / 1000;
    int64_t regular = snapshot->cut_at + checkpoints->interval, rested = clock_microseconds() + REST_FOR_COST * cost;
    checkpoints->due = regular > rested ? regular : rested;
    return NULL;
}

static void join_writer(Checkpoints *checkpoints) {
    if (checkpoints->writing) pthread_join(checkpoints->writer, NULL);
    checkpoints->writing = false;
}

bool writer_start(Checkpoints *checkpoints, Error *error) {
    join_writer(checkpoints);
    return checkpoints->writing = thread_start(&checkpoints->writer, write_periodic, checkpoints, error);
}

static bool write_note(Checkpoints *checkpoints, bool stopped, Error *error) {
    Buffer note = {0};
    archive_begin(&note);
    archive_put_number(&note, "checkpoint", (int64_t)checkpoints->folder.current);
    archive_put_number(&note, "stopped", stopped);
    bool written = outputs_save(checkpoints, NULL, &note, error) && outputs_sync(checkpoints, error);
    archive_seal(&note);
    written = written && folder_put_note(&checkpoints->folder, buffer_text(&note), error);
    buffer_free(&note);
    if (written) inputs_acknowledge(checkpoints, checkpoints->earlier);
    return written;
}

// The brink is worth saving even if the run failed after it. The first failure is the one to report.
bool checkpoints_finish(Checkpoints *checkpoints, bool done, bool stopped, Error *error) {
    join_writer(checkpoints);
    if (checkpoints_ended_on(checkpoints, OCCASION_NOTHING_NEW)) return true;
    bool suspended = checkpoints_ended_on(checkpoints, OCCASION_SUSPENSION);
    bool saved = !checkpoints->failed &&
                 (!checkpoints->last.committed || write_snapshot(checkpoints, &checkpoints->last, &checkpoints->fault));
    if (!done && !suspended) return false;
    if (!saved) *error = checkpoints->fault;
    return saved && (suspended || write_note(checkpoints, stopped, error));
}
