#include "tune/history.h"

#include "il/river.h"
#include "il/types.h"
#include "tune/database.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { RUNS_TO_WEIGH = 200, PLANS_OF_A_RUN = 12 };

static void strip_endpoints(Endpoint *endpoints, uint32_t count) {
    for (Endpoint *endpoint = endpoints; endpoint < endpoints + count; endpoint++) {
        const EndpointSettings *full = &endpoint->settings;
        endpoint->settings = (EndpointSettings){
            .name = full->name, .path = "-", .row = full->row, .format = full->format, .first = full->first};
        endpoint->external = NULL;
    }
}

static const char *fingerprint(Arena *arena, const Program *program) {
    Program bare = *program;
    bare.arena = arena;
    if (bare.inputs.count)
        bare.inputs.items = arena_copy(arena, bare.inputs.items, bare.inputs.count * sizeof(Endpoint));
    if (bare.outputs.count)
        bare.outputs.items = arena_copy(arena, bare.outputs.items, bare.outputs.count * sizeof(Endpoint));
    strip_endpoints(bare.inputs.items, bare.inputs.count);
    strip_endpoints(bare.outputs.items, bare.outputs.count);
    Buffer text = {0};
    river_print(&bare, &text);
    XXH128_hash_t hash = XXH3_128bits(text.bytes, text.length);
    buffer_free(&text);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

// Inferred columns have their names from the data, so only types are told, and of a nested column only that it is.
static const char *schema_of(Arena *arena, const Program *program) {
    Buffer text = {0};
    FOR_EACH(input, program->inputs) {
        buffer_append_byte(&text, '(');
        for (uint32_t i = 0; i < type_part_count(input->settings.row); i++) {
            const char *type = type_spelling(arena, type_part(input->settings.row, i));
            buffer_format(&text, "%s%s", i ? ", " : "", strchr(type, '{') ? "record" : type);
        }
        buffer_append_byte(&text, ')');
    }
    const char *schema = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return schema;
}

Subject subject_of(Arena *arena, const Program *program, const Plan *fixed) {
    Platform platform = platform_describe(arena);
    return (Subject){.program = fingerprint(arena, program),
                     .machine = fixed->hosts && fixed->hosts->profile ? fixed->hosts->profile
                                : fixed->hosts                        ? "hosts"
                                                                      : platform.fingerprint,
                     .schema = schema_of(arena, program),
                     .fixed = line_of(arena, fixed),
                     .processors =
                         fixed->hosts ? fixed->hosts->processors * fixed->hosts->rank_count : platform.processors};
}

static const char *state_of(const Candidate *candidate) {
    if (candidate->fault) return candidate->fault == FAULT_FLAWED ? "flawed" : "failed";
    return candidate_is_sound(candidate) ? "sound" : "unfinished";
}

static void add_plan(Database *database, int64_t run, const Tuning *tuning, const Candidate *candidate) {
    int64_t rank = 0;
    for (uint32_t i = 0; i < tuning->ranking.count; i++)
        if (tuning->ranking.items[i] == candidate) rank = i + 1;
    int64_t plan = database_finish(
        database, database_query(database, "INSERT INTO plans VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id", "ittirr",
                                 run, candidate->outline.line, state_of(candidate), rank,
                                 contest_lead(&tuning->contest, candidate), candidate_standing(candidate).error));
    FOR_EACH(trial, candidate->trials) {
        database_finish(database, database_query(database, "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                                                 "iitirrri", plan, (int64_t)trial->round, outcome_name(trial->outcome),
                                                 (int64_t)trial->rows_read, trial->seconds, trial->processor_seconds,
                                                 trial->latency, (int64_t)trial->memory));
    }
}

// A failure's message may quote a row.
static char *without_reasons(const json_t *result) {
    static const char *const lists[] = {"flawed", "failed"};
    json_t *copy = json_deep_copy(result);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *list = json_object_get(copy, lists[i]);
        for (size_t j = 0; j < json_array_size(list); j++) json_object_del(json_array_get(list, j), "reason");
    }
    char *text = json_dumps(copy, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(copy);
    return text;
}

bool history_add(const char *path, Tuning *tuning, json_t *result, Error *error) {
    static const char *const endings[] = {
        [SEARCH_STOPPED] = "stopped", [SEARCH_FINISHED] = "finished", [SEARCH_CONFIRMED] = "confirmed"};
    const Subject *subject = &tuning->settings.subject;
    Platform platform = platform_describe(&tuning->arena);
    char *document = without_reasons(result);
    Database database = database_begin(path, PURPOSE_ADD, error);
    database_finish(&database, database_query(&database, "INSERT OR IGNORE INTO machines VALUES (?, ?, ?, ?)", "ttii",
                                              subject->machine, platform.model, (int64_t)subject->processors,
                                              (int64_t)platform.gibibytes));
    int64_t run = database_finish(
        &database,
        database_query(
            &database,
            "INSERT INTO runs VALUES (NULL, datetime('now'), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
            "ttttttttiitt", HIRUNDO_VERSION, json_string_value(json_object_get(result, "program")), subject->program,
            subject->machine, subject->shape, subject->schema, subject->metric, subject->fixed, (int64_t)subject->depth,
            subject->budget, tuning->interrupted ? "interrupted" : endings[tuning->search_end], document));
    FOR_EACH(each, tuning->contest.candidates) {
        if ((*each)->trials.count > 0 || (*each)->fault) add_plan(&database, run, tuning, *each);
    }
    bool added = database_end(&database);
    if (added && run) json_object_set_new(result, "run", json_integer(run));
    free(document);
    return added;
}

static PastRun read_run(Database *database, Arena *arena, sqlite3_stmt *row) {
    const char *ending = column_string(arena, row, 8);
    PastRun run = {.number = sqlite3_column_int64(row, 0),
                   .subject = {.program = column_string(arena, row, 1),
                               .machine = column_string(arena, row, 2),
                               .shape = column_string(arena, row, 3),
                               .schema = column_string(arena, row, 4),
                               .processors = (uint32_t)sqlite3_column_int(row, 5),
                               .depth = (uint32_t)sqlite3_column_int(row, 6),
                               .budget = sqlite3_column_int64(row, 7)},
                   .finished = strcmp(ending, "finished") == 0,
                   .interrupted = strcmp(ending, "interrupted") == 0};
    sqlite3_stmt *plans = database_query(
        database,
        "SELECT line, lead - error FROM plans WHERE run = ? AND state = 'sound' ORDER BY rank <> 1, lead - error DESC LIMIT ?",
        "ii", run.number, (int64_t)PLANS_OF_A_RUN);
    while (database_next(database, plans))
        VECTOR_PUSH(arena, &run.plans, (PastPlan){column_string(arena, plans, 0), sqlite3_column_double(plans, 1)});
    return run;
}

bool history_consult(const char *path, Arena *arena, const Subject *subject, PastRunList *runs, Error *error) {
    Database database = database_begin(path, PURPOSE_READ, error);
    sqlite3_stmt *rows = database_query(
        &database,
        "SELECT number, program, machine, shape, schema, processors, depth, budget, ending FROM runs JOIN machines ON machine = fingerprint"
        " WHERE metric = ? AND fixed = ? ORDER BY program = ? DESC, number DESC LIMIT ?",
        "ttti", subject->metric, subject->fixed, subject->program, (int64_t)RUNS_TO_WEIGH);
    while (database_next(&database, rows)) VECTOR_PUSH(arena, runs, read_run(&database, arena, rows));
    return database_end(&database);
}

bool history_recall(const char *path, Arena *arena, const Subject *subject, Memory *memory) {
    Error ignored;
    Database database = database_begin(path, PURPOSE_GLANCE, &ignored);
    sqlite3_stmt *rows = database_query(
        &database,
        "SELECT number, line, metric FROM runs JOIN plans ON run = number WHERE program = ? AND machine = ? AND fixed = ? AND hirundo = ?"
        " AND ending <> 'interrupted' AND rank = 1 ORDER BY number DESC LIMIT 1",
        "tttt", subject->program, subject->machine, subject->fixed, HIRUNDO_VERSION);
    *memory = (Memory){0};
    while (database_next(&database, rows))
        *memory = (Memory){sqlite3_column_int64(rows, 0), column_string(arena, rows, 1), column_string(arena, rows, 2)};
    return database_end(&database) && memory->line;
}

static json_t *kept_unless_failed(Database *database, json_t *document) {
    if (database_end(database)) return document;
    json_decref(document);
    return NULL;
}

static json_t *column_json(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return json_any_string(text ? text : "");
}

json_t *history_list(const char *path, Error *error) {
    Database database = database_begin(path, PURPOSE_READ, error);
    sqlite3_stmt *rows = database_query(
        &database,
        "SELECT number, time || ' UTC', name, metric, ending, line, lead, (SELECT count(*) FROM plans AS tried JOIN trials ON plan = tried.id WHERE tried.run = number)"
        " FROM runs JOIN plans ON run = number AND rank = 1 ORDER BY number",
        "");
    json_t *list = json_array();
    while (database_next(&database, rows)) {
        json_array_append_new(
            list, json_pack("{sI so so so so so sf sI}", "run", (json_int_t)sqlite3_column_int64(rows, 0), "time",
                            column_json(rows, 1), "program", column_json(rows, 2), "objective", column_json(rows, 3),
                            "ending", column_json(rows, 4), "plan", column_json(rows, 5), "gain_over_default",
                            exp(sqlite3_column_double(rows, 6)), "trials", (json_int_t)sqlite3_column_int64(rows, 7)));
    }
    return kept_unless_failed(&database, list);
}

json_t *history_fetch(const char *path, const char *run, Error *error) {
    if (run)
        error_format(error, "the history has no run \"%s\"; `hirundo history` lists them", run);
    else
        error_format(error, "the history is empty; `hirundo tune` adds to it");
    Database database = database_begin(path, PURPOSE_READ, error);
    sqlite3_stmt *rows = database_query(
        &database,
        "SELECT number, time || ' UTC', result FROM runs WHERE ?1 IS NULL OR number = ?1 OR name = ?1 ORDER BY number DESC LIMIT 1",
        "t", run ? basename(run) : NULL);
    json_t *result = NULL;
    while (database_next(&database, rows)) {
        result = json_loads((const char *)sqlite3_column_text(rows, 2), 0, NULL);
        if (!result) error_format(error, "the history's record of run %lld is damaged", sqlite3_column_int64(rows, 0));
        json_object_set_new(result, "run", json_integer(sqlite3_column_int64(rows, 0)));
        json_object_set_new(result, "time", column_json(rows, 1));
    }
    return kept_unless_failed(&database, result);
}

static int64_t count_deleted(Database *database, sqlite3_stmt *deletion) {
    int64_t count = 0;
    while (database_next(database, deletion)) count++;
    database_finish(
        database,
        database_query(database, "DELETE FROM machines WHERE fingerprint NOT IN (SELECT machine FROM runs)", ""));
    return count;
}

bool history_prune(const char *path, int64_t kept, int64_t *count, Error *error) {
    Database database = database_begin(path, PURPOSE_CHANGE, error);
    *count = count_deleted(
        &database,
        database_query(
            &database,
            "DELETE FROM runs WHERE number IN (SELECT number FROM (SELECT number, row_number() OVER (PARTITION BY program, machine, metric, fixed"
            " ORDER BY ending = 'interrupted', number DESC) AS place FROM runs) WHERE place > ?) RETURNING number",
            "i", kept));
    return database_end(&database);
}

bool history_forget(const char *path, int64_t run, Error *error) {
    Database database = database_begin(path, PURPOSE_CHANGE, error);
    int64_t count = count_deleted(
        &database, database_query(&database, "DELETE FROM runs WHERE number = ? RETURNING number", "i", run));
    return database_end(&database) && (count > 0 || FAIL(error, "the history has no run %" PRId64, run));
}
