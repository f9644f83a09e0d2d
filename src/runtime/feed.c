#include "runtime/feed.h"

#include "support/clock.h"
#include "support/memory.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Keeps a block's chunks and pages within their 32-bit offsets, whatever size was asked for.
#define BLOCK_BYTES_MAX ((size_t)64 << 20)
#define IDLE_SECONDS 0.004
// How far an input with a limited rate may catch up after a pause.
#define BURST_SECONDS 0.02

struct Interrupt {
    atomic_bool raised;
    int descriptor; // Readable for good once it is raised.
};

Interrupt *interrupt_create(Error *error) {
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor < 0) {
        error_format(error, "cannot create an event descriptor: %s", strerror(errno));
        return NULL;
    }
    Interrupt *interrupt = memory_zeroed(1, sizeof *interrupt);
    interrupt->descriptor = descriptor;
    return interrupt;
}

void interrupt_raise(Interrupt *interrupt) {
    int saved = errno;
    if (!atomic_exchange(&interrupt->raised, true)) eventfd_write(interrupt->descriptor, 1);
    errno = saved;
}

void interrupt_free(Interrupt *interrupt) {
    if (interrupt) close(interrupt->descriptor);
    free(interrupt);
}

bool interrupt_is_raised(Interrupt *interrupt) { return interrupt && atomic_load(&interrupt->raised); }

// Times are seconds on the feed's clock.
typedef struct Input {
    Source *source;
    Offer offer;
    bool scheduled;  // Its rows have times to keep.
    bool in_step;    // It is neither live nor scheduled.
    size_t taken;    // Rows so far, if it has a limit.
    double previous; // When its latest row was due by the delays.
    double earliest; // When the rate allows its next row.
} Input;

struct Feed {
    Interrupt *interrupt, *cancel;
    Error fault; // Why there is no `cancel`.
    int64_t started;
    bool ended;
    struct pollfd *waits; // For the interrupt, the cancel and each input.
    uint32_t count;
    Input inputs[];
};

Feed *feed_create(Source *const *sources, uint32_t count, Interrupt *interrupt) {
    Feed *feed = memory_zeroed(1, sizeof *feed + count * sizeof(Input));
    feed->interrupt = interrupt;
    feed->cancel = interrupt_create(&feed->fault);
    feed->started = clock_microseconds();
    feed->waits = memory_zeroed(count + 2, sizeof *feed->waits);
    feed->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const EndpointSettings *settings = sources[i]->settings;
        bool scheduled = settings->paced || settings->initial_delay > 0 || settings->rows_per_second > 0;
        feed->inputs[i] = (Input){.source = sources[i],
                                  .scheduled = scheduled,
                                  .in_step = !scheduled && !sources[i]->live,
                                  .previous = settings->initial_delay};
    }
    return feed;
}

int64_t feed_clock(const Feed *feed) { return clock_microseconds() - feed->started; }

static double feed_seconds(const Feed *feed) { return (double)feed_clock(feed) / 1e6; }

// Cuts the offer down to the rows that are due, and brings `*wake` forward to when the next one is.
static void keep_schedule(Input *input, double now, double *wake) {
    const EndpointSettings *settings = input->source->settings;
    size_t rows = 0, cursor = 0;
    for (; rows < input->offer.rows; rows++) {
        double delayed = input->previous;
        if (settings->paced) delayed += input->source->methods->delay(input->source, &cursor);
        double due = fmax(delayed, input->earliest);
        if (due > now) {
            *wake = fmin(*wake, due);
            input->offer = (Offer){.rows = rows, .descriptor = -1};
            return;
        }
        input->previous = delayed;
        if (settings->rows_per_second > 0)
            input->earliest = fmax(due, now - BURST_SECONDS) + 1 / settings->rows_per_second;
    }
}

static bool collect_offers(Feed *feed, FeedRequest request, Block *block, double *wake, Error *error) {
    Demand demand = {.bytes = request.bytes < BLOCK_BYTES_MAX ? request.bytes : BLOCK_BYTES_MAX,
                     .rows = request.rows ? request.rows : SIZE_MAX,
                     .closing = interrupt_is_raised(feed->interrupt)};
    if (demand.bytes == 0) demand.bytes = 1;
    for (Input *input = feed->inputs; input < feed->inputs + feed->count; input++) {
        // Rows that wait for their time have not arrived yet, so an interrupt comes before them.
        size_t limit = input->source->settings->row_limit;
        if ((input->scheduled && demand.closing) || (limit && input->taken == limit)) {
            input->offer = (Offer){.ended = true};
            continue;
        }
        demand.counted = limit || request.rows || feed->count > 1 || input->scheduled;
        demand.spare = &block->chunks[input - feed->inputs].bytes;
        if (!input->source->methods->offer(input->source, demand, &input->offer, error)) return false;
        if (input->offer.rows > demand.rows) input->offer.rows = demand.rows;
        if (limit && input->offer.rows > limit - input->taken) input->offer.rows = limit - input->taken;
        if (input->scheduled) keep_schedule(input, feed_seconds(feed), wake);
    }
    return true;
}

static bool has_ended(const Input *input) { return input->offer.rows == 0 && input->offer.ended; }

// False if no input had rows to give.
static bool take_offers(Feed *feed, Block *block) {
    size_t step = SIZE_MAX;
    for (const Input *input = feed->inputs; input < feed->inputs + feed->count; input++)
        if (input->in_step && !has_ended(input) && input->offer.rows < step) step = input->offer.rows;
    bool taken = false;
    for (uint32_t i = 0; i < feed->count; i++) {
        Input *input = &feed->inputs[i];
        size_t rows = input->in_step && !has_ended(input) ? step : input->offer.rows;
        if (rows) input->source->methods->take(input->source, rows, &block->chunks[i]);
        input->taken += rows;
        taken |= rows > 0;
    }
    return taken;
}

static bool all_ended(const Feed *feed) {
    for (uint32_t i = 0; i < feed->count; i++)
        if (!has_ended(&feed->inputs[i])) return false;
    return true;
}

// Sleeps until `wake`, an interrupt, a cancel, or news from one of the first `input_count` inputs that lacks rows.
static void sleep_until(Feed *feed, double wake, uint32_t input_count) {
    feed->waits[0] = (struct pollfd){.fd = feed->interrupt ? feed->interrupt->descriptor : -1, .events = POLLIN};
    feed->waits[1] = (struct pollfd){.fd = feed->cancel ? feed->cancel->descriptor : -1, .events = POLLIN};
    for (uint32_t i = 0; i < input_count; i++) {
        Offer offer = feed->inputs[i].offer;
        feed->waits[i + 2] = (struct pollfd){.fd = offer.rows || offer.ended ? -1 : offer.descriptor, .events = POLLIN};
    }
    double seconds = fmin(fmax(wake - feed_seconds(feed), 0), 86400), whole = floor(seconds);
    struct timespec timeout = {.tv_sec = (time_t)whole, .tv_nsec = (long)((seconds - whole) * 1e9)};
    ppoll(feed->waits, input_count + 2, &timeout, NULL);
}

static void begin_block(const Feed *feed, Block *block) {
    block->kind = BLOCK_ROWS;
    for (uint32_t i = 0; i < feed->count; i++) block->chunks[i].bytes.length = 0;
}

FeedStatus feed_next(Feed *feed, FeedRequest request, Block *block, Error *error) {
    if (!feed->cancel) {
        *error = feed->fault;
        return FEED_FAILED;
    }
    begin_block(feed, block);
    double deadline = request.timed ? feed_seconds(feed) + IDLE_SECONDS : HUGE_VAL;
    while (!feed->ended && !interrupt_is_raised(feed->cancel)) {
        double wake = deadline;
        if (!collect_offers(feed, request, block, &wake, error)) return FEED_FAILED;
        feed->ended = all_ended(feed);
        if (feed->ended) break;
        if (take_offers(feed, block) || feed_seconds(feed) >= deadline) {
            block->clock = feed_clock(feed);
            return FEED_ROWS;
        }
        sleep_until(feed, wake, feed->count);
    }
    return FEED_ENDED;
}

void feed_idle(Feed *feed, Block *block) {
    sleep_until(feed, feed_seconds(feed) + IDLE_SECONDS, 0);
    begin_block(feed, block);
    block->clock = feed_clock(feed);
}

void feed_cancel(Feed *feed) {
    if (feed->cancel) interrupt_raise(feed->cancel);
}

void feed_free(Feed *feed) {
    if (!feed) return;
    interrupt_free(feed->cancel);
    free(feed->waits);
    free(feed);
}

void source_close(Source *source) {
    if (source) source->methods->close(source);
}
