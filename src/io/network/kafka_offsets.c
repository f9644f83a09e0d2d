#include "io/network/kafka_offsets.h"

#include <stdlib.h>
#include <string.h>

enum { COMMIT_MILLISECONDS = 5000 };

// The offset in each partition of a time, of one of the library's logical offsets, or RD_KAFKA_OFFSET_STORED for the
// group's. Where there is none, it is negative.
typedef struct Lookup {
    int64_t wanted;
    uint32_t count;
    int64_t *offsets;
} Lookup;

static rd_kafka_resp_err_t ask_offsets(Kafka *kafka, void *data, int milliseconds) {
    const Lookup *lookup = data;
    rd_kafka_topic_partition_list_t *list = kafka->call.topic_partition_list_new((int)lookup->count);
    for (uint32_t i = 0; i < lookup->count; i++)
        kafka->call.topic_partition_list_add(list, kafka->link->address.name, (int32_t)i)->offset = lookup->wanted;
    rd_kafka_resp_err_t code = lookup->wanted == RD_KAFKA_OFFSET_STORED
                                   ? kafka->call.committed(kafka->client, list, milliseconds)
                                   : kafka->call.offsets_for_times(kafka->client, list, milliseconds);
    bool is_bound = lookup->wanted == RD_KAFKA_OFFSET_BEGINNING || lookup->wanted == RD_KAFKA_OFFSET_END;
    for (const rd_kafka_topic_partition_t *item = list->elems; !code && item < list->elems + list->cnt; item++) {
        lookup->offsets[item->partition] = item->offset;
        code = !item->err && is_bound && item->offset < 0 ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE : item->err;
    }
    kafka->call.topic_partition_list_destroy(list);
    return code;
}

static const int64_t *look_up(Kafka *kafka, Intake *intake, int64_t wanted, Error *error) {
    Lookup lookup = {wanted, intake->lanes.count, ARENA_ARRAY(&intake->arena, int64_t, intake->lanes.count)};
    const char *subject = wanted == RD_KAFKA_OFFSET_STORED ? "the group's offsets" : "the topic's offsets";
    return kafka_ask(kafka, ask_offsets, &lookup, subject, error) ? lookup.offsets : NULL;
}

bool kafka_find_bounds(Kafka *kafka, Intake *intake, Error *error) {
    const int64_t *oldest = look_up(kafka, intake, RD_KAFKA_OFFSET_BEGINNING, error);
    const int64_t *ends = oldest ? look_up(kafka, intake, RD_KAFKA_OFFSET_END, error) : NULL;
    for (uint32_t i = 0; ends && i < intake->lanes.count; i++) {
        intake->lanes.items[i]->oldest = (uint64_t)oldest[i];
        intake->lanes.items[i]->end = (uint64_t)ends[i];
    }
    return ends != NULL;
}

static bool take_number(const char **at, const char *before, uint64_t *number) {
    if (strncmp(*at, before, strlen(before)) != 0) return false;
    const char *digits = *at + strlen(before);
    *number = strtoull(digits, NULL, 10);
    *at = digits + strspn(digits, "0123456789");
    return *at > digits;
}

// offsets := "partition:" number ",offset:" number {";" ...}
static bool read_specific_offsets(Intake *intake, Error *error) {
    const char *at = address_option(&intake->receiver.link.address, "scan.startup.specific-offsets");
    do {
        uint64_t partition, offset;
        if (!take_number(&at, "partition:", &partition) || !take_number(&at, ",offset:", &offset) ||
            (*at && *at != ';'))
            return FAIL(error, "scan.startup.specific-offsets is written partition:0,offset:42;partition:1,offset:300");
        if (partition >= intake->lanes.count)
            return FAIL(error, "scan.startup.specific-offsets names a partition that the topic lacks; it has %u",
                        intake->lanes.count);
        intake->lanes.items[partition]->next = offset;
    } while (*at++);
    return true;
}

// Where the group has no offset a partition is read from its start. One that has expired is refused later, unless
// auto.offset.reset says what to do.
static bool start_from_group(Kafka *kafka, Intake *intake, Error *error) {
    const char *reset = address_option(&kafka->link->address, "properties.auto.offset.reset");
    bool to_end = reset && (strcmp(reset, "latest") == 0 || strcmp(reset, "largest") == 0 || strcmp(reset, "end") == 0);
    bool refuses = reset && strcmp(reset, "error") == 0;
    const int64_t *offsets = look_up(kafka, intake, RD_KAFKA_OFFSET_STORED, error);
    for (uint32_t i = 0; offsets && i < intake->lanes.count; i++) {
        Lane *lane = intake->lanes.items[i];
        if (offsets[i] < 0 && refuses) return FAIL(error, "the group has no offset for partition %u", i);
        lane->next = (uint64_t)offsets[i];
        if (offsets[i] < 0 || (reset && !refuses && (lane->next < lane->oldest || lane->next > lane->end)))
            lane->next = to_end ? lane->end : lane->oldest;
    }
    return offsets != NULL;
}

bool kafka_find_start(Kafka *kafka, Intake *intake, Startup startup, Error *error) {
    FOR_EACH(lane, intake->lanes) (*lane)->next = startup.mode == STARTUP_LATEST ? (*lane)->end : (*lane)->oldest;
    if (startup.mode == STARTUP_SPECIFIC) return read_specific_offsets(intake, error);
    if (startup.mode == STARTUP_GROUP) return start_from_group(kafka, intake, error);
    if (startup.mode != STARTUP_TIMESTAMP) return true;
    const int64_t *offsets = look_up(kafka, intake, startup.milliseconds, error);
    for (uint32_t i = 0; offsets && i < intake->lanes.count; i++) {
        Lane *lane = intake->lanes.items[i];
        lane->next = offsets[i] >= 0 && (uint64_t)offsets[i] < lane->end ? (uint64_t)offsets[i] : lane->end;
    }
    return offsets != NULL;
}

void kafka_commit(const Kafka *kafka, Text position) {
    const Link *link = kafka->link;
    rd_kafka_topic_partition_list_t *list = kafka->call.topic_partition_list_new(1);
    LanePosition lane;
    for (size_t i = 0; position_lane(position, i, &lane); i++)
        kafka->call.topic_partition_list_add(list, link->address.name, (int32_t)lane.partition)->offset =
            (int64_t)lane.mark.number;
    rd_kafka_queue_t *answers = kafka->call.queue_new(kafka->client);
    rd_kafka_resp_err_t code = kafka->call.commit_queue(kafka->client, list, answers, NULL, NULL);
    rd_kafka_event_t *answer = code ? NULL : kafka->call.queue_poll(answers, COMMIT_MILLISECONDS);
    if (!code) code = answer ? kafka->call.event_error(answer) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (code)
        attendant_warn(link->attendant, "the group's offsets for %s were not recorded: %s", link->address.label,
                       kafka->call.err2str(code));
    if (answer) kafka->call.event_destroy(answer);
    kafka->call.queue_destroy(answers);
    kafka->call.topic_partition_list_destroy(list);
}
