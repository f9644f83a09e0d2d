// Inputs and outputs whose path is an address. The settings outlive a source or a sink.
#ifndef IO_NETWORK_NETWORK_H
#define IO_NETWORK_NETWORK_H

#include "io/connector.h"
#include "runtime/feed.h"

// Opens an input that has yet to be told what its rows are, as the connector's `receiver`. It keeps no settings.
bool receiver_open(Connector *connector, const EndpointSettings *settings, Error *error);
// For a survey: appends bytes that it has not shown before, without waiting. The source will give them all again.
Arrival receiver_peek(Receiver *receiver, Buffer *into, Error *error);
// Closing the source closes the receiver.
Source *receiver_source(Receiver *receiver, const EndpointSettings *settings);
void receiver_close(Receiver *receiver);

// NULL on failure.
Sink *sender_open(const EndpointSettings *settings, Error *error);

#endif
