// Lets one other thread watch a run. The run copies its figures here after each block, and never waits for long.
// Whatever the run calls does nothing with NULL.
#ifndef RUNTIME_GAUGES_H
#define RUNTIME_GAUGES_H

#include "runtime/commit.h"

typedef struct Reading {
    Tally tally;
    int64_t *watermarks;               // For each input; INT64_MIN while it has none.
    uint64_t stored_read, stored_size; // As in Block.
    double lag;                        // The most seconds that a row can have waited which is not yet written.
} Reading;

typedef struct GaugeSettings {
    uint32_t input_count, queue_count, group_count;
    // The run calls this once, just before it first has rows that a terminal may show. It may be NULL.
    void (*before_results)(void *data);
    void *data;
    const bool *may_show; // For each output, and then for the rejects.
} GaugeSettings;

Gauges *gauges_create(GaugeSettings settings);
void gauges_free(Gauges *gauges);
// It lasts until the next call.
const Reading *gauges_read(Gauges *gauges);

// For the run: the oldest block that it has read and not written, or NULL.
void gauges_note_oldest(Gauges *gauges, const Block *block);
// These go round the commit of a block.
void gauges_expect(Gauges *gauges, const Block *block, uint32_t output_count);
void gauges_show(Gauges *gauges, const Block *block, const Tally *tally);

#endif
