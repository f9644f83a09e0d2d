// Makes programs from River's text.
#ifndef TESTS_LOADING_H
#define TESTS_LOADING_H

#include "unit.h"

#include "il/river.h"

// NULL if the text has faults, which are then in `diagnostics`.
static inline Program *load(Text text, Diagnostics *diagnostics) {
    SourceFile *file = ARENA_NEW(diagnostics->arena, SourceFile);
    *file = (SourceFile){"test.river", text};
    Program *program = river_parse(diagnostics->arena, file, diagnostics);
    return diagnostics->error_count == 0 && river_verify(program, diagnostics) ? program : NULL;
}

static inline Program *load_sound(Arena *arena, const char *text) {
    Diagnostics diagnostics = {.arena = arena};
    Program *program = load(text_of(text), &diagnostics);
    Buffer faults = {0};
    diagnostics_render(&diagnostics, &faults);
    assert_string_equal(buffer_string(&faults), "");
    buffer_free(&faults);
    return program;
}

#endif
