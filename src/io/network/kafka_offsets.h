// Finding a topic's offsets, and recording them for a consumer group.
#ifndef IO_NETWORK_KAFKA_OFFSETS_H
#define IO_NETWORK_KAFKA_OFFSETS_H

#include "io/network/kafka_client.h"
#include "io/network/position.h"

// Sets each lane's `oldest` and `end`. There is a lane for each partition, in order.
bool kafka_find_bounds(Kafka *kafka, Intake *intake, Error *error);
// Then sets each one's `next`.
bool kafka_find_start(Kafka *kafka, Intake *intake, Startup startup, Error *error);
// Waits a few seconds at most, and only warns if it fails. Safe from any thread.
void kafka_commit(const Kafka *kafka, Text position);

#endif
