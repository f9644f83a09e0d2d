// Connectors move bytes, and know nothing of rows: files, the standard descriptors and named pipes. Addresses are
// for io/network, whose inputs have a connector only while they are sampled.
#ifndef IO_CONNECTOR_H
#define IO_CONNECTOR_H

#include "io/network/address.h"
#include "support/buffer.h"
#include "support/error.h"

typedef enum Direction { DIRECTION_IN, DIRECTION_OUT } Direction;

typedef struct Receiver Receiver;

typedef struct Connector {
    const char *label; // For messages.
    int descriptor;
    bool borrowed;      // A standard descriptor, which stays open.
    bool live;          // A read may have to wait.
    Receiver *receiver; // Or NULL.
    uint64_t device, inode;
    Text unread; // What a survey has read already. It comes first, and outlives the connector.
    bool ended;  // Nothing follows that.
} Connector;

typedef enum Arrival { ARRIVAL_BYTES, ARRIVAL_NOTHING_YET, ARRIVAL_END, ARRIVAL_FAILED } Arrival;

// The path outlives the connector. An input opens without waiting for its writer; an output waits for its reader.
bool connector_open(Connector *connector, const char *path, Direction direction, Error *error);
// Appends up to `wanted` bytes, or what a receiver has, without waiting.
Arrival connector_read(Connector *connector, size_t wanted, Buffer *into, Error *error);
bool connector_write(Connector *connector, Text bytes, Error *error);
bool connector_close(Connector *connector, Error *error);

// Whether reading it may have to wait, as far as can be told without opening it.
bool path_is_live(const char *path);

#endif
