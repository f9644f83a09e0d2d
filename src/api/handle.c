// A handle's life, and its messages.
#include "api/handle.h"

#include "support/memory.h"
#include "support/secrets.h"

#include <stdlib.h>
#include <string.h>

const char *hirundo_version(void) { return HIRUNDO_VERSION; }

const char *hirundo_suggest(const char *wanted, const char *const *known, size_t count) {
    Suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; i < count; i++) suggestion_offer(&suggestion, known[i]);
    return suggestion.best;
}

static void pass_warning(const void *handle, const char *text) {
    handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%s", text);
}

HirundoJob *hirundo_job_create(HirundoListener listener, void *data) {
    Error error;
    Interrupt *interrupt = interrupt_create(&error);
    if (!interrupt) return NULL;
    HirundoJob *job = memory_zeroed(1, sizeof *job);
    job->listener = listener;
    job->listener_data = data;
    job->interrupt = interrupt;
    job->speaking = ARENA_NEW(&job->arena, pthread_mutex_t);
    pthread_mutex_init(job->speaking, NULL);
    job->attendant = (Attendant){interrupt, pass_warning, job};
    job->recipe.attendant = &job->attendant;
    job->recipe.survey = survey_create(&job->attendant);
    return job;
}

void hirundo_job_free(HirundoJob *job) {
    if (!job) return;
    if (job->session) {
        hirundo_interrupt(job);
        hirundo_finish(job);
    }
    survey_free(job->recipe.survey);
    interrupt_free(job->interrupt);
    pthread_mutex_destroy(job->speaking);
    buffer_free(&job->description);
    arena_free(&job->arena);
    free(job);
}

void hirundo_interrupt(HirundoJob *job) { interrupt_raise(job->interrupt); }

const char *handle_keep(HirundoJob *handle, const char *string) {
    return string ? arena_string(&handle->arena, text_of(string)) : NULL;
}

// Frees the text.
static void deliver(const HirundoJob *handle, HirundoMessageKind kind, Buffer *text) {
    while (text->length > 0 && text->bytes[text->length - 1] == '\n') text->length--;
    mask_secrets(text->bytes, text->length);
    pthread_mutex_lock(handle->speaking);
    if (handle->listener && text->length > 0) handle->listener(handle->listener_data, kind, buffer_string(text));
    pthread_mutex_unlock(handle->speaking);
    buffer_free(text);
}

void handle_say(const HirundoJob *handle, HirundoMessageKind kind, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    deliver(handle, kind, &text);
}

HirundoStatus handle_refuse(const HirundoJob *handle, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    deliver(handle, HIRUNDO_MESSAGE_ERROR, &text);
    return HIRUNDO_REFUSED;
}

HirundoStatus handle_fail(const HirundoJob *handle, const Error *error) {
    // A run's messages about a row or an operator begin with its place.
    const char *mark = strstr(error->message, ": error: ");
    bool placed = mark && (size_t)(mark - error->message) < strcspn(error->message, "\n");
    handle_say(handle, placed ? HIRUNDO_MESSAGE_DIAGNOSTICS : HIRUNDO_MESSAGE_ERROR, "%s", error->message);
    return HIRUNDO_FAILED;
}

HirundoStatus handle_diagnose(const HirundoJob *handle, const Diagnostics *diagnostics) {
    Buffer text = {0};
    diagnostics_render(diagnostics, &text);
    deliver(handle, HIRUNDO_MESSAGE_DIAGNOSTICS, &text);
    if (diagnostics->error_count == 0) return HIRUNDO_OK;
    return diagnostics->error_count > diagnostics->failure_count ? HIRUNDO_REFUSED : HIRUNDO_FAILED;
}
