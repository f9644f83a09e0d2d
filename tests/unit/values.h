// What the tests of values share: a context, a table of types, and checks on text.
#ifndef TESTS_VALUES_H
#define TESTS_VALUES_H

#include "unit.h"

#include "il/types.h"
#include "runtime/layout.h"
#include "runtime/scalars.h"

#include <string.h>

typedef struct Bench {
    Arena arena;
    Types types;
    Context context;
} Bench;

static inline int bench_set_up(void **state) {
    Bench *bench = *state = test_calloc(1, sizeof *bench);
    bench->types.arena = bench->context.arena = &bench->arena;
    return 0;
}

static inline int bench_tear_down(void **state) {
    Bench *bench = *state;
    context_free(&bench->context);
    arena_free(&bench->arena);
    test_free(bench);
    return 0;
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

static inline Text padded(Bench *bench, const char *string) { return arena_text(&bench->arena, text_of(string)); }

static inline const char *printed(Bench *bench, const Type *type, const void *value) {
    Text text = {0};
    assert_true(value_convert(&bench->context, type, value, &type_text, &text));
    return arena_string(&bench->arena, text);
}

// The value, or else the reason why there is none.
static inline const char *outcome(Bench *bench, bool succeeded, const Type *type, const void *value) {
    return succeeded ? printed(bench, type, value) : bench->context.reason;
}

static inline void *parsed(Bench *bench, const Type *type, const char *string) {
    void *value = arena_zeroed(&bench->arena, type->size);
    if (!value_parse(&bench->context, type, padded(bench, string), value)) fail_msg("%s", bench->context.reason);
    return value;
}

#endif
