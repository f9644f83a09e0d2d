// What the rest of the system asks of analysis about a verified program, before any plan is chosen.
#ifndef ANALYSIS_CHECKS_H
#define ANALYSIS_CHECKS_H

#include "il/program.h"

// Sets `used` on each input: the columns that can reach an output or a computation.
void mark_used_columns(Program *program);

// Warns of what may differ from run to run, and of state that can grow without bound.
void warn_of_hazards(const Program *program, Diagnostics *diagnostics);

// Whether one input always gives the same output: no clock, random numbers or merge by arrival.
bool program_is_repeatable(const Program *program);

#endif
