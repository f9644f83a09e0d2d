#include "io/network/intake.h"

#include "io/opening.h"

static bool is_awaited(const Intake *intake, const Lane *lane) {
    return lane_is_empty(lane) && (lane->behind || intake->bounded) && !lane_is_complete(intake, lane);
}

static bool awaits_any(const Intake *intake) {
    FOR_EACH(lane, intake->lanes)
        if (is_awaited(intake, *lane)) return true;
    return false;
}

static bool is_complete(const Intake *intake) {
    FOR_EACH(lane, intake->lanes)
        if (!lane_is_complete(intake, *lane)) return false;
    return true;
}

bool intake_check_start(Intake *intake, Error *error) {
    FOR_EACH(lane, intake->lanes)
        if (!lane_check_start(*lane, error)) return false;
    return true;
}

static bool receive(Intake *intake, Error *error) {
    if (!intake->started && !intake_check_start(intake, error)) return false;
    intake->started = true;
    return intake->transport->receive(intake, error);
}

// The lane with the oldest message, which becomes the opener; NULL if that is not known yet.
static Lane *choose_opener(Intake *intake) {
    if (awaits_any(intake)) return NULL;
    Lane *first = NULL;
    Text opener = {0}, message;
    int64_t least = 0, stamp;
    FOR_EACH(lane, intake->lanes) {
        if (!lane_first_message(*lane, &message, &stamp) || (first && stamp >= least)) continue;
        first = *lane;
        opener = message;
        least = stamp;
    }
    buffer_append(&intake->opener, opener);
    return first;
}

Arrival intake_peek(Receiver *receiver, Buffer *into, Error *error) {
    Intake *intake = (Intake *)receiver;
    size_t before = into->length;
    if (!receive(intake, error)) return ARRIVAL_FAILED;
    Lane *first = intake->opener.length ? NULL : choose_opener(intake);
    if (first) lane_peek(first, into);
    if (intake->opener.length)
        FOR_EACH(lane, intake->lanes) lane_peek(*lane, into);
    return into->length > before ? ARRIVAL_BYTES : is_complete(intake) ? ARRIVAL_END : ARRIVAL_NOTHING_YET;
}

// Whether nothing more will come, or can, to say what the format is.
static bool must_settle(const Intake *intake) {
    Format format = intake->receiver.format;
    const EndpointSettings *settings = intake->receiver.source.settings;
    if (format == FORMAT_RAW || (format == FORMAT_LINES && settings->header != HEADER_PRESENT && !settings->skip))
        return true;
    FOR_EACH(lane, intake->lanes)
        if (!lane_has_room(intake, *lane) && !awaits_any(intake)) return true;
    return is_complete(intake);
}

static bool settle(Intake *intake, Error *error) {
    const Source *source = &intake->receiver.source;
    if (!intake->opener.length && !choose_opener(intake) && !must_settle(intake)) return true;
    Decoder *decoder = &intake->decoder;
    Opening opening = {0};
    buffer_reserve(&intake->opener, 1);
    Text opener = buffer_text(&intake->opener);
    decoder_start(decoder, source->settings, intake->receiver.format, source->label);
    if (!opening_advance(&opening, &decoder->layout, &intake->arena, opener, true, error))
        return FAIL(error, "in its first message: %s", error->message);
    decoder_settle(decoder);
    intake->preamble = (Text){opener.bytes, opening.start};
    // A position holds the opener, of which one row is enough.
    Scan scan = scan_from(opening.start);
    scan_rows(&decoder->layout.framing, &scan, opener.bytes, opener.length, 1);
    if (scan.rows) intake->opener.length = scan.whole;
    intake->settled = true;
    return true;
}

// NULL if there is no row, or one that is yet to come might go first.
static Lane *next_lane(Intake *intake) {
    Lane *least = NULL;
    FOR_EACH(each, intake->lanes) {
        Lane *lane = *each;
        if (lane->row_end || lane_find_row(intake, lane)) {
            if (!least || lane->key < least->key) least = lane;
        } else if (is_awaited(intake, lane)) {
            return NULL;
        }
    }
    return least;
}

// Under --suspend a partition's end is only a pause.
static int64_t find_horizon(const Intake *intake, int64_t now) {
    const EndpointSettings *settings = intake->receiver.source.settings;
    double timeout = settings->idle_timeout;
    int64_t horizon = INT64_MAX;
    FOR_EACH(each, intake->lanes) {
        const Lane *lane = *each;
        bool idle = timeout > 0 && !lane->behind && (double)(now - lane->heard_at) >= timeout * SECONDS(1);
        bool ended = lane_is_complete(intake, lane) && !settings->suspends;
        if (!lane->row_end && !idle && !ended && lane->latest < horizon) horizon = lane->latest;
    }
    return horizon;
}

size_t intake_staged_count(const Intake *intake) { return intake->staged_rows.length / sizeof(StagedRow); }

const StagedRow *intake_staged_row(const Intake *intake, size_t index) {
    return (const StagedRow *)intake->staged_rows.bytes + index;
}

// A row that is unfinished, as by a quote that never closes, would swallow any that followed it in its chunk.
static void stage_rows(Intake *intake, Demand demand) {
    bool timed = intake->receiver.source.event_time.evaluate && intake->lanes.count > 1, unfinished = false;
    int64_t now = clock_microseconds();
    intake->staged.length = intake->staged_rows.length = intake->rows_taken = 0;
    for (Lane *lane; !unfinished && intake->staged.length < demand.bytes && intake_staged_count(intake) < demand.rows &&
                     (lane = next_lane(intake));) {
        StagedRow row = {lane, .mark = lane_mark(lane)};
        if (timed && lane->key > lane->latest) lane->latest = lane->key;
        lane->heard_at = now;
        unfinished = lane->row_unfinished;
        buffer_append(&intake->staged, lane_use_row(lane));
        row.end = intake->staged.length;
        buffer_append(&intake->staged_rows, (Text){(const char *)&row, sizeof row});
    }
    FOR_EACH(lane, intake->lanes) lane_find_row(intake, *lane);
    intake->horizon = timed ? find_horizon(intake, now) : INT64_MAX;
}

static bool gather_rows(Intake *intake, Demand demand, Error *error) {
    // A table is read whole before any stream, which would otherwise be never.
    intake->bounded |= intake->identity && intake->receiver.source.settings->first;
    link_silence(&intake->receiver.link);
    if (!demand.closing && !receive(intake, error)) return false;
    if (!intake->settled && !settle(intake, error)) return false;
    if (!intake->settled) return true;
    bool was_full = false;
    FOR_EACH(lane, intake->lanes) was_full |= !lane_has_room(intake, *lane);
    stage_rows(intake, demand);
    // A lane that held only blank lines now has room, which no news will announce.
    FOR_EACH(lane, intake->lanes)
        if (was_full && lane_is_empty(*lane)) link_ring(&intake->receiver.link);
    return true;
}

bool intake_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    Intake *intake = (Intake *)source;
    if (intake->rows_taken == intake_staged_count(intake) && !gather_rows(intake, demand, error))
        return link_blame(&intake->receiver.link, error);
    *offer = (Offer){.rows = intake_staged_count(intake) - intake->rows_taken,
                     .ended = demand.closing || is_complete(intake),
                     .descriptor = intake->receiver.link.events};
    return true;
}

// The next so many rows.
static Text staged_text(const Intake *intake, size_t rows) {
    size_t start = intake->rows_taken ? intake_staged_row(intake, intake->rows_taken - 1)->end : 0;
    return (Text){intake->staged.bytes + start, intake_staged_row(intake, intake->rows_taken + rows - 1)->end - start};
}

void intake_take(Source *source, size_t rows, Chunk *chunk) {
    Intake *intake = (Intake *)source;
    buffer_append(&chunk->bytes, staged_text(intake, rows));
    chunk->part = &intake->decoder.source;
    chunk->held_back = intake->horizon != INT64_MAX;
    chunk->horizon = intake->horizon;
    for (size_t i = 0; intake->identity && i < rows; i++) {
        const StagedRow *row = intake_staged_row(intake, intake->rows_taken + i);
        MessagePlace place = {row->lane->partition, row->mark.number};
        buffer_append(&chunk->places, (Text){(const char *)&place, sizeof place});
    }
    intake->rows_taken += rows;
}

double intake_delay(Source *source, size_t *cursor) {
    const Intake *intake = (const Intake *)source;
    return decoder_delay(&intake->decoder, staged_text(intake, intake_staged_count(intake) - intake->rows_taken),
                         cursor);
}

void intake_free(Intake *intake) {
    FOR_EACH(lane, intake->lanes) {
        buffer_free(&(*lane)->bytes);
        buffer_free(&(*lane)->messages);
    }
    buffer_free(&intake->opener);
    buffer_free(&intake->staged);
    buffer_free(&intake->staged_rows);
    context_free(&intake->context);
    arena_free(&intake->scratch);
    arena_free(&intake->arena);
}
