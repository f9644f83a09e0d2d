// What the parts of algorithm selection share. Each lists the candidates for an operator, with a safety check and a
// guess at the cost of each; `select_among` applies the switch and the plan, and remarks.
#ifndef REWRITE_SELECTION_H
#define REWRITE_SELECTION_H

#include "rewrite/algorithms.h"
#include "rewrite/passes.h"

typedef struct Candidate {
    const char *name;     // As --choose spells it. NULL if it makes no sense for this operator.
    const char *effect;   // In words.
    const char *obstacle; // Why it must not be used, or NULL.
    double cost;          // For each row, in units that mean something only among these candidates.
} Candidate;

// Beyond this many times the general algorithm's cost, a candidate is not even offered.
#define COST_RATIO_MAX 64

typedef struct Selection {
    uint32_t node;
    const char *subject;
    const Candidate *candidates;
    uint32_t count;
    uint32_t general;    // The candidate that is always safe, and is used when the optimisation is off.
    const char *grounds; // For the costs, in words.
} Selection;

// Gives the index of the candidate to use.
uint32_t select_among(Rewriting *rewriting, Selection selection);

// These take an operator of the kind, and fill in its part of `algorithms`.
void select_window(Rewriting *rewriting, uint32_t node, bool retractable, Algorithms *algorithms);
void select_groups(Rewriting *rewriting, uint32_t node, Algorithms *algorithms);
void select_join(Rewriting *rewriting, uint32_t node, Algorithms *algorithms);
void select_probing(Rewriting *rewriting, uint32_t node, Algorithms *algorithms);
// Code generation acts on the switch itself, since operators share their functions.
void remark_on_patterns(const Rewriting *rewriting, uint32_t node);

#endif
