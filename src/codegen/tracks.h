// Overlapping `hop` windows. When its first window closes, a pane is *sealed*: each key's subtotal joins that key's
// *track*, a queue of pieces in the order of their last windows. A window yields one row for each track.
#ifndef CODEGEN_TRACKS_H
#define CODEGEN_TRACKS_H

#include "codegen/subtotals.h"

typedef struct Tracks {
    const Subtotals *subtotals;
    const Type *piece;
    Groups all;
    bool stacked, tallied; // Whether a track has `front` and `back`, and whether it has `running` (see tracks.c).
} Tracks;

Tracks tracks_declare(const Subtotals *subtotals, WindowMethod method, FieldList *state);
// Prints seal(turn, stamp, last, sealed), which takes over one entry of a pane whose last window starts at `last`;
// and sweep(turn, stamp), which yields the state's window and drops the pieces that it was the last for.
void print_tracks(Instance *instance, const Tracks *tracks);

#endif
