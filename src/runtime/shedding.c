#include "runtime/shedding.h"

#include "runtime/line_count.h"

#include <math.h>
#include <string.h>

// The steady share doubles in this many times the limit, or in so many seconds if that is sooner.
#define RECOVERY_LIMITS 4
#define RECOVERY_SECONDS_MAX 2

const char *shedding_obstacle(const EndpointSettings *settings) {
    if (settings->first) return "it is a table, which must be whole";
    if (settings->never_shed) return "its rows depend on one another, as changes do";
    return settings->items || settings->round ? "its items make sense only in an unbroken run" : NULL;
}

Shedder shedder_start(double limit, double now) {
    return (Shedder){.limit = limit, .steady = 1, .share = 1, .caught_up_at = now};
}

static void begin_stretch(Shedder *shedder, double caught_up_at) {
    // A job that only stalled for a moment can do far more than it then did.
    if (shedder->overran && shedder->offered > 0)
        shedder->steady = fmax(shedder->kept / shedder->offered, shedder->steady / 2);
    double easy = caught_up_at - (shedder->overran ? shedder->decided_at : shedder->caught_up_at);
    double doublings = fmax(easy, 0) / fmin(RECOVERY_LIMITS * shedder->limit, RECOVERY_SECONDS_MAX);
    shedder->steady = fmin(shedder->steady * exp2(fmin(doublings, 64)), 1);
    shedder->caught_up_at = caught_up_at;
    shedder->offered = shedder->kept = 0;
    shedder->overran = false;
}

double shedder_decide(Shedder *shedder, double caught_up_at, double now) {
    if (caught_up_at > shedder->caught_up_at) begin_stretch(shedder, caught_up_at);
    shedder->decided_at = now;
    // A job that is known to be overloaded acts early, so as to stay within the limit.
    double allowed = shedder->steady < 1 ? shedder->limit / 2 : shedder->limit, lag = now - caught_up_at;
    shedder->overran |= lag > allowed;
    double ratio = lag > allowed ? allowed / lag : 1;
    return shedder->share = fmax(shedder->steady * ratio * ratio * ratio, SHARE_KEPT_MIN);
}

void shedder_count(Shedder *shedder, size_t bytes, bool last) {
    if (last) shedder->share = fmax(shedder->share, shedder->steady);
    if (last && shedder->offered == 0) shedder->overran = false;
    shedder->offered += (double)bytes;
    shedder->kept += (double)bytes * shedder->share;
}

// Taking every nth row would follow any period in the data. The top bits of a congruential generator do not.
static bool keeps_next(Shedder *shedder) {
    shedder->random = shedder->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(shedder->random >> 32) < shedder->share * 0x1p32;
}

void shedder_thin(Shedder *shedder, const Source *source, Chunk *chunk, Arena *arena) {
    if (shedder->share >= 1 || chunk->bytes.length == 0) return;
    char *bytes = chunk->bytes.bytes;
    size_t start = source->methods->find_row(source, chunk, 0, 0), length = start;
    Shed shed = {0};
    MessagePlace *places = chunk->places.length ? (MessagePlace *)chunk->places.bytes : NULL;
    while (start < chunk->bytes.length) {
        size_t end = source->methods->find_row(source, chunk, start, 1);
        if (keeps_next(shedder)) {
            memmove(bytes + length, bytes + start, end - start);
            length += end - start;
            if (places) places[shed.lines_before.count] = places[shed.lines_before.count + shed.rows];
            VECTOR_PUSH(arena, &shed.lines_before, shed.lines);
        } else {
            shed.rows++;
            shed.lines += source->textual ? (uint32_t)line_count((Text){bytes + start, end - start}) : 1;
        }
        start = end;
    }
    chunk->bytes.length = length;
    if (places) chunk->places.length = shed.lines_before.count * sizeof *places;
    chunk->shed = shed;
}
