// The links of one process to all the others, over MPI. Messages for a peer queue up while earlier ones are on their
// way, and then cross together. MPI has no way to wait without spinning, so the mesh looks and sleeps by turns, for
// longer the longer all is quiet.
#ifndef CLUSTER_MPI_MESH_H
#define CLUSTER_MPI_MESH_H

#include "cluster/wire.h"

#include <poll.h>

typedef struct Mesh Mesh;

// Takes each message but beats. A peer that has been silent for too long seems to send MESSAGE_SILENCE, with no body.
typedef void (*Recipient)(void *data, Message message);

// The thread that opens it is the one to call all but the post. The process with the last number stands for the leader.
Mesh *mesh_open(void);
Post *mesh_post(Mesh *mesh);
// Sends and delivers what it can. If there is nothing, it sleeps a while, or until `also` is ready; that may be NULL.
// Unless it is `eager` it does not look as often.
void mesh_turn(Mesh *mesh, Recipient recipient, void *data, bool eager, const struct pollfd *also);
bool mesh_has_sent_all(Mesh *mesh);
void mesh_close(Mesh *mesh);

#endif
