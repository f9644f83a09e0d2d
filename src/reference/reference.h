// The reference engine: River's semantics, one firing at a time. It keeps whole windows and recomputes, so that it is
// plainly right, and its output is the answer key for every native plan.
#ifndef REFERENCE_REFERENCE_H
#define REFERENCE_REFERENCE_H

#include "il/program.h"
#include "runtime/commit.h"

// Runs a verified program to the end of its input. `foreigns` has, for each operator, its C code if it is external.
bool reference_run(const Program *program, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                   Error *error);

// How the feed evaluates a timed input's function, for either engine. Call it on a thread from thread_start.
EventTime reference_event_time(const Function *time_of);

#endif
