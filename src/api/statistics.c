#include "api/statistics.h"

#include "io/open.h"
#include "support/json.h"

#define STATISTICS_VERSION 1

static json_int_t rows_on(IndexList queues, const Tally *tally) {
    uint64_t rows = 0;
    FOR_EACH(queue, queues) rows += tally->queue_rows[*queue];
    return (json_int_t)rows;
}

static json_t *describe_operator(const Job *job, uint32_t index, const Tally *tally) {
    const Program *graph = job_graph(job);
    const Operator *node = &graph->operators.items[index];
    Origin origin = job_origin(job, index);
    json_int_t rows_in = rows_on(node->inputs, tally), rows_out = rows_on(node->outputs, tally);
    return json_pack("{so ss sI sI si sI sI sI}", "name", json_any_string(operator_name(graph, node)), "kind",
                     operator_kind_name(node->kind), "replica", (json_int_t)origin.replica, "replicas",
                     (json_int_t)origin.replica_count, "rank", 0, "rows_in", rows_in, "rows_out", rows_out, "rows",
                     node->inputs.count > 0 ? rows_in : rows_out);
}

static json_t *describe_run(const Job *job, const Tally *tally, double seconds) {
    json_t *operators = json_array();
    for (uint32_t i = 0; i < job_graph(job)->operators.count; i++)
        json_array_append_new(operators, describe_operator(job, i, tally));
    return json_pack("{si sI sI sI sI si sI sf ss ss? so}", "version", STATISTICS_VERSION, "rows_read",
                     (json_int_t)tally->rows_read, "rows_written", (json_int_t)tally->rows_written, "rows_rejected",
                     (json_int_t)tally->rows_rejected, "rows_late", (json_int_t)tally->rows_late, "rows_shed", 0,
                     "rows_left", (json_int_t)tally->rows_left, "seconds", seconds, "engine",
                     job->native ? "native" : "reference", "variant",
                     job->optimised ? job->optimised->plan.variant : NULL, "operators", operators);
}

bool statistics_write(const Job *job, const Tally *tally, double seconds, const char *path, Error *error) {
    EndpointSettings settings = {.name = "statistics", .path = path, .format = FORMAT_JSON_LINES};
    Sink *sink = sink_open(&settings, error);
    if (!sink) return false;
    Buffer text = {0};
    json_print_and_release(describe_run(job, tally, seconds), &text);
    Error later;
    bool written = sink->write(sink, buffer_text(&text), error);
    buffer_free(&text);
    return sink->close(sink, written ? error : &later) && written;
}
