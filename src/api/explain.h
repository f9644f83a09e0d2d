// A plan as it was applied, for people and for programs; docs/commands.md shows the forms.
#ifndef API_EXPLAIN_H
#define API_EXPLAIN_H

#include "job/findings.h"

typedef struct Explanation {
    const Optimised *optimised;
    // These are NULL unless it was measured.
    const Findings *findings;
    const Optimised *guessed; // The plan without the measurements.
} Explanation;

void explain_print(const Explanation *explanation, Buffer *out);
void explain_print_json(const Explanation *explanation, Buffer *out);
void explain_print_dot(const Explanation *explanation, Buffer *out);

typedef VECTOR(Remark) RemarkList;

// The remarks by optimisation, with at least one for each of the eleven. One that had nothing to act on has no name,
// and NO_OPERATOR.
RemarkList explain_remarks(const Optimised *optimised);

#endif
