// The caller's choices of engine and plan, and the plan that they come to.
#include "api/handle.h"

#include <string.h>

void hirundo_set_engine(HirundoJob *job, HirundoEngine engine) { job->engine = engine; }

void hirundo_set_as_written(HirundoJob *job, bool as_written) { job->as_written = as_written; }

void hirundo_set_variant(HirundoJob *job, const char *label) { job->overrides.variant = handle_keep(job, label); }

void hirundo_set_threads(HirundoJob *job, uint32_t threads) { job->overrides.threads = threads; }

void hirundo_set_batch_rows(HirundoJob *job, size_t rows) { job->overrides.batch_rows = rows; }

void hirundo_set_block_bytes(HirundoJob *job, size_t bytes) { job->overrides.block_bytes = bytes; }

void hirundo_set_fast_math(HirundoJob *job, bool allowed) { job->overrides.fast_math = allowed; }

HirundoStatus hirundo_disable(HirundoJob *job, const char *names) {
    Plan changed = job->overrides;
    Error error;
    if (!plan_disable(&changed, names, &error)) return handle_refuse(job, "%s", error.message);
    job->overrides = changed;
    return HIRUNDO_OK;
}

HirundoStatus hirundo_choose(HirundoJob *job, const char *choice) {
    Text key = {choice, strcspn(choice, "=")};
    const char *option = choice + key.length + (choice[key.length] != '\0');
    if (!memchr(key.bytes, '@', key.length) || !*option || strchr(option, '=') || strpbrk(choice, " \t\n"))
        return handle_refuse(job, "\"%s\" is not of the form subject@operator=option; `explain` lists the choices",
                             choice);
    plan_choose(&job->arena, &job->overrides, arena_string(&job->arena, key), handle_keep(job, option));
    return HIRUNDO_OK;
}

HirundoStatus hirundo_load_plan(HirundoJob *job, const char *path) {
    Plan *plan = ARENA_NEW(&job->arena, Plan);
    Error error;
    if (!plan_load(&job->arena, path, plan, &error)) return handle_refuse(job, "%s", error.message);
    job->saved_plan = plan;
    job->plan_path = handle_keep(job, path);
    return HIRUNDO_OK;
}

Plan handle_plan(const HirundoJob *handle, Arena *arena) {
    const Plan *overrides = &handle->overrides;
    Plan plan = handle->as_written ? plan_as_written() : handle->saved_plan ? *handle->saved_plan : handle->own_plan;
    // Whichever of a variant and these switches the caller chose wins over the other, if that was only inherited.
    static const Optimisation replicating[] = {OPTIMISATION_FISSION, OPTIMISATION_SEPARATION};
    for (size_t i = 0; i < COUNT_OF(replicating); i++) {
        if (overrides->variant) plan.disabled[replicating[i]] = false;
        if (overrides->disabled[replicating[i]] && !plan.disabled[replicating[i]]) plan.variant = NULL;
    }
    plan_override(arena, &plan, overrides);
    return plan;
}

// A saved plan may hold choices that no longer arise, but one that the caller has just made is a mistake.
static HirundoStatus check_arises(const HirundoJob *handle, Job *job, const char *key) {
    const char *known = "";
    FOR_EACH(knob, job->optimised->knobs) {
        if (strcmp(knob->key, key) == 0) return HIRUNDO_OK;
        known = arena_format(&job->arena, "%s%s%s", known, *known ? ", " : "", knob->key);
    }
    return handle_refuse(handle, "the choice %s does not arise in this plan, %s%s", key,
                         *known ? "whose choices are " : "which has no choices", known);
}

HirundoStatus handle_plan_job(const HirundoJob *handle, Job *job) {
    Plan plan = handle_plan(handle, &job->arena);
    Error error;
    HirundoStatus status = job_plan(job, &plan, &error) ? HIRUNDO_OK : handle_refuse(handle, "%s", error.message);
    for (uint32_t i = 0; i < handle->overrides.choice_count && status == HIRUNDO_OK; i++)
        status = check_arises(handle, job, handle->overrides.choices[i].key);
    return status;
}
