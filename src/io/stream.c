#include "io/stream.h"

#include "io/formats.h"
#include "io/open.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static FilterChooser *const choosers[STREAM_STEPS] = {choose_decompression, choose_transcoding, choose_line_ends,
                                                      choose_json_unfolding};

int64_t file_changed(const struct stat *status) {
    const int64_t second = 1000000000, limit = INT64_MAX / second - 1, seconds = status->st_mtim.tv_sec;
    return (seconds > limit ? limit : seconds < 0 ? 0 : seconds) * second + status->st_mtim.tv_nsec;
}

void stream_start(Stream *stream, const Connector *connector, const EndpointSettings *settings, const char *path) {
    EndpointSettings own = *settings;
    own.path = path;
    *stream = (Stream){.connector = *connector,
                       .evidence = {.settings = settings, .path = path, .format = format_settle(&own)}};
    off_t offset = connector->borrowed && !connector->live ? lseek(connector->descriptor, 0, SEEK_CUR) : 0;
    if (offset > 0) stream->origin = (uint64_t)offset - connector->unread.length;
    struct stat status;
    if (fstat(connector->descriptor, &status) == 0) stream->changed = file_changed(&status);
}

// Checking after the read leaves no moment in which the file could be cut and refilled unnoticed.
static bool is_intact(Stream *stream) {
    struct stat status;
    int descriptor = stream->connector.descriptor;
    stream->truncated =
        fstat(descriptor, &status) != 0 || !file_holds(descriptor, stream->origin, trail_fingerprint(&stream->stored));
    if (!stream->truncated) stream->changed = file_changed(&status);
    return !stream->truncated;
}

static Arrival read_stored(Stream *stream, size_t wanted, Buffer *into) {
    Arrival at_end = stream->patient ? ARRIVAL_NOTHING_YET : ARRIVAL_END;
    if (stream->truncated) return at_end;
    size_t before = into->length;
    Arrival arrival = connector_read(&stream->connector, wanted, into, &stream->fault);
    if (stream->guarded && arrival != ARRIVAL_FAILED && !is_intact(stream)) {
        into->length = before;
        return at_end;
    }
    if (arrival != ARRIVAL_BYTES) return arrival == ARRIVAL_END ? at_end : arrival;
    Text bytes = text_after(buffer_text(into), before);
    stream->bytes_read += bytes.length;
    if (stream->traced) trail_add(&stream->stored, bytes);
    if (stream->recording) buffer_append(stream->recording, bytes);
    return arrival;
}

static Text waiting_at(const StreamStep *step) {
    return step->waiting.length ? text_after(buffer_text(&step->waiting), step->start) : text_of("");
}

// Passes on what it can of the bytes that wait at the step.
static void work_off(Stream *stream, size_t index, size_t wanted, Buffer *into) {
    StreamStep *step = &stream->steps[index];
    Text in = stream->evidence.head = waiting_at(step);
    stream->evidence.ended = step->ended || step->failed;
    if (!step->chosen) step->chosen = choosers[index](&stream->evidence, &step->filter);
    if (!step->chosen) return;
    Error error;
    if (!step->filter) {
        buffer_append(into, in);
        in.length = 0;
    } else if (!step->filter->step(step->filter, &in, step->ended, wanted, into, &error)) {
        step->failed = true;
        error_format(&stream->fault, "cannot read %s: %s", stream->connector.label, error.message);
    }
    step->start = step->waiting.length - in.length;
}

// Reads from the output of the first `count` steps.
static Arrival pull(Stream *stream, size_t count, size_t wanted, Buffer *into) {
    if (count == 0) return read_stored(stream, wanted, into);
    StreamStep *step = &stream->steps[count - 1];
    if (step->failed) return ARRIVAL_FAILED;
    if (step->chosen && !step->filter && !step->ended) return pull(stream, count - 1, wanted, into);
    for (size_t before = into->length;;) {
        work_off(stream, count - 1, wanted, into);
        if (into->length > before) return ARRIVAL_BYTES;
        if (step->failed || step->ended) return step->failed ? ARRIVAL_FAILED : ARRIVAL_END;
        Text left = waiting_at(step);
        if (step->start) memmove(step->waiting.bytes, left.bytes, left.length);
        step->waiting.length = left.length;
        step->start = 0;
        Arrival arrival = pull(stream, count - 1, wanted, &step->waiting);
        if (arrival == ARRIVAL_NOTHING_YET) return arrival;
        step->ended = arrival == ARRIVAL_END;
        step->failed = arrival == ARRIVAL_FAILED;
    }
}

Arrival stream_read(Stream *stream, size_t wanted, Buffer *into, Error *error) {
    buffer_reserve(into, 0);
    Arrival arrival = pull(stream, STREAM_STEPS, wanted, into);
    if (arrival == ARRIVAL_FAILED) *error = stream->fault;
    return arrival;
}

bool stream_is_plain(const Stream *stream) {
    for (const StreamStep *step = stream->steps; step < stream->steps + STREAM_STEPS; step++)
        if (!step->chosen || step->filter || step->ended || step->failed) return false;
    return true;
}

bool stream_withholds(const Stream *stream) {
    for (const StreamStep *step = stream->steps; step < stream->steps + STREAM_STEPS; step++)
        if (waiting_at(step).length) return true;
    return false;
}

bool stream_could_end(const Stream *stream) {
    for (const StreamStep *step = stream->steps; step < stream->steps + STREAM_STEPS; step++)
        if (step->filter && step->filter->unfinished) return false;
    return true;
}

bool stream_seek(Stream *stream, uint64_t offset) {
    Connector *connector = &stream->connector;
    connector->unread.length = 0;
    connector->ended = false;
    stream->bytes_read = offset;
    return (!stream->traced || trail_load(&stream->stored, connector->descriptor, stream->origin, offset)) &&
           lseek(connector->descriptor, (off_t)(stream->origin + offset), SEEK_SET) >= 0;
}

void stream_move_to(Stream *stream, int descriptor) {
    close(stream->connector.descriptor);
    stream->connector.descriptor = descriptor;
    stream->truncated = lseek(descriptor, (off_t)stream->stored.length, SEEK_SET) < 0;
}

void stream_free(Stream *stream) {
    for (StreamStep *step = stream->steps; step < stream->steps + STREAM_STEPS; step++) {
        if (step->filter) step->filter->free(step->filter);
        buffer_free(&step->waiting);
    }
}
