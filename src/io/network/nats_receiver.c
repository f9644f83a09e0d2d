// Rows from a JetStream subject. The server keeps nothing for this reader but a passing consumer, from which it pulls.
// Whenever anything is in doubt (a lost connection, a message out of turn, a long silence) it makes a new one, at the
// sequence number that comes next.
#include "io/network/nats_client.h"
#include "io/network/position.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

// What may be on its way at once. Until the messages' size is known, few are asked for.
enum { PULL_MESSAGES_MAX = 8192, PULL_BYTES = 4 << 20, FIRST_SIZE_GUESS = 256 << 10 };
#define SILENCE_MAX SECONDS(30)
#define BOUNDED_SILENCE_MAX SECONDS(5)
// The server drops a consumer that has had no pull for so long.
#define CONSUMER_LIFE_NANOSECONDS ((json_int_t)SECONDS(60) * 1000)

typedef struct NatsReceiver {
    Intake intake;
    Nats nats;
    Buffer consumer;    // Its stream and name, as they end a request's subject. Empty if there is none.
    uint64_t delivered; // By that consumer.
    uint64_t asked;
    size_t size_guess;
    int64_t heard_at;
    bool whole_stream; // The stream has no other subject, so any number that is missing was a message for this input.
    bool gapless;      // And when it was last looked at, nothing had been deleted from its middle.
} NatsReceiver;

static Lane *lane_of(const NatsReceiver *reader) { return reader->intake.lanes.items[0]; }

static uint64_t number_at(const json_t *object, const char *part, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(part ? json_object_get(object, part) : object, key));
}

static const char *string_at(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

// Sets `oldest` and `end`.
static Contact look_at_stream(NatsReceiver *reader, Lane *bounds, Error *error) {
    Intake *intake = &reader->intake;
    json_t *stream = NULL;
    Contact contact = nats_request(&reader->nats, "STREAM.INFO", NULL, &stream, error);
    if (contact != CONTACT_MADE) return contact;
    const json_t *settings = json_object_get(stream, "config"), *subjects = json_object_get(settings, "subjects");
    const char *only = json_array_size(subjects) == 1 ? json_string_value(json_array_get(subjects, 0)) : NULL;
    reader->whole_stream = only && strcmp(only, intake->receiver.link.address.name) == 0;
    bounds->end = number_at(stream, "state", "last_seq") + 1;
    bounds->oldest = number_at(stream, "state", "messages") ? number_at(stream, "state", "first_seq") : bounds->end;
    reader->gapless = reader->whole_stream && number_at(stream, "state", "messages") == bounds->end - bounds->oldest;
    const char *created = string_at(stream, "created");
    if (!intake->identity) intake->identity = arena_format(&intake->arena, "%s", created);
    const char *obstacle =
        strcmp(string_at(settings, "retention"), "limits") != 0
            ? "its stream deletes messages once they are read; only the retention \"limits\" is supported"
        : strcmp(created, intake->identity) != 0 ? "its stream has been deleted and made again"
                                                 : NULL;
    if (obstacle) error_format(error, "%s", obstacle);
    json_decref(stream);
    return obstacle ? CONTACT_REFUSED : CONTACT_MADE;
}

static void drop_consumer(NatsReceiver *reader) {
    Nats *nats = &reader->nats;
    if (reader->consumer.length && nats->connection) {
        Buffer subject = {0};
        buffer_format(&subject, "$JS.API.CONSUMER.DELETE.%s", buffer_string(&reader->consumer));
        nats->call.natsConnection_PublishString(nats->connection, buffer_string(&subject), "");
        buffer_free(&subject);
    }
    reader->consumer.length = 0;
}

// `key` and `start` say where it begins. Gives what the server says of it.
static Contact make_consumer(NatsReceiver *reader, const char *policy, const char *key, json_t *start, json_t **made,
                             Error *error) {
    Nats *nats = &reader->nats;
    json_t *settings = json_pack("{s:s, s:o, s:s, s:I, s:b}", "deliver_policy", policy, key, start, "ack_policy",
                                 "none", "inactive_threshold", CONSUMER_LIFE_NANOSECONDS, "mem_storage", true);
    if (!reader->whole_stream)
        json_object_set_new(settings, "filter_subject", json_any_string(nats->link->address.name));
    json_t *request = json_pack("{s:o, s:o}", "stream_name", json_any_string(nats->stream), "config", settings);
    Contact contact = nats_request(nats, "CONSUMER.CREATE", request, made, error);
    if (contact == CONTACT_MADE) buffer_format(&reader->consumer, "%s.%s", nats->stream, string_at(*made, "name"));
    return contact;
}

// Among other subjects' messages, there is no telling whether those that have expired were this one's.
static bool check_nothing_expired(const NatsReceiver *reader, Lane *bounds, Error *error) {
    const Link *link = reader->nats.link;
    if (lane_check_start(bounds, error)) return true;
    if (reader->whole_stream || bounds->next > bounds->end) return false;
    attendant_warn(link->attendant, "%s may have lost rows: %s", link->address.label, error->message);
    return true;
}

static Contact renew_consumer(NatsReceiver *reader, Error *error) {
    Lane *lane = lane_of(reader), bounds = {.partition = -1, .next = lane->next};
    json_t *made = NULL;
    Contact contact = nats_renew(&reader->nats, error);
    if (contact == CONTACT_MADE) contact = look_at_stream(reader, &bounds, error);
    if (contact == CONTACT_MADE && lane->floats && lane->next < bounds.oldest) lane->next = bounds.next = bounds.oldest;
    if (contact == CONTACT_MADE && !check_nothing_expired(reader, &bounds, error)) return CONTACT_REFUSED;
    if (contact == CONTACT_MADE)
        contact = make_consumer(reader, "by_start_sequence", "opt_start_seq", json_integer((json_int_t)lane->next),
                                &made, error);
    if (contact != CONTACT_MADE) return contact;
    // Other subjects' messages are passed over, so that their expiry is no loss.
    if (number_at(made, NULL, "num_pending") == 0) lane->next = bounds.end;
    json_decref(made);
    reader->delivered = reader->asked = 0;
    reader->heard_at = clock_microseconds();
    link_regain(reader->nats.link);
    return CONTACT_MADE;
}

// False if it is not the message that was expected.
static bool take_delivery(NatsReceiver *reader, natsMsg *message) {
    const Nats *nats = &reader->nats;
    Lane *lane = lane_of(reader);
    jsMsgMetaData *about = NULL;
    if (!nats->call.natsMsg_GetReply(message) || nats->call.natsMsg_GetMetaData(&about, message) != NATS_OK)
        return false;
    uint64_t number = about->Sequence.Stream;
    bool gap = reader->gapless && number != lane->next && !lane->floats;
    bool expected = about->Sequence.Consumer == reader->delivered + 1 && number >= lane->next && !gap;
    if (expected) {
        Text payload = {nats->call.natsMsg_GetData(message), (size_t)nats->call.natsMsg_GetDataLength(message)};
        lane_add(&reader->intake, lane, number, 0, payload);
        if (about->NumPending == 0 && lane->next < lane->end) lane->next = lane->end;
        reader->size_guess -= reader->size_guess / 16;
        if (payload.length > reader->size_guess) reader->size_guess = payload.length;
        reader->delivered++;
    }
    nats->call.jsMsgMetaData_Destroy(about);
    return expected;
}

static Contact take_deliveries(NatsReceiver *reader, Error *error) {
    uint64_t before = reader->delivered;
    Contact contact = CONTACT_MADE;
    for (natsMsg *message; reader->consumer.length && (contact = nats_next(&reader->nats, &message, error), message);) {
        if (!take_delivery(reader, message)) drop_consumer(reader);
        reader->nats.call.natsMsg_Destroy(message);
    }
    if (reader->delivered != before) reader->heard_at = clock_microseconds();
    return contact;
}

static Contact pull(NatsReceiver *reader, Error *error) {
    uint64_t window = PULL_BYTES / (reader->size_guess + 1) + 1, coming = reader->asked - reader->delivered;
    if (window > PULL_MESSAGES_MAX) window = PULL_MESSAGES_MAX;
    if (coming > window / 2 || !lane_has_room(&reader->intake, lane_of(reader))) return CONTACT_MADE;
    Buffer subject = {0};
    char request[64];
    buffer_format(&subject, "$JS.API.CONSUMER.MSG.NEXT.%s", buffer_string(&reader->consumer));
    snprintf(request, sizeof request, "{\"batch\":%" PRIu64 "}", window - coming);
    Contact contact = nats_publish(&reader->nats, buffer_string(&subject), text_of(request), error);
    buffer_free(&subject);
    reader->asked += window - coming;
    return contact;
}

static bool receive(Intake *intake, Error *error) {
    NatsReceiver *reader = (NatsReceiver *)intake;
    Link *link = &intake->receiver.link;
    if (lane_is_complete(intake, lane_of(reader)) || !link_retry_is_due(link)) return true;
    int64_t silence = intake->bounded ? BOUNDED_SILENCE_MAX : SILENCE_MAX;
    Contact contact = take_deliveries(reader, error);
    if (lane_is_complete(intake, lane_of(reader))) return true;
    if (contact == CONTACT_MADE && clock_microseconds() - reader->heard_at >= silence) drop_consumer(reader);
    if (contact == CONTACT_MADE && !reader->consumer.length) contact = renew_consumer(reader, error);
    if (contact == CONTACT_MADE) contact = pull(reader, error);
    if (contact == CONTACT_MADE) link_set_alarm(link, reader->heard_at + silence);
    if (contact == CONTACT_LOST && !link_is_interrupted(link)) {
        reader->consumer.length = 0;
        nats_lose(&reader->nats, error->message);
    }
    return contact != CONTACT_REFUSED;
}

static void stop(Intake *intake) { drop_consumer((NatsReceiver *)intake); }

static bool start_at_time(NatsReceiver *reader, int64_t milliseconds, Error *error) {
    Lane *lane = lane_of(reader);
    struct tm parts;
    char moment[64];
    size_t length =
        gmtime_r(&(time_t){milliseconds / 1000}, &parts) ? strftime(moment, sizeof moment, "%FT%T", &parts) : 0;
    snprintf(moment + length, sizeof moment - length, ".%03dZ", (int)(milliseconds % 1000));
    json_t *made = NULL;
    if (make_consumer(reader, "by_start_time", "opt_start_time", json_string(moment), &made, error)) return false;
    uint64_t first = number_at(made, "delivered", "stream_seq") + 1;
    lane->next = first < lane->oldest ? lane->oldest : first < lane->end ? first : lane->end;
    json_decref(made);
    drop_consumer(reader);
    return true;
}

static bool open_reader(Receiver *receiver, Error *error) {
    static const Transport transport = {receive, stop, NULL};
    NatsReceiver *reader = (NatsReceiver *)receiver;
    reader->intake.transport = &transport;
    reader->size_guess = FIRST_SIZE_GUESS;
    Lane *lane = intake_add_lane(&reader->intake, -1);
    Startup startup;
    if (!startup_read(&reader->intake, &startup, error) || !nats_open(&reader->nats, &receiver->link, error) ||
        look_at_stream(reader, lane, error) != CONTACT_MADE)
        return false;
    lane->next = startup.mode == STARTUP_LATEST ? lane->end : lane->oldest;
    lane->floats = startup.mode == STARTUP_EARLIEST && lane->oldest < lane->end;
    return startup.mode != STARTUP_TIMESTAMP || start_at_time(reader, startup.milliseconds, error);
}

static void shut_reader(Receiver *receiver) {
    NatsReceiver *reader = (NatsReceiver *)receiver;
    drop_consumer(reader);
    nats_close(&reader->nats);
    buffer_free(&reader->consumer);
    intake_free(&reader->intake);
}

const ReceiverKind nats_receiver = {sizeof(NatsReceiver), open_reader, intake_peek, shut_reader, &broker_methods};
