// A plan's limits, and its form as one line of text.
#include "plan/plan.h"

#include "support/diagnostics.h"

#include <stdlib.h>
#include <string.h>

static const char *const optimisation_names[OPTIMISATION_COUNT] = {
    [OPTIMISATION_REORDERING] = "reordering", [OPTIMISATION_REDUNDANCY] = "redundancy",
    [OPTIMISATION_SEPARATION] = "separation", [OPTIMISATION_FUSION] = "fusion",
    [OPTIMISATION_FISSION] = "fission",       [OPTIMISATION_LOAD_BALANCING] = "load-balancing",
    [OPTIMISATION_PLACEMENT] = "placement",   [OPTIMISATION_STATE_SHARING] = "state-sharing",
    [OPTIMISATION_BATCHING] = "batching",     [OPTIMISATION_ALGORITHM_SELECTION] = "algorithm-selection",
};

const char *optimisation_name(Optimisation optimisation) {
    return optimisation == OPTIMISATION_LOAD_SHEDDING ? "load-shedding" : optimisation_names[optimisation];
}

Plan plan_as_written(void) {
    Plan plan = {0};
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) plan.disabled[each] = each != OPTIMISATION_BATCHING;
    return plan;
}

static void keep_within_limits(Plan *plan) {
    if (plan->threads > WIDTH_MAX) plan->threads = WIDTH_MAX;
    if (plan->batch_rows > BATCH_ROWS_MAX) plan->batch_rows = BATCH_ROWS_MAX;
    if (plan->block_bytes > BLOCK_BYTES_MAX) plan->block_bytes = BLOCK_BYTES_MAX;
}

const char *plan_choice(const Plan *plan, const char *key) {
    for (uint32_t i = 0; i < plan->choice_count; i++)
        if (strcmp(plan->choices[i].key, key) == 0) return plan->choices[i].value;
    return NULL;
}

void plan_choose(Arena *arena, Plan *plan, const char *key, const char *value) {
    Choice *choices = ARENA_ARRAY(arena, Choice, plan->choice_count + 1);
    uint32_t old = 0, count = 0;
    while (old < plan->choice_count && strcmp(plan->choices[old].key, key) < 0) choices[count++] = plan->choices[old++];
    choices[count++] = (Choice){key, value};
    old += old < plan->choice_count && strcmp(plan->choices[old].key, key) == 0;
    while (old < plan->choice_count) choices[count++] = plan->choices[old++];
    plan->choices = choices;
    plan->choice_count = count;
}

void plan_override(Arena *arena, Plan *plan, const Plan *overrides) {
    for (uint32_t i = 0; i < overrides->choice_count; i++)
        plan_choose(arena, plan, overrides->choices[i].key, overrides->choices[i].value);
    if (overrides->profile) plan->profile = overrides->profile;
    if (overrides->hosts) plan->hosts = overrides->hosts;
    if (overrides->variant) plan->variant = overrides->variant;
    if (overrides->threads) plan->threads = overrides->threads;
    if (overrides->batch_rows) plan->batch_rows = overrides->batch_rows;
    if (overrides->block_bytes) plan->block_bytes = overrides->block_bytes;
    plan->fast_math |= overrides->fast_math;
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) plan->disabled[each] |= overrides->disabled[each];
    keep_within_limits(plan);
}

static bool refuse_optimisation(Text name, Error *error) {
    Arena arena = {0};
    Suggestion suggestion = {.wanted = arena_string(&arena, name)};
    const char *known = "";
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        suggestion_offer(&suggestion, optimisation_names[each]);
        known = arena_format(&arena, "%s%s%s", known, each ? ", " : "", optimisation_names[each]);
    }
    if (suggestion.best)
        error_format(error, "there is no optimisation \"%s\"; did you mean \"%s\"?", suggestion.wanted,
                     suggestion.best);
    else
        error_format(error, "there is no optimisation \"%s\"; they are %s", suggestion.wanted, known);
    arena_free(&arena);
    return false;
}

bool plan_disable(Plan *plan, const char *names, Error *error) {
    for (;; names++) {
        Text name = {names, strcspn(names, ",")};
        Optimisation found = 0;
        while (found < OPTIMISATION_COUNT && !text_is(name, optimisation_names[found])) found++;
        if (found == OPTIMISATION_COUNT) return refuse_optimisation(name, error);
        plan->disabled[found] = true;
        names += name.length;
        if (!*names) return true;
    }
}

void plan_print(const Plan *plan, Buffer *out) {
    size_t start = out->length;
    if (plan->variant) buffer_format(out, "variant=%s ", plan->variant);
    if (plan->threads) buffer_format(out, "threads=%u ", plan->threads);
    if (plan->batch_rows) buffer_format(out, "batch=%zu ", plan->batch_rows);
    if (plan->block_bytes) buffer_format(out, "block-bytes=%zu ", plan->block_bytes);
    if (plan->fast_math) buffer_format(out, "fast-math=true ");
    for (uint32_t i = 0; i < plan->choice_count; i++)
        buffer_format(out, "%s=%s ", plan->choices[i].key, plan->choices[i].value);
    const char *before = "disable=";
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        if (!plan->disabled[each]) continue;
        buffer_format(out, "%s%s", before, optimisation_names[each]);
        before = ",";
    }
    if (out->length > start && out->bytes[out->length - 1] == ' ') out->length--;
}

static bool parse_amount(const char *key, const char *value, size_t *amount, Error *error) {
    // Too large a number saturates, and is then limited like any other.
    *amount = value[strspn(value, "0123456789")] ? 0 : strtoull(value, NULL, 10);
    return *amount > 0 || FAIL(error, "%s must be a whole number above zero, not \"%s\"", key, value);
}

// choice := "variant=" label | "threads=" n | "batch=" n | "block-bytes=" n | "fast-math=" ("true" | "false")
//         | "disable=" name { "," name } | subject "@" operator "=" option
static bool parse_choice(Arena *arena, char *key, Plan *plan, Error *error) {
    char *value = strchr(key, '=');
    if (!value || !value[1]) return FAIL(error, "\"%s\" is not of the form choice=value", key);
    *value++ = '\0';
    if (strchr(key, '@')) {
        plan_choose(arena, plan, key, value);
        return true;
    }
    if (strcmp(key, "variant") == 0) {
        plan->variant = value;
        return true;
    }
    if (strcmp(key, "threads") == 0) {
        size_t threads = 0;
        if (!parse_amount(key, value, &threads, error)) return false;
        plan->threads = threads < WIDTH_MAX ? (uint32_t)threads : WIDTH_MAX;
        return true;
    }
    if (strcmp(key, "batch") == 0) return parse_amount(key, value, &plan->batch_rows, error);
    if (strcmp(key, "block-bytes") == 0) return parse_amount(key, value, &plan->block_bytes, error);
    if (strcmp(key, "disable") == 0) return plan_disable(plan, value, error);
    if (strcmp(key, "fast-math") == 0) {
        plan->fast_math = strcmp(value, "true") == 0;
        return plan->fast_math || strcmp(value, "false") == 0 ||
               FAIL(error, "fast-math must be true or false, not \"%s\"", value);
    }
    return FAIL(error,
                "a plan has no choice \"%s\"; they are variant, threads, batch, block-bytes, fast-math and disable",
                key);
}

bool plan_parse(Arena *arena, const char *line, Plan *plan, Error *error) {
    *plan = (Plan){0};
    char *rest = NULL;
    for (char *word = strtok_r(arena_string(arena, text_of(line)), " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest))
        if (!parse_choice(arena, word, plan, error)) return false;
    keep_within_limits(plan);
    return true;
}
