// Taking samples, and remembering what they showed.
#include "io/inference.h"

#include "io/formats.h"
#include "io/open.h"
#include "io/shapes.h"
#include "support/clock.h"
#include "support/memory.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A live input's sample is what has come this long after its first row.
enum { SAMPLE_BYTES = 1 << 20, PATIENCE_MICROSECONDS = 200000, POLL_MILLISECONDS = 20 };

typedef struct Sample {
    const char *path;
    Connector connector;
    bool open;
    Buffer bytes;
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
    }
    pthread_mutex_destroy(&survey->lock);
    arena_free(&survey->arena);
    free(survey);
}

void survey_redirect(Survey *survey, const char *name, const char *path) {
    VECTOR_PUSH(&survey->arena, &survey->redirections, (Redirection){name, path});
}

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

static bool read_more(Sample *sample, Error *error) {
    Buffer *bytes = &sample->bytes;
    size_t wanted = bytes->length < SAMPLE_BYTES ? SAMPLE_BYTES - bytes->length : bytes->length;
    Arrival arrival = connector_read(&sample->connector, wanted, bytes, error);
    sample->ended = arrival == ARRIVAL_END;
    if (arrival == ARRIVAL_BYTES && sample->connector.datagrams && bytes->bytes[bytes->length - 1] != '\n')
        buffer_append_byte(bytes, '\n');
    if (arrival == ARRIVAL_NOTHING_YET)
        poll(&(struct pollfd){.fd = sample->connector.descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS);
    return arrival != ARRIVAL_FAILED;
}

static bool fill_sample(const Survey *survey, Sample *sample, const EndpointSettings *settings, Error *error) {
    int64_t deadline = INT64_MAX;
    for (bool has_row = false; !sample->ended && !interrupt_is_raised(survey->attendant->interrupt);) {
        size_t before = sample->bytes.length;
        if (!read_more(sample, error)) return false;
        if (!has_row && sample->bytes.length > before && sample_has_row(settings, buffer_text(&sample->bytes))) {
            has_row = true;
            if (sample->connector.live) deadline = clock_microseconds() + PATIENCE_MICROSECONDS;
        }
        if (has_row && (sample->bytes.length >= SAMPLE_BYTES || clock_microseconds() >= deadline)) break;
        if (sample->bytes.length > TEXT_BYTES_MAX)
            return FAIL(error, "cannot read %s: a row is longer than 1 GiB", sample->connector.label);
    }
    return true;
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
    sample->open = connector_open(&sample->connector, sample->path, DIRECTION_IN, error);
    bool taken = sample->open && fill_sample(survey, sample, settings, error);
    if (!taken || !(sample->connector.live || sample->connector.borrowed)) close_sample(sample);
    if (taken)
        VECTOR_PUSH(&survey->arena, &survey->samples, sample);
    else
        buffer_free(&sample->bytes);
    return taken ? sample : NULL;
}

static bool same_question(const EndpointSettings *left, const EndpointSettings *right) {
    return same_string(left->path, right->path) && left->format == right->format && left->header == right->header &&
           left->separator == right->separator && left->skip == right->skip &&
           same_string(left->time_format, right->time_format);
}

static const Answer *find_answer(Survey *survey, EndpointSettings asked, Error *error) {
    asked.path = redirected_path(survey, &asked);
    FOR_EACH(answer, survey->answers)
        if (same_question(&answer->asked, &asked)) return answer;
    asked.path = keep(survey, asked.path);
    asked.time_format = keep(survey, asked.time_format);
    asked.attendant = survey->attendant;
    Answer answer = {.asked = asked, .settled = asked};
    answer.settled.row = NULL;
    answer.settled.format = format_settle(&asked);
    if (!format_check(&answer.settled, answer.settled.format, "read", error)) return NULL;
    const Sample *sample = take_sample(survey, &answer.settled, error);
    if (!sample) return NULL;
    answer.row = sample_infer(&survey->arena, &answer.settled, buffer_text(&sample->bytes), sample->ended, error);
    if (!answer.row) {
        error_format(error, "cannot infer the columns of %s: %s", sample->connector.label, error->message);
        return NULL;
    }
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
        connector->unread = buffer_text(&sample->bytes);
        connector->ended = sample->ended;
        sample->open = false;
    }
    pthread_mutex_unlock(&survey->lock);
    return held;
}
