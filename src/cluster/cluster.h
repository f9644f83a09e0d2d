// The leader's handle on its ranks. They stay up from one run to the next, and hold no threads of the leader's between
// runs, so a forked child may use them in its parent's place.
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "cluster/host.h"
#include "cluster/launch.h"
#include "runtime/attendant.h"

#include <pthread.h>

typedef struct Cluster {
    Arena arena;
    Hosts hosts;
    const Attendant *attendant;
    Launch launch;
    Host own, *ranks;

    pthread_mutex_t sending;
    Buffer inbox;
    size_t perused; // Of its bytes.
    Prober prober;

    // It takes no more messages until it is started again.
    bool broken;
    bool blames;
    uint32_t culprit;
} Cluster;

// Starts nothing. The names and the attendant outlive it.
Cluster *cluster_create(Hosts hosts, const Attendant *attendant);
// Ends any ranks that it has, starts them afresh, and fills in its hosts' processors and profile.
bool cluster_start(Cluster *cluster, Error *error);
// Once it is broken: leaves out the host that is to blame, unless that is the last.
void cluster_drop_culprit(Cluster *cluster);
// Passes on what the ranks have printed. Does nothing with NULL.
void cluster_free(Cluster *cluster);

// Such as "rank 1 on gamma".
const char *cluster_name_rank(Cluster *cluster, uint32_t rank);
// The threads that a rank had best have, unless the user has said.
uint32_t cluster_share_of_processors(const Cluster *cluster, uint32_t rank);

// Whole messages. Safe beside a receive, which is where a failure shows.
void cluster_send(Cluster *cluster, Text messages);
void cluster_send_one(Cluster *cluster, Message message);

typedef enum Reception { RECEPTION_MESSAGE, RECEPTION_BELL, RECEPTION_FAILURE } Reception;

// Waits for a message, which lasts until the next call, or for the descriptor `bell` to be readable; that may be -1.
Reception cluster_receive(Cluster *cluster, int bell, Message *message, Error *error);
// Passes over messages of other kinds.
bool cluster_await(Cluster *cluster, MessageKind kind, Message *message, Error *error);

// How all its processes, the leader too, have done since the probe before. The load is that which others have put on
// the busiest host, whose rank is set.
bool cluster_probe(Cluster *cluster, Pulse *pulse, uint32_t *busiest, Error *error);

#endif
