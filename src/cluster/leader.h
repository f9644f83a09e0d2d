// Runs a program on a cluster. The leader has the feed and the commit, as the pool does, and no stages: one thread cuts
// blocks and sends their tickets, and another merges the reports and commits. Only so many blocks are out at once,
// which is all the back-pressure that is needed.
#ifndef CLUSTER_LEADER_H
#define CLUSTER_LEADER_H

#include "cluster/shipment.h"

// As pipeline_run. If a rank is lost, the cluster is left broken.
bool cluster_run(Cluster *cluster, const Shipment *shipment, const Surroundings *surroundings, Tally *tally,
                 Error *error);

#endif
