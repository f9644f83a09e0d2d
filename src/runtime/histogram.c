#include "runtime/histogram.h"

#include "runtime/sorting.h"

#include <math.h>
#include <string.h>

#define SIGN_BIT ((uint64_t)1 << 63)

typedef struct Bar {
    uint64_t least; // A value's *image*: images are in the order of their values.
    int64_t count;
} Bar;

static const Type bar_type = {.kind = TYPE_RECORD, .size = sizeof(Bar), .alignment = 8, .flat = true};

static uint64_t image_of_real(double real) {
    real = isnan(real) ? fabs((double)NAN) : real + 0.0;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static uint64_t bucket_of(HistogramShape shape, uint32_t level, uint64_t image) {
    if (level == 0) return image;
    return (shape.real ? image : image_of_real((double)(int64_t)(image ^ SIGN_BIT))) >> (level - 1);
}

static bool bar_precedes(Turn *turn, const void *left, const void *right) {
    (void)turn;
    return ((const Bar *)left)->least < ((const Bar *)right)->least;
}

// Of sorted bars.
static void join_neighbours(Histogram *histogram, HistogramShape shape) {
    Bar *bars = histogram->bars.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < histogram->bars.count; i++) {
        if (count && bucket_of(shape, histogram->level, bars[count - 1].least) ==
                         bucket_of(shape, histogram->level, bars[i].least)) {
            bars[count - 1].count += bars[i].count;
        } else {
            bars[count++] = bars[i];
        }
    }
    histogram->settled = histogram->bars.count = count;
}

// Two neighbours stay apart for as long as their highest differing bit is not ignored.
static uint32_t level_that_fits(const Histogram *histogram, HistogramShape shape) {
    const Bar *bars = histogram->bars.items;
    uint32_t borders[64] = {0};
    for (uint32_t i = 1; i < histogram->bars.count; i++) {
        uint64_t difference = bucket_of(shape, 1, bars[i - 1].least) ^ bucket_of(shape, 1, bars[i].least);
        if (difference) borders[63 - __builtin_clzll(difference)]++;
    }
    uint32_t ignored = 64;
    for (uint32_t count = 1; ignored > 0 && count + borders[ignored - 1] <= shape.limit;) count += borders[--ignored];
    return ignored + 1;
}

static void settle(Arena *scratch, Histogram *histogram, HistogramShape shape) {
    stable_sort(NULL, scratch, histogram->bars, sizeof(Bar), bar_precedes, histogram->settled);
    join_neighbours(histogram, shape);
    if (histogram->bars.count <= shape.limit) return;
    histogram->level = level_that_fits(histogram, shape);
    join_neighbours(histogram, shape);
}

// The settled bar of an image's bucket, or NULL.
static Bar *find_bar(const Histogram *histogram, HistogramShape shape, uint64_t image) {
    if (!histogram->settled) return NULL;
    Bar *bar = histogram->bars.items, *end = bar + histogram->settled;
    for (uint32_t count = histogram->settled; count > 1; count -= count / 2)
        bar += bar[count / 2].least <= image ? count / 2 : 0;
    uint64_t bucket = bucket_of(shape, histogram->level, image);
    if (bucket_of(shape, histogram->level, bar->least) == bucket) return bar;
    return bar + 1 < end && bucket_of(shape, histogram->level, bar[1].least) == bucket ? bar + 1 : NULL;
}

static void add_bar(Arena *arena, Histogram *histogram, HistogramShape shape, Bar added) {
    enum { UNSETTLED_MIN = 16 };
    Bar *bar = find_bar(histogram, shape, added.least);
    if (bar) {
        *bar = (Bar){added.least < bar->least ? added.least : bar->least, bar->count + added.count};
        return;
    }
    list_reserve(arena, &histogram->bars, &bar_type, histogram->bars.count + 1);
    ((Bar *)histogram->bars.items)[histogram->bars.count++] = added;
    if (histogram->bars.count >= 2 * histogram->settled + UNSETTLED_MIN) settle(arena, histogram, shape);
}

void histogram_add(Arena *arena, Histogram *histogram, HistogramShape shape, const void *value, int64_t count) {
    uint64_t image = shape.real ? image_of_real(*(const double *)value) : *(const uint64_t *)value ^ SIGN_BIT;
    add_bar(arena, histogram, shape, (Bar){image, count});
}

void histogram_merge(Arena *arena, Histogram *histogram, HistogramShape shape, const Histogram *other) {
    if (other->level > histogram->level) {
        histogram->level = other->level;
        settle(arena, histogram, shape);
    }
    for (uint32_t i = 0; i < other->bars.count; i++) add_bar(arena, histogram, shape, ((Bar *)other->bars.items)[i]);
}

List histogram_bars(Arena *arena, Histogram *histogram, HistogramShape shape) {
    settle(arena, histogram, shape);
    uint32_t count = histogram->bars.count;
    Bar *bars = arena_copy(arena, histogram->bars.items, count * sizeof(Bar));
    for (Bar *bar = bars; bar < bars + count; bar++)
        bar->least = shape.real && !(bar->least & SIGN_BIT) ? ~bar->least : bar->least ^ SIGN_BIT;
    return (List){bars, count, 0};
}
