// What the history of tuning gives the rest of the API.
#ifndef API_HISTORY_H
#define API_HISTORY_H

#include "api/handle.h"

// As handle_plan_job, but with the plan that tuning found, if the history has one and nothing else has chosen a plan.
HirundoStatus handle_plan_run(const HirundoJob *handle, Job *job);

// Makes the buffer's text that of a tuning run's result, and gives it.
struct json_t;
const char *print_result(struct json_t *result, HirundoReportFormat format, Buffer *out);

#endif
