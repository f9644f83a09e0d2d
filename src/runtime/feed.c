#include "runtime/feed.h"

#include "runtime/backlog.h"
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
// A program that watches the clock gets it this often; less often, to spare the processor, the longer its inputs are
// quiet.
#define IDLE_SECONDS 0.004
#define IDLE_SECONDS_MAX 0.025
#define IDLE_SHARE_OF_QUIET 0.05
// How far an input with a limited rate may catch up after a pause.
#define BURST_SECONDS 0.02
// Timed inputs take turns in rounds of this many rows; docs/event-time.md promises the number.
#define ROUND_ROWS 4096
// How long a live input may be left unread while others catch up with its event time.
#define PATIENCE_SECONDS 0.01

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

int interrupt_descriptor(const Interrupt *interrupt) { return interrupt ? interrupt->descriptor : -1; }

typedef enum InputKind { INPUT_FIRST, INPUT_PLAIN, INPUT_TIMED } InputKind;

// Times that are not event times are seconds on the feed's clock.
typedef struct Input {
    Source *source;
    InputKind kind;
    bool ended, closed; // See Bookmark.
    Offer offer;
    bool scheduled;  // Its rows have times to keep.
    bool in_step;    // It is neither live nor scheduled.
    size_t taken;    // Rows so far, while they are counted.
    double previous; // When its latest row was due by the delays.
    double earliest; // When the rate allows its next row.
    int64_t shown;   // The greatest event time at the end of a round.
    bool asked;      // In the present attempt.
    double asked_at;
    Backlog backlog;
} Input;

struct Feed {
    Interrupt *interrupt, *cancel;
    Error fault; // Why there is no `cancel`.
    int64_t started;
    double active_at;     // When it last gave rows.
    bool holds_ends;      // See feed_release_ends.
    bool timed_first;     // In the latest attempt.
    struct pollfd *waits; // For the interrupt, the cancel and each input.
    uint32_t count;
    Input inputs[];
};

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FOR_EACH_INPUT(input, feed)                                                                                    \
    for (__typeof__(&*(feed)->inputs) input = (feed)->inputs; input < (feed)->inputs + (feed)->count; input++)
// NOLINTEND(bugprone-macro-parentheses)

static InputKind kind_of(const Source *source) {
    return source->settings->first ? INPUT_FIRST : source->event_time.evaluate ? INPUT_TIMED : INPUT_PLAIN;
}

Feed *feed_create(Source *const *sources, uint32_t count, Interrupt *interrupt) {
    Feed *feed = memory_zeroed(1, sizeof *feed + count * sizeof(Input));
    feed->interrupt = interrupt;
    feed->cancel = interrupt_create(&feed->fault);
    feed->started = clock_microseconds();
    feed->waits = memory_zeroed(count + 2, sizeof *feed->waits);
    feed->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const EndpointSettings *settings = sources[i]->settings;
        feed->holds_ends |= settings->checkpointed;
        bool scheduled = settings->paced || settings->initial_delay > 0 || settings->rows_per_second > 0;
        feed->inputs[i] = (Input){.source = sources[i],
                                  .kind = kind_of(sources[i]),
                                  .offer.descriptor = -1,
                                  .shown = INT64_MIN,
                                  .scheduled = scheduled,
                                  .in_step = !scheduled && !sources[i]->live,
                                  .backlog = backlog_start(sources[i]),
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

// One attempt at filling a block.
typedef struct Attempt {
    Demand demand;
    Block *block;
    double wake; // When it is worth trying again, news aside.
    bool filled;
    Error *error;
} Attempt;

static Chunk *chunk_of(const Feed *feed, const Attempt *attempt, const Input *input) {
    return &attempt->block->chunks[input - feed->inputs];
}

// A scheduled input's offer must then be taken.
static bool ask(Feed *feed, Attempt *attempt, Input *input, Demand demand) {
    // Rows that wait for their time have not arrived yet, so an interrupt comes before them. With
    // checkpoints, it also comes before those that can be read again.
    size_t limit = input->source->settings->row_limit;
    bool cut_short = demand.closing && (input->scheduled || (feed->holds_ends && !input->source->live));
    if (cut_short || (limit && input->taken >= limit)) {
        input->offer = (Offer){.ended = true};
        return true;
    }
    demand.counted |= limit || input->scheduled;
    demand.leaves_unread &= !input->source->live;
    demand.spare = &chunk_of(feed, attempt, input)->bytes;
    if (!backlog_offer(&input->backlog, demand, &input->offer, attempt->error)) return false;
    if (input->offer.rows > demand.rows) input->offer.rows = demand.rows;
    if (limit && input->offer.rows > limit - input->taken) input->offer.rows = limit - input->taken;
    if (input->scheduled) keep_schedule(input, feed_seconds(feed), &attempt->wake);
    return true;
}

static void take(const Feed *feed, Attempt *attempt, Input *input, size_t rows) {
    if (rows == 0) return;
    input->source->methods->take(input->source, rows, chunk_of(feed, attempt, input));
    backlog_note_taken(&input->backlog, rows, chunk_of(feed, attempt, input), attempt->block);
    input->taken += rows;
    attempt->filled = true;
}

static bool is_open(const Input *input, InputKind kind) { return input->kind == kind && !input->ended; }

static uint32_t count_open(const Feed *feed, InputKind kind) {
    uint32_t count = 0;
    FOR_EACH_INPUT(input, feed) count += is_open(input, kind);
    return count;
}

static bool any_open(const Feed *feed) {
    return count_open(feed, INPUT_FIRST) || count_open(feed, INPUT_PLAIN) || count_open(feed, INPUT_TIMED);
}

// Whether operators are to be told now of an end that has just been met. If not, the others get their turn at once.
static bool tells_end(const Feed *feed, Attempt *attempt, bool suspends) {
    bool held = feed->holds_ends && (attempt->demand.closing || suspends || !any_open(feed));
    if (held) attempt->wake = 0;
    return !held;
}

// No other input may begin until operators have been told.
static void end_first_inputs(Feed *feed, Attempt *attempt) {
    bool told = attempt->filled = attempt->block->ends_early = tells_end(feed, attempt, false);
    FOR_EACH_INPUT(input, feed) {
        input->closed |= told && input->kind == INPUT_FIRST;
        input->ended |= !told;
    }
}

// Takes from all the inputs of one kind at once.
static bool take_together(Feed *feed, Attempt *attempt, InputKind kind) {
    Demand demand = attempt->demand;
    demand.counted |= count_open(feed, kind) > 1;
    size_t step = SIZE_MAX;
    FOR_EACH_INPUT(input, feed) {
        if (!is_open(input, kind)) continue;
        if (!ask(feed, attempt, input, demand)) return false;
        input->ended = input->offer.rows == 0 && input->offer.ended;
        if (input->in_step && !input->ended && input->offer.rows < step) step = input->offer.rows;
    }
    FOR_EACH_INPUT(input, feed)
    if (is_open(input, kind)) take(feed, attempt, input, input->in_step ? step : input->offer.rows);
    return true;
}

static void note_time_shown(Input *input, Block *block, const Chunk *chunk) {
    const Source *source = input->source;
    Context context = {.arena = &block->arena};
    void *row = arena_allocate(&block->arena, source->settings->row->size);
    size_t offset = source->methods->find_row(source, chunk, 0, input->offer.rows - 1);
    int64_t time = 0;
    if (source->decode(source, &context, chunk, &offset, row) == DECODED_ROW &&
        source->event_time.evaluate(source->event_time.function, row, &time) && time > input->shown)
        input->shown = time;
    context_free(&context);
}

// With no other timed input to keep pace with, rounds need no counting.
static bool take_timed(Feed *feed, Attempt *attempt, Input *input) {
    bool in_rounds = count_open(feed, INPUT_TIMED) > 1;
    Demand demand = attempt->demand;
    demand.counted |= in_rounds;
    size_t round_left = ROUND_ROWS - input->taken % ROUND_ROWS;
    if (in_rounds && input->in_step && round_left < demand.rows) demand.rows = round_left;
    if (!ask(feed, attempt, input, demand)) return false;
    Chunk *chunk = chunk_of(feed, attempt, input);
    take(feed, attempt, input, input->offer.rows);
    if (input->offer.rows && chunk->held_back) attempt->block->horizon = chunk->horizon;
    input->ended = input->offer.rows == 0 && input->offer.ended;
    if (input->ended)
        attempt->filled = chunk->ends_time = input->closed =
            tells_end(feed, attempt, input->source->settings->suspends);
    else if (input->offer.rows && in_rounds && (!input->in_step || input->offer.rows == round_left))
        note_time_shown(input, attempt->block, chunk);
    return true;
}

// Lower goes first. A live input that is ahead of the others gives way to them, but not for long.
static int64_t precedence(const Input *input, double now) {
    return !input->in_step && now - input->asked_at > PATIENCE_SECONDS ? INT64_MIN : input->shown;
}

// Asks the timed inputs in order of precedence until one gives something. Of those in step only the first may.
static bool take_any_timed(Feed *feed, Attempt *attempt) {
    bool steps = true;
    FOR_EACH_INPUT(input, feed) {
        steps &= !(input->in_step && is_open(input, INPUT_PLAIN));
        input->asked = false;
    }
    for (double now = feed_seconds(feed); !attempt->filled;) {
        Input *next = NULL;
        FOR_EACH_INPUT(input, feed) {
            if (!is_open(input, INPUT_TIMED) || input->asked || (input->in_step && !steps)) continue;
            if (!next || precedence(input, now) < precedence(next, now)) next = input;
        }
        if (!next) break;
        steps &= !next->in_step;
        next->asked = true;
        next->asked_at = now;
        if (!take_timed(feed, attempt, next)) return false;
    }
    return true;
}

// Plain and timed inputs take turns, so that a busy live one of either kind does not starve the other.
static bool take_next(Feed *feed, Attempt *attempt) {
    if (count_open(feed, INPUT_FIRST)) {
        if (!take_together(feed, attempt, INPUT_FIRST)) return false;
        if (count_open(feed, INPUT_FIRST) == 0) end_first_inputs(feed, attempt);
        return true;
    }
    feed->timed_first = !feed->timed_first && count_open(feed, INPUT_TIMED);
    if (feed->timed_first && !take_any_timed(feed, attempt)) return false;
    if (!attempt->filled && !take_together(feed, attempt, INPUT_PLAIN)) return false;
    return attempt->filled || take_any_timed(feed, attempt);
}

// Sleeps until `wake`, an interrupt, a cancel, or news from one of the first `input_count` inputs that lacks rows.
static void sleep_until(Feed *feed, double wake, uint32_t input_count) {
    feed->waits[0] = (struct pollfd){.fd = interrupt_descriptor(feed->interrupt), .events = POLLIN};
    feed->waits[1] = (struct pollfd){.fd = interrupt_descriptor(feed->cancel), .events = POLLIN};
    for (uint32_t i = 0; i < input_count; i++) {
        Offer offer = feed->inputs[i].offer;
        feed->waits[i + 2] = (struct pollfd){.fd = offer.rows || offer.ended ? -1 : offer.descriptor, .events = POLLIN};
    }
    double seconds = fmin(fmax(wake - feed_seconds(feed), 0), 86400), whole = floor(seconds);
    struct timespec timeout = {.tv_sec = (time_t)whole, .tv_nsec = (long)((seconds - whole) * 1e9)};
    ppoll(feed->waits, input_count + 2, &timeout, NULL);
    for (uint32_t i = 0; i < input_count; i++) backlog_note_wait(&feed->inputs[i].backlog);
}

static void begin_block(const Feed *feed, Block *block) {
    block->kind = BLOCK_ROWS;
    block->ends_early = false;
    block->horizon = INT64_MAX;
    for (uint32_t i = 0; i < feed->count; i++) {
        block->chunks[i].bytes.length = block->chunks[i].places.length = 0;
        block->chunks[i].ends_time = false;
        block->chunks[i].extent = (Extent){0};
    }
}

static void end_block(Feed *feed, Block *block) {
    bool sized = true;
    block->clock = feed_clock(feed);
    block->stored_read = block->stored_size = 0;
    FOR_EACH_INPUT(input, feed) {
        backlog_thin(&input->backlog, &block->chunks[input - feed->inputs], &block->arena);
        block->stored_read += input->source->stored_read;
        block->stored_size += input->source->stored_size;
        sized &= input->source->stored_size > 0 || input->ended;
    }
    if (!sized) block->stored_size = 0;
    if (!block_largest_chunk(block, feed->count)) return;
    feed->active_at = (double)block->clock / 1e6;
    if (!block->waiting_since) block->waiting_since = feed->started + block->clock;
}

FeedStatus feed_next(Feed *feed, FeedRequest request, Block *block, Error *error) {
    if (!feed->cancel) {
        *error = feed->fault;
        return FEED_FAILED;
    }
    begin_block(feed, block);
    double now = feed_seconds(feed), tick = fmax((now - feed->active_at) * IDLE_SHARE_OF_QUIET, IDLE_SECONDS);
    double deadline = request.timed ? now + fmin(tick, IDLE_SECONDS_MAX) : HUGE_VAL;
    if (request.patience > 0) deadline = fmin(deadline, now + request.patience);
    Demand demand = {.bytes = request.bytes < BLOCK_BYTES_MAX ? request.bytes : BLOCK_BYTES_MAX,
                     .rows = request.rows ? request.rows : SIZE_MAX,
                     .counted = request.rows,
                     .leaves_unread = request.leaves_unread};
    if (demand.bytes == 0) demand.bytes = 1;
    while (!interrupt_is_raised(feed->cancel)) {
        demand.closing = interrupt_is_raised(feed->interrupt);
        Attempt attempt = {.demand = demand, .block = block, .wake = deadline, .error = error};
        if (!take_next(feed, &attempt)) return FEED_FAILED;
        if (!attempt.filled && !any_open(feed)) break;
        if (attempt.filled || feed_seconds(feed) >= deadline) {
            end_block(feed, block);
            return FEED_ROWS;
        }
        sleep_until(feed, attempt.wake, feed->count);
    }
    return FEED_ENDED;
}

void feed_blank(Feed *feed, Block *block) {
    begin_block(feed, block);
    block->clock = feed_clock(feed);
}

void feed_idle(Feed *feed, Block *block) {
    sleep_until(feed, feed_seconds(feed) + IDLE_SECONDS, 0);
    feed_blank(feed, block);
}

void feed_release_ends(Feed *feed) {
    feed->holds_ends = false;
    FOR_EACH_INPUT(input, feed) input->ended = input->closed || input->kind == INPUT_PLAIN;
}

Bookmark feed_bookmark(const Feed *feed, uint32_t input) {
    return (Bookmark){feed->inputs[input].closed, feed->inputs[input].shown, feed->inputs[input].previous};
}

void feed_restore(Feed *feed, uint32_t input, Bookmark bookmark, uint64_t rows_taken) {
    Input *restored = &feed->inputs[input];
    restored->ended = restored->closed = bookmark.closed;
    restored->shown = bookmark.shown;
    restored->previous = bookmark.previous;
    restored->taken = rows_taken;
}

void feed_set_clock(Feed *feed, int64_t clock) { feed->started = clock_microseconds() - (clock > 0 ? clock : 0); }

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
