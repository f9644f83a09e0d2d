#include "job/recipe.h"

#include "analysis/annotations.h"
#include "analysis/checks.h"
#include "frontend/spade/spade.h"
#include "frontend/sql/sql.h"
#include "frontend/streamit/streamit.h"
#include "il/river.h"
#include "io/network/address.h"
#include "io/options.h"
#include "rewrite/lowering.h"

#include <string.h>

typedef struct Language {
    const char *extension, *name;
    // NULL for a language that has no front-end yet.
    Program *(*lower)(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics);
    // NULL if the language cannot hold a plan, so that River must stand in for it.
    void (*print_with_plan)(Arena *arena, const SourceFile *file, StringList parameters, const char *plan, Buffer *out);
} Language;

static Program *lower_spade(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    return spade_lower(arena, &recipe->file, recipe->parameters, diagnostics);
}

static Program *lower_sql(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    if (recipe->parameters.count > 0) diagnose_error(diagnostics, (Span){0}, "an SQL program takes no parameters");
    SqlSettings settings = {recipe->lateness, .survey = recipe->survey};
    FOR_EACH(binding, recipe->inputs)
        if (path_has_partitions(binding->path)) VECTOR_PUSH(arena, &settings.partitioned, binding->endpoint);
    return sql_lower(arena, &recipe->file, &settings, diagnostics);
}

static Program *lower_streamit(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    if (recipe->parameters.count > 0) diagnose_error(diagnostics, (Span){0}, "a StreamIt program takes no parameters");
    return streamit_lower(arena, &recipe->file, recipe->further_sources, diagnostics);
}

static Program *lower_sawzall(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    if (recipe->parameters.count > 0) diagnose_error(diagnostics, (Span){0}, "a Sawzall program takes no parameters");
    return sawzall_lower(arena, &recipe->file, &recipe->sawzall, diagnostics);
}

static Program *lower_river(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    if (recipe->parameters.count > 0) diagnose_error(diagnostics, (Span){0}, "a River program takes no parameters");
    return river_parse(arena, &recipe->file, diagnostics);
}

static const Language languages[] = {
    {".dps", "SPADE", lower_spade, spade_print_with_plan},
    {".river", "River", lower_river, NULL},
    {".sql", "SQL", lower_sql, NULL},
    {".cql", "CQL", lower_sql, NULL},
    {".str", "StreamIt", lower_streamit, NULL},
    {".szl", "Sawzall", lower_sawzall, NULL},
};

static const Language *find_language(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(languages); i++)
        if (text_equal_folded(text_of(extension), text_of(languages[i].extension))) return &languages[i];
    return NULL;
}

static const Language *language_of(const Recipe *recipe) {
    return find_language(recipe->extension ? recipe->extension : recipe->file.path);
}

bool language_is_known(const char *path, Error *error) {
    const Language *language = find_language(path);
    if (language && language->lower) return true;
    if (language)
        error_format(error, "%s: this version cannot compile %s; it takes", path, language->name);
    else
        error_format(error, "%s: the extension must name the program's language; this version takes", path);
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (languages[i].lower)
            error_format(error, "%s%s %s (%s)", error->message, i ? "," : "", languages[i].name,
                         languages[i].extension);
    return false;
}

bool language_has_further_sources(const char *path) {
    const Language *language = find_language(path);
    return language && language->lower == lower_streamit;
}

// False if no input is read in rounds.
static bool limit_rounds(Program *program, uint64_t iterations) {
    bool limited = false;
    FOR_EACH(input, program->inputs) {
        EndpointSettings *settings = &input->settings;
        if (settings->round == 0) continue;
        limited = true;
        if (iterations <= (UINT64_MAX - settings->lead) / settings->round)
            settings->row_limit = settings->lead + iterations * settings->round;
    }
    return limited;
}

static void bind_endpoints(Endpoint *endpoints, BindingList bindings) {
    FOR_EACH(binding, bindings) {
        endpoints[binding->endpoint].settings.path = binding->path;
        endpoints[binding->endpoint].settings.hatch = binding->hatch;
        endpoints[binding->endpoint].external = NULL;
    }
}

static bool finish_lowering(Program *program, Diagnostics *diagnostics) {
    bool well_formed = check_annotation_forms(program, diagnostics);
    if (!river_verify(program, diagnostics) || !well_formed) return false;
    uint32_t written = program->operators.count;
    split_commutative_operators(program, diagnostics);
    watch_for_deadlocks(program, diagnostics);
    return (program->operators.count == written || river_verify(program, diagnostics)) &&
           check_annotation_claims(program, diagnostics);
}

static bool reads_bytes(const Endpoint *endpoint) {
    const char *path = endpoint->settings.path;
    return !endpoint->external && strcmp(path, TICKS_PATH) != 0 && strcmp(path, BLANK_PATH) != 0;
}

static void apply_file_options(Program *program, const Recipe *recipe) {
    FOR_EACH(input, program->inputs) {
        input->settings.later_paths = recipe->later_files;
        uint8_t own = input->settings.file.follow;
        if (reads_bytes(input)) file_options_apply(&input->settings, &recipe->file_options, DIRECTION_IN);
        if (own || input->settings.first) input->settings.file.follow = own;
    }
    FOR_EACH(output, program->outputs) file_options_apply(&output->settings, &recipe->file_options, DIRECTION_OUT);
}

Program *recipe_make(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics) {
    const Language *language = language_of(recipe);
    if (recipe->lateness && !strstr(".sql .cql", language->extension))
        diagnose_error(diagnostics, (Span){0}, "--lateness is for SQL, and this program is %s", language->name);
    if (recipe->further_sources.count && language->lower != lower_streamit)
        diagnose_error(diagnostics, (Span){0}, "a %s program is one file", language->name);
    if ((recipe->sawzall.table_output || recipe->sawzall.ignore_undefs) && language->lower != lower_sawzall)
        diagnose_error(diagnostics, (Span){0}, "%s is for Sawzall, and this program is %s",
                       recipe->sawzall.table_output ? "--table_output" : "--ignore_undefs", language->name);
    Program *program = language->lower(arena, recipe, diagnostics);
    if (diagnostics->error_count == 0 && recipe->iterations && !limit_rounds(program, recipe->iterations))
        diagnose_error(diagnostics, (Span){0},
                       "--iterations counts the rounds of a StreamIt program, and this has none");
    if (diagnostics->error_count > 0 || !finish_lowering(program, diagnostics)) return NULL;
    bind_endpoints(program->inputs.items, recipe->inputs);
    bind_endpoints(program->outputs.items, recipe->outputs);
    FOR_EACH(input, program->inputs) input->settings.attendant = recipe->attendant;
    FOR_EACH(output, program->outputs) output->settings.attendant = recipe->attendant;
    FOR_EACH(input, program->inputs) input->settings.shed_after = recipe->shed_after;
    apply_file_options(program, recipe);
    mark_used_columns(program);
    return program;
}

void print_river_with_plan(Program *program, const char *plan, Buffer *out) {
    Annotation planned = {.name = "Plan"};
    VECTOR_PUSH(program->arena, &planned.arguments, annotation_quote(program->arena, text_of(plan)));
    AnnotationList annotations = {0};
    VECTOR_PUSH(program->arena, &annotations, planned);
    FOR_EACH(annotation, program->annotations) {
        if (strcmp(annotation->name, planned.name) != 0) VECTOR_PUSH(program->arena, &annotations, *annotation);
    }
    program->annotations = annotations;
    river_print(program, out);
}

const char *recipe_print_with_plan(const Recipe *recipe, const char *plan, Buffer *out) {
    const Language *language = language_of(recipe);
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    if (language->print_with_plan)
        language->print_with_plan(&arena, &recipe->file, recipe->parameters, plan, out);
    else
        print_river_with_plan(language->lower(&arena, recipe, &diagnostics), plan, out);
    arena_free(&arena);
    return language->print_with_plan ? language->extension : ".river";
}
