#include "api/relaunch.h"

#include "analysis/checks.h"
#include "io/open.h"

#include <string.h>

enum { RELAUNCHES_MAX = 3 };

Sink *relaunch_open_outlet(Relaunch *relaunch, Job *job, uint32_t outlet, const EndpointSettings *settings,
                           Error *error) {
    if (!relaunch->first) {
        relaunch->first = job;
        relaunch->outlet_count = job->program->outputs.count + 1;
        relaunch->outlets = ARENA_ARRAY(&job->arena, Lasting *, relaunch->outlet_count);
    }
    if (!relaunch->outlets[outlet]) {
        Sink *sink = sink_open(settings, error);
        if (!sink || sink->rewinds || job != relaunch->first) return sink;
        relaunch->outlets[outlet] = lasting_create(sink);
    }
    return lasting_rewind(relaunch->outlets[outlet], program_is_repeatable(job->program));
}

static bool can_be_read_again(Source *source) {
    const char *path = source->settings->path;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0) return false;
    Buffer position = {0};
    if (source->methods->tell) source->methods->tell(source, &position);
    bool told = position.length > 0;
    buffer_free(&position);
    return told;
}

void relaunch_note_input(Relaunch *relaunch, HirundoJob *handle, Source *source) {
    if (!can_be_read_again(source))
        relaunch->obstacle = arena_format(
            &handle->arena, "the rows of %s since the latest checkpoint cannot be read again", source->label);
}

bool relaunch_is_due(Relaunch *relaunch, const HirundoJob *handle, Error *error) {
    Cluster *cluster = handle->cluster;
    // Hosts that never start are more likely misspelt than lost.
    if (!cluster || !cluster->broken || !cluster->ranks) return false;
    if (!handle->checkpoint_path)
        return FAIL(error, "%s\n    hint: to go on without a host that is lost, add --checkpoint DIR", error->message);
    if (relaunch->obstacle)
        return FAIL(error, "%s\n    The run cannot go on by itself, since %s.", error->message, relaunch->obstacle);
    if (relaunch->count == RELAUNCHES_MAX)
        return FAIL(error, "%s\n    Giving up after %d relaunches; the same command goes on from the checkpoint.",
                    error->message, RELAUNCHES_MAX);
    relaunch->count++;
    cluster_drop_culprit(cluster);
    handle_say(handle, HIRUNDO_MESSAGE_WARNING, "%.*s; going on from the latest checkpoint with %u rank%s",
               (int)strcspn(error->message, "\n"), error->message, cluster->hosts.rank_count,
               cluster->hosts.rank_count == 1 ? "" : "s");
    return true;
}

void relaunch_release(const Relaunch *relaunch, Job *job) {
    if (job != relaunch->first) job_free(job);
}

bool relaunch_finish(Relaunch *relaunch, Error *error) {
    bool closed = true;
    for (uint32_t i = 0; i < relaunch->outlet_count; i++)
        if (relaunch->outlets[i]) closed = lasting_close(relaunch->outlets[i], closed ? error : &(Error){0}) && closed;
    job_free(relaunch->first);
    return closed;
}
