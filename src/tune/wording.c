// What the table and the page both say of a result.
#include "tune/result.h"

#include <math.h>
#include <string.h>

const char *field_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double field_number(const json_t *object, const char *key) { return json_number_value(json_object_get(object, key)); }

bool field_flag(const json_t *object, const char *key) { return json_is_true(json_object_get(object, key)); }

const char *with_commas(Arena *arena, double number) {
    number = fmax(round(number), 0);
    if (number < 1000) return arena_format(arena, "%.0f", number);
    return arena_format(arena, "%s,%03.0f", with_commas(arena, floor(number / 1000)), fmod(number, 1000));
}

static bool is_same_plan(const json_t *left, const json_t *right) {
    return strcmp(field_text(left, "plan"), field_text(right, "plan")) == 0;
}

const char *result_describe_plan(Arena *arena, const json_t *result, const json_t *plan) {
    bool standard = is_same_plan(plan, json_object_get(result, "default")),
         written = is_same_plan(plan, json_object_get(result, "as_written"));
    const char *choices = field_text(plan, "plan");
    choices += strcspn(choices, " "); // Past the variant.
    const char *words = standard ? written ? " default, as written" : " default" : written ? " as written" : choices;
    words = arena_format(arena, "%s%s%s", words, field_flag(plan, "tie") ? " (a tie)" : "",
                         field_flag(plan, "within_limits") ? "" : " (over the limit)");
    return words + (*words == ' ');
}

json_t *result_rows(const json_t *result) {
    static const char *const baselines[] = {"default", "as_written"};
    json_t *rows = json_array();
    json_array_extend(rows, json_object_get(result, "ranking"));
    for (size_t i = 0; i < COUNT_OF(baselines); i++) {
        json_t *baseline = json_object_get(result, baselines[i]);
        bool wanted = field_number(baseline, "rows_per_second") > 0;
        FOR_EACH_ITEM(row, rows) wanted &= !is_same_plan(row, baseline);
        if (wanted) json_array_append(rows, baseline);
    }
    return rows;
}

const char *result_verdict(Arena *arena, const json_t *result) {
    const json_t *best = json_array_get(json_object_get(result, "ranking"), 0),
                 *standard = json_object_get(result, "default");
    const char *objective = field_text(result, "objective");
    if (!field_flag(best, "within_limits"))
        return arena_format(arena, "No plan met the objective (%s); the first comes nearest.", objective);
    if (is_same_plan(best, standard))
        return arena_format(arena, "For %s, no plan beat the default by more than the noise.", objective);
    if (field_number(standard, "rows_per_second") == 0) return "The default plan could not be timed.";
    return arena_format(arena, "For %s, the best plan does %.2f times as well as the default%s.", objective,
                        field_number(best, "gain_over_default"),
                        field_flag(standard, "within_limits") ? "" : ", which is over the limit");
}

// Then a trial's time is mostly that of starting it.
static bool sample_is_slight(const json_t *result) {
    const double rows_max = 1000, seconds_max = 0.05;
    double rows = field_number(result, "sample_rows");
    return rows < rows_max && rows < seconds_max * field_number(json_object_get(result, "default"), "rows_per_second");
}

const char *result_effort(Arena *arena, const json_t *result) {
    double setbacks = field_number(result, "setbacks");
    return arena_format(
        arena, "%.0f trials%s of %.0f plans on %s rows, in %.1f s%s%s. %s%s", field_number(result, "trials"),
        setbacks > 0 ? arena_format(arena, " (%.0f spoilt)", setbacks) : "", field_number(result, "plans"),
        with_commas(arena, field_number(result, "sample_rows")), field_number(result, "seconds"),
        field_flag(result, "predicted") ? ", starting from the history" : "",
        field_flag(result, "interrupted") ? ", until interrupted" : "",
        field_flag(json_array_get(json_object_get(result, "ranking"), 0), "verified")
            ? "Each ranked plan gave the output of the program as written."
            : "Their outputs could not be compared.",
        sample_is_slight(result) ? "\nSo few rows say little about speed: tune on a longer input." : "");
}

const char *result_describe_cluster(Arena *arena, const json_t *cluster) {
    size_t count = json_array_size(json_object_get(cluster, "plans"));
    const char *words = arena_format(arena, "%zu plan%s at %.2f times the default", count, count == 1 ? "" : "s",
                                     field_number(cluster, "gain_over_default"));
    FOR_EACH_ITEM(trait, json_object_get(cluster, "traits")) {
        if (json_is_string(trait))
            words = arena_format(arena, "%s%s %s", words, trait_index ? ";" : ":", json_string_value(trait));
    }
    return arena_format(arena, "%s.", words);
}
