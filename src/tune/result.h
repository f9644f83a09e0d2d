// The result of a tuning run is one JSON document, which docs/tuning.md describes. The history keeps it, and the table
// and the page are printed from it, so those take whatever they find in it with caution.
#ifndef TUNE_RESULT_H
#define TUNE_RESULT_H

#include "support/json.h"
#include "tune/tune.h"

// Of a tuning that has a ranking. The caller releases it.
json_t *result_of(Tuning *tuning, const Job *job);

void result_print_table(const json_t *result, Buffer *out);
// Of the list that the history gives.
void results_print_list(const json_t *runs, Buffer *out);
// One HTML page that needs nothing else.
void result_print_page(const json_t *result, Buffer *out);

// What those have in common. A field that is missing, or of another type, is empty, zero or false.
const char *field_text(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
bool field_flag(const json_t *object, const char *key);
#define FOR_EACH_ITEM(item, array)                                                                                     \
    for (const json_t *item##_list = (array), *(item); item##_list; item##_list = NULL)                                \
        for (size_t item##_index = 0; ((item) = json_array_get(item##_list, item##_index)); item##_index++)

// As 12,345,678.
const char *with_commas(Arena *arena, double number);
// What sets a plan apart, beyond its variant: "default", or "block-bytes=65536".
const char *result_describe_plan(Arena *arena, const json_t *result, const json_t *plan);
// The ranking, and then the default plan and the program as written if it lacks them. The caller releases the list.
json_t *result_rows(const json_t *result);
// Sentences.
const char *result_verdict(Arena *arena, const json_t *result);
const char *result_effort(Arena *arena, const json_t *result);
const char *result_describe_cluster(Arena *arena, const json_t *cluster);

#endif
