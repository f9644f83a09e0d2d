// Rows to Kafka, a message each. The library batches them, and sends them again until they are acknowledged.
#include "io/network/ends.h"
#include "io/network/kafka_client.h"

#include <poll.h>

typedef struct KafkaSender {
    Sender sender;
    Kafka kafka;
    uint64_t produced;
} KafkaSender;

static bool open_producer(Sender *sender, Error *error) {
    // Idempotence keeps rows in order when they are sent again, but it settles `acks`.
    bool has_acks = address_option(&sender->link.address, "properties.acks") != NULL;
    const ForeignSetting defaults[] = {{"enable.idempotence", has_acks ? "false" : "true"},
                                       {"message.timeout.ms", "0"},
                                       {"queue.buffering.max.kbytes", "65536"},
                                       {NULL, NULL}};
    return kafka_open(&((KafkaSender *)sender)->kafka, &sender->link, defaults, error);
}

static bool await_deliveries(KafkaSender *producer, uint64_t count, Error *error) {
    Link *link = &producer->sender.link;
    for (;;) {
        link_silence(link);
        if (!kafka_serve(&producer->kafka, error)) return false;
        if (producer->kafka.delivered >= count) return true;
        if (link_gives_up(link, error)) return false;
        link_await(link, link->events, POLLIN, INT64_MAX);
    }
}

static bool produce(KafkaSender *producer, Text message, Error *error) {
    Kafka *kafka = &producer->kafka;
    while (kafka->call.produce(kafka->topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, (void *)message.bytes,
                               message.length, NULL, 0, NULL) != 0) {
        rd_kafka_resp_err_t code = kafka->call.last_error();
        if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL || kafka->delivered == producer->produced)
            return kafka_serve(kafka, error) &&
                   FAIL(error, "a row of %zu bytes was refused: %s", message.length, kafka->call.err2str(code));
        if (!await_deliveries(producer, kafka->delivered + 1, error)) return false;
    }
    producer->produced++;
    return true;
}

static bool send_messages(Sender *sender, Text rows, Error *error) {
    KafkaSender *producer = (KafkaSender *)sender;
    while (rows.length)
        if (!produce(producer, take_message(sender, &rows), error)) return false;
    return kafka_serve(&producer->kafka, error);
}

static bool flush_messages(Sender *sender, Error *error) {
    KafkaSender *producer = (KafkaSender *)sender;
    return await_deliveries(producer, producer->produced, error);
}

static void shut_producer(Sender *sender) {
    KafkaSender *producer = (KafkaSender *)sender;
    Kafka *kafka = &producer->kafka;
    if (kafka->delivered < producer->produced)
        kafka->call.purge(kafka->client,
                          RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT | RD_KAFKA_PURGE_F_NON_BLOCKING);
    kafka_close(kafka);
}

const SenderKind kafka_sender = {sizeof(KafkaSender), open_producer, send_messages, flush_messages, shut_producer};
