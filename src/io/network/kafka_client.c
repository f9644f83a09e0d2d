#include "io/network/kafka_client.h"

#include "io/network/loading.h"

#include <string.h>

// A question blocks, so it starts short, for the sake of interrupts.
enum { QUESTION_MILLISECONDS_MIN = 500, QUESTION_MILLISECONDS_MAX = 4000 };
// A broker that creates topics on demand may at first say that it has no such topic.
#define CREATION_TIME SECONDS(3)
#define QUESTION_PAUSE MILLISECONDS(100)

#define KAFKA_NAME(name) "rd_kafka_" #name,

static bool set_property(const Kafka *kafka, rd_kafka_conf_t *properties, const char *name, const char *value,
                         Error *error) {
    Error why;
    return kafka->call.conf_set(properties, name, value, why.message, sizeof why.message) == RD_KAFKA_CONF_OK ||
           FAIL(error, "properties.%s: %s", name, why.message);
}

static bool set_properties(const Kafka *kafka, rd_kafka_conf_t *properties, const ForeignSetting *defaults,
                           Error *error) {
    static const char prefix[] = "properties.";
    const Address *address = &kafka->link->address;
    bool sound = set_property(kafka, properties, "client.id", "hirundo", error);
    for (const ForeignSetting *setting = defaults; sound && setting->name; setting++)
        sound = set_property(kafka, properties, setting->name, setting->value, error);
    if (sound && address->user)
        sound = set_property(kafka, properties, "sasl.username", address->user, error) &&
                set_property(kafka, properties, "sasl.password", address->password, error);
    FOR_EACH(option, address->options)
        if (sound && strncmp(option->name, prefix, strlen(prefix)) == 0)
            sound = set_property(kafka, properties, option->name + strlen(prefix), option->value, error);
    // The library's ways round a missing offset lose rows, and its commits run ahead of the outputs.
    if (sound && kafka->link->direction == DIRECTION_IN)
        sound = set_property(kafka, properties, "auto.offset.reset", "error", error) &&
                set_property(kafka, properties, "enable.auto.commit", "false", error) &&
                set_property(kafka, properties, "auto.commit.enable", "false", error) &&
                set_property(kafka, properties, "enable.partition.eof", "true", error);
    return sound && set_property(kafka, properties, "bootstrap.servers", address->hosts, error);
}

static bool make_client(Kafka *kafka, const ForeignSetting *defaults, Error *error) {
    rd_kafka_conf_t *properties = kafka->call.conf_new();
    bool reads = kafka->link->direction == DIRECTION_IN;
    kafka->call.conf_set_log_cb(properties, NULL);
    kafka->call.conf_set_events(properties, RD_KAFKA_EVENT_ERROR | (reads ? 0 : RD_KAFKA_EVENT_DR));
    if (set_properties(kafka, properties, defaults, error))
        kafka->client = kafka->call.new(reads ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER, properties, error->message,
                                        sizeof error->message);
    if (!kafka->client) kafka->call.conf_destroy(properties);
    return kafka->client != NULL;
}

static bool check_address(const Address *address, Error *error) {
    if (!*address->hosts || !*address->name || strpbrk(address->name, "/;"))
        return FAIL(error, "expected kafka://HOST:PORT/TOPIC, with one topic");
    if (!address->password) return true;
    const char *protocol = address_option(address, "properties.security.protocol");
    return (address->user && protocol && strcasestr(protocol, "sasl")) ||
           FAIL(error, "a login is USER:PASSWORD, and needs properties.security.protocol = SASL_SSL or SASL_PLAINTEXT");
}

bool kafka_open(Kafka *kafka, Link *link, const ForeignSetting *defaults, Error *error) {
    static const char *const names[] = {KAFKA_FUNCTIONS(KAFKA_NAME)};
    kafka->link = link;
    if (!check_address(&link->address, error) ||
        !load_functions(HIRUNDO_KAFKA_LIBRARY, names, COUNT_OF(names), &kafka->call, error) ||
        !make_client(kafka, defaults, error))
        return false;
    kafka->events = kafka->call.queue_get_main(kafka->client);
    kafka_watch(kafka, kafka->events);
    kafka->topic = kafka->call.topic_new(kafka->client, link->address.name, NULL);
    if (!kafka->topic) return FAIL(error, "%s", kafka->call.err2str(kafka->call.last_error()));
    kafka->open = kafka_ask(kafka, kafka_count_partitions, NULL, "the topic's partitions", error);
    return kafka->open;
}

void kafka_close(Kafka *kafka) {
    if (kafka->topic) kafka->call.topic_destroy(kafka->topic);
    if (kafka->events) kafka->call.queue_destroy(kafka->events);
    if (kafka->client) kafka->call.destroy_flags(kafka->client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void kafka_watch(const Kafka *kafka, rd_kafka_queue_t *queue) {
    kafka->call.queue_io_event_enable(queue, kafka->link->bell, &(uint64_t){1}, sizeof(uint64_t));
}

bool kafka_is_refusal(rd_kafka_resp_err_t code) {
    return code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED ||
           code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
           code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
           code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED || code == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
}

static bool take_complaint(Kafka *kafka, rd_kafka_event_t *event, Error *error) {
    rd_kafka_resp_err_t code = kafka->call.event_error(event);
    const char *text = kafka->call.event_error_string(event);
    // A login that a lost connection cut short is reported as refused too, with a cause that the library calls local.
    bool cut_short = kafka->open && code == RD_KAFKA_RESP_ERR__AUTHENTICATION && strstr(text, "Local: ");
    if ((kafka_is_refusal(code) && !cut_short) || kafka->call.event_error_is_fatal(event))
        return FAIL(error, "%s", text);
    bool all_down = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (!all_down || !kafka->complaint.message[0]) error_format(&kafka->complaint, "%s", text);
    if (kafka->open) link_lose(kafka->link, kafka->complaint.message);
    return kafka->open || !all_down || FAIL(error, "no broker can be reached: %s", kafka->complaint.message);
}

static bool take_deliveries(Kafka *kafka, rd_kafka_event_t *event, Error *error) {
    for (const rd_kafka_message_t *message; (message = kafka->call.event_message_next(event)); kafka->delivered++)
        if (message->err) return FAIL(error, "a row was not delivered: %s", kafka->call.err2str(message->err));
    link_regain(kafka->link);
    link_note_progress(kafka->link);
    return true;
}

bool kafka_serve(Kafka *kafka, Error *error) {
    bool sound = true;
    for (rd_kafka_event_t *event; sound && (event = kafka->call.queue_poll(kafka->events, 0));) {
        rd_kafka_event_type_t type = kafka->call.event_type(event);
        if (type == RD_KAFKA_EVENT_ERROR) sound = take_complaint(kafka, event, error);
        if (type == RD_KAFKA_EVENT_DR) sound = take_deliveries(kafka, event, error);
        kafka->call.event_destroy(event);
    }
    return sound;
}

bool kafka_ask(Kafka *kafka, KafkaQuestion *question, void *data, const char *subject, Error *error) {
    int64_t started = clock_microseconds();
    for (int milliseconds = QUESTION_MILLISECONDS_MIN;;) {
        rd_kafka_resp_err_t code = question(kafka, data, milliseconds);
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return true;
        if (!kafka_serve(kafka, error)) return false;
        int64_t now = clock_microseconds();
        if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART &&
            (kafka->link->direction == DIRECTION_IN || now - started > CREATION_TIME))
            return FAIL(error, "there is no such topic");
        if (kafka_is_refusal(code) || now - started > ANSWER_TIME)
            return FAIL(error, "cannot learn %s: %s%s%s", subject, kafka->call.err2str(code),
                        kafka->complaint.message[0] ? "; " : "", kafka->complaint.message);
        link_await(kafka->link, -1, 0, now + QUESTION_PAUSE);
        if (link_is_interrupted(kafka->link)) return FAIL(error, "the run was interrupted before a broker answered");
        if (milliseconds < QUESTION_MILLISECONDS_MAX) milliseconds += QUESTION_MILLISECONDS_MIN;
    }
}

rd_kafka_resp_err_t kafka_count_partitions(Kafka *kafka, void *data, int milliseconds) {
    (void)data;
    const struct rd_kafka_metadata *answer = NULL;
    rd_kafka_resp_err_t code = kafka->call.metadata(kafka->client, 0, kafka->topic, &answer, milliseconds);
    if (code) return code;
    code = answer->topic_cnt == 1 ? answer->topics[0].err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    if (!code && answer->topics[0].partition_cnt <= 0) code = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    if (!code) kafka->partition_count = (uint32_t)answer->topics[0].partition_cnt;
    kafka->call.metadata_destroy(answer);
    return code;
}
