// Characterisation: k-means sorts the plans by what their trials showed, and each cluster is told by the traits that
// its plans have and the others lack.
#ifndef TUNE_CLUSTERS_H
#define TUNE_CLUSTERS_H

#include "tune/contest.h"

// Cuts values that are in order into as many as `most` runs, with the least sum of squares, and into fewer until the
// means of neighbours are `gap` apart. Gives where each run ends.
IndexList k_means(Arena *arena, NumberList values, uint32_t most, double gap);

typedef struct Family {
    CandidateList members; // Best first.
    double lead;           // Their mean, over the anchor.
    StringList traits;     // In words, the most telling first.
} Family;

typedef VECTOR(Family) FamilyList;

// Best first. `names` has one for each operator as lowered.
FamilyList clusters_find(const Contest *contest, const char *const *names);

#endif
