#include "runtime/line_count.h"

#include <string.h>

typedef uint8_t Lanes __attribute__((vector_size(16)));

// A lane gains at most 4 in a step, and must not pass 255.
enum { STEP_BYTES = 4 * sizeof(Lanes), STEPS_MAX = 63 };

// 255 in each lane that holds a line feed.
static Lanes line_feeds(const char *bytes) {
    Lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return (Lanes)(lanes == '\n');
}

size_t line_count(Text text) {
    size_t count = 0, at = 0;
    while (text.length - at >= STEP_BYTES) {
        Lanes sums = {0};
        for (int step = 0; step < STEPS_MAX && text.length - at >= STEP_BYTES; step++, at += STEP_BYTES) {
            const char *bytes = text.bytes + at;
            sums -= line_feeds(bytes) + line_feeds(bytes + 16) + line_feeds(bytes + 32) + line_feeds(bytes + 48);
        }
        for (size_t lane = 0; lane < sizeof sums; lane++) count += sums[lane];
    }
    for (; at < text.length; at++) count += text.bytes[at] == '\n';
    return count;
}
