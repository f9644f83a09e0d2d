// What the files behind checkpoints.h share. The *outlets* are the outputs and then the rejects, if there are any.
#ifndef RUNTIME_CHECKPOINT_PARTS_H
#define RUNTIME_CHECKPOINT_PARTS_H

#include "runtime/checkpoint/checkpoints.h"

// inputs.c
bool inputs_resume(Checkpoints *checkpoints, Error *error);
void inputs_restore_counts(Checkpoints *checkpoints, Feed *feed, Commit *commit);
// The first is for the feed's thread, and the second for the commit's.
void inputs_save_places(const Checkpoints *checkpoints, const Feed *feed, Snapshot *snapshot);
void inputs_save_counts(const Checkpoints *checkpoints, const Commit *commit, Buffer *out);
// `positions` has one for each input.
void inputs_acknowledge(const Checkpoints *checkpoints, const Buffer *positions);

// outputs.c
// A file must go on in the format in which it began.
bool outputs_check_forms(Checkpoints *checkpoints, Error *error);
void outputs_restore_headers(const Checkpoints *checkpoints, Commit *commit);
// For each outlet and for the rejects in any case, where the archive says that it stood.
Text *outputs_positions(Checkpoints *checkpoints, Archive archive);
bool outputs_resume(const Checkpoints *checkpoints, const Text *positions, Error *error);
// The commit is NULL once the run is over.
bool outputs_save(const Checkpoints *checkpoints, const Commit *commit, Buffer *out, Error *error);
bool outputs_sync(const Checkpoints *checkpoints, Error *error);

// writer.c
// Writes the periodic snapshot in the background, and then says when the next is due.
bool writer_start(Checkpoints *checkpoints, Error *error);

#endif
