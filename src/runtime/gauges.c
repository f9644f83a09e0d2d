#include "runtime/gauges.h"

#include "support/clock.h"
#include "support/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct Gauges {
    GaugeSettings settings;
    Arena arena;
    _Atomic int64_t waiting_since; // Zero if no row waits.
    pthread_mutex_t lock;          // For the first of these.
    Reading shown, read;
};

static Reading empty_reading(Arena *arena, const GaugeSettings *settings) {
    Reading reading = {.tally = {.queue_rows = ARENA_ARRAY(arena, uint64_t, settings->queue_count),
                                 .usages = ARENA_ARRAY(arena, Usage, settings->group_count)},
                       .watermarks = ARENA_ARRAY(arena, int64_t, settings->input_count)};
    for (uint32_t i = 0; i < settings->input_count; i++) reading.watermarks[i] = INT64_MIN;
    return reading;
}

Gauges *gauges_create(GaugeSettings settings) {
    Gauges *gauges = memory_zeroed(1, sizeof *gauges);
    gauges->settings = settings;
    pthread_mutex_init(&gauges->lock, NULL);
    gauges->shown = empty_reading(&gauges->arena, &settings);
    gauges->read = empty_reading(&gauges->arena, &settings);
    return gauges;
}

void gauges_free(Gauges *gauges) {
    if (!gauges) return;
    pthread_mutex_destroy(&gauges->lock);
    arena_free(&gauges->arena);
    free(gauges);
}

static void copy_tally(const GaugeSettings *settings, const Tally *from, Tally *to) {
    uint64_t *queue_rows = memcpy(to->queue_rows, from->queue_rows, settings->queue_count * sizeof(uint64_t));
    Usage *usages = to->usages;
    if (from->usages) memcpy(usages, from->usages, settings->group_count * sizeof(Usage));
    *to = *from;
    to->queue_rows = queue_rows;
    to->usages = usages;
}

const Reading *gauges_read(Gauges *gauges) {
    Reading *read = &gauges->read;
    pthread_mutex_lock(&gauges->lock);
    copy_tally(&gauges->settings, &gauges->shown.tally, &read->tally);
    memcpy(read->watermarks, gauges->shown.watermarks, gauges->settings.input_count * sizeof(int64_t));
    read->stored_read = gauges->shown.stored_read;
    read->stored_size = gauges->shown.stored_size;
    pthread_mutex_unlock(&gauges->lock);
    int64_t since = atomic_load(&gauges->waiting_since);
    read->lag = since ? (double)(clock_microseconds() - since) / 1e6 : 0;
    return read;
}

void gauges_note_oldest(Gauges *gauges, const Block *block) {
    if (gauges) atomic_store_explicit(&gauges->waiting_since, block ? block->waiting_since : 0, memory_order_relaxed);
}

// At the end, an output may still write a header or rows that it held back.
void gauges_expect(Gauges *gauges, const Block *block, uint32_t output_count) {
    for (uint32_t i = 0; gauges && gauges->settings.before_results && i <= output_count; i++) {
        bool writes =
            i < output_count ? block->pages[i].text.length || block->kind == BLOCK_END : block->rejects.count > 0;
        if (!writes || !gauges->settings.may_show[i]) continue;
        gauges->settings.before_results(gauges->settings.data);
        gauges->settings.before_results = NULL;
    }
}

// Timed inputs have blocks to themselves. Among others that share one, a watermark cannot be told whose it is.
static void show_watermark(Gauges *gauges, const Block *block) {
    uint32_t input = 0, count = 0;
    for (uint32_t i = 0; i < gauges->settings.input_count; i++) {
        if (block->rows_read[i]) input = i;
        count += block->rows_read[i] > 0;
    }
    if (count == 1 && block->watermark > gauges->shown.watermarks[input] && block->watermark < INT64_MAX)
        gauges->shown.watermarks[input] = block->watermark;
}

void gauges_show(Gauges *gauges, const Block *block, const Tally *tally) {
    if (!gauges) return;
    pthread_mutex_lock(&gauges->lock);
    copy_tally(&gauges->settings, tally, &gauges->shown.tally);
    show_watermark(gauges, block);
    if (block->stored_read) {
        gauges->shown.stored_read = block->stored_read;
        gauges->shown.stored_size = block->stored_size;
    }
    pthread_mutex_unlock(&gauges->lock);
}
