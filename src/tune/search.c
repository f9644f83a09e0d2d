#include "tune/search.h"

#include "rewrite/variants.h"
#include "runtime/thread.h"
#include "support/clock.h"
#include "tune/bench.h"

#include <string.h>

enum {
    WAVE_MAX = 16,        // Candidates that are loaded at once.
    CANDIDATES_MAX = 256, // Beyond these, the best first trial is the luckiest rather than the fastest.
    BLOCK_BYTES_LEAST = 16 << 10,
    BLOCK_BYTES_MOST = 4 << 20,
};

typedef struct Proposal {
    const char *label;
    size_t block_bytes; // Zero for the default.
} Proposal;

typedef struct Search {
    Tuning *tuning;
    Arena *arena;
    const Program *program;
    OperatorBlocks blocks;
    int64_t deadline, compile_time;
    VECTOR(Proposal) pending; // The last is tried first.
    CandidateList wave;       // Entered, and to be compiled together and then timed.
    uint32_t wave_compiles;
    StringList labels; // Of the timed candidates, up to the ranking's length.
} Search;

static bool lacks_candidates(const Search *search) { return search->labels.count < search->tuning->settings.top; }

static void note_label(Search *search, const Candidate *candidate) {
    if (candidate->rates.count == 0 || !lacks_candidates(search)) return;
    FOR_EACH(label, search->labels) {
        if (strcmp(*label, candidate->plan.variant) == 0) return;
    }
    VECTOR_PUSH(search->arena, &search->labels, candidate->plan.variant);
}

static bool has_time_for(const Search *search, int64_t microseconds) {
    if (bench_is_interrupted(search->tuning)) return false;
    return search->tuning->settings.exhaustive || lacks_candidates(search) ||
           clock_microseconds() + microseconds < search->deadline;
}

static void finish_wave(Search *search) {
    int64_t started = clock_microseconds();
    bench_prepare(search->tuning, search->wave);
    if (search->wave_compiles > 0) search->compile_time = clock_microseconds() - started;
    FOR_EACH(each, search->wave) {
        if (has_time_for(search, 0)) bench_time(search->tuning, *each);
        note_label(search, *each);
    }
    bench_release(search->wave);
    search->wave.count = search->wave_compiles = 0;
}

static bool needs_compiling(const Search *search, const Candidate *candidate) {
    FOR_EACH(other, search->tuning->candidates) {
        if ((*other)->code == candidate->code && (*other)->rates.count > 0) return false;
    }
    FOR_EACH(other, search->wave) {
        if ((*other)->code == candidate->code) return false;
    }
    return true;
}

// Adds it to the wave, unless it is known or there is no time to compile it. True if the wave is then full.
static bool enter(Search *search, Proposal proposal) {
    Plan plan = {.variant = proposal.label, .block_bytes = proposal.block_bytes};
    bool is_new = false;
    Error error;
    Candidate *candidate = bench_enter(search->tuning, plan, &is_new, &error);
    if (!is_new) return false;
    bool compiles = needs_compiling(search, candidate);
    if (compiles && !has_time_for(search, search->compile_time)) return false;
    VECTOR_PUSH(search->arena, &search->wave, candidate);
    search->wave_compiles += compiles;
    return search->wave_compiles >= processor_count() || search->wave.count >= WAVE_MAX;
}

// Proposes `widths` with those from `first` up to `end` changed, as far as the depth and their obstacles allow.
static void propose(Search *search, const uint32_t *widths, uint32_t first, uint32_t end, uint32_t width,
                    size_t block_bytes) {
    uint32_t depth = search->tuning->settings.depth;
    uint32_t *changed = ARENA_ARRAY(search->arena, uint32_t, search->blocks.count);
    bool differs = !widths;
    for (uint32_t i = 0; i < search->blocks.count; i++) {
        uint32_t wanted = !widths || (i >= first && i < end) ? width : widths[i];
        changed[i] = search->blocks.items[i].obstacle || wanted < 1 ? 1 : wanted < depth ? wanted : depth;
        differs = differs || changed[i] != widths[i];
    }
    Proposal proposal = {variant_label(search->arena, search->blocks, changed), block_bytes};
    if (differs) VECTOR_PUSH(search->arena, &search->pending, proposal);
}

static void propose_uniform_widths(Search *search) {
    uint32_t threads = search->tuning->settings.fixed.threads;
    if (threads == 0) threads = processor_count();
    const uint32_t widths[] = {search->tuning->settings.depth, 1, threads / 2, threads + 1, threads * 2, threads};
    for (size_t i = 0; i < COUNT_OF(widths); i++) propose(search, NULL, 0, 0, widths[i], 0);
}

static void propose_block_sizes(Search *search, const Plan *plan) {
    const size_t sizes[] = {plan->block_bytes / 4, plan->block_bytes * 4, plan->block_bytes / 2, plan->block_bytes * 2};
    for (size_t i = 0; i < COUNT_OF(sizes) && !search->tuning->settings.fixed.block_bytes; i++)
        if (sizes[i] >= BLOCK_BYTES_LEAST && sizes[i] <= BLOCK_BYTES_MOST)
            VECTOR_PUSH(search->arena, &search->pending, (Proposal){plan->variant, sizes[i]});
}

// Changing a run of equal widths together keeps it fused, so those moves are tried before the single ones.
static void propose_widths(Search *search, const Plan *plan) {
    uint32_t count = search->blocks.count, widest = 2;
    uint32_t *widths = ARENA_ARRAY(search->arena, uint32_t, count);
    Error error;
    if (!variant_parse(search->program, search->blocks, plan->variant, widths, &error)) return;
    for (uint32_t i = 0; i < count; i++) widest = widths[i] > widest ? widths[i] : widest;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t moves[] = {widths[i] - 1, widths[i] + 1, widths[i] > 1 ? 1 : widest};
        for (size_t j = 0; j < COUNT_OF(moves); j++) propose(search, widths, i, i + 1, moves[j], plan->block_bytes);
    }
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && widths[end] == widths[first]) end++;
        uint32_t width = widths[first];
        const uint32_t moves[] = {width - 1, width + 1, width * 2, width > 1 ? 1 : widest};
        for (size_t j = 0; j < COUNT_OF(moves); j++) propose(search, widths, first, end, moves[j], plan->block_bytes);
    }
}

static void expand(Search *search, Candidate *candidate) {
    candidate->expanded = true;
    propose_widths(search, &candidate->plan);
    propose_block_sizes(search, &candidate->plan);
}

// A new leader's neighbours go ahead of all that is pending; another's wait until nothing is.
static void expand_best(Search *search) {
    Candidate *best = NULL;
    FOR_EACH(each, search->tuning->candidates) {
        bool eligible = (*each)->rates.count > 0 && !(*each)->flaw && (search->pending.count > 0 || !(*each)->expanded);
        if (eligible && (!best || candidate_rate(*each) > candidate_rate(best))) best = *each;
    }
    if (best && !best->expanded) expand(search, best);
}

static void try_pending_wave(Search *search) {
    while (search->pending.count > 0 && has_time_for(search, 0))
        if (enter(search, search->pending.items[--search->pending.count])) break;
    finish_wave(search);
}

static bool has_unexpanded(const Search *search) {
    FOR_EACH(each, search->tuning->candidates) {
        if ((*each)->rates.count > 0 && !(*each)->flaw && !(*each)->expanded) return true;
    }
    return false;
}

static void climb(Search *search) {
    expand(search, search->tuning->by_default);
    propose_uniform_widths(search);
    while (has_time_for(search, 0) && (search->pending.count > 0 || has_unexpanded(search)) &&
           (search->tuning->candidates.count < CANDIDATES_MAX || lacks_candidates(search))) {
        try_pending_wave(search);
        expand_best(search);
    }
}

static bool try_variant(const uint32_t *widths, void *data) {
    Search *search = data;
    if (enter(search, (Proposal){.label = variant_label(search->arena, search->blocks, widths)})) finish_wave(search);
    return !bench_is_interrupted(search->tuning);
}

static void exhaust(Search *search) {
    variants_each(search->blocks, search->tuning->settings.depth, try_variant, search);
    finish_wave(search);
    CandidateList leaders = candidates_rank(search->arena, search->tuning->candidates, search->tuning->settings.top);
    FOR_EACH(leader, leaders) propose_block_sizes(search, &(*leader)->plan);
    while (search->pending.count > 0 && has_time_for(search, 0)) try_pending_wave(search);
}

void search_plans(Tuning *tuning, const Program *program, int64_t deadline, int64_t compile_time) {
    Search search = {.tuning = tuning,
                     .arena = &tuning->arena,
                     .program = program,
                     .blocks = operator_blocks(program, &tuning->settings.fixed),
                     .deadline = deadline,
                     .compile_time = compile_time};
    FOR_EACH(each, tuning->candidates) note_label(&search, *each);
    if (tuning->settings.exhaustive)
        exhaust(&search);
    else
        climb(&search);
}
