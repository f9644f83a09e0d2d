// A batch on its way from one rank to another.
#ifndef CLUSTER_PARCEL_H
#define CLUSTER_PARCEL_H

#include "cluster/packing.h"
#include "runtime/worker.h"

// Fails only if a value is nested too deeply.
bool parcel_put(const Pipeline *pipeline, const Packing *packing, const Load *load, uint32_t batch, Buffer *out,
                Error *error);
// What its rows point to goes into the block's arena.
void parcel_take(const Pipeline *pipeline, const Packing *packing, Perusal *perusal, uint32_t batch, Load *load);

// A load's failure goes with each of its parcels and its report, and is kept if it is the earliest. It gives the site
// as a rank knows it, and takes it as the pipeline's own.
void failure_put(const Load *load, Buffer *out);
void failure_take(const Pipeline *pipeline, Perusal *perusal, Load *load);

#endif
