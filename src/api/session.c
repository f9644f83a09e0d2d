#include "api/session.h"

#include "io/open.h"
#include "runtime/format_word.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// Its path is a bare name, with the extension for the format that it had.
static HirundoStatus bind_hatch(HirundoJob *handle, Direction direction, const char *name, Hatch hatch) {
    Binding binding = {.hatch = arena_copy(&handle->arena, &hatch, sizeof hatch)};
    HirundoStatus status = handle_find_endpoint(handle, direction, name, &binding.endpoint);
    if (status != HIRUNDO_OK) return status;
    const Endpoint *endpoints =
        direction == DIRECTION_IN ? handle->loaded->inputs.items : handle->loaded->outputs.items;
    Format format =
        endpoints[binding.endpoint].external ? FORMAT_AUTOMATIC : format_settle(&endpoints[binding.endpoint].settings);
    binding.path = format == FORMAT_AUTOMATIC ? "rows" : arena_format(&handle->arena, "rows.%s", format_word(format));
    BindingList *bindings = direction == DIRECTION_IN ? &handle->recipe.inputs : &handle->recipe.outputs;
    VECTOR_PUSH(&handle->arena, bindings, binding);
    return HIRUNDO_OK;
}

HirundoStatus hirundo_receive_output(HirundoJob *job, const char *name, HirundoReceiver receiver, void *data) {
    return bind_hatch(job, DIRECTION_OUT, name, (Hatch){-1, receiver, data});
}

HirundoStatus hirundo_push_input(HirundoJob *job, const char *name) {
    uint32_t input = 0;
    HirundoStatus status = handle_find_endpoint(job, DIRECTION_IN, name, &input);
    if (status != HIRUNDO_OK) return status;
    const EndpointSettings *settings = &job->loaded->inputs.items[input].settings;
    // All pushed inputs end together, so the others would never be read.
    if (settings->first && job->loaded->inputs.count > 1)
        return handle_refuse(job, "the table \"%s\" is read whole before any stream, so it must be a file",
                             settings->name);
    return bind_hatch(job, DIRECTION_IN, name, (Hatch){.descriptor = -1});
}

void session_note_start(Session *session) { summons_answer(&session->starting, 1); }

static void *run_session(void *argument) {
    Session *session = argument;
    session->status = hirundo_run(session->handle);
    FOR_EACH(inlet, session->inlets) shutdown(inlet->far, SHUT_RDWR);
    summons_end(&session->starting);
    summons_end(&session->summons);
    return NULL;
}

static bool is_last_for_its_input(BindingList bindings, const Binding *binding) {
    for (const Binding *later = binding + 1; later < bindings.items + bindings.count; later++)
        if (later->endpoint == binding->endpoint) return false;
    return true;
}

static bool open_inlets(Session *session, Error *error) {
    BindingList bindings = session->handle->recipe.inputs;
    FOR_EACH(binding, bindings) {
        int ends[2];
        if (!binding->hatch || !is_last_for_its_input(bindings, binding)) continue;
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            return FAIL(error, "cannot open an input to push to: %s", strerror(errno));
        ((Hatch *)binding->hatch)->descriptor = ends[1];
        VECTOR_PUSH(&session->arena, &session->inlets, (PushedInput){binding->endpoint, ends[0], ends[1]});
    }
    return true;
}

static void free_session(HirundoJob *handle) {
    FOR_EACH(inlet, handle->session->inlets) {
        close(inlet->near);
        close(inlet->far);
    }
    arena_free(&handle->session->arena);
    free(handle->session);
    handle->session = NULL;
}

HirundoStatus hirundo_start(HirundoJob *job) {
    if (job->session) return handle_refuse(job, "the job has been started already");
    Session *session = job->session = memory_zeroed(1, sizeof *session);
    *session = (Session){.handle = job, .starting = SUMMONS_INITIALIZER, .summons = SUMMONS_INITIALIZER};
    Error error;
    if (!open_inlets(session, &error) || !thread_start(&session->thread, run_session, session, &error)) {
        free_session(job);
        return handle_fail(job, &error);
    }
    if (summons_ask_and_wait(&session->starting)) return HIRUNDO_OK;
    HirundoStatus status = hirundo_finish(job);
    return status == HIRUNDO_OK ? handle_refuse(job, "the run has nothing to do") : status;
}

static HirundoStatus require_session(const HirundoJob *handle) {
    if (handle->session) return HIRUNDO_OK;
    handle_refuse(handle, "the job is not running; call hirundo_start first");
    return HIRUNDO_REFUSED;
}

// It leaves the handle's arena alone, which the run may be using.
static const PushedInput *find_inlet(const Session *session, const char *name) {
    FOR_EACH(inlet, session->inlets)
        if (name ? strcmp(name, session->handle->loaded->inputs.items[inlet->input].settings.name) == 0
                 : session->inlets.count == 1)
            return inlet;
    return NULL;
}

HirundoStatus hirundo_push(HirundoJob *job, const char *name, const char *bytes, size_t length) {
    if (require_session(job) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    const PushedInput *inlet = find_inlet(job->session, name);
    if (!inlet) return handle_refuse(job, "name one of the inputs that were given to hirundo_push_input");
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(inlet->near, bytes + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return handle_fail(job, &(Error){"the run has ended, and takes no more rows"});
        if (count > 0) sent += (size_t)count;
    }
    return HIRUNDO_OK;
}

HirundoStatus hirundo_checkpoint(HirundoJob *job) {
    if (require_session(job) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    if (!job->checkpoint_path)
        return handle_refuse(job, "a checkpoint needs a folder; call hirundo_set_checkpoint_folder before the start");
    return summons_ask_and_wait(&job->session->summons)
               ? HIRUNDO_OK
               : handle_fail(job, &(Error){"the run ended before the checkpoint was saved"});
}

HirundoStatus hirundo_finish(HirundoJob *job) {
    if (require_session(job) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    FOR_EACH(inlet, job->session->inlets) shutdown(inlet->near, SHUT_WR);
    pthread_join(job->session->thread, NULL);
    HirundoStatus status = job->session->status;
    free_session(job);
    return status;
}
