// The leader is no MPI process, so that it outlives a failure and one machine needs no MPI. A gateway on its host
// stands in for it, and passes messages between the mesh and a local socket.
#ifndef CLUSTER_MPI_GATEWAY_H
#define CLUSTER_MPI_GATEWAY_H

#include "cluster/mpi/mesh.h"

// False if the leader went without a word.
bool gateway_serve(Mesh *mesh, const char *socket_name);

#endif
