// A handle's cluster, for the length of one run or tuning.
#ifndef API_HOSTS_H
#define API_HOSTS_H

#include "api/handle.h"

// If the handle has hosts, gives it a cluster that is not yet started, to which its plans then refer.
void handle_open_cluster(HirundoJob *handle);
void handle_close_cluster(HirundoJob *handle);

#endif
