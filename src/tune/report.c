// The ranking, for people and for programs.
#include "support/json.h"
#include "tune/tune.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define REPORT_VERSION 1

static bool is_sound(const Candidate *candidate) { return candidate->rates.count > 0 && !candidate->flaw; }

static double gain(const Tuning *tuning, const Candidate *candidate) {
    return candidate_rate(candidate) / candidate_rate(tuning->as_written);
}

static uint32_t count_tried(const Tuning *tuning) {
    uint32_t count = 0;
    FOR_EACH(each, tuning->candidates) count += (*each)->rates.count > 0 || (*each)->flaw;
    return count;
}

// As 12,345,678.
static const char *with_commas(Arena *arena, uint64_t number) {
    if (number < 1000) return arena_format(arena, "%" PRIu64, number);
    return arena_format(arena, "%s,%03" PRIu64, with_commas(arena, number / 1000), number % 1000);
}

typedef struct Table {
    const Tuning *tuning;
    Arena arena;
    int label_width;
    Buffer *out;
} Table;

static void print_row(Table *table, const char *rank, const Candidate *candidate) {
    const Tuning *tuning = table->tuning;
    size_t bytes = candidate->plan.block_bytes;
    const char *block = bytes % 1024 ? arena_format(&table->arena, "%zu B", bytes)
                                     : arena_format(&table->arena, "%zu KiB", bytes / 1024);
    buffer_format(table->out, "%4s  %-*s  %9s  %13s  %5.1f%%  %5.2fx%s%s\n", rank, table->label_width,
                  candidate->plan.variant, block, with_commas(&table->arena, (uint64_t)candidate_rate(candidate)),
                  100 * candidate_spread(candidate), gain(tuning, candidate),
                  candidate == tuning->by_default ? "  default" : "",
                  candidate == tuning->as_written ? "  as written" : "");
}

static void print_baseline(Table *table, const Candidate *baseline) {
    FOR_EACH(each, table->tuning->ranking) {
        if (*each == baseline) return;
    }
    if (is_sound(baseline)) print_row(table, "-", baseline);
}

void tuning_print(const Tuning *tuning, Buffer *out) {
    Table table = {.tuning = tuning, .label_width = (int)strlen("Variant"), .out = out};
    FOR_EACH(each, tuning->candidates) {
        int width = (int)strlen((*each)->plan.variant);
        if (width > table.label_width) table.label_width = width;
    }
    buffer_format(out, "Rank  %-*s  %9s  %13s  Spread    Gain\n", table.label_width, "Variant", "Block", "Rows/s");
    for (uint32_t i = 0; i < tuning->ranking.count; i++)
        print_row(&table, arena_format(&table.arena, "%u", i + 1), tuning->ranking.items[i]);
    if (tuning->by_default != tuning->as_written) print_baseline(&table, tuning->by_default);
    print_baseline(&table, tuning->as_written);
    buffer_format(out, "\n%" PRIu64 " trials of %u plans on %s rows, in %.1f s. %s\n", tuning->trials,
                  count_tried(tuning), with_commas(&table.arena, tuning->sample_rows), tuning->seconds,
                  tuning->repeatable ? "Each ranked plan gave the output of the program as written."
                                     : "Their outputs could not be compared.");
    arena_free(&table.arena);
}

static json_t *describe_candidate(const Tuning *tuning, const Candidate *candidate) {
    return json_pack("{so so sI sf sf sb sI}", "label", json_any_string(candidate->plan.variant), "plan",
                     json_any_string(candidate->line), "rows_per_second", (json_int_t)ceil(candidate_rate(candidate)),
                     "spread", candidate_spread(candidate), "gain", gain(tuning, candidate), "verified",
                     tuning->repeatable && is_sound(candidate), "trials", (json_int_t)candidate->rates.count);
}

void tuning_print_json(const Tuning *tuning, Buffer *out) {
    json_t *ranking = json_array(), *flawed = json_array();
    FOR_EACH(each, tuning->ranking) json_array_append_new(ranking, describe_candidate(tuning, *each));
    FOR_EACH(each, tuning->candidates) {
        if (!(*each)->flaw) continue;
        json_array_append_new(flawed, json_pack("{so so}", "plan", json_any_string((*each)->line), "reason",
                                                json_any_string((*each)->flaw)));
    }
    json_print_and_release(json_pack("{si so so so so sI sI sI sf sb}", "version", REPORT_VERSION, "as_written",
                                     describe_candidate(tuning, tuning->as_written), "default",
                                     describe_candidate(tuning, tuning->by_default), "ranking", ranking, "flawed",
                                     flawed, "plans", (json_int_t)count_tried(tuning), "trials",
                                     (json_int_t)tuning->trials, "sample_rows", (json_int_t)tuning->sample_rows,
                                     "seconds", tuning->seconds, "predicted", false),
                           out);
}
