// Past tuning runs, and the plans that they leave for later runs.
#include "api/history.h"

#include "tune/database.h"
#include "tune/history.h"
#include "tune/result.h"

#include <inttypes.h>

void hirundo_set_history(HirundoJob *job, bool used) { job->ignores_history = !used; }

// The caller's single choices are part of what a plan is remembered by, so they need no test here.
const char *handle_recall_plan(const HirundoJob *handle, Arena *arena, Plan *plan) {
    if (handle->ignores_history || handle->as_written || handle->saved_plan ||
        handle->engine != HIRUNDO_ENGINE_NATIVE || annotation_find(handle->loaded->annotations, "Plan"))
        return NULL;
    const char *path = database_path(arena);
    if (!database_exists(path)) return NULL;
    Subject subject = subject_of(arena, handle->loaded, &handle->overrides);
    Memory memory;
    if (!history_recall(path, arena, &subject, &memory) || !plan_parse(arena, memory.line, plan, &(Error){0}))
        return NULL;
    plan->fast_math = false; // Whatever the file says, only the caller may allow that.
    plan_override(arena, plan, &handle->overrides);
    return arena_format(
        arena, "using the plan remembered from tuning run %" PRId64 ", for %s: %s (--no-history sets it aside)",
        memory.run, memory.metric, memory.line);
}

HirundoStatus handle_plan_run(const HirundoJob *handle, Job *job) {
    Plan plan;
    Error stale;
    const char *note = handle_recall_plan(handle, &job->arena, &plan);
    if (!note || !job_plan(job, &plan, &stale)) return handle_plan_job(handle, job);
    handle_say(handle, HIRUNDO_MESSAGE_NOTE, "%s", note);
    return HIRUNDO_OK;
}

const char *print_result(json_t *result, HirundoReportFormat format, Buffer *out) {
    out->length = 0;
    if (format == HIRUNDO_REPORT_JSON)
        json_print_and_release(json_incref(result), out);
    else
        (format == HIRUNDO_REPORT_HTML ? result_print_page : result_print_table)(result, out);
    return buffer_string(out);
}

HirundoStatus hirundo_history_list(HirundoJob *job, bool json, const char **text) {
    Error error;
    json_t *runs = history_list(database_path(&job->arena), &error);
    if (!runs) return handle_fail(job, &error);
    job->description.length = 0;
    if (json)
        json_print_and_release(json_incref(runs), &job->description);
    else
        results_print_list(runs, &job->description);
    json_decref(runs);
    *text = buffer_string(&job->description);
    return HIRUNDO_OK;
}

HirundoStatus hirundo_history_show(HirundoJob *job, const char *run, HirundoReportFormat format, const char **text) {
    Error error;
    json_t *result = history_fetch(database_path(&job->arena), run, &error);
    if (!result) return handle_fail(job, &error);
    *text = print_result(result, format, &job->description);
    json_decref(result);
    return HIRUNDO_OK;
}

HirundoStatus hirundo_history_prune(HirundoJob *job, uint32_t kept) {
    Error error;
    int64_t count = 0;
    if (!history_prune(database_path(&job->arena), kept, &count, &error)) return handle_fail(job, &error);
    handle_say(job, HIRUNDO_MESSAGE_NOTE, "%" PRId64 " run%s deleted", count, count == 1 ? "" : "s");
    return HIRUNDO_OK;
}

HirundoStatus hirundo_history_forget(HirundoJob *job, uint64_t run) {
    Error error;
    return history_forget(database_path(&job->arena), run < INT64_MAX ? (int64_t)run : INT64_MAX, &error)
               ? HIRUNDO_OK
               : handle_fail(job, &error);
}
