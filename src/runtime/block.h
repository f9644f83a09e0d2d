// A block is a run of consecutive ticks: the rows that the inputs gave for them, and all that came of those rows.
// The feed fills its chunks, an engine its pages, rejects and failure, and the commit sends those out, in order.
//
// Tick t of a block is row t of each of its chunks; bad rows count, blank lines do not. A run is one BLOCK_START,
// any number of BLOCK_ROWS and one BLOCK_END. The first and last have one tick, 0, and no rows.
#ifndef RUNTIME_BLOCK_H
#define RUNTIME_BLOCK_H

#include "runtime/endpoint.h"
#include "support/diagnostics.h"

typedef enum BlockKind { BLOCK_START, BLOCK_ROWS, BLOCK_END } BlockKind;

typedef struct Reject {
    uint32_t input;
    uint32_t tick;
    const char *reason;
    size_t start, end; // The offsets before and after `decode` read it; zeros if it was the program that objected.
    bool late;
} Reject;

typedef struct Failure {
    uint32_t tick; // TICK_NONE if nothing failed.
    Span span;
    const char *operator_name;
    const char *reason;
} Failure;

typedef struct Snapshot Snapshot;

typedef struct Block {
    BlockKind kind;
    bool ends_early; // It has no rows, and follows those of the inputs that are `first`: early operators end here.
    int64_t clock;   // Microseconds since the run started.
    int64_t horizon; // What horizon() gives.
    // For those who watch the run.
    int64_t waiting_since;             // On clock_microseconds: none of its rows came before. Zero if it has none.
    int64_t watermark;                 // The greatest that its rows have brought; INT64_MIN if none.
    uint64_t stored_read, stored_size; // As in Source, over all inputs; the size is zero if any is.
    Snapshot *snapshot;                // Of a checkpoint that is cut just after it; else NULL.
    Arena arena;
    Chunk *chunks;       // For each input.
    uint32_t *rows_read; // For each input: the rows, good or bad, that the engine found in its chunk.
    Page *pages;         // For each output.
    // In any order. Unless the run diverts them, the earliest stops it, and wins over a failure in the same tick.
    VECTOR(Reject) rejects;
    IndexList late_ticks;  // In any order, and perhaps repeated.
    uint32_t stop_tick;    // The earliest after which the program asked to stop, or TICK_NONE.
    uint32_t warning_tick; // Likewise, of the earliest warning.
    const char *warning;
    // The earliest. An engine need not stop at it: the commit leaves out whatever came of that tick and later ones.
    Failure failure;
} Block;

void block_initialize(Block *block, uint32_t input_count, uint32_t output_count);
// Empties it for the next rows, keeping its buffers.
void block_reset(Block *block, uint32_t input_count, uint32_t output_count);
size_t block_largest_chunk(const Block *block, uint32_t input_count);
void block_note_watermark(Block *block, int64_t time);
void block_note_late(Block *block, uint32_t tick);
void block_note_stop(Block *block, uint32_t tick);
void block_note_warning(Block *block, uint32_t tick, Text warning);
void block_free(Block *block, uint32_t input_count, uint32_t output_count);

#endif
