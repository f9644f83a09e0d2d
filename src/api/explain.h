// A plan as it was applied, for people and for programs; docs/commands.md shows the forms.
#ifndef API_EXPLAIN_H
#define API_EXPLAIN_H

#include "rewrite/optimise.h"

void explain_print(const Optimised *optimised, Buffer *out);
void explain_print_json(const Optimised *optimised, Buffer *out);
void explain_print_dot(const Optimised *optimised, Buffer *out);

#endif
