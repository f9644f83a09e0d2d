// What becomes of a block that has passed every stage: it is counted, committed and emptied. Blocks land one at a time,
// in order, and nothing else touches the tally meanwhile, so this needs no lock.
#ifndef RUNTIME_LANDING_H
#define RUNTIME_LANDING_H

#include "runtime/sizing.h"
#include "runtime/stopwatch.h"
#include "runtime/traffic.h"

typedef struct Runway {
    const Pipeline *pipeline;
    const Surroundings *surroundings;
    Commit *commit;
    Tally *tally;
    Usage *usages; // The tally's, if it has any.
} Runway;

Runway runway_start(const Pipeline *pipeline, const Surroundings *surroundings, Tally *tally);
void runway_free(Runway *runway);

// What is worth knowing of a block once it has been emptied.
typedef struct Landing {
    bool written; // Else the run ends here, as for commit_block.
    BlockKind kind;
    bool waiting; // As in its load.
    BlockCost cost;
} Landing;

Landing runway_land(const Runway *runway, Flight *flight, Stopwatch *stopwatch, Error *error);

#endif
