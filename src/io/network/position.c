// A position is a Heading, a LanePosition for each lane, and the opener, from which the layout is settled again.
#include "io/network/position.h"

#include "io/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define POSITION_TAG "broker1"

// Names are hashed, since they may have come from the environment.
typedef struct Heading {
    char tag[8];
    uint64_t name, identity;
    uint64_t lane_count;
} Heading;

static bool read_timestamp(const Address *address, Startup *startup, Error *error) {
    const char *text = address_option(address, "scan.startup.timestamp-millis");
    if ((text != NULL) != (startup->mode == STARTUP_TIMESTAMP))
        return FAIL(error, "scan.startup.timestamp-millis goes with scan.startup.mode = timestamp");
    if (!text) return true;
    char *rest = NULL;
    errno = 0;
    startup->milliseconds = strtoll(text, &rest, 10);
    return (rest > text && !*rest && !errno && startup->milliseconds >= 0) ||
           FAIL(error, "scan.startup.timestamp-millis takes the milliseconds since 1970");
}

bool startup_read(Intake *intake, Startup *startup, Error *error) {
    static const char *const modes[] = {"earliest-offset", "latest-offset", "timestamp", "group-offsets",
                                        "specific-offsets"};
    const Address *address = &intake->receiver.link.address;
    const char *mode = address_option(address, "scan.startup.mode"),
               *bound = address_option(address, "scan.bounded.mode");
    bool kafka = address->scheme == SCHEME_KAFKA, grouped = kafka && address_option(address, "properties.group.id");
    *startup = (Startup){.mode = !mode && grouped ? STARTUP_GROUP : STARTUP_EARLIEST};
    while (mode && strcmp(mode, modes[startup->mode]) != 0)
        if (startup->mode++ == (kafka ? STARTUP_SPECIFIC : STARTUP_TIMESTAMP))
            return FAIL(error, "scan.startup.mode takes earliest-offset, latest-offset%s",
                        kafka ? ", timestamp, group-offsets or specific-offsets" : " or timestamp");
    if (startup->mode == STARTUP_GROUP && !grouped) return FAIL(error, "group-offsets needs properties.group.id");
    if ((address_option(address, "scan.startup.specific-offsets") != NULL) != (startup->mode == STARTUP_SPECIFIC))
        return FAIL(error, "scan.startup.specific-offsets goes with scan.startup.mode = specific-offsets");
    intake->bounded = bound && strcmp(bound, "latest-offset") == 0;
    if (bound && !intake->bounded && strcmp(bound, "unbounded") != 0)
        return FAIL(error, "scan.bounded.mode takes latest-offset or unbounded");
    return read_timestamp(address, startup, error);
}

static Heading heading_of(const Intake *intake) {
    const char *name = intake->receiver.link.address.name;
    return (Heading){POSITION_TAG, XXH3_64bits(name, strlen(name)),
                     XXH3_64bits(intake->identity, strlen(intake->identity)), intake->lanes.count};
}

static RowMark first_not_taken(const Intake *intake, const Lane *lane) {
    for (size_t i = intake->rows_taken; i < intake_staged_count(intake); i++)
        if (intake_staged_row(intake, i)->lane == lane) return intake_staged_row(intake, i)->mark;
    return lane_mark(lane);
}

static void intake_tell(Source *source, Buffer *position) {
    const Intake *intake = (const Intake *)source;
    Heading heading = heading_of(intake);
    buffer_append(position, (Text){(const char *)&heading, sizeof heading});
    FOR_EACH(lane, intake->lanes) {
        LanePosition place = {(*lane)->partition, first_not_taken(intake, *lane), (*lane)->latest};
        buffer_append(position, (Text){(const char *)&place, sizeof place});
    }
    buffer_append(position, buffer_text(&intake->opener));
}

static bool read_heading(Text position, Heading *heading) {
    if (position.length < sizeof *heading) return false;
    memcpy(heading, position.bytes, sizeof *heading);
    return memcmp(heading->tag, POSITION_TAG, sizeof heading->tag) == 0 &&
           heading->lane_count <= (position.length - sizeof *heading) / sizeof(LanePosition);
}

bool position_lane(Text position, size_t index, LanePosition *lane) {
    Heading heading;
    if (!read_heading(position, &heading) || index >= heading.lane_count) return false;
    memcpy(lane, position.bytes + sizeof heading + index * sizeof *lane, sizeof *lane);
    return true;
}

static bool check_heading(const Intake *intake, Text position, Heading *saved, Error *error) {
    Heading heading = heading_of(intake);
    bool kafka = intake->receiver.link.address.scheme == SCHEME_KAFKA;
    if (!read_heading(position, saved)) return FAIL(error, "the checkpoint was reading something other than a broker");
    if (saved->name != heading.name)
        return FAIL(error, "the checkpoint was reading another %s", kafka ? "topic" : "subject");
    if (saved->identity != heading.identity)
        return FAIL(error, "the checkpoint was reading %s",
                    kafka ? "another cluster" : "another stream, or one that has since been deleted and made again");
    return saved->lane_count <= heading.lane_count ||
           FAIL(error, "the checkpoint was reading %" PRIu64 " partitions, and now there are %" PRIu64,
                saved->lane_count, heading.lane_count);
}

// A partition that has been added since is read from its start.
static bool resume(Intake *intake, Text position, Error *error) {
    Heading heading;
    if (!check_heading(intake, position, &heading, error)) return false;
    if (intake->started) intake->transport->stop(intake);
    for (uint32_t i = 0; i < intake->lanes.count; i++) {
        Lane *lane = intake->lanes.items[i];
        LanePosition saved = {.mark.number = lane->oldest, .latest = INT64_MIN};
        position_lane(position, i, &saved);
        lane_clear(lane);
        lane->next = saved.mark.number;
        lane->floats = false;
        lane->resumed = saved.mark;
        lane->latest = saved.latest;
    }
    Text opener = text_after(position, sizeof heading + heading.lane_count * sizeof(LanePosition));
    intake->opener.length = 0;
    buffer_append(&intake->opener, opener);
    return intake_check_start(intake, error);
}

static bool intake_resume(Source *source, Text position, Error *error) {
    Intake *intake = (Intake *)source;
    return resume(intake, position, error) || link_blame(&intake->receiver.link, error);
}

static void intake_acknowledge(Source *source, Text position) {
    const Intake *intake = (const Intake *)source;
    if (intake->transport->acknowledge) intake->transport->acknowledge(intake, position);
}

const SourceMethods broker_methods = {.offer = intake_offer,
                                      .take = intake_take,
                                      .delay = intake_delay,
                                      .find_row = decoder_find_row,
                                      .close = receiver_close_source,
                                      .tell = intake_tell,
                                      .resume = intake_resume,
                                      .acknowledge = intake_acknowledge};
