// A rank's threads, for the length of one run. They take the blocks of the leader's tickets through this rank's stages,
// in the order of the pipeline. A stage waits only for batches of earlier ones, and a ticket always finds room, so the
// ranks cannot deadlock.
#ifndef CLUSTER_CREW_H
#define CLUSTER_CREW_H

#include "cluster/ticket.h"

typedef struct Crew Crew;

// The cargo is linked. All that is passed in outlives the crew. NULL on failure.
Crew *crew_start(Post *post, uint64_t run, const Cargo *cargo, Mirror *mirror, Foreign *const *foreigns,
                 uint32_t threads, Error *error);
// These take the messages of those kinds, from one thread. A parcel may overtake its ticket.
void crew_take_ticket(Crew *crew, Text body);
void crew_take_parcel(Crew *crew, Text body);
// Whether a thread has nothing to do.
bool crew_is_hungry(Crew *crew);
// Waits for the stages in hand, and frees it.
void crew_stop(Crew *crew);

#endif
