// What NATS inputs and outputs share: libnats, a connection with one inbox, and JetStream's requests. The library's own
// reconnecting is off, since a stream's reader or writer must know where it was cut. One thread at a time calls these.
#ifndef IO_NETWORK_NATS_CLIENT_H
#define IO_NETWORK_NATS_CLIENT_H

#include "io/network/link.h"

#include <jansson.h>
#include <nats/nats.h>
#include <pthread.h>

// clang-format off
#define NATS_FUNCTIONS(F)                                                                                              \
    F(jsMsgMetaData_Destroy) F(nats_GetLastError) F(natsConnection_Connect) F(natsConnection_Destroy)                  \
    F(natsConnection_GetLastError) F(natsConnection_PublishRequest) F(natsConnection_PublishString)                    \
    F(natsConnection_Subscribe) F(natsConnection_Close) F(natsInbox_Create) F(natsInbox_Destroy) F(natsMsg_Destroy)    \
    F(natsMsg_GetData) F(natsMsg_GetDataLength) F(natsMsg_GetMetaData) F(natsMsg_GetReply) F(natsMsg_IsNoResponders)   \
    F(natsOptions_Create) F(natsOptions_Destroy) F(natsOptions_LoadCATrustedCertificates)                              \
    F(natsOptions_LoadCertificatesChain) F(natsOptions_SetAllowReconnect) F(natsOptions_SetErrorHandler)               \
    F(natsOptions_SetName) F(natsOptions_SetPingInterval) F(natsOptions_SetSecure) F(natsOptions_SetServers)           \
    F(natsOptions_SetTimeout) F(natsOptions_SetToken) F(natsOptions_SetUserCredentialsFromFiles)                       \
    F(natsOptions_SetUserInfo) F(natsStatus_GetText) F(natsSubscription_Destroy) F(natsSubscription_SetOnCompleteCB)   \
    F(natsSubscription_SetPendingLimits) F(natsSubscription_Unsubscribe)
// clang-format on

#define NATS_POINTER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses): a declaration

typedef struct Nats {
    struct {
        NATS_FUNCTIONS(NATS_POINTER)
    } call;
    Link *link;
    natsOptions *options;
    natsConnection *connection; // Or NULL.
    natsSubscription *subscription;
    natsInbox *inbox;
    char *stream; // The one that holds the subject.
    Buffer taken; // Of natsMsg pointers, from `next_taken` on.
    size_t next_taken;
    bool cut; // The inbox had closed when they were taken.

    // Shared with the library's thread.
    pthread_mutex_t lock;
    pthread_cond_t closing;
    Buffer arrived;
    size_t awaited; // The bell rings when so many have.
    bool closed;
} Nats;

// Connects, and finds the stream. It must be closed even if this fails.
bool nats_open(Nats *nats, Link *link, Error *error);
void nats_close(Nats *nats);

// Connects, unless it is connected, and begins a new inbox: nothing that was meant for an earlier one will come.
Contact nats_renew(Nats *nats, Error *error);
// Hangs up, and tells the link.
void nats_lose(Nats *nats, const char *cause);
// Any answer comes to the inbox.
Contact nats_publish(Nats *nats, const char *subject, Text payload, Error *error);
// Sets the inbox's next message, which the caller destroys, or NULL. It does not wait.
Contact nats_next(Nats *nats, natsMsg **message, Error *error);
// Sleeps a while for so many more, and fails if the server has been silent too long since that time.
Contact nats_await(Nats *nats, size_t count, int64_t since, Error *error);
// Gives the JSON of JetStream's answer, which is released if it is an error. Destroys the message.
Contact nats_read_answer(const Nats *nats, natsMsg *message, json_t **answer, Error *error);
// Makes a request of JetStream, such as "STREAM.INFO", about the stream if it is known. Releases the request, which may
// be NULL. Nothing else may be on its way to the inbox.
Contact nats_request(Nats *nats, const char *verb, json_t *request, json_t **answer, Error *error);

// In nats_options.c: reads the address.
bool nats_set_options(Nats *nats, Error *error);
// The library's words for a failure on this thread.
bool nats_check(const Nats *nats, natsStatus status, Error *error);

#endif
