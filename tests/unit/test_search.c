// The search and the ranking, on seeded tables of costs.
#include "costs.h"

#include "tune/clusters.h"
#include "tune/ranking.h"

enum { SEEDS = 8 };

// With as much time and a compile on every processor, it takes the truly best of the plans that it drew.
static double choose_at_random(Table *table, double seconds) {
    table_open(table);
    Contest *contest = &table->tuning.contest;
    double best = table->default_cost;
    while (table->seconds < seconds) {
        CandidateList drawn = {0};
        while (drawn.count < TABLE_PROCESSORS) {
            uint32_t widths[TABLE_BLOCKS_MAX];
            for (uint32_t i = 0; i < table->blocks; i++) widths[i] = 1 + random_below(&table->seed, table->depth);
            Plan plan = {.variant = variant_label(contest->arena, contest->by_default->outline.blocks, widths),
                         .block_bytes = (size_t)USUAL_BLOCK >> 4 << random_below(&table->seed, 9)};
            for (uint32_t i = 1; i <= KNOBS; i++)
                plan_choose(contest->arena, &plan, arena_format(contest->arena, "way@%u", i),
                            arena_format(contest->arena, "%c", 'a' + random_below(&table->seed, OPTIONS)));
            VECTOR_PUSH(contest->arena, &drawn, contest_enter(contest, plan, &(Error){0}));
        }
        contest_prepare(contest, drawn);
        contest_round(contest, drawn);
        FOR_EACH(each, drawn) best = fmin(best, table_cost(table, &(*each)->outline));
    }
    return best;
}

static void beats_random_choice_within_its_budget(void **state) {
    (void)state;
    double searched = 0, drawn = 0, standard = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Table table;
        table_start(&table, seed, 9, 8);
        searched += table_tune(&table) / SEEDS;
        standard += table.default_cost / SEEDS;
        assert_true(table.seconds < 20);
        assert_int_equal(table.tuning.ranking.count, 5);
        tuning_free(&table.tuning);
        table_start(&table, seed, 9, 8);
        drawn += choose_at_random(&table, 20) / SEEDS;
        tuning_free(&table.tuning);
    }
    print_message("over the best plan: default %.2f, random %.2f, search %.2f\n", exp(standard), exp(drawn),
                  exp(searched));
    assert_true(standard > log(4) && searched < drawn / 2 && searched < standard / 8);
}

static void takes_a_depth_of_64_on_twenty_operators(void **state) {
    (void)state;
    Table table;
    table_start(&table, 1, 20, 64);
    assert_true(table_tune(&table) < table.default_cost / 2);
    assert_true(table.seconds < 20);
    tuning_free(&table.tuning);
}

static void races_every_variant_once_when_exhaustive(void **state) {
    (void)state;
    Table table;
    table_start(&table, 1, 5, 2);
    table.noise = 0;
    table.tuning.settings.exhaustive = true;
    table.tuning.settings.subject.budget = 1;
    assert_true(table_tune(&table) < 0.03);
    uint32_t variants = 0;
    FOR_EACH(each, table.tuning.contest.candidates)
        variants += (*each)->placed && strcmp(strchr((*each)->outline.line, ' '), " block-bytes=262144") == 0;
    assert_int_equal(variants, 32);
    tuning_free(&table.tuning);
}

static void gives_ties_to_the_default(void **state) {
    (void)state;
    uint32_t defaults = 0, told_apart = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Table table;
        table_start(&table, seed, 5, 4);
        table.scale = 0; // All plans are alike, but that as written takes twice as long.
        table.noise = 0.1;
        assert_true(table_tune(&table) == 0);
        defaults += table.tuning.ranking.items[0] == table.tuning.contest.by_default;
        told_apart += !ranking_is_tie(&table.tuning.contest, table.tuning.contest.as_written);
        tuning_free(&table.tuning);
    }
    assert_true(defaults >= SEEDS - 1 && told_apart >= SEEDS - 1);
}

static void finds_as_good_a_plan_when_trials_are_killed(void **state) {
    (void)state;
    double costs[2] = {0};
    for (uint64_t run = 0; run < 2 * SEEDS; run++) {
        Table table;
        table_start(&table, run / 2, 5, 4);
        table.tuning.settings.subject.budget *= 3; // Kills do cost time.
        table.kills = run % 2 * 30;
        costs[run % 2] += table_tune(&table) / SEEDS;
        assert_int_equal(table.tuning.contest.setbacks > 20, run % 2);
        assert_int_equal(table.tuning.ranking.count, 5);
        FOR_EACH(each, table.tuning.contest.candidates) assert_int_equal((*each)->fault, FAULT_NONE);
        tuning_free(&table.tuning);
    }
    print_message("over the best plan: %.2f, and with kills %.2f\n", exp(costs[0]), exp(costs[1]));
    assert_true(costs[1] < costs[0] + 0.05);
}

static void never_ranks_a_plan_that_hangs_or_differs(void **state) {
    (void)state;
    Table table;
    table_start(&table, 1, 5, 4);
    table.hangs = table.best_options[1] == 1 ? "way@2=b" : "way@2=c";
    table.differs = table.best_options[2] == 1 ? "way@3=b" : "way@3=c";
    assert_true(table_tune(&table) < table.default_cost / 2);
    uint32_t faults[3] = {0};
    FOR_EACH(each, table.tuning.contest.candidates) {
        const Candidate *candidate = *each;
        Fault expected = strstr(candidate->outline.line, table.hangs)     ? FAULT_FAILED
                         : strstr(candidate->outline.line, table.differs) ? FAULT_FLAWED
                                                                          : FAULT_NONE;
        faults[candidate->fault]++;
        if (!expected || candidate->trials.count == 0) continue;
        assert_int_equal(candidate->fault, expected);
        assert_int_equal(candidate->trials.count, expected == FAULT_FAILED ? 4 : 1);
        assert_false(candidates_include(table.tuning.ranking, candidate));
    }
    assert_true(faults[FAULT_FAILED] > 0 && faults[FAULT_FLAWED] > 0);
    tuning_free(&table.tuning);
}

static void ranks_what_it_has_whenever_it_is_interrupted(void **state) {
    (void)state;
    for (uint64_t trials = 2; trials < 700; trials += 1 + trials / 2) {
        Table table;
        table_start(&table, trials, 5, 4);
        table.trials_allowed = trials;
        assert_true(table_tune(&table) <= table.default_cost * (trials > 100 ? 0.7 : 1));
        assert_true(table.tuning.contest.trials <= trials);
        tuning_free(&table.tuning);
    }
}

static Outline tune_for(Table *table, Goal goal) {
    table_start(table, 2, 5, 4);
    table->best_doublings = 3;
    table->noise = 0.01;
    table->tuning.settings.goal = goal;
    table_tune(table);
    Outline best = table->tuning.ranking.items[0]->outline;
    tuning_free(&table->tuning);
    return best;
}

static void follows_the_objective(void **state) {
    (void)state;
    Table table;
    Outline best = tune_for(&table, (Goal){0});
    assert_true(best.threads == TABLE_PROCESSORS && best.block_bytes > USUAL_BLOCK);
    assert_int_equal(tune_for(&table, (Goal){.metric = METRIC_ROWS_PER_PROCESSOR_SECOND}).threads, 1);
    assert_in_range(tune_for(&table, (Goal){.latency = 0.0004}).block_bytes, 16 << 10, 32 << 10);
    best = tune_for(&table, (Goal){.memory = 1 << 20});
    assert_in_range(best.block_bytes * best.threads, 1 << 19, 1 << 20);
}

static void compares_only_trials_of_one_round(void **state) {
    (void)state;
    // The machine slows down; the first is twice as fast but for one hold-up, and has a trial that the second lacks.
    static const double seconds[][2] = {{1, 2}, {2, 4}, {40, 8}, {8, 16}, {16, 32}, {99, 0}};
    Arena arena = {0};
    Candidate pair[2] = {0};
    for (uint32_t i = 0; i < 2 * COUNT_OF(seconds); i++) {
        double taken = seconds[i / 2][i % 2];
        VECTOR_PUSH(&arena, &pair[i % 2].trials,
                    (Trial){.outcome = taken > 0 ? OUTCOME_DONE : OUTCOME_KILLED,
                            .round = i / 2 + 1,
                            .seconds = taken,
                            .rows_read = 32});
    }
    Difference lead = candidates_compare(&pair[0], &pair[1], METRIC_THROUGHPUT, 1, 0);
    assert_true(lead.rounds == 5 && fabs(lead.size - log(2)) < 1e-9 && lead.error < 1e-9);
    assert_int_equal(candidates_compare(&pair[0], &pair[1], METRIC_THROUGHPUT, 4, 0).rounds, 2);
    assert_true(candidate_median(&pair[1], METRIC_THROUGHPUT) == 4 && candidate_spread(&pair[1]) == 1.5);
    arena_free(&arena);
}

static void clusters_plans_and_tells_them_apart(void **state) {
    (void)state;
    Table table;
    table_start(&table, 1, 5, 4);
    double values[] = {9.2, 9, 8.7, 5, 4.9, 4.8, 4.7, -1};
    IndexList ends = k_means(&table.tuning.arena, (NumberList){values, 8, 8}, 5, 1);
    assert_int_equal(ends.count, 3);
    assert_memory_equal(ends.items, ((uint32_t[]){3, 7, 8}), 3 * sizeof(uint32_t));
    assert_int_equal(k_means(&table.tuning.arena, (NumberList){values, 8, 8}, 5, 20).count, 1);

    memset(table.weights, 0, sizeof table.weights);
    table.weights[2] = 2;
    table.best_widths[2] = 4;
    table_tune(&table);
    FamilyList clusters = clusters_find(&table.tuning.contest, (const char *[]){"In", "Keep", "Sum", "Map", "Out"});
    assert_true(clusters.count > 1);
    bool told = false;
    FOR_EACH(trait, clusters.items[clusters.count - 1].traits) told |= strcmp(*trait, "Sum has one replica") == 0;
    assert_true(told);
    tuning_free(&table.tuning);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beats_random_choice_within_its_budget),
        cmocka_unit_test(takes_a_depth_of_64_on_twenty_operators),
        cmocka_unit_test(races_every_variant_once_when_exhaustive),
        cmocka_unit_test(gives_ties_to_the_default),
        cmocka_unit_test(finds_as_good_a_plan_when_trials_are_killed),
        cmocka_unit_test(never_ranks_a_plan_that_hangs_or_differs),
        cmocka_unit_test(ranks_what_it_has_whenever_it_is_interrupted),
        cmocka_unit_test(follows_the_objective),
        cmocka_unit_test(compares_only_trials_of_one_round),
        cmocka_unit_test(clusters_plans_and_tells_them_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
