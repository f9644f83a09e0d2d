// Rewrites that finish the lowering of a verified program, in place. They belong to its meaning and not to a plan, so
// both engines run their result, and `lower` prints it.
#ifndef REWRITE_LOWERING_H
#define REWRITE_LOWERING_H

#include "il/program.h"

// Turns each @Commutative operator into a stateless one and aggregates, or warns why it cannot.
void split_commutative_operators(Program *program, Diagnostics *diagnostics);

// Adds an operator that ends the run when a cycle has deadlocked, to each cycle that might.
void watch_for_deadlocks(Program *program, Diagnostics *diagnostics);

#endif
