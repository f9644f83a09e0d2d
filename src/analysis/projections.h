// Seeing through *projections*: operators that make one row of each by a short formula, and do nothing else. Front-ends
// put these before a template, which hides that two templates read the same stream.
#ifndef ANALYSIS_PROJECTIONS_H
#define ANALYSIS_PROJECTIONS_H

#include "il/graph.h"

// The chain of projections that ends at one reader.
typedef struct Derivation {
    uint32_t queue;        // What the first of them reads; the reader's own input if there are none.
    IndexList projections; // From the last.
    bool drops_punctuation;
} Derivation;

// Of an operator with one input. It passes only projections that are written before their readers, since leaving those
// out changes no other operator's turn.
Derivation derivation_of(const Graph *graph, uint32_t reader);
// The reader's row, given that of `queue`. It cannot fail, and has no `let`.
const Expression *derived_row(const Program *program, Derivation derivation, const Expression *row);

#endif
