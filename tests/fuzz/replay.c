// A short, seeded stand-in for libFuzzer that needs no build of its own: it runs each target on its seeds, and on a few
// mutations of each. After a failure, FOLDER/latest holds the input.
//
//   fuzz FOLDER
#include "targets.h"

#include "support/buffer.h"
#include "support/files.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEED_BYTES_MAX = 1 << 16, PIECE_BYTES_MAX = 24, MUTATIONS_FOR_EACH_TARGET = 400 };

static size_t below(unsigned *state, size_t limit) { return limit ? (size_t)rand_r(state) % limit : 0; }

// Replaces a piece with a random byte, or with a piece from elsewhere.
static void mutate(unsigned *state, Text seed, Buffer *out) {
    size_t start = below(state, seed.length), end = start + below(state, PIECE_BYTES_MAX),
           from = below(state, seed.length);
    size_t copied = below(state, PIECE_BYTES_MAX);
    out->length = 0;
    buffer_append(out, (Text){seed.bytes, start});
    if (below(state, 3) == 0) {
        buffer_append_byte(out, (char)below(state, 256));
        end = start + 1;
    } else {
        buffer_append(out, (Text){seed.bytes + from, copied < seed.length - from ? copied : seed.length - from});
    }
    if (end < seed.length) buffer_append(out, (Text){seed.bytes + end, seed.length - end});
}

static void try_input(const FuzzTarget *target, const char *latest, Text input) {
    Error error;
    remove(latest); // Some file systems flush a file that is emptied and written again.
    if (!file_write(latest, input, &error)) fuzz_fail("the folder can be written", error.message);
    target->run(target->name, input);
}

// It cannot use file_read, which is closed to fuzzed programs.
static Text read_seed(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fuzz_fail("a seed can be read", path);
    char *bytes = arena_allocate(arena, SEED_BYTES_MAX);
    Text seed = {bytes, fread(bytes, 1, SEED_BYTES_MAX, file)};
    fclose(file);
    return seed;
}

static void replay(const FuzzTarget *target, const char *folder) {
    Arena arena = {0};
    Buffer mutant = {0};
    glob_t seeds;
    if (glob(arena_format(&arena, "%s/%s/*", folder, target->name), 0, NULL, &seeds) != 0)
        fuzz_fail("a target has seeds", target->name);
    const char *latest = arena_format(&arena, "%s/latest", folder);
    unsigned state = 1;
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        Text seed = read_seed(&arena, seeds.gl_pathv[i]);
        try_input(target, latest, seed);
        for (size_t round = 0; round < MUTATIONS_FOR_EACH_TARGET / seeds.gl_pathc; round++) {
            mutate(&state, seed, &mutant);
            try_input(target, latest, buffer_text(&mutant));
        }
    }
    printf("%s: %zu seeds\n", target->name, seeds.gl_pathc);
    globfree(&seeds);
    buffer_free(&mutant);
    arena_free(&arena);
}

int main(int count, char **words) {
    if (count != 2) fuzz_fail("it is given a folder of seeds", "usage: fuzz FOLDER");
    for (const FuzzTarget *target = fuzz_targets; target < fuzz_targets + FUZZ_TARGET_COUNT; target++)
        replay(target, words[1]);
    return 0;
}
