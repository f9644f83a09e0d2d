#include "job/identity.h"

#include "il/river.h"
#include "runtime/value.h"
#include "support/difference.h"
#include "support/files.h"
#include "support/secrets.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define WRITER "Hirundo " HIRUNDO_VERSION

// Switching one of these, or a choice within it, can change what state an operator keeps.
static bool shapes_state(Optimisation optimisation) {
    return optimisation == OPTIMISATION_REORDERING || optimisation == OPTIMISATION_REDUNDANCY ||
           optimisation == OPTIMISATION_STATE_SHARING || optimisation == OPTIMISATION_ALGORITHM_SELECTION;
}

// Some indexes keep hashes of rows.
static int64_t sample_hash(Arena *arena) {
    uint64_t hash = hash_word(1);
    for (Text text = arena_text(arena, text_of("hashes in state")); text.length; text.length /= 2)
        hash = hash_join(hash, hash_text(text));
    return (int64_t)hash;
}

static const char *hash_of(Arena *arena, Text text) {
    return arena_format(arena, "with the hash %016" PRIx64, XXH3_64bits(text.bytes, text.length));
}

// C code is known by its contents, wherever it lies. Any of its settings may be a secret; one that plainly is may
// change.
static const External *bare_external(Arena *arena, const External *external) {
    Text code = {0};
    file_read(arena, external->file, &code, &(Error){0});
    External bare = {.name = external->name, .file = arena_format(arena, "/C code %s", hash_of(arena, code))};
    FOR_EACH(setting, external->settings) {
        bool secret = setting_is_secret(text_of(setting->name), text_of(setting->value));
        const char *value = secret ? SECRET_MASK : hash_of(arena, text_of(redacted(arena, text_of(setting->value))));
        VECTOR_PUSH(arena, &bare.settings, (ForeignSetting){setting->name, value});
    }
    return arena_copy(arena, &bare, sizeof bare);
}

// Where its data is, and how that is reached and paced, may change.
static Endpoint bare_endpoint(Endpoint endpoint) {
    const EndpointSettings *given = &endpoint.settings;
    endpoint.settings = (EndpointSettings){.name = given->name,
                                           .row = given->row,
                                           .timezone = given->timezone,
                                           .time_format = given->time_format,
                                           .nulls = given->nulls,
                                           .first = given->first,
                                           .columns = given->columns,
                                           .items = given->items,
                                           .changes = given->changes};
    return endpoint;
}

static Text print_bare(Arena *arena, const Program *program) {
    Program bare = *program;
    bare.annotations = (AnnotationList){0};
    bare.inputs.items = ARENA_ARRAY(arena, Endpoint, bare.inputs.count);
    bare.outputs.items = ARENA_ARRAY(arena, Endpoint, bare.outputs.count);
    bare.operators.items = ARENA_ARRAY(arena, Operator, bare.operators.count);
    for (uint32_t i = 0; i < bare.inputs.count; i++) bare.inputs.items[i] = bare_endpoint(program->inputs.items[i]);
    for (uint32_t i = 0; i < bare.outputs.count; i++) bare.outputs.items[i] = bare_endpoint(program->outputs.items[i]);
    for (uint32_t i = 0; i < bare.operators.count; i++) {
        Operator *node = &bare.operators.items[i];
        *node = program->operators.items[i];
        if (node->kind == OPERATOR_EXTERNAL) node->external = bare_external(arena, node->external);
    }
    Buffer river = {0};
    river_print(&bare, &river);
    Text text = arena_text(arena, buffer_text(&river));
    buffer_free(&river);
    return text;
}

// Nothing, if the rewrites left it as it was.
static Text print_rewritten(Job *job, Text lowered) {
    Text rewritten = print_bare(&job->arena, job->optimised->rewritten);
    return text_equal(rewritten, lowered) ? (Text){0} : rewritten;
}

void identity_save(Job *job, Buffer *archive) {
    const Plan *plan = &job->optimised->plan;
    Plan kept = {0};
    memcpy(kept.disabled, plan->rewrites_disabled ? plan->rewrites_disabled : plan->disabled, sizeof kept.disabled);
    FOR_EACH(knob, job->optimised->knobs)
        if (shapes_state(knob->optimisation))
            plan_choose(&job->arena, &kept, knob->key, knob->options.items[knob->chosen]);
    Buffer line = {0};
    plan_print(&kept, &line);
    archive_put_bytes(archive, "written by", text_of(WRITER));
    archive_put_bytes(archive, "program", job->identity);
    archive_put_bytes(archive, "rewritten", print_rewritten(job, job->identity));
    archive_put_bytes(archive, "plan", buffer_text(&line));
    archive_put_number(archive, "hash", sample_hash(&job->arena));
    buffer_free(&line);
}

static bool refuse_difference(Archive saved, const char *fact, Text then, Text now, Error *error) {
    Buffer difference = {0};
    difference_show(then, now, &difference);
    Text writer = archive_bytes(saved, "written by");
    if (!text_is(writer, WRITER))
        buffer_format(&difference, "\n    hint: the cause may be the change from %.*s, which can finish the job",
                      TEXT_ARGUMENTS(writer));
    error_format(error, "%s; in River, - is the checkpoint's and + is this run's:%s", fact, buffer_string(&difference));
    buffer_free(&difference);
    return false;
}

bool identity_check_program(Job *job, Archive saved, Error *error) {
    job->identity = print_bare(&job->arena, job->program);
    Text program = archive_bytes(saved, "program");
    return !saved.count || text_equal(program, job->identity) ||
           refuse_difference(saved, "the program has changed", program, job->identity, error);
}

static const char *listed(Arena *arena, const char *list, const char *name, const char *link, const char *value) {
    return arena_format(arena, "%s%s%s%s%s", list ? list : "", list ? ", " : "", name, link, value);
}

// A plan that cannot be read is taken as the default. What comes of that is then checked like any other.
const char *identity_keep_choices(Job *job, Archive saved, Plan *plan) {
    Arena *arena = &job->arena;
    Plan *kept = ARENA_NEW(arena, Plan);
    plan_parse(arena, arena_string(arena, archive_bytes(saved, "plan")), kept, &(Error){0});
    const char *changes = NULL;
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        if (!shapes_state(each) || plan->disabled[each] == kept->disabled[each]) continue;
        changes = listed(arena, changes, optimisation_name(each), " ", kept->disabled[each] ? "off" : "on");
        plan->disabled[each] = kept->disabled[each];
    }
    plan->rewrites_disabled = kept->disabled;
    for (uint32_t i = 0; i < kept->choice_count; i++) {
        const Choice *choice = &kept->choices[i];
        const char *wanted = plan_choice(plan, choice->key);
        if (wanted && strcmp(wanted, choice->value) != 0)
            changes = listed(arena, changes, choice->key, "=", choice->value);
        plan_choose(arena, plan, choice->key, choice->value);
    }
    return changes;
}

bool identity_check_rewrites(Job *job, Archive saved, Error *error) {
    if (archive_number(saved, "hash") != sample_hash(&job->arena))
        return FAIL(error, "this version of Hirundo hashes rows in another way");
    Text then = archive_bytes(saved, "rewritten"), now = print_rewritten(job, job->identity);
    return text_equal(then, now) ||
           refuse_difference(saved, "the program is rewritten in another way", then.length ? then : job->identity,
                             now.length ? now : job->identity, error);
}
