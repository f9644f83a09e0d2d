// A ticket gives a rank one block to work on: its number, its lanes, and the chunks that this rank reads. It is also
// the credit for all that the block puts on the network, since the leader has only so many out at once.
#ifndef CLUSTER_TICKET_H
#define CLUSTER_TICKET_H

#include "cluster/mirror.h"
#include "cluster/route.h"
#include "runtime/worker.h"

typedef enum Delivery {
    DELIVERY_NONE,
    DELIVERY_BYTES,
    DELIVERY_EXTENT, // In the file that the rank was last asked to look at.
} Delivery;

// Whether the block can be of no concern to the tables, as route_find asks.
bool block_is_streaming(const Cargo *cargo, const Block *block);

// `deliveries` has one for each input.
void ticket_put(const Cargo *cargo, const Load *load, bool streaming, const Delivery *deliveries, Buffer *out);
// Fills an empty load, and returns `streaming`. A chunk that is left unread has a descriptor of its own, to be closed.
bool ticket_take(const Cargo *cargo, Mirror *mirror, Perusal *perusal, Load *load);

#endif
