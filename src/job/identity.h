// What a checkpoint says of its program: enough to tell that a later run has the same one, and to plan it so that its
// state has the same form.
#ifndef JOB_IDENTITY_H
#define JOB_IDENTITY_H

#include "job/job.h"
#include "runtime/checkpoint/archive.h"

// After job_plan.
void identity_save(Job *job, Buffer *archive);

// Refuses another program, with the difference.
bool identity_check_program(Job *job, Archive saved, Error *error);
// Gives the plan those of the checkpoint's choices that shape state. Returns the ones that it had otherwise, in words;
// or NULL.
const char *identity_keep_choices(Job *job, Archive saved, Plan *plan);
// After job_plan: refuses if the state would still not mean the same, as under another version of Hirundo.
bool identity_check_rewrites(Job *job, Archive saved, Error *error);

#endif
