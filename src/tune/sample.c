#include "tune/sample.h"

#include "runtime/thread.h"
#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>

enum { RECORDING_STEP_BYTES = 256 << 10 };

// Rows that came from one file.
typedef struct Stretch {
    const Source *part;
    size_t start, end; // Its first row, and the one after its last.
    bool numbered;     // As in its first chunk.
    uint64_t lines_before;
    Extent extent;               // Of them all, so that ranks read them as they would in a run.
    size_t first_byte, end_byte; // In the recording.
} Stretch;

typedef struct Recording {
    Source source;
    Source *original;
    EndpointSettings unpaced;
    Buffer bytes;
    Buffer starts; // A size_t for each row.
    Buffer stretches;
    bool whole;       // It is a table that other inputs meet, so part of it would be another workload.
    size_t next, end; // The rows that the present replay has yet to give.
    int64_t deadline; // Of that replay.
    bool ended_early;
} Recording;

struct Sample {
    Source **sources; // The originals while recording, and then the replays.
    uint32_t count;
    Recording recordings[];
};

static size_t row_count(const Recording *recording) { return recording->starts.length / sizeof(size_t); }

// Blank lines go with the row before them, or with the first.
static size_t row_start(const Recording *recording, size_t row) {
    const size_t *starts = (const void *)recording->starts.bytes;
    return row == 0 ? 0 : row < row_count(recording) ? starts[row] : recording->bytes.length;
}

// The one that holds the next row, which exists.
static const Stretch *next_stretch(const Recording *recording) {
    const Stretch *stretch = (const void *)recording->stretches.bytes;
    while (stretch->end <= recording->next) stretch++;
    return stretch;
}

static bool replay_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    (void)error;
    Recording *recording = (Recording *)source;
    recording->ended_early |= recording->next < recording->end && clock_microseconds() >= recording->deadline;
    size_t left = demand.closing || recording->ended_early ? 0 : recording->end - recording->next;
    if (left && next_stretch(recording)->end < recording->end) left = next_stretch(recording)->end - recording->next;
    size_t most = left < demand.rows ? left : demand.rows, fitting = most > 0;
    size_t limit = row_start(recording, recording->next) + demand.bytes;
    while (fitting < most) {
        size_t middle = most - (most - fitting) / 2;
        if (row_start(recording, recording->next + middle) <= limit)
            fitting = middle;
        else
            most = middle - 1;
    }
    *offer = (Offer){.rows = fitting, .ended = true, .descriptor = -1};
    return true;
}

static void replay_take(Source *source, size_t rows, Chunk *chunk) {
    Recording *recording = (Recording *)source;
    size_t start = row_start(recording, recording->next);
    const Stretch *stretch = next_stretch(recording);
    chunk->part = stretch->part;
    chunk->numbered = stretch->numbered && recording->next == stretch->start;
    chunk->lines_before = stretch->lines_before;
    recording->next += rows;
    size_t end = row_start(recording, recording->next);
    buffer_append(&chunk->bytes, (Text){recording->bytes.bytes + start, end - start});
    if (start >= stretch->first_byte && end <= stretch->end_byte)
        chunk->extent = (Extent){stretch->extent.path, -1, stretch->extent.offset + start - stretch->first_byte, false};
}

static size_t replay_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows) {
    const Source *original = ((const Recording *)source)->original;
    return original->methods->find_row(original, chunk, offset, rows);
}

static Decoded replay_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row) {
    const Source *original = ((const Recording *)source)->original;
    return original->decode(original, context, chunk, offset, row);
}

static bool open_inputs(Sample *sample, const Job *job, Error *error) {
    bool has_stream = false;
    FOR_EACH(input, job->program->inputs) has_stream |= !input->settings.first;
    for (; sample->count < job->program->inputs.count; sample->count++) {
        Recording *recording = &sample->recordings[sample->count];
        recording->original = sample->sources[sample->count] = job_open_input(job, sample->count, error);
        if (!recording->original) return false;
        recording->whole = has_stream && recording->original->settings->first;
        // The feed keeps time by these settings; the source still knows that its rows begin with a delay.
        recording->unpaced = *recording->original->settings;
        recording->unpaced.paced = false;
        recording->unpaced.initial_delay = recording->unpaced.rows_per_second = 0;
        recording->original->settings = &recording->unpaced;
    }
    return true;
}

static void note_stretch(Recording *recording, const Chunk *chunk) {
    Buffer *all = &recording->stretches;
    Stretch *last = all->length ? (Stretch *)(void *)(all->bytes + all->length) - 1 : NULL;
    Stretch stretch = {chunk->part,
                       last ? last->end : 0,
                       row_count(recording),
                       chunk->numbered,
                       chunk->lines_before,
                       chunk->extent,
                       recording->bytes.length - chunk->bytes.length,
                       recording->bytes.length};
    if (!last || last->part != chunk->part) {
        buffer_append(all, (Text){(const char *)&stretch, sizeof stretch});
        return;
    }
    last->end = stretch.end;
    bool adjoins = last->end_byte == stretch.first_byte &&
                   chunk->extent.offset == last->extent.offset + last->end_byte - last->first_byte;
    if (chunk->extent.path && adjoins) last->end_byte = stretch.end_byte;
}

// Gives the memory that it took.
static size_t record_chunk(Recording *recording, const Chunk *chunk) {
    const Source *source = recording->original;
    size_t length = chunk->bytes.length, indexed = recording->starts.length;
    for (size_t offset = length ? source->methods->find_row(source, chunk, 0, 0) : 0; offset < length;
         offset = source->methods->find_row(source, chunk, offset, 1)) {
        size_t start = recording->bytes.length + offset;
        buffer_append(&recording->starts, (Text){(const char *)&start, sizeof start});
    }
    buffer_append(&recording->bytes, buffer_text(&chunk->bytes));
    if (length) note_stretch(recording, chunk);
    return length + recording->starts.length - indexed;
}

static bool record_rows(Sample *sample, SampleLimits limits, Interrupt *interrupt, Error *error) {
    Feed *feed = feed_create(sample->sources, sample->count, interrupt);
    Block block;
    block_initialize(&block, sample->count, 0);
    FeedStatus status = FEED_ROWS;
    for (size_t bytes = 0; status == FEED_ROWS && bytes < limits.bytes;) {
        status = feed_next(feed, (FeedRequest){.bytes = RECORDING_STEP_BYTES, .timed = true}, &block, error);
        bool in_table = block.ends_early;
        for (uint32_t i = 0; status == FEED_ROWS && i < sample->count; i++) {
            size_t added = record_chunk(&sample->recordings[i], &block.chunks[i]);
            if (sample->recordings[i].whole)
                in_table |= added > 0;
            else
                bytes += added;
        }
        if (!in_table && clock_microseconds() >= (bytes > 0 ? limits.deadline : limits.patience)) break;
    }
    block_free(&block, sample->count, 0);
    feed_free(feed);
    return status != FEED_FAILED &&
           (sample_length(sample) > 0 || FAIL(error, "the input gave no rows, so there is nothing to time"));
}

typedef struct Session {
    Sample *sample;
    SampleLimits limits;
    Interrupt *interrupt;
    Error *error;
    bool done;
} Session;

static void *run_session(void *argument) {
    Session *session = argument;
    session->done = record_rows(session->sample, session->limits, session->interrupt, session->error);
    return NULL;
}

// The feed may run the program's code, which needs one of our own stacks.
static bool record_on_thread(Session session) {
    pthread_t thread;
    if (!thread_start(&thread, run_session, &session, session.error)) return false;
    pthread_join(thread, NULL);
    return session.done;
}

Sample *sample_record(const Job *job, SampleLimits limits, Interrupt *interrupt, Error *error) {
    uint32_t count = job->program->inputs.count;
    Sample *sample = memory_zeroed(1, sizeof *sample + count * sizeof(Recording));
    sample->sources = memory_zeroed(count, sizeof *sample->sources);
    if (open_inputs(sample, job, error) && record_on_thread((Session){sample, limits, interrupt, error, false}))
        return sample;
    sample_free(sample);
    return NULL;
}

void sample_free(Sample *sample) {
    if (!sample) return;
    for (Recording *recording = sample->recordings; recording < sample->recordings + sample->count; recording++) {
        source_close(recording->original);
        buffer_free(&recording->bytes);
        buffer_free(&recording->starts);
        buffer_free(&recording->stretches);
    }
    free(sample->sources);
    free(sample);
}

size_t sample_length(const Sample *sample) {
    size_t length = 0;
    for (uint32_t i = 0; i < sample->count; i++)
        if (!sample->recordings[i].whole && row_count(&sample->recordings[i]) > length)
            length = row_count(&sample->recordings[i]);
    return length;
}

// Timed inputs were recorded up to about one time, so like shares of them still end together.
static size_t replay_length(const Sample *sample, const Recording *recording, size_t rows) {
    size_t count = row_count(recording), length = sample_length(sample);
    if (recording->whole || rows >= length) return count;
    if (recording->original->event_time.evaluate) return (size_t)(((Int128)count * rows + length - 1) / length);
    return rows < count ? rows : count;
}

Source **sample_replay(Sample *sample, size_t rows) {
    static const SourceMethods methods = {.offer = replay_offer, .take = replay_take, .find_row = replay_find_row};
    for (uint32_t i = 0; i < sample->count; i++) {
        Recording *recording = &sample->recordings[i];
        recording->source = *recording->original;
        recording->source.methods = &methods;
        recording->source.decode = replay_decode;
        recording->source.live = false;
        recording->next = 0;
        recording->deadline = INT64_MAX;
        recording->ended_early = false;
        recording->end = replay_length(sample, recording, rows);
        sample->sources[i] = &recording->source;
    }
    return sample->sources;
}

void sample_end_at(Sample *sample, int64_t deadline) {
    for (uint32_t i = 0; i < sample->count; i++) sample->recordings[i].deadline = deadline;
}

bool sample_ended_early(const Sample *sample) {
    bool early = false;
    for (uint32_t i = 0; i < sample->count; i++) early |= sample->recordings[i].ended_early;
    return early;
}
