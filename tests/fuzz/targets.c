#include "targets.h"

#include "checkpoint_loader.h"

#include <stdio.h>
#include <stdlib.h>

static void fuzz_checkpoint(const char *name, Text bytes) {
    (void)name;
    Arena arena = {0};
    load_checkpoint_body(arena_text(&arena, bytes));
    arena_free(&arena);
}

const FuzzTarget fuzz_targets[FUZZ_TARGET_COUNT] = {
    {"sql", fuzz_language},   {"dps", fuzz_language}, {"str", fuzz_language},      {"szl", fuzz_language},
    {"river", fuzz_language}, {"data", fuzz_data},    {"position", fuzz_position}, {"checkpoint", fuzz_checkpoint},
};

void fuzz_fail(const char *promise, const char *details) {
    fprintf(stderr, "broken promise: %s\n%s\n", promise, details);
    abort();
}
