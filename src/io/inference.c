// Taking samples, and remembering what they showed.
#include "io/inference.h"

#include "io/formats.h"
#include "io/network/network.h"
#include "io/open.h"
#include "io/options.h"
#include "io/paths.h"
#include "io/shapes.h"
#include "io/stream.h"
#include "support/clock.h"
#include "support/memory.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A live input's sample is what has come this long after its first row.
enum { SAMPLE_BYTES = 1 << 20, PATIENCE_MICROSECONDS = 200000, POLL_MILLISECONDS = 20, FILES_SAMPLED_MAX = 1000 };

typedef struct Sample {
    const char *path;
    Connector connector;
    bool open;
    Buffer bytes, stored; // After the stream's filters, and before them.
    bool ended;
} Sample;

typedef struct Redirection {
    const char *name, *path;
} Redirection;

typedef struct Answer {
    EndpointSettings asked, settled;
    const Shape *row;
} Answer;

struct Survey {
    pthread_mutex_t lock;
    Arena arena;
    const Attendant *attendant;
    const FileOptions *options; // Or NULL.
    VECTOR(Redirection) redirections;
    VECTOR(Sample *) samples;
    VECTOR(Answer) answers;
};

Survey *survey_create(const Attendant *attendant) {
    Survey *survey = memory_zeroed(1, sizeof *survey);
    pthread_mutex_init(&survey->lock, NULL);
    survey->attendant = attendant;
    return survey;
}

static void close_sample(Sample *sample) {
    if (sample->open) connector_close(&sample->connector, &(Error){0});
    sample->open = false;
}

void survey_free(Survey *survey) {
    if (!survey) return;
    FOR_EACH(sample, survey->samples) {
        close_sample(*sample);
        buffer_free(&(*sample)->bytes);
        buffer_free(&(*sample)->stored);
    }
    pthread_mutex_destroy(&survey->lock);
    arena_free(&survey->arena);
    free(survey);
}

void survey_redirect(Survey *survey, const char *name, const char *path) {
    VECTOR_PUSH(&survey->arena, &survey->redirections, (Redirection){name, path});
}

void survey_set_options(Survey *survey, const FileOptions *options) { survey->options = options; }

static bool same_string(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static const char *keep(Survey *survey, const char *string) {
    return string ? arena_string(&survey->arena, text_of(string)) : NULL;
}

// A path for "the only input" goes to the first that asks, so that a program with several is refused for that reason.
static const char *redirected_path(Survey *survey, const EndpointSettings *settings) {
    const char *path = settings->path;
    FOR_EACH(redirection, survey->redirections) {
        if (!redirection->name) redirection->name = keep(survey, settings->name);
        if (same_string(redirection->name, settings->name)) path = redirection->path;
    }
    return path;
}

static bool read_more(Sample *sample, Stream *stream, Error *error) {
    Buffer *bytes = &sample->bytes;
    size_t wanted = bytes->length < SAMPLE_BYTES ? SAMPLE_BYTES - bytes->length : bytes->length;
    Arrival arrival = stream_read(stream, wanted, bytes, error);
    sample->ended = arrival == ARRIVAL_END;
    if (arrival == ARRIVAL_NOTHING_YET)
        poll(&(struct pollfd){.fd = stream->connector.descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS);
    return arrival != ARRIVAL_FAILED;
}

// A fault after the first row is left for the run to meet, which first gives the rows before it.
static bool fill_sample(const Survey *survey, Sample *sample, Stream *stream, const EndpointSettings *settings,
                        Error *error) {
    int64_t deadline = INT64_MAX;
    for (bool has_row = false; !sample->ended && !interrupt_is_raised(survey->attendant->interrupt);) {
        size_t before = sample->bytes.length;
        if (!read_more(sample, stream, error)) return has_row;
        if (!has_row && sample->bytes.length > before && sample_has_row(settings, buffer_text(&sample->bytes))) {
            has_row = true;
            if (sample->connector.live) deadline = clock_microseconds() + PATIENCE_MICROSECONDS;
        }
        if (has_row && (sample->bytes.length >= SAMPLE_BYTES || clock_microseconds() >= deadline)) break;
        if (sample->bytes.length > ROW_BYTES_MAX)
            return FAIL(error, "cannot read %s: " ROW_TOO_LONG, sample->connector.label);
    }
    // Filters may give more than was asked for, by amounts that depend on how their bytes arrived.
    if (sample->bytes.length > SAMPLE_BYTES && sample_has_row(settings, (Text){sample->bytes.bytes, SAMPLE_BYTES})) {
        sample->bytes.length = SAMPLE_BYTES;
        sample->ended = false;
    }
    return true;
}

// What can be read only once stays open.
static bool read_sample(const Survey *survey, Sample *sample, const EndpointSettings *settings, Error *error) {
    sample->open = path_is_address(sample->path)
                       ? receiver_open(&sample->connector, settings, error)
                       : connector_open(&sample->connector, sample->path, DIRECTION_IN, error);
    if (!sample->open) return false;
    bool once = sample->connector.live || sample->connector.borrowed;
    Stream stream;
    stream_start(&stream, &sample->connector, settings, sample->path);
    stream.recording = once ? &sample->stored : NULL;
    bool taken = fill_sample(survey, sample, &stream, settings, error);
    sample->connector = stream.connector;
    stream_free(&stream);
    if (!taken || !once) close_sample(sample);
    if (taken) return true;
    buffer_free(&sample->bytes);
    buffer_free(&sample->stored);
    return false;
}

static Sample *find_sample(const Survey *survey, const char *path) {
    FOR_EACH(sample, survey->samples)
        if (strcmp((*sample)->path, path) == 0) return *sample;
    return NULL;
}

static const Sample *take_sample(Survey *survey, const EndpointSettings *settings, Error *error) {
    Sample *sample = find_sample(survey, settings->path);
    if (sample) return sample;
    sample = ARENA_NEW(&survey->arena, Sample);
    sample->path = settings->path;
    if (!read_sample(survey, sample, settings, error)) return NULL;
    VECTOR_PUSH(&survey->arena, &survey->samples, sample);
    return sample;
}

static bool infer_from(Survey *survey, Answer *answer, const Sample *sample, Error *error) {
    Text bytes = buffer_text(&sample->bytes);
    // The writer of a followed file may be in the middle of a row.
    bool ended =
        sample->ended && !(answer->asked.file.follow && bytes.length && sample_has_row(&answer->settled, bytes));
    answer->row = sample_infer(&survey->arena, &answer->settled, bytes, ended, error);
    return answer->row || FAIL(error, "cannot infer the columns of %s: %s", sample->connector.label, error->message);
}

// The sample of a pattern begins with its first file that is not empty, and goes on in the next ones. A file that
// cannot be read is left for the run to meet.
static bool infer_from_pattern(Survey *survey, Answer *answer, Error *error) {
    StringList paths = {0};
    if (!path_expand(&survey->arena, answer->asked.path, &paths, error)) return false;
    if (paths.count == 0) return FAIL(error, "cannot read %s: no file matches that pattern", answer->asked.path);
    Sample all = {.connector.label = answer->asked.path, .ended = true};
    bool readable = true;
    for (uint32_t i = 0; i < paths.count && i < FILES_SAMPLED_MAX && all.ended && all.bytes.length < SAMPLE_BYTES;
         i++) {
        Sample one = {.path = paths.items[i]};
        EndpointSettings own = answer->asked;
        own.path = one.path;
        own.format = format_settle(&own);
        if (path_is_live(one.path)) continue;
        readable = read_sample(survey, &one, &own, error);
        if (!readable) break;
        if (all.bytes.length == 0) answer->settled.format = own.format;
        sample_join(&answer->settled, &all.bytes, buffer_text(&one.bytes), one.ended);
        all.ended = one.ended;
        buffer_free(&one.bytes);
    }
    bool inferred = (readable || all.bytes.length) && infer_from(survey, answer, &all, error);
    buffer_free(&all.bytes);
    return inferred;
}

static bool infer(Survey *survey, Answer *answer, Error *error) {
    if (path_is_pattern(answer->asked.path)) return infer_from_pattern(survey, answer, error);
    const Sample *sample = take_sample(survey, &answer->settled, error);
    return sample && infer_from(survey, answer, sample, error);
}

static bool same_question(const EndpointSettings *left, const EndpointSettings *right) {
    return same_string(left->path, right->path) && left->format == right->format && left->header == right->header &&
           left->separator == right->separator && left->skip == right->skip &&
           same_string(left->time_format, right->time_format) && file_options_equal(&left->file, &right->file);
}

static const Answer *find_answer(Survey *survey, EndpointSettings asked, Error *error) {
    asked.path = redirected_path(survey, &asked);
    if (survey->options) file_options_apply(&asked, survey->options, DIRECTION_IN);
    FOR_EACH(answer, survey->answers)
        if (same_question(&answer->asked, &asked)) return answer;
    asked.path = keep(survey, asked.path);
    asked.time_format = keep(survey, asked.time_format);
    asked.attendant = survey->attendant;
    asked.file.encoding = keep(survey, asked.file.encoding);
    asked.file.null_text = keep(survey, asked.file.null_text);
    Answer answer = {.asked = asked, .settled = asked};
    answer.settled.row = NULL;
    answer.settled.format = format_settle(&asked);
    if (!format_check(&answer.settled, answer.settled.format, "read", error)) return NULL;
    if (!infer(survey, &answer, error)) return NULL;
    VECTOR_PUSH(&survey->arena, &survey->answers, answer);
    return &survey->answers.items[survey->answers.count - 1];
}

const Shape *survey_columns(Survey *survey, EndpointSettings *settings, Error *error) {
    pthread_mutex_lock(&survey->lock);
    const Answer *answer = find_answer(survey, *settings, error);
    const Shape *row = answer ? answer->row : NULL;
    if (answer) {
        settings->format = answer->settled.format;
        settings->header = answer->settled.header;
        settings->separator = answer->settled.separator;
        settings->skip = answer->settled.skip;
        settings->columns = answer->settled.columns;
        settings->file = answer->settled.file;
        settings->inferred = true;
    }
    pthread_mutex_unlock(&survey->lock);
    return row;
}

bool survey_release(Survey *survey, const char *path, Connector *connector) {
    pthread_mutex_lock(&survey->lock);
    Sample *sample = find_sample(survey, path);
    bool held = sample && sample->open;
    if (held) {
        *connector = sample->connector;
        connector->unread = buffer_text(&sample->stored);
        connector->ended = sample->ended;
        sample->open = false;
    }
    pthread_mutex_unlock(&survey->lock);
    return held;
}
