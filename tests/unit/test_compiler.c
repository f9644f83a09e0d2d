// The compiler driver and its cache. A script in the compiler's place counts how often it runs.
#include "reading.h"

#include "codegen/cache.h"
#include "codegen/compiler.h"
#include "codegen/toolchain.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

typedef struct Bench {
    Arena arena;
    const char *folder;
    Error error;
} Bench;

static const char *inside(Bench *bench, const char *name) {
    return arena_format(&bench->arena, "%s/%s", bench->folder, name);
}

static void put(Bench *bench, const char *name, const char *text) {
    assert_true(file_write(inside(bench, name), text_of(text), &bench->error));
}

static void use_compiler(Bench *bench, const char *preamble) {
    unsetenv("HIRUNDO_CC");
    const char *real = toolchain_find(&bench->arena, &bench->error);
    put(bench, "cc",
        arena_format(&bench->arena, "#!/bin/sh\necho >> \"$0.runs\"\n%s\nexec '%s' \"$@\"\n", preamble, real));
    chmod(inside(bench, "cc"), 0700);
    setenv("HIRUNDO_CC", inside(bench, "cc"), 1);
}

static int set_up(void **state) {
    Bench *bench = *state = test_calloc(1, sizeof *bench);
    bench->folder = mkdtemp(arena_format(&bench->arena, "/tmp/hirundo test #$-XXXXXX"));
    setenv("XDG_CACHE_HOME", bench->folder, 1);
    use_compiler(bench, "");
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    Bench *bench = *state;
    nftw(bench->folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(&bench->arena);
    test_free(bench);
    return 0;
}

static void expect(Bench *bench, Library *library, int answer, off_t runs) {
    if (!library) fail_msg("%s", bench->error.message);
    assert_int_equal(*(const int *)library_symbol(library, "answer"), answer);
    assert_null(library_symbol(library, "hidden"));
    library_close(library);
    struct stat status;
    assert_int_equal(stat(inside(bench, "cc.runs"), &status), 0);
    assert_int_equal(status.st_size, runs);
}

#define ANSWER(value) "int hidden; __attribute__((visibility(\"default\"))) const int answer = " value ";\n"

static void expect_generated(Bench *bench, off_t runs) {
    expect(bench, library_from_source(text_of(ANSWER("42")), &bench->error), 42, runs);
}

static size_t count_cached(Bench *bench, const char **first) {
    glob_t found = {0};
    glob(inside(bench, "hirundo/*"), 0, NULL, &found);
    size_t count = found.gl_pathc;
    if (first && count) *first = arena_string(&bench->arena, text_of(found.gl_pathv[0]));
    globfree(&found);
    return count;
}

static void a_hit_runs_nothing_and_damage_is_repaired(void **state) {
    Bench *bench = *state;
    expect_generated(bench, 1);
    expect_generated(bench, 1);
    const char *entry = "";
    assert_int_equal(count_cached(bench, &entry), 1);
    assert_int_equal(truncate(entry, 5000), 0);
    expect_generated(bench, 2);
    expect_generated(bench, 2);
    expect(bench, library_from_source(text_of(ANSWER("43")), &bench->error), 43, 3);
}

static void another_compiler_builds_anew_even_without_the_native_flag(void **state) {
    Bench *bench = *state;
    expect_generated(bench, 1);
    use_compiler(bench, "case \"$*\" in *-march=*) echo 'unknown option -march=native'; exit 1;; esac");
    expect_generated(bench, 3);
}

static void a_users_file_is_rebuilt_when_a_header_changes(void **state) {
    Bench *bench = *state;
    put(bench, "user.c", "#include \"hirundo_udop.h\"\n#include \"my value.h\"\n" ANSWER("VALUE"));
    put(bench, "my value.h", "#define VALUE 1\n");
    expect(bench, library_from_file(inside(bench, "user.c"), &bench->error), 1, 1);
    expect(bench, library_from_file(inside(bench, "user.c"), &bench->error), 1, 1);
    put(bench, "my value.h", "#define VALUE 2\n");
    expect(bench, library_from_file(inside(bench, "user.c"), &bench->error), 2, 2);
    put(bench, "my value.h", "#error out of order\n");
    assert_null(library_from_file(inside(bench, "user.c"), &bench->error));
    assert_contains(bench->error.message, "out of order");
}

static void a_folder_that_others_can_write_is_not_used(void **state) {
    Bench *bench = *state;
    mkdir(inside(bench, "hirundo"), 0700);
    chmod(inside(bench, "hirundo"), 0777);
    expect_generated(bench, 1);
    assert_int_equal(count_cached(bench, NULL), 0);
    chmod(inside(bench, "hirundo"), 0755);
    chmod(bench->folder, 0777);
    assert_null(cache_folder(&bench->arena));
    chmod(bench->folder, 01777);
    struct stat status;
    assert_int_equal(stat(cache_folder(&bench->arena), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

// The compiler waits until all have missed the cache, so that all publish the same entry.
static void runs_that_race_all_succeed_and_leave_one_entry(void **state) {
    enum { RUNS = 3 };
    Bench *bench = *state;
    use_compiler(bench, "while [ $(wc -c < \"$0.runs\") -lt 3 ]; do sleep 0.01; done");
    for (int i = 0; i < RUNS; i++) {
        if (fork() != 0) continue;
        Library *library = library_from_source(text_of(ANSWER("42")), &bench->error);
        _exit(library ? *(const int *)library_symbol(library, "answer") : 0);
    }
    for (int i = 0, status = 0; i < RUNS; i++) assert_true(wait(&status) > 0 && WEXITSTATUS(status) == 42);
    assert_int_equal(count_cached(bench, NULL), 1);
    expect_generated(bench, RUNS);
}

static void the_oldest_entries_are_pruned(void **state) {
    Bench *bench = *state;
    const char *folder = cache_folder(&bench->arena), *entries[3];
    for (int i = 0; i < 3; i++) {
        entries[i] = cache_entry(&bench->arena, folder, (Text){"abc", (size_t)i}, "so");
        assert_true(file_write(entries[i], (Text){0}, &bench->error));
        assert_int_equal(truncate(entries[i], (off_t)(CACHE_BYTES_MAX / 2)), 0);
        utimensat(AT_FDCWD, entries[i], (struct timespec[]){{.tv_sec = i}, {.tv_sec = i}}, 0);
    }
    cache_prune(folder);
    for (int i = 0; i < 3; i++) assert_int_equal(access(entries[i], F_OK) == 0, i > 0);
}

static void a_missing_compiler_is_named(void **state) {
    Bench *bench = *state;
    assert_true(compiler_is_available());
    setenv("HIRUNDO_CC", "no-such-compiler", 1);
    assert_false(compiler_is_available());
    assert_null(library_from_source(text_of(ANSWER("1")), &bench->error));
    assert_contains(bench->error.message, "no-such-compiler");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_hit_runs_nothing_and_damage_is_repaired),
        TEST(another_compiler_builds_anew_even_without_the_native_flag),
        TEST(a_users_file_is_rebuilt_when_a_header_changes),
        TEST(a_folder_that_others_can_write_is_not_used),
        TEST(runs_that_race_all_succeed_and_leave_one_entry),
        TEST(the_oldest_entries_are_pruned),
        TEST(a_missing_compiler_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
