// One rank of a cluster: it answers the leader, and has a crew for the length of each run.
#ifndef CLUSTER_RANK_H
#define CLUSTER_RANK_H

#include "cluster/wire.h"

typedef struct Rank Rank;

// It greets the leader. The post outlives it.
Rank *rank_start(Post *post);
// Returns promptly: what takes long is done on another thread. One thread calls these.
void rank_take(Rank *rank, Message message);
// Whether it would gain by hearing of messages at once.
bool rank_is_hungry(Rank *rank);
void rank_free(Rank *rank);

#endif
