// What each kind of address implements. Its own struct begins with a Receiver or a Sender, and network.c allocates
// that, opens the link, and calls the kind's `open`; whether that fails or not, `shut` comes last. The messages that a
// kind sets are a cause alone, unless it gives them to the feed itself.
#ifndef IO_NETWORK_ENDS_H
#define IO_NETWORK_ENDS_H

#include "io/framing.h"
#include "io/network/link.h"
#include "runtime/feed.h"

typedef struct ReceiverKind {
    size_t size;
    bool (*open)(Receiver *receiver, Error *error);
    Arrival (*peek)(Receiver *receiver, Buffer *into, Error *error);
    void (*shut)(Receiver *receiver);
    const SourceMethods *methods;
} ReceiverKind;

struct Receiver {
    Source source;
    const ReceiverKind *kind;
    Link link;
    Format format; // Perhaps FORMAT_AUTOMATIC.
};

// Every kind's `close`.
void receiver_close_source(Source *source);

typedef struct Sender Sender;

typedef struct SenderKind {
    size_t size;
    bool (*open)(Sender *sender, Error *error);
    // Whole rows. It may keep them, and return before they are delivered.
    bool (*send)(Sender *sender, Text rows, Error *error);
    // Waits until all that was sent is acknowledged. NULL if `send` does, or nothing can be.
    bool (*flush)(Sender *sender, Error *error);
    void (*shut)(Sender *sender);
} SenderKind;

struct Sender {
    Sink sink;
    const SenderKind *kind;
    Link link;
    EndpointSettings settings;
    Framing framing;
    Buffer header;
    Buffer unfinished; // Of printed text for a broker: a line that has yet to end.
    bool failed;
};

// Takes the first row off `*rows`, with its line end.
Text take_row(const Sender *sender, Text *rows);
// The same, as a broker's message: without the line end.
Text take_message(const Sender *sender, Text *rows);

extern const ReceiverKind tcp_receiver, udp_receiver, nats_receiver, kafka_receiver;
extern const SenderKind tcp_sender, udp_sender, nats_sender, kafka_sender;

#endif
