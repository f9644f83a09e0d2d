#include "tune/clusters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GAP_LEAST 0.1
#define GAP_IN_NOISES 1.5
// A trait tells of a cluster if this share of its plans have it, and the share among the others is less by so much.
#define SHARE_LEAST 0.7
#define CONTRAST_LEAST 0.3

enum { CLUSTERS_MAX = 5, TRAITS_MAX = 3 };

static double mean_of(const double *sums, uint32_t first, uint32_t end) {
    return (sums[end] - sums[first]) / (end - first);
}

// On a line the best clusters are runs, so they can be found exactly: the best cut of a prefix into k runs ends in the
// best cut of a shorter one into k - 1. The least sum of squares goes with the greatest of size times mean squared.
static IndexList cut_into(Arena *arena, const double *sums, uint32_t count, uint32_t runs) {
    size_t row = (size_t)count + 1;
    double *worth = ARENA_ARRAY(arena, double, runs *row);
    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, runs * row);
    for (uint32_t run = 0; run < runs; run++) {
        for (uint32_t end = run + 1; end <= count; end++) {
            for (uint32_t first = run; first < (run ? end : 1); first++) {
                double total =
                    (run ? worth[(run - 1) * row + first] : 0) + (end - first) * pow(mean_of(sums, first, end), 2);
                if (total < worth[run * row + end]) continue;
                worth[run * row + end] = total;
                starts[run * row + end] = first;
            }
        }
    }
    IndexList ends = {ARENA_ARRAY(arena, uint32_t, runs), runs, runs};
    for (uint32_t run = runs, end = count; run-- > 0; end = starts[run * row + end]) ends.items[run] = end;
    return ends;
}

static bool lie_apart(const double *sums, IndexList ends, double gap) {
    for (uint32_t i = 1; i < ends.count; i++) {
        double before = mean_of(sums, i > 1 ? ends.items[i - 2] : 0, ends.items[i - 1]);
        if (fabs(mean_of(sums, ends.items[i - 1], ends.items[i]) - before) < gap) return false;
    }
    return true;
}

IndexList k_means(Arena *arena, NumberList values, uint32_t most, double gap) {
    double *sums = ARENA_ARRAY(arena, double, values.count + 1);
    for (uint32_t i = 0; i < values.count; i++) sums[i + 1] = sums[i] + values.items[i];
    for (uint32_t runs = most < values.count ? most : values.count; runs > 0; runs--) {
        IndexList ends = cut_into(arena, sums, values.count, runs);
        if (lie_apart(sums, ends, gap)) return ends;
    }
    return (IndexList){0};
}

typedef struct Trait {
    const char *words;
    uint32_t counts[CLUSTERS_MAX], total;
} Trait;

typedef struct Census {
    Arena *arena;
    const char *const *names;
    size_t usual_block;
    VECTOR(Trait) traits;
    uint32_t cluster; // The one being counted.
} Census;

PRINTF_LIKE(2) static void note(Census *census, const char *format, ...) {
    Buffer words = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&words, format, arguments);
    va_end(arguments);
    uint32_t found = 0;
    while (found < census->traits.count && !text_is(buffer_text(&words), census->traits.items[found].words)) found++;
    if (found == census->traits.count)
        VECTOR_PUSH(census->arena, &census->traits, (Trait){.words = arena_string(census->arena, buffer_text(&words))});
    census->traits.items[found].counts[census->cluster]++;
    census->traits.items[found].total++;
    buffer_free(&words);
}

// The broadest come first, and so win a draw.
static void note_traits(Census *census, const Outline *outline) {
    note(census, "fusion is %s", outline->plan.disabled[OPTIMISATION_FUSION] ? "off" : "on");
    note(census, "the pool has %u thread%s", outline->threads, outline->threads == 1 ? "" : "s");
    note(census, "blocks are %s",
         outline->block_bytes < census->usual_block   ? "smaller than the default's"
         : outline->block_bytes > census->usual_block ? "larger than the default's"
                                                      : "of the default size");
    uint32_t changes = 0;
    for (uint32_t i = 1; i < outline->blocks.count; i++) changes += outline->widths[i] != outline->widths[i - 1];
    note(census, "%s",
         changes == 0   ? "all operators have one width"
         : changes == 1 ? "the width changes once along the graph"
                        : "the width changes more than once along the graph");
    FOR_EACH(knob, outline->knobs) note(census, "%s has %s=%s", census->names[knob->node], knob->key, knob_value(knob));
    for (uint32_t i = 0; i < outline->blocks.count; i++)
        note(census, "%s %s", census->names[outline->blocks.items[i].node],
             outline->widths[i] > 1 ? "is replicated" : "has one replica");
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++)
        if (each != OPTIMISATION_FUSION && outline->plan.disabled[each] && !outline->plan.disabled[OPTIMISATION_FUSION])
            note(census, "%s is off", optimisation_name(each));
}

static void tell_traits(Census *census, Family *cluster, uint32_t index, uint32_t plans) {
    uint32_t size = cluster->members.count;
    while (cluster->traits.count < TRAITS_MAX && size < plans) {
        Trait *best = NULL;
        double best_contrast = CONTRAST_LEAST;
        FOR_EACH(trait, census->traits) {
            double share = (double)trait->counts[index] / size;
            double contrast = share - (double)(trait->total - trait->counts[index]) / (plans - size);
            if (share < SHARE_LEAST || contrast <= best_contrast) continue;
            best = trait;
            best_contrast = contrast;
        }
        if (!best) return;
        uint32_t count = best->counts[index];
        VECTOR_PUSH(census->arena, &cluster->traits,
                    count < size ? arena_format(census->arena, "%s (in %u of them)", best->words, count) : best->words);
        best->counts[index] = 0; // Told.
    }
}

static int compare_best_first(const void *left, const void *right) {
    double first = candidate_standing(*(Candidate *const *)left).size,
           second = candidate_standing(*(Candidate *const *)right).size;
    return (first < second) - (first > second);
}

FamilyList clusters_find(const Contest *contest, const char *const *names) {
    Arena *arena = contest->arena;
    CandidateList plans = {0};
    FOR_EACH(each, contest->candidates) {
        if ((*each)->placed && !(*each)->fault) VECTOR_PUSH(arena, &plans, *each);
    }
    if (plans.count > 1) qsort(plans.items, plans.count, sizeof *plans.items, compare_best_first);
    NumberList leads = {0};
    FOR_EACH(each, plans) VECTOR_PUSH(arena, &leads, contest_lead(contest, *each));
    IndexList ends = k_means(arena, leads, CLUSTERS_MAX, fmax(GAP_LEAST, GAP_IN_NOISES * contest_noise(contest)));

    Census census = {.arena = arena, .names = names, .usual_block = contest->by_default->outline.block_bytes};
    FamilyList clusters = {ARENA_ARRAY(arena, Family, ends.count), ends.count, ends.count};
    for (uint32_t i = 0; i < plans.count; i++) {
        census.cluster += i == ends.items[census.cluster];
        Family *cluster = &clusters.items[census.cluster];
        VECTOR_PUSH(arena, &cluster->members, plans.items[i]);
        cluster->lead += (leads.items[i] - cluster->lead) / cluster->members.count;
        note_traits(&census, &plans.items[i]->outline);
    }
    for (uint32_t i = 0; i < clusters.count; i++) tell_traits(&census, &clusters.items[i], i, plans.count);
    return clusters;
}
