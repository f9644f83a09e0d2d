// Saves and restores what an ordered stage keeps. Each is done just after a block's turn there.
#ifndef RUNTIME_CHECKPOINT_STAGES_H
#define RUNTIME_CHECKPOINT_STAGES_H

#include "runtime/worker.h"

// State on its way into an archive, or out of one.
typedef struct Transfer {
    Worker *worker;
    StageState *state;
    Buffer *out;
    Archive saved;
    Error *error;
} Transfer;

bool stage_save(const Transfer *transfer);
// After the block that starts the run, whose effects it replaces.
bool stage_restore(const Transfer *transfer);

// Those two, for the stages of a circuit.
bool section_save(const Transfer *transfer);
bool section_restore(const Transfer *transfer);
bool doorway_restore(const Transfer *transfer);

bool piece_save(const Transfer *transfer, const Piece *piece, const void *value);
bool piece_restore(const Transfer *transfer, const Piece *piece, void *value);

#endif
