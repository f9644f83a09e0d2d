// What --checkpoint adds to a run, step by step.
#ifndef API_RESUME_H
#define API_RESUME_H

#include "api/handle.h"
#include "runtime/checkpoint/checkpoints.h"

// In place of handle_plan_job: opens the folder, and plans the job to fit what is there. The caller frees
// `*checkpoints` whatever the status.
HirundoStatus resume_plan_job(const HirundoJob *handle, Job *job, Checkpoints **checkpoints);
// Whether the job has finished and can have nothing more to do. If so, the user is told.
bool resume_is_needless(const HirundoJob *handle, const Job *job, const Checkpoints *checkpoints);
// Whether a rejects file at this path is to be kept, and not emptied.
bool resume_keeps_rejects(const Job *job, const Checkpoints *checkpoints, const char *path);
// As job_compile, but fails if the plan has state that cannot be saved.
bool resume_compile(Job *job, Error *error);
// Takes the open inputs to where they stood, if there are checkpoints.
bool resume_inputs(const HirundoJob *handle, const Surroundings *outside, Error *error);
// Tells the user how a run that did not fail has ended.
void resume_report(const HirundoJob *handle, const Checkpoints *checkpoints);

#endif
