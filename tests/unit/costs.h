// A bench that runs nothing: a plan's cost comes from a seeded table, with noise, and its clock counts what trials and
// compiles would have taken. The best plan is far from the default in every respect.
#ifndef TESTS_COSTS_H
#define TESTS_COSTS_H

#include "unit.h"

#include "tune/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { TABLE_BLOCKS_MAX = 20, KNOBS = 4, OPTIONS = 3, TABLE_PROCESSORS = 8, USUAL_BLOCK = 1 << 18 };

#define COMPILE_SECONDS 0.6
#define DEFAULT_SECONDS 0.05

typedef struct Table {
    Bench bench;
    Tuning tuning;
    uint32_t blocks, depth;
    uint32_t best_widths[TABLE_BLOCKS_MAX], best_options[KNOBS];
    double weights[TABLE_BLOCKS_MAX], best_doublings;
    double scale;                // Of all differences between plans.
    double noise;                // Of each trial. One in twenty is held up much longer, and the machine's speed drifts.
    uint32_t kills;              // In every hundred trials.
    const char *hangs, *differs; // Plans with these in their lines, unless NULL.
    uint64_t trials_allowed;     // Before an interrupt, unless zero.

    uint64_t seed;
    double seconds, default_cost;
    VECTOR(uint64_t) codes;
} Table;

static inline double random_fraction(uint64_t *seed) { return random_below(seed, 1 << 20) / (double)(1 << 20); }

// The last knob arises only with the second option of the first.
static inline bool table_add_knobs(Arena *arena, const Plan *plan, Outline *outline) {
    static const char *const options[OPTIONS] = {"a", "b", "c"};
    for (uint32_t i = 0; i < KNOBS && (i + 1 < KNOBS || outline->knobs.items[0].chosen == 1); i++) {
        Knob knob = {OPTIMISATION_ALGORITHM_SELECTION, i + 1, arena_format(arena, "way@%u", i + 1), {0}, 0};
        for (uint32_t j = 0; j < OPTIONS; j++) VECTOR_PUSH(arena, &knob.options, options[j]);
        const char *value = plan_choice(plan, knob.key);
        knob.chosen = value ? (uint32_t)(value[0] - 'a') : 0;
        if (knob.chosen >= OPTIONS) return false;
        if (knob.chosen) plan_choose(arena, &outline->plan, knob.key, value);
        VECTOR_PUSH(arena, &outline->knobs, knob);
    }
    return true;
}

static inline bool table_outline(Bench *bench, Plan plan, Outline *outline, Error *error) {
    Table *table = (Table *)bench;
    Arena *arena = &table->tuning.arena;
    uint32_t *widths = ARENA_ARRAY(arena, uint32_t, table->blocks);
    *outline = (Outline){.plan = plan,
                         .widths = widths,
                         .threads = plan.threads ? plan.threads : TABLE_PROCESSORS,
                         .block_bytes = plan.block_bytes ? plan.block_bytes : USUAL_BLOCK};
    outline->plan.choice_count = 0;
    const char *part = plan.variant;
    for (uint32_t i = 0; i < table->blocks; i++) {
        VECTOR_PUSH(arena, &outline->blocks, (OperatorBlock){.node = i, .kind = i == 0 ? "SCSV" : i == 2 ? "AG" : "F"});
        widths[i] = part && *part <= '9' ? (uint32_t)strtoul(part, NULL, 10) : 1;
        if (part) part += strcspn(part, "_") + 1;
        outline->code = outline->code * 2 + (i > 0 && widths[i] != widths[i - 1]);
    }
    if (!table_add_knobs(arena, &plan, outline)) return FAIL(error, "no such option");
    FOR_EACH(knob, outline->knobs) outline->code = outline->code * OPTIONS + knob->chosen;
    outline->plan.variant = variant_label(arena, outline->blocks, widths);
    outline->plan.block_bytes = outline->block_bytes;
    outline->line = line_of(arena, &outline->plan);
    outline->identity = XXH3_64bits(outline->line, strlen(outline->line));
    return true;
}

// The logarithm of its time over that of the best plan.
static inline double table_cost(const Table *table, const Outline *outline) {
    double cost = 0.06 * fabs(log2((double)outline->block_bytes / USUAL_BLOCK) - table->best_doublings);
    for (uint32_t i = 0; i < table->blocks; i++)
        cost += table->weights[i] * fabs(log2((double)outline->widths[i] / table->best_widths[i]));
    for (uint32_t i = 0; i < KNOBS; i++)
        cost += i < outline->knobs.count && outline->knobs.items[i].chosen == table->best_options[i] ? 0
                : i                                                                                  ? 0.2
                                                                                                     : 0.02;
    cost += 0.2 * log2((double)TABLE_PROCESSORS / outline->threads);
    return table->scale * cost + (outline->plan.disabled[OPTIMISATION_FUSION] ? 0.7 : 0);
}

static inline void table_prepare(Bench *bench, CandidateList candidates) {
    Table *table = (Table *)bench;
    uint32_t known = table->codes.count;
    FOR_EACH(each, candidates) {
        bool cached = false;
        FOR_EACH(code, table->codes) cached |= *code == (*each)->outline.code;
        if (!cached) VECTOR_PUSH(&table->tuning.arena, &table->codes, (*each)->outline.code);
    }
    table->seconds += COMPILE_SECONDS * ceil((table->codes.count - known) / (double)TABLE_PROCESSORS);
}

static inline Trial table_measure(Bench *bench, Candidate *candidate, Error *error) {
    Table *table = (Table *)bench;
    const Outline *outline = &candidate->outline;
    double chance = 4 * sin(table->seconds / 2) + (random_below(&table->seed, 20) ? 0 : 8) - 6;
    for (int i = 0; i < 12; i++) chance += random_fraction(&table->seed);
    double seconds = DEFAULT_SECONDS * exp(table_cost(table, outline) - table->default_cost + table->noise * chance);
    table->seconds += seconds;
    error_format(error, "it came to nothing");
    if (random_below(&table->seed, 100) < table->kills) return (Trial){.outcome = OUTCOME_KILLED};
    if (table->hangs && strstr(outline->line, table->hangs)) return (Trial){.outcome = OUTCOME_HUNG};
    return (Trial){.seconds = seconds,
                   .processor_seconds = seconds * outline->threads,
                   .latency = (double)outline->block_bytes / 1e8,
                   .memory = outline->block_bytes * outline->threads,
                   .rows_read = 1000000,
                   .digest = table->differs && strstr(outline->line, table->differs),
                   .whole = true};
}

static inline int64_t table_clock(Bench *bench) { return (int64_t)(((Table *)bench)->seconds * 1e6); }

static inline bool table_is_interrupted(Bench *bench) {
    const Table *table = (Table *)bench;
    return table->trials_allowed && table->tuning.contest.trials >= table->trials_allowed;
}

// Tables of one seed agree on the blocks that both have.
static inline void table_start(Table *table, uint64_t seed, uint32_t blocks, uint32_t depth) {
    *table = (Table){
        .bench = {TABLE_PROCESSORS, table_outline, table_prepare, table_measure, table_clock, table_is_interrupted},
        .blocks = blocks,
        .depth = depth,
        .scale = 1,
        .noise = 0.04,
        .seed = seed * 31 + blocks};
    table->best_doublings = random_below(&seed, 2) ? 3 : -3;
    for (uint32_t i = 0; i < KNOBS; i++) table->best_options[i] = i ? 1 + random_below(&seed, OPTIONS - 1) : 1;
    for (uint32_t i = 0; i < blocks; i++) {
        table->best_widths[i] = i % 3 ? table->best_widths[i - 1] : 2 + random_below(&seed, depth - 1);
        table->weights[i] = (0.3 + 0.6 * random_fraction(&seed)) / blocks;
    }
    table->tuning.settings =
        (TuneSettings){.top = 5,
                       .subject = {.program = arena_format(&table->tuning.arena, "%u blocks", blocks),
                                   .machine = "table",
                                   .schema = "()",
                                   .metric = "throughput",
                                   .fixed = "",
                                   .processors = TABLE_PROCESSORS,
                                   .depth = depth,
                                   .budget = 20000000}};
}

static inline void table_open(Table *table) {
    Tuning *tuning = &table->tuning;
    tuning->contest = (Contest){.arena = &tuning->arena,
                                .bench = &table->bench,
                                .goal = tuning->settings.goal,
                                .compares = true,
                                .has_answer = true};
    assert_true(contest_open(&tuning->contest, &(Error){0}));
    table->default_cost = table_cost(table, &tuning->contest.by_default->outline);
}

// Gives the winner's true cost.
static inline double table_tune(Table *table) {
    table_open(table);
    tuning_search(&table->tuning);
    assert_true(table->tuning.ranking.count > 0);
    return table_cost(table, &table->tuning.ranking.items[0]->outline);
}

#endif
