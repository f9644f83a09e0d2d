#include "tune/predict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_TO_CONSULT = 4 };

#define NO_BLOCK UINT32_MAX
// Graphs with fewer than this share of their blocks in common have nothing to tell each other.
#define OVERLAP_LEAST 0.6

typedef struct PastBlock {
    const char *kind;
    uint32_t node;
} PastBlock;

// A past run, laid beside the present graph.
typedef struct Match {
    const PastRun *run;
    VECTOR(PastBlock) blocks;
    uint32_t *partners; // For each present block, a past one or NO_BLOCK.
    double likeness;
    bool same_program;
} Match;

typedef struct Guess {
    Plan plan;
    const char *line;
    double score;
} Guess;

typedef struct Oracle {
    Arena *arena;
    const Subject *subject;
    const Outline *standard;
    VECTOR(Guess) guesses;
} Oracle;

const char *shape_of(Arena *arena, OperatorBlocks blocks) {
    Buffer text = {0};
    FOR_EACH(block, blocks) buffer_format(&text, "%s%s@%u", text.length ? " " : "", block->kind, block->node);
    const char *shape = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return shape;
}

static void read_shape(Arena *arena, Match *match) {
    char *rest = NULL;
    for (char *word = strtok_r(arena_string(arena, text_of(match->run->subject.shape)), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        char *mark = strchr(word, '@');
        if (mark) *mark = '\0';
        VECTOR_PUSH(arena, &match->blocks, (PastBlock){word, mark ? (uint32_t)strtoul(mark + 1, NULL, 10) : 0});
    }
}

// Pairs the blocks along the longest sequence of kinds that both graphs have, and gives its length.
static uint32_t pair_blocks(OperatorBlocks present, Match *match) {
    Arena arena = {0};
    size_t row = (size_t)match->blocks.count + 1;
    uint32_t *common = ARENA_ARRAY(&arena, uint32_t, (present.count + 1) * row); // Of what follows each two places.
    for (uint32_t i = present.count; i-- > 0;) {
        match->partners[i] = NO_BLOCK;
        for (uint32_t j = match->blocks.count; j-- > 0;) {
            uint32_t *at = &common[i * row + j];
            *at = strcmp(present.items[i].kind, match->blocks.items[j].kind) == 0 ? at[row + 1] + 1
                  : at[1] > at[row]                                               ? at[1]
                                                                                  : at[row];
        }
    }
    for (uint32_t i = 0, j = 0; i < present.count && j < match->blocks.count;) {
        if (strcmp(present.items[i].kind, match->blocks.items[j].kind) == 0)
            match->partners[i++] = j++;
        else if (common[(i + 1) * row + j] >= common[i * row + j + 1])
            i++;
        else
            j++;
    }
    uint32_t length = common[0];
    arena_free(&arena);
    return length;
}

static double nearness(uint32_t left, uint32_t right) { return fmin(left, right) / fmax(fmax(left, right), 1); }

static Match match_run(const Oracle *oracle, const PastRun *run) {
    const Subject *now = oracle->subject, *then = &run->subject;
    OperatorBlocks present = oracle->standard->blocks;
    Match match = {.run = run,
                   .partners = ARENA_ARRAY(oracle->arena, uint32_t, present.count),
                   .same_program = strcmp(now->program, then->program) == 0};
    read_shape(oracle->arena, &match);
    double overlap = 2.0 * pair_blocks(present, &match) / fmax(present.count + match.blocks.count, 1);
    if (overlap < OVERLAP_LEAST) return match;
    match.likeness = overlap * overlap * (match.same_program ? 8 : 1) *
                     (strcmp(now->schema, then->schema) == 0 ? 2 : 1) *
                     (strcmp(now->machine, then->machine) == 0 ? 2 : nearness(now->processors, then->processors)) *
                     (1 + nearness(now->depth, then->depth));
    return match;
}

// A count of threads or replicas, for a machine with another number of processors.
static uint32_t rescale(const Oracle *oracle, const Match *match, uint32_t count, uint32_t most) {
    double scaled =
        count > 1 ? round(count * (double)oracle->subject->processors / fmax(match->run->subject.processors, 1)) : 1;
    return (uint32_t)fmax(1, fmin(scaled, most));
}

// A block without a partner takes the width of the one before, and so stays fused with it. NULL if the label is not of
// the past run's shape.
static const char *carry_variant(const Oracle *oracle, const Match *match, const char *label) {
    IndexList past = {0};
    for (const char *part = label; part; part = strchr(part + 1, '_'))
        VECTOR_PUSH(oracle->arena, &past, (uint32_t)strtoul(part + (*part == '_'), NULL, 10));
    if (!past.items || past.count != match->blocks.count) return NULL;
    const Outline *standard = oracle->standard;
    uint32_t *widths = ARENA_ARRAY(oracle->arena, uint32_t, standard->blocks.count), width = standard->widths[0];
    for (uint32_t i = 0; i < standard->blocks.count; i++) {
        uint32_t most = standard->widths[i] > oracle->subject->depth ? standard->widths[i] : oracle->subject->depth;
        if (match->partners[i] != NO_BLOCK) width = rescale(oracle, match, past.items[match->partners[i]], most);
        widths[i] = standard->blocks.items[i].obstacle ? 1 : width;
    }
    return variant_label(oracle->arena, standard->blocks, widths);
}

static void carry_choice(const Oracle *oracle, const Match *match, Choice choice, Plan *plan) {
    const char *mark = strrchr(choice.key, '@');
    for (uint32_t i = 0; i < oracle->standard->blocks.count; i++) {
        if (match->partners[i] == NO_BLOCK ||
            match->blocks.items[match->partners[i]].node != strtoul(mark + 1, NULL, 10))
            continue;
        const char *key = arena_format(oracle->arena, "%.*s@%u", (int)(mark - choice.key), choice.key,
                                       oracle->standard->blocks.items[i].node);
        plan_choose(oracle->arena, plan, key, choice.value);
    }
}

static bool carry_over(const Oracle *oracle, const Match *match, const char *line, Plan *plan) {
    Plan past;
    if (!plan_parse(oracle->arena, line, &past, &(Error){0}) || !past.variant) return false;
    *plan = past;
    plan->fast_math = false; // Only the user may allow that.
    plan->threads = past.threads ? rescale(oracle, match, past.threads, oracle->subject->processors) : 0;
    plan->variant = carry_variant(oracle, match, past.variant);
    if (match->same_program) {
        if (!plan->variant) plan->variant = past.variant;
        return true;
    }
    plan->choice_count = 0;
    for (uint32_t i = 0; i < past.choice_count; i++) carry_choice(oracle, match, past.choices[i], plan);
    return true;
}

static void add_guess(Oracle *oracle, Plan plan, double score) {
    const char *line = line_of(oracle->arena, &plan);
    FOR_EACH(guess, oracle->guesses) {
        if (strcmp(guess->line, line) != 0) continue;
        guess->score += score;
        return;
    }
    VECTOR_PUSH(oracle->arena, &oracle->guesses, (Guess){plan, line, score});
}

static bool is_familiar(const Subject *now, const Match *match) {
    const PastRun *run = match->run;
    return match->same_program && strcmp(now->machine, run->subject.machine) == 0 && run->subject.depth >= now->depth &&
           !run->interrupted && (run->finished || run->subject.budget >= now->budget);
}

// True if its winner now goes first, as that of a familiar run.
static bool consult(Oracle *oracle, const Match *match, bool may_lead) {
    bool leads = false;
    FOR_EACH(past, match->run->plans) {
        Plan plan;
        bool won = past == match->run->plans.items;
        // What did not pay even there is not worth a compile here.
        if ((!won && !match->same_program && past->lead <= 0) || !carry_over(oracle, match, past->line, &plan))
            continue;
        bool first = may_lead && won && is_familiar(oracle->subject, match);
        add_guess(oracle, plan, first ? INFINITY : match->likeness * past->lead);
        leads |= first;
    }
    return leads;
}

static int compare_matches(const void *left, const void *right) {
    const Match *first = left, *second = right;
    if (first->likeness != second->likeness) return first->likeness < second->likeness ? 1 : -1;
    return (first->run > second->run) - (first->run < second->run);
}

static int compare_guesses(const void *left, const void *right) {
    const Guess *first = left, *second = right;
    if (first->score != second->score) return first->score < second->score ? 1 : -1;
    return strcmp(first->line, second->line);
}

Prediction predict(Arena *arena, const Subject *subject, const Outline *standard, PastRunList past, uint32_t count) {
    Oracle oracle = {.arena = arena, .subject = subject, .standard = standard};
    Match *matches = ARENA_ARRAY(arena, Match, past.count);
    for (uint32_t i = 0; i < past.count; i++) matches[i] = match_run(&oracle, &past.items[i]);
    qsort(matches, past.count, sizeof *matches, compare_matches);
    Prediction prediction = {0};
    for (uint32_t i = 0; i < past.count && i < RUNS_TO_CONSULT && matches[i].likeness > 0; i++)
        prediction.familiar |= consult(&oracle, &matches[i], !prediction.familiar);
    if (oracle.guesses.count > 1) qsort(oracle.guesses.items, oracle.guesses.count, sizeof(Guess), compare_guesses);
    for (uint32_t i = 0; i < oracle.guesses.count && i < count; i++)
        VECTOR_PUSH(arena, &prediction.plans, oracle.guesses.items[i].plan);
    return prediction;
}
