// Views of a program, which write nothing to its outputs.
#include "api/history.h"
#include "api/measuring.h"
#include "il/river.h"
#include "rewrite/variants.h"

static void print_planned_river(const Explanation *explanation, Buffer *out) {
    river_print(explanation->optimised->program, out);
}

static void print_c(const Explanation *explanation, Buffer *out) { native_print(explanation->optimised, out); }

static void (*const planned_views[])(const Explanation *explanation, Buffer *out) = {
    [HIRUNDO_VIEW_PLANNED_RIVER] = print_planned_river,
    [HIRUNDO_VIEW_C] = print_c,
    [HIRUNDO_VIEW_PLAN] = explain_print,
    [HIRUNDO_VIEW_PLAN_JSON] = explain_print_json,
    [HIRUNDO_VIEW_PLAN_DOT] = explain_print_dot,
};

// Not from a job, whose formats are settled: this leaves open what the program left open.
static HirundoStatus describe_as_written(HirundoJob *handle) {
    if (!handle->loaded) return handle_require_program(handle);
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    const Program *program = recipe_make(&arena, &handle->recipe, &diagnostics);
    if (program) river_print(program, &handle->description);
    HirundoStatus status = program ? HIRUNDO_OK : handle_diagnose(handle, &diagnostics);
    arena_free(&arena);
    return status;
}

static HirundoStatus describe_planned(HirundoJob *handle, HirundoView view) {
    if ((size_t)view >= COUNT_OF(planned_views)) return handle_refuse(handle, "there is no view %d", (int)view);
    Job *job = NULL;
    HirundoStatus status = handle_make_job(handle, &job);
    if (status == HIRUNDO_OK) status = handle_plan_run(handle, job);
    Measuring measuring = {.explanation.optimised = status == HIRUNDO_OK ? job->optimised : NULL};
    if (status == HIRUNDO_OK && handle->measures) status = measuring_run(&measuring, handle, job);
    if (status == HIRUNDO_OK) planned_views[view](&measuring.explanation, &handle->description);
    measuring_free(&measuring);
    job_free(job);
    return status;
}

HirundoStatus hirundo_describe(HirundoJob *job, HirundoView view, const char **text) {
    job->description.length = 0;
    HirundoStatus status = view == HIRUNDO_VIEW_RIVER ? describe_as_written(job) : describe_planned(job, view);
    *text = buffer_string(&job->description);
    return status;
}

typedef struct Listing {
    OperatorBlocks blocks;
    Arena label;
    HirundoLabelVisitor visit;
    void *data;
} Listing;

static bool list_variant(const uint32_t *widths, void *data) {
    Listing *listing = data;
    arena_reset(&listing->label);
    return listing->visit(listing->data, variant_label(&listing->label, listing->blocks, widths));
}

HirundoStatus hirundo_variants(HirundoJob *job, uint32_t depth, HirundoLabelVisitor visit, void *data) {
    if (depth < 1 || depth > WIDTH_MAX) return handle_refuse(job, "the depth must be from 1 to %d", WIDTH_MAX);
    Job *listed = NULL;
    HirundoStatus status = handle_make_job(job, &listed);
    if (status == HIRUNDO_OK) {
        Listing listing = {.blocks = operator_blocks(listed->program, &job->overrides), .visit = visit, .data = data};
        variants_each(listing.blocks, depth, list_variant, &listing);
        arena_free(&listing.label);
    }
    job_free(listed);
    return status;
}
