// The plan file. A choice that the plan leaves open is left out, and one that this version does not know is refused.
#include "plan/plan.h"

#include "support/files.h"
#include "support/json.h"

#include <string.h>

#define PLAN_FORMAT "hirundo-plan"
#define PLAN_VERSION 1

static void put_amount(json_t *document, const char *key, size_t amount) {
    if (amount) json_object_set_new(document, key, json_integer((json_int_t)amount));
}

void plan_put_json(const Plan *plan, json_t *document) {
    if (plan->variant) json_object_set_new(document, "variant", json_any_string(plan->variant));
    put_amount(document, "threads", plan->threads);
    put_amount(document, "batch", plan->batch_rows);
    put_amount(document, "block_bytes", plan->block_bytes);
    if (plan->fast_math) json_object_set_new(document, "fast_math", json_true());
    if (plan->choice_count) json_object_set_new(document, "choices", json_object());
    for (uint32_t i = 0; i < plan->choice_count; i++)
        json_object_set_new(json_object_get(document, "choices"), plan->choices[i].key,
                            json_any_string(plan->choices[i].value));
    json_t *disabled = json_array();
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++)
        if (plan->disabled[each]) json_array_append_new(disabled, json_string(optimisation_name(each)));
    json_object_set_new(document, "disable", disabled);
}

bool plan_save(const Plan *plan, const char *path, Error *error) {
    json_t *document = json_pack("{ss si}", "format", PLAN_FORMAT, "version", PLAN_VERSION);
    plan_put_json(plan, document);
    Buffer text = {0};
    json_print_and_release(document, &text);
    bool saved = file_write(path, buffer_text(&text), error);
    buffer_free(&text);
    return saved;
}

static bool check_version(const json_t *document, Error *error) {
    const char *format = json_string_value(json_object_get(document, "format"));
    if (!format || strcmp(format, PLAN_FORMAT) != 0) return FAIL(error, "it lacks \"format\": \"" PLAN_FORMAT "\"");
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    return version == PLAN_VERSION ||
           FAIL(error, "its version is %lld, and this Hirundo reads version %d", version, PLAN_VERSION);
}

static bool take_amount(const json_t *document, const char *key, size_t limit, size_t *amount, Error *error) {
    const json_t *value = json_object_get(document, key);
    if (!value) return true;
    if (json_integer_value(value) < 1) return FAIL(error, "\"%s\" must be a whole number above zero", key);
    *amount = (size_t)json_integer_value(value) < limit ? (size_t)json_integer_value(value) : limit;
    return true;
}

static bool take_disabled(const json_t *names, Plan *plan, Error *error) {
    if (names && !json_is_array(names)) return FAIL(error, "\"disable\" must be a list of names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) return FAIL(error, "\"disable\" must be a list of names");
        if (!plan_disable(plan, name, error)) return false;
    }
    return true;
}

static bool is_word(const char *text) { return text && *text && !strpbrk(text, " \t\n="); }

static bool take_choices(Arena *arena, json_t *choices, Plan *plan, Error *error) {
    if (choices && !json_is_object(choices)) return FAIL(error, "\"choices\" must be an object");
    for (void *at = json_object_iter(choices); at; at = json_object_iter_next(choices, at)) {
        const char *key = json_object_iter_key(at), *value = json_string_value(json_object_iter_value(at));
        if (!is_word(key) || !strchr(key, '@') || !is_word(value))
            return FAIL(error, "the choice \"%s\" is not of the form \"subject@operator\": \"option\"", key);
        plan_choose(arena, plan, arena_string(arena, text_of(key)), arena_string(arena, text_of(value)));
    }
    return true;
}

static bool take_plan(Arena *arena, json_t *document, Plan *plan, Error *error) {
    json_t *other = NULL, *disabled = NULL, *choices = NULL;
    const char *variant = NULL;
    int fast_math = 0;
    json_error_t fault;
    if (json_unpack_ex(document, &fault, JSON_STRICT, "{so so s?s s?o s?o s?o s?o s?b s?o}", "format", &other,
                       "version", &other, "variant", &variant, "threads", &other, "batch", &other, "block_bytes",
                       &other, "disable", &disabled, "fast_math", &fast_math, "choices", &choices) != 0)
        return FAIL(error, "%s", fault.text);
    *plan = (Plan){.variant = variant ? arena_string(arena, text_of(variant)) : NULL, .fast_math = fast_math};
    size_t threads = 0;
    if (!take_amount(document, "threads", WIDTH_MAX, &threads, error)) return false;
    plan->threads = (uint32_t)threads;
    return take_amount(document, "batch", BATCH_ROWS_MAX, &plan->batch_rows, error) &&
           take_amount(document, "block_bytes", BLOCK_BYTES_MAX, &plan->block_bytes, error) &&
           take_disabled(disabled, plan, error) && take_choices(arena, choices, plan, error);
}

bool plan_load(Arena *arena, const char *path, Plan *plan, Error *error) {
    Text text;
    if (!file_read_within(arena, path, SOURCE_BYTES_MAX, &text, error)) return false;
    json_error_t fault;
    json_t *document = json_loadb(text.bytes, text.length, JSON_REJECT_DUPLICATES, &fault);
    if (!document) return FAIL(error, "%s:%d: this is not a plan: %s", path, fault.line, fault.text);
    bool loaded = check_version(document, error) && take_plan(arena, document, plan, error);
    json_decref(document);
    return loaded || FAIL(error, "cannot use the plan %s: %s", path, error->message);
}
