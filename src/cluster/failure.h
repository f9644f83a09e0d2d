// A load's failure goes with each of its parcels and its report, and is kept where it is the earliest.
#ifndef CLUSTER_FAILURE_H
#define CLUSTER_FAILURE_H

#include "cluster/wire.h"
#include "runtime/load.h"

// The first gives the site as a rank knows it, and the second takes it as the pipeline's own.
void failure_put(const Load *load, Buffer *out);
void failure_take(const Pipeline *pipeline, Perusal *perusal, Load *load);

#endif
