// Packs are compiled from their own River, since that is what will be lowered when they run.
#include "api/history.h"
#include "codegen/toolchain.h"
#include "tune/outline.h"

#include <string.h>

#define USUAL_LEVEL_MAX "x86-64-v3"

typedef struct Packer {
    const HirundoJob *handle;
    Arena arena;
    Recipe recipe; // Of the River.
    Plan plan;
    const char *level;
    VECTOR(Text) sources; // That it has compiled.
    Buffer *out;
} Packer;

static bool add_external(Packer *packer, const External *external, Error *error) {
    Buffer binary = {0};
    bool made = !external || binary_from_file(external->file, packer->level, &binary, error);
    if (made && external) pack_add_library(packer->out, text_of(external->name), buffer_text(&binary));
    buffer_free(&binary);
    return made;
}

static bool add_externals(Packer *packer, const Program *program, Error *error) {
    FOR_EACH(input, program->inputs)
        if (!add_external(packer, input->external, error)) return false;
    FOR_EACH(node, program->operators)
        if (node->kind == OPERATOR_EXTERNAL && !add_external(packer, node->external, error)) return false;
    return true;
}

static bool add_source(Packer *packer, Text source, Error *error) {
    FOR_EACH(known, packer->sources)
        if (text_equal(*known, source)) return true;
    Text kept = arena_text(&packer->arena, source);
    VECTOR_PUSH(&packer->arena, &packer->sources, kept);
    Buffer binary = {0};
    bool made = binary_from_source(source, packer->level, &binary, error);
    pack_add_library(packer->out, source, buffer_text(&binary));
    buffer_free(&binary);
    return made;
}

static bool add_plan(Packer *packer, uint32_t threads, Error *error) {
    Job *job = job_create(&packer->recipe);
    Plan plan = packer->plan;
    plan.threads = threads;
    if (!job->program) error_format(error, "a bug in Hirundo: the program's River does not load");
    const Native *native = job->program && job_plan(job, &plan, error) ? native_generate(job->optimised, error) : NULL;
    bool added = native && add_source(packer, native_source(native), error);
    job_free(job);
    return added;
}

// The default plan depends on the processors, but only a few of its graphs differ in their code.
static bool add_plans(Packer *packer, Error *error) {
    static const uint32_t pools[] = {1, 2, 3, 4, 6, 8, 16, 64};
    if (packer->plan.threads) return add_plan(packer, packer->plan.threads, error);
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        if (!add_plan(packer, pools[i], error)) return false;
    return true;
}

static void begin(Packer *packer) {
    const Recipe *recipe = &packer->handle->recipe;
    Program *program = recipe_make(&packer->arena, recipe, &(Diagnostics){.arena = &packer->arena});
    Buffer river = {0};
    if (program) print_river_with_plan(program, line_of(&packer->arena, &packer->plan), &river);
    const char *name = arena_format(&packer->arena, "%s.river", basename(recipe->file.path));
    packer->recipe = (Recipe){.file = {name, arena_text(&packer->arena, buffer_text(&river))}};
    buffer_free(&river);
    pack_begin(packer->out, name, packer->recipe.file.text, packer->level);
}

HirundoStatus hirundo_pack(HirundoJob *job, const char *level, const char **bytes, size_t *length) {
    if (!level) level = strcmp(processor_level(), USUAL_LEVEL_MAX) > 0 ? USUAL_LEVEL_MAX : processor_level();
    if (!processor_level_is_known(level))
        return handle_refuse(job, "\"%s\" is not a level of processors; this one's is %s", level, processor_level());
    Job *checked = NULL;
    HirundoStatus status = handle_make_job(job, &checked);
    if (status == HIRUNDO_OK) status = handle_load_externals(job, checked);
    if (status == HIRUNDO_OK) status = handle_plan_job(job, checked);
    Packer packer = {.handle = job, .level = level, .out = &job->description};
    Error error;
    if (status == HIRUNDO_OK) {
        packer.plan = handle_plan(job, &packer.arena);
        packer.plan.hosts = NULL;
        begin(&packer);
        if (!add_externals(&packer, checked->program, &error) || !add_plans(&packer, &error))
            status = handle_fail(job, &error);
        archive_seal(packer.out);
    }
    *bytes = job->description.bytes;
    *length = job->description.length;
    arena_free(&packer.arena);
    job_free(checked);
    return status;
}

HirundoStatus hirundo_load_pack(HirundoJob *job, const char *bytes, size_t length) {
    Pack *pack = ARENA_NEW(&job->arena, Pack);
    Error error;
    if (!pack_open(&job->arena, arena_text(&job->arena, (Text){bytes, length}), pack, &error))
        return handle_refuse(job, "%s", error.message);
    HirundoStatus status = hirundo_load_text(job, pack->name, arena_string(&job->arena, pack->river));
    if (status == HIRUNDO_OK) job->recipe.pack = pack;
    return status;
}
