#include "io/lasting.h"

#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// What a checkpoint holds. One that another process cut stands for the start of this one's output.
typedef struct Place {
    char tag[16];
    int64_t process, opened_at;
    uint64_t bytes;
} Place;

struct Lasting {
    Sink sink;
    Sink *inner;
    EndpointSettings settings;
    Place place;      // Of the present attempt.
    uint64_t written; // By all.
    bool repeats;
};

static bool write_what_is_new(Sink *sink, Text bytes, Error *error) {
    Lasting *lasting = (Lasting *)sink;
    uint64_t known = lasting->repeats ? lasting->written - lasting->place.bytes : 0;
    lasting->place.bytes += bytes.length;
    if (known >= bytes.length) return true;
    lasting->written = lasting->place.bytes;
    bool written = lasting->inner->write(lasting->inner, (Text){bytes.bytes + known, bytes.length - known}, error);
    sink->abandoned = lasting->inner->abandoned;
    return written;
}

static bool mark(Sink *sink, Buffer *position, Error *error) {
    Lasting *lasting = (Lasting *)sink;
    if (lasting->inner->mark && !lasting->inner->mark(lasting->inner, position, error)) return false;
    position->length = 0;
    buffer_append(position, (Text){(const char *)&lasting->place, sizeof(Place)});
    return true;
}

static bool pass_on_sync(Sink *sink, Error *error) {
    Sink *inner = ((Lasting *)sink)->inner;
    return !inner->sync || inner->sync(inner, error);
}

static bool resume(Sink *sink, Text position, Error *error) {
    (void)error;
    Place *place = &((Lasting *)sink)->place;
    if (position.length == sizeof *place && memcmp(position.bytes, place, offsetof(Place, bytes)) == 0)
        memcpy(place, position.bytes, sizeof *place);
    return true;
}

static bool stay_open(Sink *sink, Error *error) {
    (void)sink, (void)error;
    return true;
}

Lasting *lasting_create(Sink *sink) {
    Lasting *lasting = memory_zeroed(1, sizeof *lasting);
    *lasting = (Lasting){*sink, sink, *sink->settings, .place = {"stream 1\n", getpid(), clock_microseconds(), 0}};
    lasting->settings.resumed = true;
    lasting->sink.settings = &lasting->settings;
    lasting->sink.write = write_what_is_new;
    lasting->sink.mark = mark;
    lasting->sink.sync = pass_on_sync;
    lasting->sink.resume = resume;
    lasting->sink.close = stay_open;
    return lasting;
}

Sink *lasting_rewind(Lasting *lasting, bool repeats) {
    lasting->place.bytes = 0;
    lasting->repeats = repeats;
    return &lasting->sink;
}

bool lasting_close(Lasting *lasting, Error *error) {
    bool closed = lasting->inner->close(lasting->inner, error);
    free(lasting);
    return closed;
}
