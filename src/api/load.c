// Loading a program, binding its data, and making jobs of it.
#include "api/handle.h"

#include "analysis/checks.h"
#include "io/options.h"
#include "support/files.h"

#include <string.h>

void hirundo_add_parameter(HirundoJob *job, const char *value) {
    const char *kept = handle_keep(job, value);
    VECTOR_PUSH(&job->arena, &job->recipe.parameters, kept);
}

bool hirundo_takes_sources(const char *path) { return language_has_further_sources(path); }

static HirundoStatus read_source(HirundoJob *handle, SourceFile *file) {
    Error error;
    bool read = file_read_within(&handle->arena, file->path, SOURCE_BYTES_MAX, &file->text, &error);
    return read ? HIRUNDO_OK : handle_refuse(handle, "%s", error.message);
}

HirundoStatus hirundo_add_source(HirundoJob *job, const char *path) {
    if (job->loaded) return handle_refuse(job, "the program is already loaded, so %s comes too late", path);
    SourceFile file = {.path = handle_keep(job, path)};
    HirundoStatus status = read_source(job, &file);
    if (status == HIRUNDO_OK) VECTOR_PUSH(&job->arena, &job->recipe.further_sources, file);
    return status;
}

void hirundo_set_iterations(HirundoJob *job, uint64_t rounds) { job->recipe.iterations = rounds; }

void hirundo_set_lateness(HirundoJob *job, const char *duration) { job->recipe.lateness = handle_keep(job, duration); }

HirundoStatus hirundo_set_file_option(HirundoJob *job, const char *name, const char *value) {
    Suggestion suggestion = {.wanted = name};
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        suggestion_offer(&suggestion, option->name);
        if (strcmp(name, option->name) != 0) continue;
        survey_set_options(job->recipe.survey, &job->recipe.file_options);
        return file_option_set(option, &job->recipe.file_options, handle_keep(job, value))
                   ? HIRUNDO_OK
                   : handle_refuse(job, "%s takes %s", name, option->wanted);
    }
    if (suggestion.best)
        return handle_refuse(job, "files have no option \"%s\"; did you mean \"%s\"?", name, suggestion.best);
    return handle_refuse(job, "files have no option \"%s\" that can be set outside the program", name);
}

void hirundo_set_table_output(HirundoJob *job, const char *tables) {
    job->recipe.sawzall.table_output = handle_keep(job, tables);
}

void hirundo_set_ignore_undefined(HirundoJob *job, bool ignores) { job->recipe.sawzall.ignore_undefs = ignores; }

void hirundo_sample_input_at(HirundoJob *job, const char *name, const char *where) {
    survey_redirect(job->recipe.survey, handle_keep(job, name), handle_keep(job, where));
}

static bool read_own_plan(const Program *program, Plan *plan, Diagnostics *diagnostics) {
    const Annotation *annotation = annotation_find(program->annotations, "Plan");
    Error error = {"@Plan takes one text, such as \"threads=2\""};
    if (!annotation || (annotation->arguments.count == 1 &&
                        plan_parse(program->arena, annotation_text(program->arena, annotation, 0), plan, &error)))
        return true;
    diagnose_error(diagnostics, annotation->span, "%s", error.message);
    return false;
}

// Reads the file if there is no text.
static HirundoStatus load(HirundoJob *handle, const char *path, const char *extension, const char *text) {
    if (handle->loaded) return handle_refuse(handle, "the job already has a program, %s", handle->recipe.file.path);
    SourceFile *file = &handle->recipe.file;
    *file = (SourceFile){handle_keep(handle, path), text_of(handle_keep(handle, text ? text : ""))};
    handle->recipe.extension = extension;
    Error error;
    if (!language_is_known(extension ? extension : path, &error)) return handle_refuse(handle, "%s", error.message);
    if (!text && read_source(handle, file) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    if (file->text.length > SOURCE_BYTES_MAX)
        return handle_refuse(handle, "%s is larger than the limit of %zu MiB", path, SOURCE_BYTES_MAX >> 20);
    Diagnostics diagnostics = {.arena = &handle->arena};
    const Program *program = recipe_make(&handle->arena, &handle->recipe, &diagnostics);
    if (program && read_own_plan(program, &handle->own_plan, &diagnostics)) handle->loaded = program;
    return handle_diagnose(handle, &diagnostics);
}

HirundoStatus hirundo_load_file(HirundoJob *job, const char *path) { return load(job, path, NULL, NULL); }

HirundoStatus hirundo_load_text(HirundoJob *job, const char *path, const char *text) {
    return load(job, path, NULL, text);
}

HirundoStatus hirundo_load_sql(HirundoJob *job, const char *text) { return load(job, "<sql>", ".sql", text); }

HirundoStatus handle_require_program(const HirundoJob *handle) {
    if (handle->loaded) return HIRUNDO_OK;
    handle_refuse(handle, "the job has no program; load one first");
    return HIRUNDO_REFUSED;
}

// The inputs or the outputs.
typedef struct Side {
    const char *noun, *option;
    const Endpoint *endpoints;
    uint32_t count;
} Side;

static HirundoStatus refuse_name(HirundoJob *handle, Side side, const char *name) {
    if (side.count == 0) return handle_refuse(handle, "the program has no %ss", side.noun);
    Suggestion suggestion = {.wanted = name ? name : ""};
    const char *names = "";
    for (uint32_t i = 0; i < side.count; i++) {
        suggestion_offer(&suggestion, side.endpoints[i].settings.name);
        names = arena_format(&handle->arena, "%s%s%s", names, i ? ", " : "", side.endpoints[i].settings.name);
    }
    if (!name)
        return handle_refuse(handle, "the program has several %ss (%s); say which, as in %s %s=FILE", side.noun, names,
                             side.option, side.endpoints[0].settings.name);
    if (suggestion.best)
        return handle_refuse(handle, "the program has no %s \"%s\"; did you mean \"%s\"?", side.noun, name,
                             suggestion.best);
    return handle_refuse(handle, "the program has no %s \"%s\"; it has %s", side.noun, name, names);
}

HirundoStatus handle_find_endpoint(HirundoJob *handle, Direction direction, const char *name, uint32_t *index) {
    const Program *program = handle->loaded;
    if (!program) return handle_require_program(handle);
    Side side = direction == DIRECTION_IN ? (Side){"input", "-i", program->inputs.items, program->inputs.count}
                                          : (Side){"output", "-o", program->outputs.items, program->outputs.count};
    for (*index = 0; *index < side.count; ++*index) {
        const EndpointSettings *settings = &side.endpoints[*index].settings;
        if (name ? strcmp(name, settings->name) != 0 : side.count > 1) continue;
        bool ticks = settings->path && strcmp(settings->path, TICKS_PATH) == 0;
        return ticks ? handle_refuse(handle, "the program reads no file, so there is none to replace") : HIRUNDO_OK;
    }
    return refuse_name(handle, side, name);
}

static HirundoStatus bind_endpoint(HirundoJob *handle, Direction direction, const char *name, const char *where) {
    if (handle->loaded && !*where)
        return handle_refuse(handle, "the path of an %s cannot be empty",
                             direction == DIRECTION_IN ? "input" : "output");
    Binding binding = {.path = handle_keep(handle, where)};
    HirundoStatus status = handle_find_endpoint(handle, direction, name, &binding.endpoint);
    BindingList *bindings = direction == DIRECTION_IN ? &handle->recipe.inputs : &handle->recipe.outputs;
    if (status == HIRUNDO_OK) VECTOR_PUSH(&handle->arena, bindings, binding);
    return status;
}

HirundoStatus hirundo_bind_input(HirundoJob *job, const char *name, const char *where) {
    HirundoStatus status = bind_endpoint(job, DIRECTION_IN, name, where);
    if (status == HIRUNDO_OK) hirundo_sample_input_at(job, name, where);
    return status;
}

HirundoStatus hirundo_bind_output(HirundoJob *job, const char *name, const char *where) {
    return bind_endpoint(job, DIRECTION_OUT, name, where);
}

HirundoStatus hirundo_add_file(HirundoJob *job, const char *path) {
    if (job->loaded && job->loaded->inputs.count == 1 && job->recipe.inputs.count > 0 && *path) {
        const char *first = job->recipe.inputs.items[job->recipe.inputs.count - 1].path, *kept = handle_keep(job, path);
        if (path_is_address(first) || path_is_address(path))
            return handle_refuse(job, "the program has one input, which cannot read both %s and %s", first, path);
        VECTOR_PUSH(&job->arena, &job->recipe.later_files, kept);
        return HIRUNDO_OK;
    }
    return hirundo_bind_input(job, NULL, path);
}

void hirundo_set_rejects_file(HirundoJob *job, const char *path) { job->rejects_path = handle_keep(job, path); }

void hirundo_set_statistics_file(HirundoJob *job, const char *path) { job->statistics_path = handle_keep(job, path); }

HirundoStatus handle_make_job(const HirundoJob *handle, Job **job) {
    *job = NULL;
    if (!handle->loaded) return handle_require_program(handle);
    *job = job_create(&handle->recipe);
    if (!(*job)->program) return handle_diagnose(handle, &(*job)->diagnostics);
    (*job)->diagnostics.all.count = 0; // Its warnings were given when it was loaded.
    return HIRUNDO_OK;
}

HirundoStatus handle_load_externals(const HirundoJob *handle, Job *job) {
    return job_load_externals(job) ? HIRUNDO_OK : handle_diagnose(handle, &job->diagnostics);
}

static void warn_of_shedding(const HirundoJob *handle, const Optimised *optimised) {
    FOR_EACH(remark, optimised->remarks) {
        if (remark->optimisation != OPTIMISATION_LOAD_SHEDDING) continue;
        handle_say(handle, HIRUNDO_MESSAGE_WARNING,
                   remark->applied ? "with --shed, results may differ from run to run because of \"%s\": %s"
                                   : "--shed drops nothing from \"%s\": %s",
                   remark->operator_name, remark->reason);
    }
}

HirundoStatus hirundo_check(HirundoJob *job) {
    Job *checked = NULL;
    HirundoStatus status = handle_make_job(job, &checked);
    if (status == HIRUNDO_OK) status = handle_load_externals(job, checked);
    if (status == HIRUNDO_OK) {
        warn_of_hazards(checked->program, &checked->diagnostics);
        status = handle_diagnose(job, &checked->diagnostics);
    }
    if (status == HIRUNDO_OK) status = handle_plan_job(job, checked);
    if (status == HIRUNDO_OK) warn_of_shedding(job, checked->optimised);
    job_free(checked);
    return status;
}
