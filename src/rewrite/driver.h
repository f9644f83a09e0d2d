// The passes that change the graph before fission.
#ifndef REWRITE_DRIVER_H
#define REWRITE_DRIVER_H

#include "rewrite/passes.h"

// Runs them all, and verifies the graph after each.
bool rewrite_graph(Rewriting *rewriting, Error *error);
bool verify_after(const char *pass, const Program *program, Error *error);

// Each heeds its own switch, so that it can say what it would have done.
void remove_redundant_operators(Rewriting *rewriting);
void share_windows(Rewriting *rewriting);
void narrow_rows(Rewriting *rewriting);
void separate_filters(Rewriting *rewriting);
void order_conditions(Rewriting *rewriting);
void hoist_over_maps(Rewriting *rewriting);
void drop_repeated_guards(Rewriting *rewriting);
void order_guards(Rewriting *rewriting);
void hoist_over_joins(Rewriting *rewriting);
void share_guards(Rewriting *rewriting);
void settle_guards(Rewriting *rewriting);
void share_expressions(Rewriting *rewriting);

#endif
