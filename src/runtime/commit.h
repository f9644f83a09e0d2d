// The commit is the only way out of a run, for either engine: it takes finished blocks in order, numbers their lines,
// writes their pages and rejects, and stops at the first failure. One thread at a time calls it.
#ifndef RUNTIME_COMMIT_H
#define RUNTIME_COMMIT_H

#include "runtime/feed.h"
#include "runtime/latencies.h"

typedef struct Gauges Gauges;

typedef struct Checkpoints Checkpoints;

// The outside of one run. The caller of an engine opens it and closes it.
typedef struct Surroundings {
    Source **sources; // For each input.
    Sink **sinks;     // For each output.
    uint32_t input_count, output_count;
    Sink *rejects; // Takes a JSON line for each bad or late row. If NULL, the first bad row stops the run.
    Interrupt *interrupt;
    Gauges *gauges;           // Where the run shows its tally as it goes, or NULL.
    size_t memory_limit;      // In bytes of state, unless zero.
    Checkpoints *checkpoints; // Or NULL. Only the native engine takes them.
} Surroundings;

// What one fused group took.
typedef struct Usage {
    int64_t nanoseconds; // Of processor time.
    size_t state_bytes;  // At present.
} Usage;

// What a run did. It starts as zeros, with `queue_rows` pointing at zeros.
typedef struct Tally {
    uint64_t rows_read, rows_written, rows_rejected, rows_late, rows_shed;
    uint64_t rows_left;   // In unfilled windows at the end. The engine counts this and the next.
    uint64_t *queue_rows; // For each queue of the program, the rows put on it.
    bool stopped;         // The program ended the run.
    Error warning;        // The program's first, or empty.

    // Only the native engine measures these.
    Usage *usages;                                    // For each fused group, from zeros; or NULL.
    int64_t reading_nanoseconds, writing_nanoseconds; // The processor time of the feed, and of the commit.
    uint64_t bytes_sent,
        launcher_bytes;  // Between a cluster's processes; and those of them to or from the launching one.
    Latencies latencies; // From when a row's block was read until it was written.
} Tally;

bool sinks_share_destination(const Sink *left, const Sink *right);
// Whether any two do, the rejects included.
bool outputs_share_destinations(const Surroundings *outside);

typedef struct Commit Commit;

Commit *commit_create(const Surroundings *surroundings, Tally *tally);
// False if the run ends here: the block held a failure or a bad row, a write failed, or the program stopped. The
// message is complete, with the place in the program or the input.
bool commit_block(Commit *commit, Block *block, Error *error);
void commit_free(Commit *commit);

// What a checkpoint holds of the commit. An outlet is an output or, after those, the rejects. It owes its header if
// that waits for its first row. Once any is restored, no other header is written.
uint64_t commit_lines(const Commit *commit, uint32_t input);
bool commit_owes_header(const Commit *commit, uint32_t outlet);
void commit_restore_lines(Commit *commit, uint32_t input, uint64_t lines);
void commit_restore_header(Commit *commit, uint32_t outlet, bool owed);

#endif
