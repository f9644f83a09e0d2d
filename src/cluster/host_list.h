// Lists of hosts as people and Slurm write them, such as "alpha,node[01-03,7]".
#ifndef CLUSTER_HOST_LIST_H
#define CLUSTER_HOST_LIST_H

#include "support/error.h"
#include "support/vector.h"

// Appends at most `most` names. It refuses any that mpirun or ssh might take for something else.
bool host_list_expand(Arena *arena, const char *list, uint32_t most, StringList *names, Error *error);

#endif
