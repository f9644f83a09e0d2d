#include "api/statistics.h"

#include "io/open.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATISTICS_VERSION 1

static json_t *json_count(uint64_t count) { return json_integer((json_int_t)count); }

static json_int_t rows_on(IndexList queues, const Tally *tally) {
    uint64_t rows = 0;
    FOR_EACH(queue, queues) rows += tally->queue_rows[*queue];
    return (json_int_t)rows;
}

static uint32_t rank_of_group(const Job *job, uint32_t group) {
    return job->cluster && job->native ? job->optimised->homes[group] : 0;
}

static uint32_t *ranks_of_operators(const Job *job) {
    uint32_t *ranks = memory_zeroed(job_graph(job)->operators.count, sizeof *ranks);
    for (uint32_t i = 0; job->optimised && i < job->optimised->groups.count; i++)
        FOR_EACH(member, job->optimised->groups.items[i].members) ranks[*member] = rank_of_group(job, i);
    return ranks;
}

static json_int_t rows_of(const Operator *node, const Tally *tally) {
    return rows_on(node->inputs.count ? node->inputs : node->outputs, tally);
}

static json_t *describe_rank(const Job *job, uint32_t rank, const Tally *tally) {
    const Optimised *optimised = job->optimised;
    const Hosts *hosts = optimised->plan.hosts;
    json_int_t rows = 0, rows_read = 0;
    int64_t nanoseconds = 0;
    for (uint32_t i = 0; i < optimised->groups.count; i++) {
        if (optimised->homes[i] != rank) continue;
        const Operator *head = &optimised->program->operators.items[optimised->groups.items[i].members.items[0]];
        if (!operator_moves_batches(head)) rows += rows_of(head, tally);
        if (head->kind == OPERATOR_SOURCE) rows_read += rows_of(head, tally);
        nanoseconds += tally->usages[i].nanoseconds;
    }
    return json_pack("{sI ss sI sI sf}", "rank", (json_int_t)rank, "host",
                     hosts->names ? hosts->names[rank] : "localhost", "rows", rows, "rows_read", rows_read, "seconds",
                     (double)nanoseconds / 1e9);
}

static void put_ranks(const Job *job, const Tally *tally, json_t *document) {
    json_t *ranks = json_array();
    for (uint32_t i = 0; i < plan_ranks(&job->optimised->plan); i++)
        json_array_append_new(ranks, describe_rank(job, i, tally));
    json_object_update_new(document,
                           json_pack("{so so so}", "ranks", ranks, "bytes_sent", json_count(tally->bytes_sent),
                                     "launcher_bytes", json_count(tally->launcher_bytes)));
}

static json_t *describe_operator(const Job *job, uint32_t index, const char *name, uint32_t rank, const Tally *tally) {
    const Operator *node = &job_graph(job)->operators.items[index];
    Origin origin = job_origin(job, index);
    json_int_t rows_in = rows_on(node->inputs, tally), rows_out = rows_on(node->outputs, tally);
    return json_pack("{so ss sI sI sI sI sI sI}", "name", json_any_string(name), "kind", operator_kind_name(node->kind),
                     "replica", (json_int_t)origin.replica, "replicas", (json_int_t)origin.replica_count, "rank",
                     (json_int_t)rank, "rows_in", rows_in, "rows_out", rows_out, "rows", rows_of(node, tally));
}

static json_t *describe_stage(const Group *group, Usage usage) {
    json_t *members = json_array();
    FOR_EACH(member, group->members) json_array_append_new(members, json_count(*member));
    return json_pack("{so sf so}", "operators", members, "seconds", (double)usage.nanoseconds / 1e9, "state_bytes",
                     json_count(usage.state_bytes));
}

static double seconds_for(const Latencies *latencies, double share) {
    return (double)latencies_quantile(latencies, share) / 1e6;
}

static void put_measurements(const Optimised *optimised, const Tally *tally, json_t *document) {
    json_t *stages = json_array();
    size_t state_bytes = 0;
    for (uint32_t i = 0; i < optimised->groups.count; i++) {
        json_array_append_new(stages, describe_stage(&optimised->groups.items[i], tally->usages[i]));
        state_bytes += tally->usages[i].state_bytes;
    }
    const Latencies *latencies = &tally->latencies;
    json_object_update_new(
        document,
        json_pack("{sf sf so s{sf sf sf sf} so}", "reading_seconds", (double)tally->reading_nanoseconds / 1e9,
                  "writing_seconds", (double)tally->writing_nanoseconds / 1e9, "state_bytes", json_count(state_bytes),
                  "latency_seconds", "p50", seconds_for(latencies, 0.5), "p90", seconds_for(latencies, 0.9), "p99",
                  seconds_for(latencies, 0.99), "max", seconds_for(latencies, 1), "stages", stages));
}

static json_t *describe_watermarks(const Program *program, const Reading *reading) {
    json_t *watermarks = json_object();
    for (uint32_t i = 0; i < program->inputs.count; i++)
        if (reading->watermarks[i] > INT64_MIN)
            json_object_set_new(watermarks, program->inputs.items[i].settings.name,
                                json_integer(reading->watermarks[i]));
    return watermarks;
}

static json_t *describe_run(const Statistics *statistics, const Reading *reading, double seconds, bool running) {
    const Job *job = statistics->job;
    const Tally *tally = &reading->tally;
    json_t *operators = json_array();
    uint32_t *ranks = ranks_of_operators(job);
    for (uint32_t i = 0; i < job_graph(job)->operators.count; i++)
        json_array_append_new(operators, describe_operator(job, i, statistics->names[i], ranks[i], tally));
    free(ranks);
    json_t *document =
        json_pack("{si sb so so so so so so sf sf so ss ss? so}", "version", STATISTICS_VERSION, "running", running,
                  "rows_read", json_count(tally->rows_read), "rows_written", json_count(tally->rows_written),
                  "rows_rejected", json_count(tally->rows_rejected), "rows_late", json_count(tally->rows_late),
                  "rows_shed", json_count(tally->rows_shed), "rows_left", json_count(tally->rows_left), "seconds",
                  seconds, "lag_seconds", reading->lag, "watermarks", describe_watermarks(job->program, reading),
                  "engine", job->native ? "native" : "reference", "variant",
                  job->optimised ? job->optimised->plan.variant : NULL, "operators", operators);
    if (job->native) put_measurements(job->optimised, tally, document);
    if (job->native && job->cluster) put_ranks(job, tally, document);
    return document;
}

// Frees the document.
static bool write_document(json_t *document, const char *path, Error *error) {
    Buffer text = {0};
    json_print_and_release(document, &text);
    EndpointSettings settings = {.name = "statistics", .path = path, .format = FORMAT_JSON_LINES};
    Sink *sink = sink_open(&settings, error);
    Error later;
    bool written = sink && sink->write(sink, buffer_text(&text), error);
    buffer_free(&text);
    return sink && sink->close(sink, written ? error : &later) && written;
}

// Renaming would replace a link or a device, and not write to it.
static bool can_be_replaced(const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || strstr(path, "://")) return false;
    return lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_nlink == 1);
}

Statistics statistics_start(Arena *arena, const Job *job, const char *path) {
    const Program *graph = job_graph(job);
    Statistics statistics = {job, path, .names = ARENA_ARRAY(arena, const char *, graph->operators.count)};
    for (uint32_t i = 0; i < graph->operators.count; i++)
        statistics.names[i] = operator_name(graph, &graph->operators.items[i]);
    // It ends as the file does, since that may ask for compression.
    if (can_be_replaced(path))
        statistics.draft = path_beside(arena, path, arena_format(arena, ".%ld.%s", (long)getpid(), basename(path)));
    return statistics;
}

static bool replace_file(const Statistics *statistics, const Reading *reading, double seconds, bool running) {
    Error ignored;
    if (write_document(describe_run(statistics, reading, seconds, running), statistics->draft, &ignored) &&
        rename(statistics->draft, statistics->path) == 0)
        return true;
    unlink(statistics->draft);
    return false;
}

void statistics_refresh(Statistics *statistics, const Reading *reading, double seconds) {
    if (statistics->draft) statistics->refreshed |= replace_file(statistics, reading, seconds, true);
}

bool statistics_finish(const Statistics *statistics, const Reading *reading, double seconds, Error *error) {
    return (statistics->refreshed && replace_file(statistics, reading, seconds, false)) ||
           write_document(describe_run(statistics, reading, seconds, false), statistics->path, error);
}
