// A file that ranks may read for themselves. Hosts number their devices differently, so a rank takes a file for the
// leader's if it has the same path, length, time of change, and bytes at both ends.
#ifndef CLUSTER_SHARED_FILE_H
#define CLUSTER_SHARED_FILE_H

#include "cluster/wire.h"

// For the leader: describes the file that is open.
void shared_file_put(int descriptor, const char *path, Buffer *out);
// For a rank: a descriptor, or -1 if it sees no such file.
int shared_file_open(Perusal *perusal);
// Fills a buffer that has its length already.
bool shared_file_read(int descriptor, uint64_t offset, Buffer *bytes, const char *label, Error *error);

#endif
