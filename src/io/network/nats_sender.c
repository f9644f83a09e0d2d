// Rows to a JetStream subject, a message each. They go in batches, and a batch is sent again until all of it has been
// acknowledged.
#include "io/network/ends.h"
#include "io/network/nats_client.h"

#include <string.h>

enum { BATCH_ROWS = 4096, BATCH_BYTES = 4 << 20 };

typedef struct NatsSender {
    Sender sender;
    Nats nats;
} NatsSender;

static bool open_publisher(Sender *sender, Error *error) {
    return nats_open(&((NatsSender *)sender)->nats, &sender->link, error);
}

// Nearly all are plain acknowledgements, which need no parsing.
static Contact take_acknowledgement(const Nats *nats, natsMsg *message, Error *error) {
    static const char plain[] = "{\"stream\":";
    if (nats->call.natsMsg_GetDataLength(message) > 0 &&
        strncmp(nats->call.natsMsg_GetData(message), plain, strlen(plain)) == 0) {
        nats->call.natsMsg_Destroy(message);
        return CONTACT_MADE;
    }
    json_t *answer = NULL;
    Contact contact = nats_read_answer(nats, message, &answer, error);
    if (answer && !json_object_get(answer, "seq")) {
        error_format(error, "something other than JetStream answers on this subject");
        contact = CONTACT_REFUSED;
    }
    json_decref(answer);
    return contact;
}

static Contact await_acknowledgements(Nats *nats, size_t count, Error *error) {
    Contact contact = CONTACT_MADE;
    for (int64_t since = 0; count > 0 && contact == CONTACT_MADE;) {
        natsMsg *message = NULL;
        contact = nats_next(nats, &message, error);
        if (message) {
            contact = take_acknowledgement(nats, message, error);
            if (contact == CONTACT_MADE) link_note_progress(nats->link);
            since = 0;
            count--;
        } else if (contact == CONTACT_MADE) {
            if (!since) since = clock_microseconds();
            contact = link_gives_up(nats->link, error) ? CONTACT_REFUSED : nats_await(nats, count, since, error);
        }
    }
    return contact;
}

// Takes the batch off `*rows` if it arrives.
static Contact send_batch(NatsSender *publisher, Text *rows, Error *error) {
    Nats *nats = &publisher->nats;
    Contact contact = nats->connection ? CONTACT_MADE : nats_renew(nats, error);
    Text rest = *rows;
    size_t count = 0;
    for (; contact == CONTACT_MADE && rest.length && count < BATCH_ROWS && rows->length - rest.length < BATCH_BYTES;
         count++)
        contact = nats_publish(nats, nats->link->address.name, take_message(&publisher->sender, &rest), error);
    if (contact == CONTACT_MADE) contact = await_acknowledgements(nats, count, error);
    if (contact == CONTACT_MADE) *rows = rest;
    return contact;
}

static bool send_messages(Sender *sender, Text rows, Error *error) {
    NatsSender *publisher = (NatsSender *)sender;
    Link *link = &sender->link;
    while (rows.length) {
        if (link->lost && link_gives_up(link, error)) return false;
        if (link->lost) link_await(link, -1, 0, link->retry_at);
        if (!link_retry_is_due(link)) continue;
        Contact contact = send_batch(publisher, &rows, error);
        if (contact == CONTACT_REFUSED) return false;
        if (contact == CONTACT_LOST) nats_lose(&publisher->nats, error->message);
        if (contact == CONTACT_MADE) link_regain(link);
    }
    return true;
}

static void shut_publisher(Sender *sender) { nats_close(&((NatsSender *)sender)->nats); }

const SenderKind nats_sender = {sizeof(NatsSender), open_publisher, send_messages, NULL, shut_publisher};
