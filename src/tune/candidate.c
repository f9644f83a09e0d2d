#include "tune/candidate.h"

#include <math.h>
#include <stdlib.h>

// In a normal distribution, the distance between the quartiles is this many standard deviations.
#define QUARTILE_DEVIATIONS 1.349
// The usual noise counts as much as this many rounds of one's own.
#define NOISE_ROUNDS 6.0

static int compare_numbers(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

double numbers_quantile(NumberList numbers, double fraction) {
    if (numbers.count == 0) return 0;
    qsort(numbers.items, numbers.count, sizeof *numbers.items, compare_numbers);
    double position = fraction * (numbers.count - 1);
    uint32_t below = (uint32_t)position, above = below + (position > below);
    return numbers.items[below] + (position - below) * (numbers.items[above] - numbers.items[below]);
}

static double quartile_distance(NumberList numbers) {
    return numbers_quantile(numbers, 0.75) - numbers_quantile(numbers, 0.25);
}

bool candidates_include(CandidateList list, const Candidate *candidate) {
    FOR_EACH(each, list) {
        if (*each == candidate) return true;
    }
    return false;
}

bool trial_counts(const Trial *trial) { return trial->round > 0 && trial->outcome <= OUTCOME_CUT_SHORT; }

double trial_figure(const Trial *trial, Metric metric) {
    double rows = trial->rows_read ? (double)trial->rows_read : 1;
    switch (metric) {
    case METRIC_THROUGHPUT: return rows / trial->seconds;
    case METRIC_ROWS_PER_PROCESSOR_SECOND: return rows / trial->processor_seconds;
    case METRIC_LATENCY: return trial->latency;
    case METRIC_MEMORY: return (double)trial->memory;
    }
    return 0;
}

NumberList candidate_figures(Arena *arena, const Candidate *candidate, Metric metric) {
    NumberList figures = {0};
    FOR_EACH(trial, candidate->trials) {
        if (trial_counts(trial)) VECTOR_PUSH(arena, &figures, trial_figure(trial, metric));
    }
    return figures;
}

double candidate_median(const Candidate *candidate, Metric metric) {
    Arena arena = {0};
    double median = numbers_quantile(candidate_figures(&arena, candidate, metric), 0.5);
    arena_free(&arena);
    return median;
}

double candidate_spread(const Candidate *candidate) {
    Arena arena = {0};
    NumberList rates = candidate_figures(&arena, candidate, METRIC_THROUGHPUT);
    double spread = rates.count ? quartile_distance(rates) / numbers_quantile(rates, 0.5) : 0;
    arena_free(&arena);
    return spread;
}

bool candidate_is_sound(const Candidate *candidate) {
    bool whole = false;
    FOR_EACH(trial, candidate->trials) whole |= trial->round > 0 && trial->outcome == OUTCOME_DONE;
    return whole && candidate->placed && !candidate->fault;
}

// Without the highest and lowest quarter, where the trials lie that something else held up. They are sorted.
static double trimmed_mean(NumberList numbers) {
    uint32_t trimmed = (numbers.count + 1) / 4;
    double sum = 0;
    for (uint32_t i = trimmed; i < numbers.count - trimmed; i++) sum += numbers.items[i];
    return sum / (numbers.count - 2 * trimmed);
}

Difference candidates_compare(const Candidate *left, const Candidate *right, Metric metric, uint32_t since,
                              double noise) {
    Arena arena = {0};
    NumberList leads = {0};
    FOR_EACH(one, left->trials) {
        if (one->round < since || !trial_counts(one)) continue;
        FOR_EACH(other, right->trials) {
            if (other->round == one->round && trial_counts(other))
                VECTOR_PUSH(&arena, &leads, log(trial_figure(one, metric) / trial_figure(other, metric)));
        }
    }
    Difference difference = {.rounds = leads.count};
    if (leads.count > 0) {
        double own = quartile_distance(leads) / QUARTILE_DEVIATIONS, weight = leads.count - 1;
        double variance = (weight * own * own + NOISE_ROUNDS * noise * noise) / (weight + NOISE_ROUNDS);
        difference.size = trimmed_mean(leads);
        difference.error = sqrt(variance / leads.count);
    }
    arena_free(&arena);
    return difference;
}

Difference candidate_standing(const Candidate *candidate) {
    Difference standing = {.rounds = candidate->lead.rounds};
    for (; candidate; candidate = candidate->rival) {
        standing.size += candidate->lead.size;
        standing.error = hypot(standing.error, candidate->lead.error);
    }
    return standing;
}

double candidate_speed_standing(const Candidate *candidate) {
    double standing = 0;
    for (; candidate; candidate = candidate->rival) standing += candidate->speed_lead;
    return standing;
}
