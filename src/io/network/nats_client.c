#include "io/network/nats_client.h"

#include "io/network/loading.h"
#include "support/json.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

// The server refuses a subject without a word to the inbox, so that is looked for now and then.
#define REFUSAL_STEP MILLISECONDS(250)
// JetStream's codes for a cluster that is between leaders, and for a server that is still loading the stream.
enum { CLUSTER_UNAVAILABLE = 10008, STREAM_OFFLINE = 10118 };

#define NATS_NAME(name) #name,

static void note_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *data) {
    (void)connection, (void)subscription;
    Nats *nats = data;
    pthread_mutex_lock(&nats->lock);
    buffer_append(&nats->arrived, (Text){(const char *)&message, sizeof message});
    if (nats->arrived.length == nats->awaited * sizeof message) link_ring(nats->link);
    pthread_mutex_unlock(&nats->lock);
}

// The library's last call for a subscription, whether it was ended or its connection was.
static void note_closing(void *data) {
    Nats *nats = data;
    pthread_mutex_lock(&nats->lock);
    nats->closed = true;
    link_ring(nats->link);
    pthread_cond_signal(&nats->closing);
    pthread_mutex_unlock(&nats->lock);
}

static natsMsg *take_next(Nats *nats) {
    if (nats->next_taken == nats->taken.length / sizeof(natsMsg *)) {
        Buffer spare = {nats->taken.bytes, 0, nats->taken.capacity};
        pthread_mutex_lock(&nats->lock);
        nats->taken = nats->arrived;
        nats->arrived = spare;
        nats->cut = nats->closed;
        pthread_mutex_unlock(&nats->lock);
        nats->next_taken = 0;
    }
    return nats->taken.length ? ((natsMsg **)nats->taken.bytes)[nats->next_taken++] : NULL;
}

static void close_inbox(Nats *nats) {
    if (nats->subscription) {
        nats->call.natsSubscription_Unsubscribe(nats->subscription);
        pthread_mutex_lock(&nats->lock);
        while (!nats->closed) pthread_cond_wait(&nats->closing, &nats->lock);
        nats->closed = false;
        pthread_mutex_unlock(&nats->lock);
        nats->call.natsSubscription_Destroy(nats->subscription);
        for (natsMsg *message; (message = take_next(nats));) nats->call.natsMsg_Destroy(message);
    }
    if (nats->inbox) nats->call.natsInbox_Destroy(nats->inbox);
    nats->subscription = NULL;
    nats->inbox = NULL;
}

static void hang_up(Nats *nats) {
    if (!nats->connection) return;
    nats->call.natsConnection_Close(nats->connection);
    close_inbox(nats);
    nats->call.natsConnection_Destroy(nats->connection);
    nats->connection = NULL;
}

void nats_lose(Nats *nats, const char *cause) {
    hang_up(nats);
    link_lose(nats->link, cause);
}

static Contact contact_of(const Nats *nats, natsStatus status, Error *error) {
    if (nats_check(nats, status, error)) return CONTACT_MADE;
    if (status == NATS_CONNECTION_AUTH_FAILED) error_format(error, "the server refused the login: %s", error->message);
    if (status == NATS_NO_SERVER) error_format(error, "no server answers there");
    bool final = status == NATS_CONNECTION_AUTH_FAILED || status == NATS_NOT_PERMITTED || status == NATS_MAX_PAYLOAD ||
                 status == NATS_SECURE_CONNECTION_WANTED || status == NATS_INVALID_SUBJECT;
    return final ? CONTACT_REFUSED : CONTACT_LOST;
}

// Nothing comes to a new inbox before a request, so its handlers can be set after it is made.
static natsStatus open_inbox(Nats *nats) {
    natsSubscription *subscription = NULL;
    natsStatus status = nats->call.natsInbox_Create(&nats->inbox);
    if (!status)
        status = nats->call.natsConnection_Subscribe(&subscription, nats->connection, nats->inbox, note_message, nats);
    if (!status) status = nats->call.natsSubscription_SetPendingLimits(subscription, -1, -1);
    if (!status) status = nats->call.natsSubscription_SetOnCompleteCB(subscription, note_closing, nats);
    if (status && subscription) nats->call.natsSubscription_Destroy(subscription);
    if (!status) nats->subscription = subscription;
    return status;
}

// The library's threads take their signal mask from the one that starts them, and do not expect to be interrupted.
static void block_signals(sigset_t *saved) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, saved);
}

static natsStatus renew(Nats *nats) {
    close_inbox(nats);
    sigset_t saved;
    block_signals(&saved);
    natsStatus status =
        nats->connection ? NATS_OK : nats->call.natsConnection_Connect(&nats->connection, nats->options);
    if (!status) status = open_inbox(nats);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return status;
}

Contact nats_renew(Nats *nats, Error *error) { return contact_of(nats, renew(nats), error); }

// Each attempt is short, for the sake of interrupts, but a slow server is not a wrong address.
static bool connect_at_first(Nats *nats, Error *error) {
    int64_t deadline = clock_microseconds() + ANSWER_TIME;
    natsStatus status = renew(nats);
    while (status == NATS_TIMEOUT && clock_microseconds() < deadline && !link_is_interrupted(nats->link))
        status = renew(nats);
    return contact_of(nats, status, error) == CONTACT_MADE;
}

Contact nats_publish(Nats *nats, const char *subject, Text payload, Error *error) {
    natsStatus status = nats->call.natsConnection_PublishRequest(nats->connection, subject, nats->inbox, payload.bytes,
                                                                 (int)payload.length);
    return contact_of(nats, status, error);
}

static Contact check_connection(const Nats *nats, Error *error) {
    const char *text = NULL;
    natsStatus status = nats->call.natsConnection_GetLastError(nats->connection, &text);
    if (status == NATS_NOT_PERMITTED) {
        error_format(error, "the server refused: %s", text);
        return CONTACT_REFUSED;
    }
    if (nats->cut) error_format(error, "the connection closed");
    return nats->cut ? CONTACT_LOST : CONTACT_MADE;
}

Contact nats_next(Nats *nats, natsMsg **message, Error *error) {
    *message = take_next(nats);
    return *message ? CONTACT_MADE : check_connection(nats, error);
}

Contact nats_await(Nats *nats, size_t count, int64_t since, Error *error) {
    Link *link = nats->link;
    int64_t now = clock_microseconds();
    if (now - since > ANSWER_TIME) {
        error_format(error, "the server does not answer");
        return CONTACT_LOST;
    }
    pthread_mutex_lock(&nats->lock);
    nats->awaited = count;
    bool lacking = nats->arrived.length < count * sizeof(natsMsg *) && !nats->closed;
    pthread_mutex_unlock(&nats->lock);
    if (lacking) link_await(link, link->events, POLLIN, now + REFUSAL_STEP);
    link_silence(link);
    return CONTACT_MADE;
}

Contact nats_read_answer(const Nats *nats, natsMsg *message, json_t **answer, Error *error) {
    bool unheard = nats->call.natsMsg_IsNoResponders(message);
    size_t length = (size_t)nats->call.natsMsg_GetDataLength(message);
    *answer = length ? json_loadb(nats->call.natsMsg_GetData(message), length, 0, NULL) : NULL;
    nats->call.natsMsg_Destroy(message);
    const json_t *fault = json_object_get(*answer, "error");
    if (*answer && !fault) return CONTACT_MADE;
    const char *description = json_string_value(json_object_get(fault, "description"));
    json_int_t code = json_integer_value(json_object_get(fault, "err_code"));
    error_format(error, "%s",
                 description ? description
                 : unheard   ? "JetStream does not answer; is it enabled, with -js?"
                             : "the answer is not JetStream's");
    json_decref(*answer);
    *answer = NULL;
    return unheard || code == CLUSTER_UNAVAILABLE || code == STREAM_OFFLINE ? CONTACT_LOST : CONTACT_REFUSED;
}

Contact nats_request(Nats *nats, const char *verb, json_t *request, json_t **answer, Error *error) {
    Buffer subject = {0}, payload = {0};
    buffer_format(&subject, "$JS.API.%s%s%s", verb, nats->stream ? "." : "", nats->stream ? nats->stream : "");
    if (request) json_print_and_release(request, &payload);
    Contact contact = nats_publish(nats, buffer_string(&subject), buffer_text(&payload), error);
    buffer_free(&subject);
    buffer_free(&payload);
    *answer = NULL;
    for (int64_t asked = clock_microseconds(); contact == CONTACT_MADE;) {
        natsMsg *message = NULL;
        contact = nats_next(nats, &message, error);
        if (message) return nats_read_answer(nats, message, answer, error);
        if (contact == CONTACT_MADE) contact = nats_await(nats, 1, asked, error);
        if (contact == CONTACT_MADE && link_is_interrupted(nats->link)) {
            error_format(error, "the run was interrupted before the server answered");
            contact = CONTACT_LOST;
        }
    }
    return contact;
}

static bool create_stream(Nats *nats, const char *name, Error *error) {
    json_t *answer = NULL;
    if (!*name || strpbrk(name, " \t\r\n.*>/\\"))
        return FAIL(error, "a stream's name is a word, without dots or wildcards");
    nats->stream = arena_format(&nats->link->address.arena, "%s", name);
    json_t *request =
        json_pack("{s:o, s:[o]}", "name", json_any_string(name), "subjects", json_any_string(nats->link->address.name));
    Contact contact = nats_request(nats, "STREAM.CREATE", request, &answer, error);
    json_decref(answer);
    return contact == CONTACT_MADE;
}

static bool find_stream(Nats *nats, Error *error) {
    Address *address = &nats->link->address;
    const char *wanted = address_option(address, "stream");
    json_t *answer = NULL;
    if (nats_request(nats, "STREAM.NAMES", json_pack("{s:o}", "subject", json_any_string(address->name)), &answer,
                     error))
        return false;
    const json_t *names = json_object_get(answer, "streams");
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && (wanted ? strcmp(name, wanted) == 0 : count == 1))
            nats->stream = arena_format(&address->arena, "%s", name);
    }
    json_decref(answer);
    if (nats->stream) return true;
    if (count)
        return FAIL(error, wanted ? "another stream holds this subject"
                                  : "several streams hold these subjects; add ?stream=NAME");
    return wanted ? create_stream(nats, wanted, error)
                  : FAIL(error, "no stream holds this subject; to create one, add ?stream=NAME to the address");
}

bool nats_open(Nats *nats, Link *link, Error *error) {
    static const char *const names[] = {NATS_FUNCTIONS(NATS_NAME)};
    nats->link = link;
    nats->awaited = 1;
    pthread_mutex_init(&nats->lock, NULL);
    pthread_cond_init(&nats->closing, NULL);
    if (!load_functions(HIRUNDO_NATS_LIBRARY, names, COUNT_OF(names), &nats->call, error)) return false;
    sigset_t saved;
    block_signals(&saved);
    bool sound = nats_set_options(nats, error);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return sound && connect_at_first(nats, error) && find_stream(nats, error);
}

void nats_close(Nats *nats) {
    if (!nats->link) return;
    hang_up(nats);
    if (nats->options) nats->call.natsOptions_Destroy(nats->options);
    buffer_free(&nats->taken);
    buffer_free(&nats->arrived);
    pthread_cond_destroy(&nats->closing);
    pthread_mutex_destroy(&nats->lock);
}
