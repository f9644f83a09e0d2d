// What the history of tuning gives the rest of the API.
#ifndef API_HISTORY_H
#define API_HISTORY_H

#include "api/handle.h"

// The plan that tuning found, if the history has one and nothing else has chosen a plan. It may no longer fit. Gives
// what to tell the listener if it is used, or NULL if there is none.
const char *handle_recall_plan(const HirundoJob *handle, Arena *arena, Plan *plan);
// As handle_plan_job, but with that plan if it fits.
HirundoStatus handle_plan_run(const HirundoJob *handle, Job *job);

// Makes the buffer's text that of a tuning run's result, and gives it.
struct json_t;
const char *print_result(struct json_t *result, HirundoReportFormat format, Buffer *out);

#endif
