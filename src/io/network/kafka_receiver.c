// Rows from every partition of a Kafka topic. It joins no group, and has the library fetch each partition into a queue
// of its own, so that one can be left to wait while the others catch up.
#include "io/network/kafka_offsets.h"

#include <inttypes.h>
#include <stdlib.h>

#define DISCOVERY_INTERVAL SECONDS(60)
enum { DISCOVERY_MILLISECONDS = 1000 };

// The library stops fetching a partition whose queue has reached either of these.
#define AHEAD_MESSAGES "queued.min.messages"
#define AHEAD_KILOBYTES "queued.max.messages.kbytes"

typedef struct Volume {
    uint64_t messages, bytes;
} Volume;

typedef struct Fetch {
    rd_kafka_queue_t *queue; // NULL unless it is going on.
    Volume streak;           // Taken since the queue was last empty.
} Fetch;

typedef struct KafkaReceiver {
    Intake intake;
    Kafka kafka;
    Volume ahead;
    int64_t discover_at; // When to look for new partitions.
} KafkaReceiver;

static void add_lanes(KafkaReceiver *consumer) {
    Intake *intake = &consumer->intake;
    while (intake->lanes.count < consumer->kafka.partition_count)
        intake_add_lane(intake, intake->lanes.count)->transport = ARENA_NEW(&intake->arena, Fetch);
    consumer->discover_at = clock_microseconds() + DISCOVERY_INTERVAL;
}

static bool start_fetching(const Kafka *kafka, const Lane *lane, Error *error) {
    rd_kafka_queue_t *queue = kafka->call.queue_new(kafka->client);
    kafka_watch(kafka, queue);
    if (kafka->call.consume_start_queue(kafka->topic, (int32_t)lane->partition, (int64_t)lane->next, queue) == 0) {
        *(Fetch *)lane->transport = (Fetch){.queue = queue};
        return true;
    }
    error_format(error, "partition %" PRId64 ": %s", lane->partition, kafka->call.err2str(kafka->call.last_error()));
    kafka->call.queue_destroy(queue);
    return false;
}

static void stop_fetching(const Kafka *kafka, const Lane *lane) {
    Fetch *fetch = lane->transport;
    if (!fetch->queue) return;
    kafka->call.consume_stop(kafka->topic, (int32_t)lane->partition);
    kafka->call.queue_destroy(fetch->queue);
    fetch->queue = NULL;
}

static void stop(Intake *intake) {
    FOR_EACH(lane, intake->lanes) stop_fetching(&((KafkaReceiver *)intake)->kafka, *lane);
}

static bool take_complaint(KafkaReceiver *consumer, Lane *lane, const rd_kafka_message_t *message, Error *error) {
    Kafka *kafka = &consumer->kafka;
    rd_kafka_resp_err_t code = message->err;
    if (code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT) {
        link_lose(kafka->link, kafka->call.message_errstr(message));
        return true;
    }
    if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET || code == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE)
        if (!kafka_find_bounds(kafka, &consumer->intake, error) || !lane_check_start(lane, error)) return false;
    return FAIL(error, "partition %" PRId64 ": %s", lane->partition, kafka->call.message_errstr(message));
}

// A message without a value, which marks a deletion, holds no row.
static void take_message_or_end(KafkaReceiver *consumer, Lane *lane, const rd_kafka_message_t *message) {
    uint64_t offset = (uint64_t)message->offset;
    lane->behind = !message->err;
    if (message->err || !message->payload) {
        lane->next = offset + !message->err;
    } else {
        int64_t stamp = consumer->kafka.call.message_timestamp(message, NULL);
        lane_add(&consumer->intake, lane, offset, stamp, (Text){message->payload, message->len});
    }
}

// The library tells of a partition's end only after a fetch has waited in vain, but each fetch shows where that is.
static void note_lag(const Kafka *kafka, Lane *lane) {
    int64_t oldest = 0, end = 0;
    kafka->call.get_watermark_offsets(kafka->client, kafka->link->address.name, (int32_t)lane->partition, &oldest,
                                      &end);
    lane->behind = lane->next < lane->end || (int64_t)lane->next < end;
}

// Once a queue has been full, the library looks at it again only after a second, however soon it is emptied. Starting
// afresh spares that wait, and costs at most the one fetch that may be under way.
static bool note_queue_empty(KafkaReceiver *consumer, Lane *lane, Error *error) {
    Fetch *fetch = lane->transport;
    bool was_full = fetch->streak.messages >= consumer->ahead.messages || fetch->streak.bytes >= consumer->ahead.bytes;
    fetch->streak = (Volume){0};
    if (!was_full || !lane->behind) return true;
    stop_fetching(&consumer->kafka, lane);
    return start_fetching(&consumer->kafka, lane, error);
}

static bool fill_lane(KafkaReceiver *consumer, Lane *lane, Error *error) {
    Kafka *kafka = &consumer->kafka;
    const Intake *intake = &consumer->intake;
    Fetch *fetch = lane->transport;
    if (lane_is_complete(intake, lane)) return true;
    if (!fetch->queue && !start_fetching(kafka, lane, error)) return false;
    bool sound = true, heard = false, emptied = false;
    while (sound && lane_has_room(intake, lane) && !lane_is_complete(intake, lane)) {
        rd_kafka_message_t *message = kafka->call.consume_queue(fetch->queue, 0);
        if ((emptied = !message)) break;
        heard = !message->err || message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (heard) take_message_or_end(consumer, lane, message);
        if (!heard) sound = take_complaint(consumer, lane, message, error);
        fetch->streak = (Volume){fetch->streak.messages + 1, fetch->streak.bytes + message->len};
        kafka->call.message_destroy(message);
    }
    if (heard) link_regain(kafka->link);
    if (heard && lane->behind) note_lag(kafka, lane);
    if (lane_is_complete(intake, lane)) stop_fetching(kafka, lane);
    return emptied ? note_queue_empty(consumer, lane, error) : sound;
}

static bool receive(Intake *intake, Error *error) {
    KafkaReceiver *consumer = (KafkaReceiver *)intake;
    Kafka *kafka = &consumer->kafka;
    if (!kafka_serve(kafka, error)) return false;
    if (!intake->bounded && clock_microseconds() >= consumer->discover_at) {
        if (!kafka_count_partitions(kafka, NULL, DISCOVERY_MILLISECONDS)) link_regain(kafka->link);
        add_lanes(consumer);
    }
    if (!intake->bounded) link_set_alarm(kafka->link, consumer->discover_at);
    FOR_EACH(lane, intake->lanes)
        if (!fill_lane(consumer, *lane, error)) return false;
    return true;
}

static void acknowledge(const Intake *intake, Text position) {
    const Kafka *kafka = &((const KafkaReceiver *)intake)->kafka;
    if (address_option(&kafka->link->address, "properties.group.id")) kafka_commit(kafka, position);
}

static uint64_t number_set(const Kafka *kafka, const char *property) {
    char value[32] = "";
    kafka->call.conf_get(kafka->call.conf(kafka->client), property, value, &(size_t){sizeof value});
    return strtoull(value, NULL, 10);
}

static bool open_consumer(Receiver *receiver, Error *error) {
    static const Transport transport = {receive, stop, acknowledge};
    static const ForeignSetting defaults[] = {{AHEAD_MESSAGES, "50000"}, {AHEAD_KILOBYTES, "16384"}, {NULL, NULL}};
    KafkaReceiver *consumer = (KafkaReceiver *)receiver;
    Intake *intake = &consumer->intake;
    Kafka *kafka = &consumer->kafka;
    Startup startup;
    intake->transport = &transport;
    if (!startup_read(intake, &startup, error) || !kafka_open(kafka, &receiver->link, defaults, error)) return false;
    consumer->ahead = (Volume){number_set(kafka, AHEAD_MESSAGES), number_set(kafka, AHEAD_KILOBYTES) * 1000};
    add_lanes(consumer);
    if (!kafka_find_bounds(kafka, intake, error) || !kafka_find_start(kafka, intake, startup, error)) return false;
    char *cluster = kafka->call.clusterid(kafka->client, DISCOVERY_MILLISECONDS);
    intake->identity = arena_format(&intake->arena, "%s", cluster ? cluster : "");
    if (cluster) kafka->call.mem_free(kafka->client, cluster);
    return true;
}

static void shut_consumer(Receiver *receiver) {
    KafkaReceiver *consumer = (KafkaReceiver *)receiver;
    stop(&consumer->intake);
    kafka_close(&consumer->kafka);
    intake_free(&consumer->intake);
}

const ReceiverKind kafka_receiver = {sizeof(KafkaReceiver), open_consumer, intake_peek, shut_consumer, &broker_methods};
