// A snapshot's way with its block: from the feed, through the ordered stages, to the commit.
#include "runtime/checkpoint/parts.h"
#include "runtime/checkpoint/stages.h"
#include "runtime/stopwatch.h"
#include "support/clock.h"

// How soon the feed looks again while the latest snapshot is still on its way, unless the interval is longer.
enum { GLANCE_MICROSECONDS = 2000 };
// How long a summons may go unnoticed.
#define SUMMONS_SECONDS 0.02

void checkpoints_start(Checkpoints *checkpoints, Feed *feed, Commit *commit) {
    checkpoints->due = clock_microseconds() + checkpoints->interval;
    if (!checkpoints->resumes) return;
    checkpoints->lengths = outputs_positions(checkpoints, checkpoints->saved);
    inputs_restore_counts(checkpoints, feed, commit);
    outputs_restore_headers(checkpoints, commit);
}

static void cut(Checkpoints *checkpoints, const Feed *feed, Occasion occasion, Block *block) {
    Snapshot *snapshot = block->snapshot = occasion == OCCASION_PERIODIC ? &checkpoints->periodic : &checkpoints->last;
    if (occasion == OCCASION_PERIODIC) checkpoints->due = INT64_MAX;
    checkpoints->unsaved = false;
    snapshot->occasion = occasion;
    snapshot->cut_at = clock_microseconds();
    snapshot->cost = 0;
    snapshot->answers = checkpoints->answered;
    snapshot->archive.length = 0;
    buffer_append(&snapshot->archive, buffer_text(&checkpoints->opening));
    inputs_save_places(checkpoints, feed, snapshot);
}

static void cut_at_brink(Checkpoints *checkpoints, Feed *feed, Block *block) {
    bool suspended = checkpoints->suspends || interrupt_is_raised(checkpoints->outside->interrupt);
    Occasion occasion = !checkpoints->begun ? OCCASION_NOTHING_NEW : suspended ? OCCASION_SUSPENSION : OCCASION_BRINK;
    feed_blank(feed, block);
    cut(checkpoints, feed, occasion, block);
    checkpoints->past_brink = true;
    if (occasion == OCCASION_BRINK) feed_release_ends(feed);
}

// A job that is idle, with nothing unsaved, is not woken.
static double patience_of(const Checkpoints *checkpoints) {
    if (!checkpoints->unsaved) return 0;
    int64_t due = checkpoints->due, left = due == INT64_MAX ? checkpoints->interval : due - clock_microseconds();
    return (double)(left > GLANCE_MICROSECONDS ? left : GLANCE_MICROSECONDS) / 1e6;
}

// The feed gives such a block only when it has found no row to take.
static bool is_idle(const Checkpoints *checkpoints, const Block *block) {
    bool idle = !block->ends_early;
    for (uint32_t i = 0; i < checkpoints->input_count; i++)
        idle &= !block->chunks[i].bytes.length && !block->chunks[i].ends_time;
    return idle;
}

// A new job's first checkpoint comes before any row. It fixes where live inputs began, and is there to fall back on.
FeedStatus checkpoints_feed(Checkpoints *checkpoints, Feed *feed, FeedRequest request, Block *block, Error *error) {
    if (checkpoints->failed) {
        *error = checkpoints->fault;
        return FEED_FAILED;
    }
    if (checkpoints->past_brink) return feed_next(feed, request, block, error);
    if (!checkpoints->begun && !checkpoints->resumes) {
        checkpoints->begun = true;
        feed_blank(feed, block);
        cut(checkpoints, feed, OCCASION_PERIODIC, block);
        return FEED_ROWS;
    }
    checkpoints->begun |= checkpoints->note.count == 0;
    request.timed &= checkpoints->begun;
    request.patience = patience_of(checkpoints);
    uint64_t asked = checkpoints->summons ? checkpoints->summons->asked : 0;
    bool summoned = asked > checkpoints->answered;
    if (checkpoints->summons) request.patience = summoned ? GLANCE_MICROSECONDS / 1e6 : SUMMONS_SECONDS;
    FeedStatus status = feed_next(feed, request, block, error);
    if (status == FEED_ENDED) cut_at_brink(checkpoints, feed, block);
    if (status == FEED_ROWS) checkpoints->begun = checkpoints->unsaved = true;
    bool answers = summoned && status == FEED_ROWS && checkpoints->due != INT64_MAX && is_idle(checkpoints, block);
    if (answers) checkpoints->answered = asked;
    if (answers || (status == FEED_ROWS && clock_microseconds() >= checkpoints->due))
        cut(checkpoints, feed, OCCASION_PERIODIC, block);
    return status == FEED_FAILED ? FEED_FAILED : FEED_ROWS;
}

// Marking the block as failed keeps later ones away from the state that was not restored.
static void restore(Checkpoints *checkpoints, Transfer transfer) {
    transfer.saved = checkpoints->saved;
    transfer.error = &checkpoints->misfit;
    if (!stage_restore(&transfer)) transfer.worker->load->block.failure.tick = 0;
}

static void save(Snapshot *snapshot, Transfer transfer) {
    if (snapshot->occasion == OCCASION_NOTHING_NEW || snapshot->fault.message[0]) return;
    transfer.out = &snapshot->archive;
    transfer.error = &snapshot->fault;
    Stopwatch stopwatch = stopwatch_start();
    stage_save(&transfer);
    snapshot->cost += stopwatch_lap(&stopwatch) / 1000;
}

void checkpoints_visit(Checkpoints *checkpoints, Worker *worker, StageState *state) {
    const Block *block = &worker->load->block;
    if (block->failure.tick != TICK_NONE) return;
    if (block->kind == BLOCK_START && checkpoints->resumes)
        restore(checkpoints, (Transfer){.worker = worker, .state = state});
    if (block->snapshot) save(block->snapshot, (Transfer){.worker = worker, .state = state});
}

static bool fail_as(const Error *cause, Error *error) {
    *error = *cause;
    return false;
}

// What the start wrote, it wrote when the job began. A finished job's outputs are checked, and left whole for now.
static bool pass_over_start(Checkpoints *checkpoints, Commit *commit, Block *block, Error *error) {
    if (checkpoints->misfit.message[0]) return fail_as(&checkpoints->misfit, error);
    if (!outputs_check_forms(checkpoints, error)) return false;
    checkpoints->saved = (Archive){0};
    arena_free(&checkpoints->loaded);
    if (block->failure.tick != TICK_NONE) return commit_block(commit, block, error);
    return !checkpoints->note.count ||
           outputs_resume(checkpoints, outputs_positions(checkpoints, checkpoints->note), error);
}

// The note goes first: it must never speak of outputs that have been cut.
static bool cut_back(Checkpoints *checkpoints, Error *error) {
    checkpoints->cut_back = true;
    return folder_remove_note(&checkpoints->folder, error) &&
           (!checkpoints->resumes || outputs_resume(checkpoints, checkpoints->lengths, error));
}

static bool commit_snapshot(Checkpoints *checkpoints, const Commit *commit, Snapshot *snapshot, Error *error) {
    if (snapshot->fault.message[0]) return fail_as(&snapshot->fault, error);
    inputs_save_counts(checkpoints, commit, &snapshot->archive);
    if (!outputs_save(checkpoints, commit, &snapshot->archive, error)) return false;
    if (snapshot->occasion == OCCASION_PERIODIC) return writer_start(checkpoints, error);
    snapshot->committed = true;
    return snapshot->occasion == OCCASION_BRINK;
}

bool checkpoints_commit(Checkpoints *checkpoints, Commit *commit, Block *block, Error *error) {
    if (block->kind == BLOCK_START && checkpoints->resumes) return pass_over_start(checkpoints, commit, block, error);
    if (block->snapshot && block->snapshot->occasion == OCCASION_NOTHING_NEW) {
        block->snapshot->committed = true;
        return false;
    }
    if ((!checkpoints->cut_back && !cut_back(checkpoints, error)) || !commit_block(commit, block, error)) return false;
    for (uint32_t i = 0; i < checkpoints->input_count; i++) checkpoints->rows[i] += block->rows_read[i];
    return !block->snapshot || commit_snapshot(checkpoints, commit, block->snapshot, error);
}
