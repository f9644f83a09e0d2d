#include "api/hosts.h"

#include "cluster/host_list.h"
#include "runtime/thread.h"

#include <stdlib.h>
#include <string.h>

// Until the hosts have been asked, they are taken to be like this one.
static uint32_t guess_processors(const Hosts *hosts) {
    uint32_t sharers = 1;
    for (uint32_t i = 1; i < hosts->rank_count; i++)
        sharers += !hosts->names || strcmp(hosts->names[i], hosts->names[0]) == 0;
    return processor_count() > sharers ? processor_count() / sharers : 1;
}

HirundoStatus hirundo_set_hosts(HirundoJob *job, const char *hosts, uint32_t ranks) {
    StringList listed = {0}, names = {0};
    Error error;
    if (hosts && !host_list_expand(&job->arena, hosts, WIDTH_MAX, &listed, &error))
        return handle_refuse(job, "%s", error.message);
    if (ranks > WIDTH_MAX) return handle_refuse(job, "there can be at most %d ranks", WIDTH_MAX);
    if (!ranks) ranks = listed.count;
    for (uint32_t i = 0; listed.count && i < ranks; i++)
        VECTOR_PUSH(&job->arena, &names, listed.items[i % listed.count]);
    job->hosts = (Hosts){.rank_count = ranks, .names = names.items};
    job->hosts.processors = guess_processors(&job->hosts);
    job->overrides.hosts = ranks ? &job->hosts : NULL;
    return HIRUNDO_OK;
}

// Under srun each task is a job of its own, and on a login node the launching process is not within the allocation.
const char *hirundo_allocated_hosts(void) {
    const char *count = getenv("SLURM_JOB_NUM_NODES"), *tasks = getenv("SLURM_STEP_NUM_TASKS");
    bool several = count && strtoul(count, NULL, 10) > 1, alone = !tasks || strtoul(tasks, NULL, 10) == 1;
    return several && alone && getenv("SLURMD_NODENAME") ? getenv("SLURM_JOB_NODELIST") : NULL;
}

void handle_open_cluster(HirundoJob *handle) {
    if (!handle->hosts.rank_count) return;
    handle->cluster = cluster_create(handle->hosts, &handle->attendant);
    handle->overrides.hosts = &handle->cluster->hosts;
}

void handle_close_cluster(HirundoJob *handle) {
    if (!handle->cluster) return;
    cluster_free(handle->cluster);
    handle->cluster = NULL;
    handle->overrides.hosts = &handle->hosts;
}
