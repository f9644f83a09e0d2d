#include "tune/candidate.h"

#include <stdlib.h>
#include <string.h>

void candidate_add_rate(Arena *arena, Candidate *candidate, double rate) {
    VECTOR_PUSH(arena, &candidate->rates, rate);
    double *place = &candidate->rates.items[candidate->rates.count - 1];
    for (; place > candidate->rates.items && place[-1] > rate; place--) place[0] = place[-1];
    *place = rate;
}

// Interpolates between the two nearest rates.
static double quantile(const Candidate *candidate, double fraction) {
    if (candidate->rates.count == 0) return 0;
    double position = fraction * (candidate->rates.count - 1);
    uint32_t below = (uint32_t)position, above = below + (position > below);
    const double *rates = candidate->rates.items;
    return rates[below] + (position - below) * (rates[above] - rates[below]);
}

double candidate_rate(const Candidate *candidate) { return quantile(candidate, 0.5); }

double candidate_spread(const Candidate *candidate) {
    double median = candidate_rate(candidate);
    return median > 0 ? (quantile(candidate, 0.75) - quantile(candidate, 0.25)) / median : 0;
}

static int compare_best_first(const void *left, const void *right) {
    const Candidate *first = *(Candidate *const *)left, *second = *(Candidate *const *)right;
    double difference = candidate_rate(second) - candidate_rate(first);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(first->line, second->line);
}

static void sort_best_first(CandidateList list) {
    if (list.count > 1) qsort(list.items, list.count, sizeof *list.items, compare_best_first);
}

static bool has_label(CandidateList list, const char *label) {
    FOR_EACH(each, list) {
        if (strcmp((*each)->plan.variant, label) == 0) return true;
    }
    return false;
}

CandidateList candidates_rank(Arena *arena, CandidateList candidates, uint32_t count) {
    CandidateList sound = {0}, ranking = {0}, spares = {0};
    FOR_EACH(each, candidates) {
        if (!(*each)->flaw && (*each)->rates.count > 0) VECTOR_PUSH(arena, &sound, *each);
    }
    sort_best_first(sound);
    FOR_EACH(each, sound) {
        if (ranking.count == count) break;
        CandidateList *list = has_label(ranking, (*each)->plan.variant) ? &spares : &ranking;
        VECTOR_PUSH(arena, list, *each);
    }
    FOR_EACH(spare, spares) {
        if (ranking.count < count) VECTOR_PUSH(arena, &ranking, *spare);
    }
    sort_best_first(ranking);
    return ranking;
}
