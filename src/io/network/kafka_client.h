// What Kafka's inputs and outputs share: librdkafka, a client of one topic, and the meaning of its complaints. The
// library makes and remakes the connections, with its own back-off.
#ifndef IO_NETWORK_KAFKA_CLIENT_H
#define IO_NETWORK_KAFKA_CLIENT_H

#include "io/network/link.h"

#include <librdkafka/rdkafka.h>

// clang-format off
#define KAFKA_FUNCTIONS(F)                                                                                             \
    F(clusterid) F(commit_queue) F(committed) F(conf_destroy) F(conf_new) F(conf_set) F(conf_set_events)               \
    F(conf_set_log_cb) F(consume_queue) F(consume_start_queue) F(consume_stop) F(destroy_flags) F(err2str)             \
    F(event_destroy) F(event_error) F(event_error_is_fatal) F(event_error_string) F(event_message_next) F(event_type)  \
    F(get_watermark_offsets) F(last_error) F(mem_free) F(message_destroy) F(message_errstr) F(message_timestamp)       \
    F(metadata) F(metadata_destroy) F(new) F(offsets_for_times) F(produce) F(purge) F(queue_destroy) F(queue_get_main) \
    F(queue_io_event_enable) F(queue_new) F(queue_poll) F(topic_destroy) F(topic_new) F(topic_partition_list_add)      \
    F(topic_partition_list_destroy) F(topic_partition_list_new) F(conf) F(conf_get)
// clang-format on

#define KAFKA_POINTER(name) __typeof__(rd_kafka_##name) *name; // NOLINT(bugprone-macro-parentheses): a declaration

typedef struct Kafka {
    struct {
        KAFKA_FUNCTIONS(KAFKA_POINTER)
    } call;
    Link *link;
    rd_kafka_t *client;
    rd_kafka_topic_t *topic;
    rd_kafka_queue_t *events;
    uint32_t partition_count;
    bool open;          // The topic has been found, so from now on a broker that is away is waited for.
    Error complaint;    // The latest about one broker.
    uint64_t delivered; // Messages that have been acknowledged.
} Kafka;

// Waits until the topic is found. The defaults end with a NULL name, and the address's properties override them.
// It must be closed even if this fails.
bool kafka_open(Kafka *kafka, Link *link, const ForeignSetting *defaults, Error *error);
void kafka_close(Kafka *kafka);
// Makes the queue ring the link's bell when it gains something.
void kafka_watch(const Kafka *kafka, rd_kafka_queue_t *queue);
// Takes in the library's complaints and acknowledgements. False if one is final.
bool kafka_serve(Kafka *kafka, Error *error);

// Gives an error code, within the time.
typedef rd_kafka_resp_err_t KafkaQuestion(Kafka *kafka, void *data, int milliseconds);
// Asks until there is an answer, a refusal or an interrupt. `subject` completes "cannot learn".
bool kafka_ask(Kafka *kafka, KafkaQuestion *question, void *data, const char *subject, Error *error);
// A question that sets `partition_count`.
rd_kafka_resp_err_t kafka_count_partitions(Kafka *kafka, void *data, int milliseconds);
// Whether waiting will not cure it.
bool kafka_is_refusal(rd_kafka_resp_err_t code);

#endif
