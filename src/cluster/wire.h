// What the processes of a cluster say to one another. All are the same build on the same architecture, which the
// greetings establish, so the format needs no version of its own.
//
// Ranks are numbered from zero, and the number after the last is the launching process, the *leader*. Between any two,
// messages arrive in order.
#ifndef CLUSTER_WIRE_H
#define CLUSTER_WIRE_H

#include "runtime/checkpoint/archive.h"

typedef enum MessageKind {
    MESSAGE_GREETING, // From each rank, first.
    MESSAGE_BEAT,     // Between any two, to show that the link holds.
    MESSAGE_SILENCE,  // To the leader: the rank that has not been heard.
    MESSAGE_QUIT,
    // The leader asks, and each has an answer of the same kind.
    MESSAGE_PROBE,
    MESSAGE_COMPILE,
    MESSAGE_LOAD, // Begins a run.
    MESSAGE_LOOK, // At a file.
    MESSAGE_STOP,
    // Within a run.
    MESSAGE_TICKET, // From the leader: a block to work on.
    MESSAGE_PARCEL, // Between ranks: one of its batches.
    MESSAGE_REPORT, // To the leader: what came of it.
    MESSAGE_WARNING,
    MESSAGE_FAULT,
} MessageKind;

typedef struct Message {
    MessageKind kind;
    uint32_t peer; // Whom it is for, as it is sent; whom it is from, as it arrives.
    Text body;
} Message;

// The body is what is appended between these two. The first returns what the second needs.
size_t message_open(Buffer *out, MessageKind kind, uint32_t peer);
void message_close(Buffer *out, size_t opened);
void message_put(Buffer *out, Message message);
// Takes a message off the front, if it has all come.
bool message_take(Text *rest, Message *message);
// Drops all of a buffer but its `rest`.
void buffer_keep_rest(Buffer *buffer, Text rest);

// Sends to any process. Safe from any thread, and never waits for the receiver.
typedef struct Post Post;
struct Post {
    uint32_t rank, leader;
    void (*send)(Post *post, Message message);
};

// Reads a body. Once it is `broken` it gives zeros, so it need be checked only at the end.
typedef struct Perusal {
    Text rest;
    bool broken;
} Perusal;

uint64_t peruse_count(Perusal *perusal);
// It must be below the limit.
uint32_t peruse_index(Perusal *perusal, uint64_t limit);
Text peruse_text(Perusal *perusal);
// These two go with put_nullable and put_plain.
const char *peruse_nullable(Perusal *perusal, Arena *arena);
void peruse_plain(Perusal *perusal, void *value, size_t size);

// It may be NULL.
void put_nullable(Buffer *out, const char *string);
// A value that holds no pointer.
void put_plain(Buffer *out, const void *value, size_t size);

#define GARBLED "a message between the processes of the cluster was garbled"

#endif
