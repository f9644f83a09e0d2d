#include "job/job.h"

#include "cluster/leader.h"
#include "io/open.h"
#include "reference/reference.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <stdlib.h>

static void check_format(Job *job, const Endpoint *endpoint, Format format, const char *action) {
    const char *obstacle = format_obstacle(&job->arena, format, endpoint->settings.row);
    if (obstacle)
        diagnose_error(&job->diagnostics, endpoint->span, "cannot %s \"%s\": %s", action, endpoint->settings.name,
                       obstacle);
}

static void settle_formats(Job *job) {
    FOR_EACH(input, job->program->inputs) {
        Format format = input->external ? FORMAT_AUTOMATIC : format_settle(&input->settings);
        if (format != FORMAT_AUTOMATIC) check_format(job, input, format, "read the input");
    }
    FOR_EACH(output, job->program->outputs) {
        Format format = format_settle(&output->settings);
        output->settings.tabular =
            format == FORMAT_AUTOMATIC && output->settings.header == HEADER_PRESENT && !output->settings.separator;
        output->settings.format = format == FORMAT_AUTOMATIC ? FORMAT_CSV : format;
        check_format(job, output, output->settings.format, "write the output");
    }
}

Job *job_create(const Recipe *recipe) {
    Job *job = memory_zeroed(1, sizeof *job);
    job->diagnostics.arena = &job->arena;
    job->survey = recipe->survey;
    job->pack = recipe->pack;
    job->program = recipe_make(&job->arena, recipe, &job->diagnostics);
    if (job->program) settle_formats(job);
    if (job->diagnostics.error_count > 0) job->program = NULL;
    return job;
}

void job_free(Job *job) {
    if (!job) return;
    if (job->native) native_free(job->native);
    FOR_EACH(library, job->libraries) library_close(*library);
    arena_free(&job->arena);
    free(job);
}

bool job_plan(Job *job, const Plan *plan, Error *error) {
    job->optimised = optimise(job->program, plan, error);
    return job->optimised != NULL;
}

static InputKind kind_of_input(const Job *job, uint32_t input) {
    if (job->input_code[input]) return INPUT_FOREIGN;
    return text_is(text_of(job->program->inputs.items[input].settings.path), TICKS_PATH) ? INPUT_TICKS
                                                                                         : INPUT_FORMATTED;
}

static bool compile_for_ranks(Job *job, const Native *native, Error *error) {
    const Program *program = job->program;
    uint32_t threads = job->optimised->plan.threads;
    job->shipment = ARENA_NEW(&job->arena, Shipment);
    *job->shipment =
        (Shipment){.cargo = {*native_pipeline(native), job->optimised->homes, .node_count = program->operators.count},
                   .threads = threads == job->cluster->hosts.processors ? 0 : threads};
    Cargo *cargo = &job->shipment->cargo;
    for (uint32_t i = 0; i < program->inputs.count; i++) {
        CargoInput input = {program->inputs.items[i].settings, kind_of_input(job, i)};
        if (input.kind == INPUT_FORMATTED) input.settings.format = format_settle(&input.settings);
        VECTOR_PUSH(&job->arena, &cargo->inputs, input);
    }
    for (uint32_t i = 0; i < program->operators.count; i++)
        if (job->operator_code[i])
            VECTOR_PUSH(&job->arena, &cargo->foreigns,
                        (CargoForeign){i, *job->operator_code[i], program->operators.items[i].external->file});
    return shipment_compile(job->shipment, &job->arena, job->cluster, native_source(native), error);
}

static bool compile_for_here(Job *job, Native *native, Error *error) {
    Text packed = pack_find_library(job->pack, native_source(native));
    job->uncompilable = job->pack && !packed.length && !compiler_is_available();
    if (!job->uncompilable) return native_load(native, packed, error);
    return FAIL(error, "there is no C compiler, and the program was built for %s",
                job->pack->suits_processor ? "other options or formats" : "a newer processor");
}

bool job_compile(Job *job, Error *error) {
    Native *native = native_generate(job->optimised, error);
    job->uncompilable = !native;
    if (native && (job->cluster ? compile_for_ranks(job, native, error) : compile_for_here(job, native, error)))
        job->native = native;
    else
        native_free(native);
    return job->native != NULL;
}

const Program *job_graph(const Job *job) { return job->optimised ? job->optimised->program : job->program; }

Origin job_origin(const Job *job, uint32_t node) {
    return job->optimised ? job->optimised->origins[node] : (Origin){.node = node, .replica_count = 1};
}

static Source *open_source(const Job *job, uint32_t input, Error *error) {
    const EndpointSettings *settings = &job->program->inputs.items[input].settings;
    const ForeignSpecification *code = job->input_code[input];
    if (kind_of_input(job, input) == INPUT_TICKS) return source_open_ticks(settings);
    return code ? source_open_foreign(settings, code, error) : source_open_surveyed(settings, job->survey, error);
}

Source *job_open_input(const Job *job, uint32_t input, Error *error) {
    const Function *time_of = job->program->inputs.items[input].time_of;
    Source *source = open_source(job, input, error);
    if (source && time_of) source->event_time = reference_event_time(time_of);
    return source;
}

typedef struct Outing {
    const Job *job;
    const Surroundings *surroundings;
    Tally *tally;
    Error *error;
    bool done;
} Outing;

static bool run_here(const Job *job, const Surroundings *surroundings, Tally *tally, Error *error) {
    // The native engine knows external operators by their place as written, the reference by that in what it runs.
    const Program *program = job->native ? job->program : job_graph(job);
    Foreign **foreigns = memory_zeroed(program->operators.count, sizeof *foreigns);
    for (uint32_t node = 0; node < program->operators.count; node++)
        if (program->operators.items[node].kind == OPERATOR_EXTERNAL)
            foreigns[node] = foreign_create(job->operator_code[job->native ? node : job_origin(job, node).node]);
    bool done = job->native ? native_run(job->native, surroundings, foreigns, tally, error)
                            : reference_run(program, surroundings, foreigns, tally, error);
    for (uint32_t node = 0; node < program->operators.count; node++)
        if (foreigns[node]) foreign_free(foreigns[node]);
    free(foreigns);
    return done;
}

static void *run_engine(void *argument) {
    Outing *outing = argument;
    const Job *job = outing->job;
    outing->done = job->native && job->cluster
                       ? cluster_run(job->cluster, job->shipment, outing->surroundings, outing->tally, outing->error)
                       : run_here(job, outing->surroundings, outing->tally, outing->error);
    // How many operators have counted theirs when one fails depends on the plan.
    if (!outing->done) outing->tally->rows_left = 0;
    outing->done |= outing->tally->stopped;
    Checkpoints *checkpoints = outing->surroundings->checkpoints;
    if (checkpoints)
        outing->done = checkpoints_finish(checkpoints, outing->done, outing->tally->stopped, outing->error);
    return NULL;
}

// On a thread of our own, so that a run needs nothing of the caller's stack or signal handling.
bool job_run(const Job *job, const Surroundings *surroundings, Tally *tally, Error *error) {
    Outing outing = {.job = job, .surroundings = surroundings, .tally = tally, .error = error};
    pthread_t thread;
    if (!thread_start(&thread, run_engine, &outing, error)) return false;
    pthread_join(thread, NULL);
    return outing.done;
}
