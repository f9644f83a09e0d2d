// Exploring a program's schedules, and the report of that.
#include "api/handle.h"

#include "analysis/effects.h"
#include "io/open.h"
#include "reference/explore.h"
#include "runtime/thread.h"
#include "support/json.h"

#include <inttypes.h>

#define EXPLORATION_VERSION 1

typedef struct Expedition {
    const Program *program;
    Surroundings surroundings;
    uint64_t limit;
    Exploration exploration;
    Error error;
    bool done;
} Expedition;

static const char *obstacle_of(const Program *program, const Operator *node) {
    if (node->kind == OPERATOR_EXTERNAL) return "is written in C, so it cannot be run again from the start";
    if (operator_watches_clock(node) || operator_is_erratic(program, node))
        return "reads the clock or draws random numbers";
    FOR_EACH(other, program->operators)
        if (other != node && node->kind == OPERATOR_SOURCE && other->kind == node->kind &&
            other->endpoint == node->endpoint)
            return "has replicas; explore the program as it was written";
    bool splits = node->kind == OPERATOR_SPLIT_BLOCKS || node->kind == OPERATOR_SPLIT_KEYS;
    return splits ? "feeds replicas; explore the program as it was written" : NULL;
}

static void *run_expedition(void *argument) {
    Expedition *expedition = argument;
    expedition->done = explore(expedition->program, &expedition->surroundings, expedition->limit,
                               &expedition->exploration, &expedition->error);
    return NULL;
}

// The outputs are formatted as they would be, and go nowhere.
static bool open_surroundings(Job *job, Surroundings *outside, Error *error) {
    const Program *program = job->program;
    outside->sources = ARENA_ARRAY(&job->arena, Source *, program->inputs.count);
    outside->sinks = ARENA_ARRAY(&job->arena, Sink *, program->outputs.count);
    for (; outside->input_count < program->inputs.count; outside->input_count++)
        if (!(outside->sources[outside->input_count] = job_open_input(job, outside->input_count, error))) return false;
    FOR_EACH(output, program->outputs) {
        EndpointSettings *settings = arena_copy(&job->arena, &output->settings, sizeof *settings);
        settings->path = "/dev/null";
        if (!(outside->sinks[outside->output_count] = sink_open(settings, error))) return false;
        outside->output_count++;
    }
    return true;
}

static void print_indented(Text text, Buffer *out) {
    for (size_t i = 0; i < text.length; i++) {
        if (i == 0 || text.bytes[i - 1] == '\n') buffer_append(out, text_of("    "));
        buffer_append_byte(out, text.bytes[i]);
    }
    if (text.length && text.bytes[text.length - 1] != '\n') buffer_append_byte(out, '\n');
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void print_outcome(const Program *program, const Outcome *outcome, Buffer *out) {
    if (outcome->failure) buffer_format(out, "  fails: %s\n", outcome->failure);
    for (uint32_t i = 0; !outcome->failure && i < program->outputs.count; i++) {
        buffer_format(out, "  %s %s\n", program->outputs.items[i].settings.name,
                      outcome->outputs[i].length ? "gets" : "gets nothing");
        print_indented(outcome->outputs[i], out);
    }
    buffer_format(out, "  for instance when\n");
    FOR_EACH(firing, outcome->trace)
        buffer_format(out, "    %s takes %s from %s\n", firing->operator_name, firing->item, firing->queue);
}

static void print_exploration(const Program *program, const Exploration *found, Buffer *out) {
    if (found->complete)
        buffer_format(out, "%u result%s, from every schedule (%" PRIu64 ")\n", found->outcomes.count,
                      plural(found->outcomes.count), found->schedules);
    else
        buffer_format(out,
                      "At least %u result%s: only the first %" PRIu64
                      " schedule%s tried; raise --schedules, or shorten the input\n",
                      found->outcomes.count, plural(found->outcomes.count), found->schedules,
                      found->schedules == 1 ? " was" : "s were");
    FOR_EACH(racer, found->racers) buffer_format(out, "%s%s", racer == found->racers.items ? "Racing: " : ", ", *racer);
    if (found->racers.count) buffer_append_byte(out, '\n');
    FOR_EACH(outcome, found->outcomes) {
        buffer_format(out, "\nResult %td, of %" PRIu64 " schedule%s\n", outcome - found->outcomes.items + 1,
                      outcome->schedules, plural(outcome->schedules));
        print_outcome(program, outcome, out);
    }
}

static json_t *describe_outcome(const Program *program, const Outcome *outcome) {
    json_t *outputs = json_array(), *trace = json_array();
    for (uint32_t i = 0; !outcome->failure && i < program->outputs.count; i++)
        json_array_append_new(outputs,
                              json_pack("{so so}", "output", json_any_string(program->outputs.items[i].settings.name),
                                        "text", json_any_string(arena_string(program->arena, outcome->outputs[i]))));
    FOR_EACH(firing, outcome->trace)
        json_array_append_new(trace,
                              json_pack("{so so so}", "operator", json_any_string(firing->operator_name), "queue",
                                        json_any_string(firing->queue), "item", json_any_string(firing->item)));
    return json_pack("{sI so so so}", "schedules", (json_int_t)outcome->schedules, "outputs", outputs, "failure",
                     outcome->failure ? json_any_string(outcome->failure) : json_null(), "trace", trace);
}

static void print_exploration_json(const Program *program, const Exploration *found, Buffer *out) {
    json_t *results = json_array(), *racers = json_array();
    FOR_EACH(outcome, found->outcomes) json_array_append_new(results, describe_outcome(program, outcome));
    FOR_EACH(racer, found->racers) json_array_append_new(racers, json_any_string(*racer));
    json_print_and_release(json_pack("{si sI sb so so}", "version", EXPLORATION_VERSION, "schedules",
                                     (json_int_t)found->schedules, "complete", found->complete, "racing", racers,
                                     "results", results),
                           out);
}

static HirundoStatus explore_job(HirundoJob *handle, Job *job, uint64_t limit, bool json) {
    FOR_EACH(node, job->program->operators) {
        const char *obstacle = obstacle_of(job->program, node);
        if (obstacle)
            return handle_refuse(handle, "cannot explore the program: %s %s", operator_name(job->program, node),
                                 obstacle);
    }
    Expedition expedition = {job->program, {.interrupt = handle->interrupt}, .limit = limit};
    Surroundings *outside = &expedition.surroundings;
    pthread_t thread;
    if (open_surroundings(job, outside, &expedition.error) &&
        thread_start(&thread, run_expedition, &expedition, &expedition.error))
        pthread_join(thread, NULL);
    for (uint32_t i = 0; i < outside->input_count; i++) source_close(outside->sources[i]);
    for (uint32_t i = 0; i < outside->output_count; i++) outside->sinks[i]->close(outside->sinks[i], &(Error){0});
    if (!expedition.done) return handle_fail(handle, &expedition.error);
    (json ? print_exploration_json : print_exploration)(job->program, &expedition.exploration, &handle->description);
    return HIRUNDO_OK;
}

HirundoStatus hirundo_explore(HirundoJob *job, uint64_t schedules, bool json, const char **text) {
    job->description.length = 0;
    Job *explored = NULL;
    HirundoStatus status = handle_make_job(job, &explored);
    if (status == HIRUNDO_OK) status = handle_load_externals(job, explored);
    if (status == HIRUNDO_OK) status = explore_job(job, explored, schedules, json);
    job_free(explored);
    *text = buffer_string(&job->description);
    return status;
}
