#include "cluster/cluster.h"

#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/poll.h>
#include <sys/socket.h>

enum { READ_BYTES = 256 << 10 };

Cluster *cluster_create(Hosts hosts, const Attendant *attendant) {
    Cluster *cluster = memory_zeroed(1, sizeof *cluster);
    *cluster = (Cluster){.hosts = hosts, .attendant = attendant, .sending = PTHREAD_MUTEX_INITIALIZER};
    cluster->own = host_describe(&cluster->arena);
    return cluster;
}

const char *cluster_name_rank(Cluster *cluster, uint32_t rank) {
    return arena_format(&cluster->arena, "rank %u on %s", rank,
                        cluster->hosts.names ? cluster->hosts.names[rank] : "this machine");
}

void cluster_send(Cluster *cluster, Text messages) {
    pthread_mutex_lock(&cluster->sending);
    for (size_t sent = 0; sent < messages.length;) {
        ssize_t count = send(cluster->launch.socket, messages.bytes + sent, messages.length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) break;
        if (count > 0) sent += (size_t)count;
    }
    pthread_mutex_unlock(&cluster->sending);
}

void cluster_send_one(Cluster *cluster, Message message) {
    Buffer out = {0};
    message_put(&out, message);
    cluster_send(cluster, buffer_text(&out));
    buffer_free(&out);
}

static void append_log(const Cluster *cluster, Error *error) {
    Buffer log = {0};
    launch_quote_log(&cluster->launch, &log);
    error_format(error, "%s%s", error->message, buffer_string(&log));
    buffer_free(&log);
}

static Reception fail_on_end(Cluster *cluster, Error *error) {
    cluster->broken = true;
    cluster->blames = launch_find_culprit(&cluster->launch, &cluster->hosts, &cluster->culprit);
    error_format(error, "lost %s: its process ended",
                 cluster->blames ? cluster_name_rank(cluster, cluster->culprit) : "a rank");
    append_log(cluster, error);
    return RECEPTION_FAILURE;
}

static Reception fail_on_silence(Cluster *cluster, Message message, Error *error) {
    cluster->broken = cluster->blames = true;
    cluster->culprit = peruse_index(&(Perusal){.rest = message.body}, cluster->hosts.rank_count);
    error_format(error, "lost %s: %s no longer hears from it", cluster_name_rank(cluster, cluster->culprit),
                 message.peer == cluster->culprit ? "this process" : cluster_name_rank(cluster, message.peer));
    return RECEPTION_FAILURE;
}

static bool take_message(Cluster *cluster, Message *message) {
    Buffer *inbox = &cluster->inbox;
    if (inbox->length == 0) return false;
    Text rest = {inbox->bytes + cluster->perused, inbox->length - cluster->perused};
    bool taken = message_take(&rest, message);
    if (!taken) buffer_keep_rest(inbox, rest);
    cluster->perused = inbox->length - rest.length;
    return taken;
}

Reception cluster_receive(Cluster *cluster, int bell, Message *message, Error *error) {
    while (!take_message(cluster, message)) {
        struct pollfd waits[] = {{.fd = cluster->launch.socket, .events = POLLIN}, {.fd = bell, .events = POLLIN}};
        poll(waits, COUNT_OF(waits), -1);
        if (waits[1].revents) return RECEPTION_BELL;
        ssize_t count = recv(waits[0].fd, buffer_reserve(&cluster->inbox, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
        if (count > 0) cluster->inbox.length += (size_t)count;
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return fail_on_end(cluster, error);
    }
    return message->kind == MESSAGE_SILENCE ? fail_on_silence(cluster, *message, error) : RECEPTION_MESSAGE;
}

bool cluster_await(Cluster *cluster, MessageKind kind, Message *message, Error *error) {
    while (cluster_receive(cluster, -1, message, error) == RECEPTION_MESSAGE)
        if (message->kind == kind) return true;
    return false;
}

static bool take_greetings(Cluster *cluster, Error *error) {
    cluster->ranks = ARENA_ARRAY(&cluster->arena, Host, cluster->hosts.rank_count);
    for (uint32_t i = 0; i < cluster->hosts.rank_count; i++) {
        Message message;
        if (!cluster_await(cluster, MESSAGE_GREETING, &message, error)) return false;
        Host host = cluster->ranks[message.peer] = host_take(&(Perusal){.rest = message.body}, &cluster->arena);
        if (strcmp(host.build, cluster->own.build) != 0)
            return FAIL(error, "%s has Hirundo %s, and this is %s; all hosts need the same",
                        cluster_name_rank(cluster, message.peer), host.build, cluster->own.build);
    }
    return true;
}

static bool share_machine(const Host *left, const Host *right) { return strcmp(left->machine, right->machine) == 0; }

uint32_t cluster_share_of_processors(const Cluster *cluster, uint32_t rank) {
    uint32_t sharers = 1;
    for (uint32_t i = 0; i < cluster->hosts.rank_count; i++)
        sharers += i != rank && share_machine(&cluster->ranks[i], &cluster->ranks[rank]);
    return cluster->ranks[rank].processors > sharers ? cluster->ranks[rank].processors / sharers : 1;
}

static void sum_up_hosts(Cluster *cluster) {
    Hosts *hosts = &cluster->hosts;
    Buffer profile = {0};
    hosts->processors = 1;
    for (uint32_t i = 0; i < hosts->rank_count; i++) {
        uint32_t share = cluster_share_of_processors(cluster, i);
        if (share > hosts->processors) hosts->processors = share;
        buffer_format(&profile, "%s%s: %s", i ? "; " : "", hosts->names ? hosts->names[i] : "localhost",
                      cluster->ranks[i].profile);
    }
    hosts->profile = arena_string(&cluster->arena, buffer_text(&profile));
    buffer_free(&profile);
}

bool cluster_start(Cluster *cluster, Error *error) {
    launch_end(&cluster->launch, false);
    cluster->inbox.length = cluster->perused = 0;
    cluster->blames = false;
    cluster->broken = !launch_start(&cluster->launch, &cluster->hosts, error);
    if (cluster->broken) {
        cluster->blames = launch_find_culprit(&cluster->launch, &cluster->hosts, &cluster->culprit);
        error_format(error, "cannot start %s: %s",
                     cluster->blames ? cluster_name_rank(cluster, cluster->culprit) : "the ranks", error->message);
        append_log(cluster, error);
        return false;
    }
    if (!take_greetings(cluster, error)) return false;
    sum_up_hosts(cluster);
    return true;
}

void cluster_drop_culprit(Cluster *cluster) {
    Hosts *hosts = &cluster->hosts;
    StringList kept = {0};
    for (uint32_t i = 0; cluster->blames && hosts->names && i < hosts->rank_count; i++)
        if (strcmp(hosts->names[i], hosts->names[cluster->culprit]) != 0)
            VECTOR_PUSH(&cluster->arena, &kept, hosts->names[i]);
    if (kept.count) *hosts = (Hosts){.rank_count = kept.count, .names = kept.items};
}

static void dismiss(Cluster *cluster) {
    for (uint32_t i = 0; i <= cluster->hosts.rank_count; i++)
        cluster_send_one(cluster, (Message){.kind = MESSAGE_QUIT, .peer = i});
}

void cluster_free(Cluster *cluster) {
    if (!cluster) return;
    bool whole = cluster->launch.mpirun && !cluster->broken;
    Buffer log = {0};
    if (whole) {
        launch_quote_log(&cluster->launch, &log);
        dismiss(cluster);
    }
    launch_end(&cluster->launch, whole);
    if (log.length) attendant_warn(cluster->attendant, "the ranks printed:%s", buffer_string(&log));
    buffer_free(&log);
    buffer_free(&cluster->inbox);
    pthread_mutex_destroy(&cluster->sending);
    arena_free(&cluster->arena);
    free(cluster);
}

// The gateway and the leader come after the ranks.
static const Host *host_of(const Cluster *cluster, uint32_t process) {
    return process < cluster->hosts.rank_count ? &cluster->ranks[process] : &cluster->own;
}

static double load_of_strangers(const Cluster *cluster, const Pulse *pulses, uint32_t rank) {
    double load = pulses[rank].health.load;
    for (uint32_t i = 0; i < cluster->hosts.rank_count + 2; i++)
        if (i != rank && share_machine(host_of(cluster, i), host_of(cluster, rank)))
            load -= pulses[i].processor_seconds / pulses[rank].seconds / pulses[rank].health.processors;
    return load;
}

static Pulse add_pulses(const Cluster *cluster, const Pulse *pulses, uint32_t *busiest) {
    Pulse all = {.health.memory = UINT64_MAX, .seconds = pulses[0].seconds};
    *busiest = 0;
    for (uint32_t i = 0; i < cluster->hosts.rank_count + 2; i++) {
        all.processor_seconds += pulses[i].processor_seconds;
        all.memory += pulses[i].memory;
        if (i >= cluster->hosts.rank_count) continue;
        all.health.processors += pulses[i].health.processors;
        if (pulses[i].health.memory < all.health.memory) all.health.memory = pulses[i].health.memory;
        double load = load_of_strangers(cluster, pulses, i);
        if (load <= all.health.load) continue;
        all.health.load = load;
        *busiest = i;
    }
    return all;
}

bool cluster_probe(Cluster *cluster, Pulse *pulse, uint32_t *busiest, Error *error) {
    uint32_t count = cluster->hosts.rank_count + 1, answered = 0;
    Pulse *pulses = memory_zeroed(count + 1, sizeof *pulses);
    for (uint32_t i = 0; i < count; i++) cluster_send_one(cluster, (Message){.kind = MESSAGE_PROBE, .peer = i});
    for (Message message; answered < count && cluster_await(cluster, MESSAGE_PROBE, &message, error); answered++)
        peruse_plain(&(Perusal){.rest = message.body}, &pulses[message.peer], sizeof *pulses);
    pulses[count] = prober_take_pulse(&cluster->prober);
    if (answered == count) *pulse = add_pulses(cluster, pulses, busiest);
    free(pulses);
    return answered == count;
}
