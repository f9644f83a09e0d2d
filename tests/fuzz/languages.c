// Parses, checks and lowers a program. One that is accepted must print as River that is accepted too.
#include "targets.h"

#include "il/river.h"
#include "job/recipe.h"
#include "support/files.h"

#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names for what --wrap replaces
const Shape *__wrap_survey_columns(Survey *survey, EndpointSettings *settings, Error *error);
bool __wrap_file_read_within(Arena *arena, const char *path, size_t limit, Text *contents, Error *error);
bool __real_file_read_within(Arena *arena, const char *path, size_t limit, Text *contents, Error *error);

const Shape *__wrap_survey_columns(Survey *survey, EndpointSettings *settings, Error *error) {
    (void)survey, (void)error;
    static const Shape columns[] = {{.name = "n", .kind = SHAPE_INTEGER},
                                    {.name = "x", .kind = SHAPE_FLOAT},
                                    {.name = "k", .kind = SHAPE_TEXT},
                                    {.name = "day", .kind = SHAPE_DATE},
                                    {.name = "ts", .kind = SHAPE_TIME}};
    static const Shape row = {.kind = SHAPE_RECORD, .parts = columns, .count = COUNT_OF(columns)};
    settings->inferred = true;
    return &row;
}

bool __wrap_file_read_within(Arena *arena, const char *path, size_t limit, Text *contents, Error *error) {
    if (strncmp(path, "/usr/share/zoneinfo/", strlen("/usr/share/zoneinfo/")) == 0 && !strstr(path, ".."))
        return __real_file_read_within(arena, path, limit, contents, error);
    *contents = text_of("");
    return FAIL(error, "a fuzzed program reads no file");
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// NULL if it has faults, which `faults` then describes.
static Program *lower(Arena *arena, const char *language, Text text, Buffer *faults) {
    Recipe *recipe = ARENA_NEW(arena, Recipe);
    recipe->file = (SourceFile){arena_format(arena, "fuzzed.%s", language), {arena_string(arena, text), text.length}};
    Diagnostics diagnostics = {.arena = arena};
    Program *program = recipe_make(arena, recipe, &diagnostics);
    diagnostics_render(&diagnostics, faults);
    if (!program && diagnostics.error_count == 0) fuzz_fail("a refusal has a message", "");
    return program;
}

void fuzz_language(const char *name, Text bytes) {
    Arena arena = {0};
    Buffer faults = {0}, river = {0};
    const Program *program = lower(&arena, name, bytes, &faults);
    if (program) river_print(program, &river);
    if (program && !lower(&arena, "river", buffer_text(&river), &faults))
        fuzz_fail("a lowered program reads back", buffer_string(&faults));
    buffer_free(&faults);
    buffer_free(&river);
    arena_free(&arena);
}
