// Stored forms, positions and following, through a source's own methods. Nothing waits: a change to a file is news as
// soon as the call that made it returns.
#include "reading.h"

#include "io/compression.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct Bench {
    Arena arena;
    const char *folder;
    EndpointSettings settings;
    Source *source;
    Buffer position;
    Error error;
} Bench;

static int set_up(void **state) {
    Bench *bench = *state = test_calloc(1, sizeof *bench);
    bench->folder = mkdtemp(arena_format(&bench->arena, "/tmp/hirundo-files-XXXXXX"));
    Types *types = ARENA_NEW(&bench->arena, Types);
    types->arena = &bench->arena;
    bench->settings = (EndpointSettings){
        .name = "rows", .row = RECORD(types, FIELD("k", &type_text), FIELD("n", &type_i64)), .checkpointed = true};
    return chdir(bench->folder);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    Bench *bench = *state;
    source_close(bench->source);
    nftw(bench->folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    buffer_free(&bench->position);
    arena_free(&bench->arena);
    test_free(bench);
    return 0;
}

static void write_to(const char *path, int flags, Text text) {
    int descriptor = open(path, O_WRONLY | O_CREAT | flags, 0600);
    assert_true(descriptor_write(descriptor, text));
    close(descriptor);
}

static void put(const char *path, const char *text) { write_to(path, O_TRUNC, text_of(text)); }
static void add(const char *path, const char *text) { write_to(path, O_APPEND, text_of(text)); }

// A member for each `member_bytes`.
static Text compressed(Arena *arena, uint8_t compression, Text text, size_t member_bytes) {
    Compressor *compressor = compressor_create(compression);
    Buffer out = {0};
    for (size_t at = 0; at < text.length; at += member_bytes) {
        compressor_add(compressor,
                       (Text){text.bytes + at, text.length - at < member_bytes ? text.length - at : member_bytes},
                       &out);
        compressor_finish(compressor, &out);
    }
    Text archive = arena_text(arena, buffer_text(&out));
    compressor_free(compressor);
    buffer_free(&out);
    return archive;
}

static Text utf16(Arena *arena, const char *ascii) {
    char *bytes = memcpy(arena_zeroed(arena, 2 + 2 * strlen(ascii)), (char[]){'\xFF', '\xFE'}, 2);
    for (size_t i = 0; ascii[i]; i++) bytes[2 + 2 * i] = ascii[i];
    return (Text){bytes, 2 + 2 * strlen(ascii)};
}

// Up to so many rows, as "a1 b2 ", with "FILE:LINE " for a bad one; and then any failure.
static const char *take(Bench *bench, size_t count) {
    Source *source = bench->source;
    const char *seen = "";
    Chunk chunk = {0};
    for (Offer offer; count-- > 0; chunk.bytes.length = 0) {
        offer.rows = 0;
        if (!source->methods->offer(source, (Demand){.bytes = 5, .rows = 1, .counted = true}, &offer, &bench->error))
            seen = arena_format(&bench->arena, "%s%s", seen, bench->error.message);
        if (offer.rows == 0) break;
        source->methods->take(source, 1, &chunk);
        struct {
            Text k;
            int64_t n;
        } row;
        bool good =
            source->decode(source, &(Context){.arena = &bench->arena}, &chunk, &(size_t){0}, &row) == DECODED_ROW;
        seen = good ? arena_format(&bench->arena, "%s%.*s%d ", seen, TEXT_ARGUMENTS(row.k), (int)row.n)
                    : arena_format(&bench->arena, "%s%s:%d ", seen, chunk.part->label, (int)chunk.lines_before + 1);
    }
    buffer_free(&chunk.bytes);
    return seen;
}

#define EXPECT_ROWS(bench, rows) assert_string_equal(take(bench, SIZE_MAX), rows)

static void start(Bench *bench, const char *path) {
    source_close(bench->source);
    bench->settings.path = path;
    bench->source = open_or_fail(&bench->settings);
}

static void save(Bench *bench) {
    bench->position.length = 0;
    bench->source->methods->tell(bench->source, &bench->position);
}

static bool resume(Bench *bench) {
    start(bench, bench->settings.path);
    return bench->source->methods->resume(bench->source, buffer_text(&bench->position), &bench->error);
}

#define CLEAN "k,n\na,1\n\"b\nb\",2\nc,3\n"

static void every_form_gives_the_same_rows_however_it_arrives_and_wherever_it_is_resumed(void **state) {
    Bench *bench = *state;
    Arena *arena = &bench->arena;
    const Text forms[] = {
        text_of(CLEAN),
        text_of("k,n\ra,1\r\"b\rb\",2\r\nc,3"),
        text_of("Stock list,\n\nas of,today\nk, n\n a , 1\n \"b\nb\" , 2\nc,3"),
        text_of(
            "\xEF\xBB\xBF [{\"k\": \"a\", \"n\": 1}, {\"n\": 2,\n\"x\": [\"]}\\\"\"], \"k\": \"b\\nb\"}\n,{\"k\":\"c\",\"n\":3}]"),
        text_of("{\n \"k\": \"a\", \"n\": 1\n}\n{\n \"k\": \"b\\nb\", \"n\": 2}{\"k\": \"c\", \"n\": 3}"),
        utf16(arena, CLEAN),
        compressed(arena, COMPRESSION_GZIP, text_of(CLEAN), 7),
        compressed(arena, COMPRESSION_ZSTD, utf16(arena, "k;n\ra;1\r\"b\rb\";2\rc;3\r"), 9),
    };
    const char *expected = describe_file(arena, bench->settings, forms[0], (FeedRequest){.bytes = 100});
    for (const Text *form = forms; form < forms + COUNT_OF(forms); form++) {
        assert_string_equal(describe_trickle(arena, bench->settings, *form), expected);
        write_to("rows", O_TRUNC, *form);
        for (size_t before = 0; before <= 4; before++) {
            start(bench, "rows");
            const char *first = take(bench, before);
            save(bench);
            assert_true(resume(bench));
            save(bench);
            assert_true(resume(bench));
            assert_string_equal(arena_format(arena, "%s%s", first, take(bench, SIZE_MAX)), "a1 b\nb2 c3 ");
        }
    }
}

static void an_archive_that_is_cut_or_damaged_anywhere_is_never_taken_for_whole(void **state) {
    Bench *bench = *state;
    for (int compression = COMPRESSION_GZIP; compression <= COMPRESSION_ZSTD; compression++) {
        bench->settings.file.compression = (uint8_t)compression;
        Text archive = compressed(&bench->arena, (uint8_t)compression, text_of(CLEAN), 100);
        FeedRequest request = {.bytes = 100};
        const char *whole = describe_file(&bench->arena, bench->settings, archive, request);
        for (size_t at = 0; at < archive.length; at++) {
            assert_contains(describe_file(&bench->arena, bench->settings, (Text){archive.bytes, at}, request),
                            "ends early");
            char *damaged = arena_copy(&bench->arena, archive.bytes, archive.length);
            damaged[at] ^= 1;
            const char *seen = describe_file(&bench->arena, bench->settings, (Text){damaged, archive.length}, request);
            assert_true(strcmp(seen, whole) == 0 || strstr(seen, "failed: "));
        }
    }
}

static void a_resume_takes_added_input_and_refuses_other_input(void **state) {
    Bench *bench = *state;
    put("a.csv", "k,n\na,1\nb,2");
    start(bench, "a.csv");
    EXPECT_ROWS(bench, "a1 b2 ");
    save(bench);
    put("a.csv", "k,n\na,1\nb,25\n");
    assert_false(resume(bench));
    assert_contains(bench->error.message, "has grown since");
    put("a.csv", "k,n\nz,1\nb,2\n");
    assert_false(resume(bench));
    assert_contains(bench->error.message, "no longer begins with the 11 bytes");
    put("a.csv", "k,n\na,1\nb,2\r\nc,3\nd,");
    bench->settings.suspends = true;
    assert_true(resume(bench));
    EXPECT_ROWS(bench, "c3 ");
    save(bench);

    add("a.csv", "4\nbad\n");
    put("0.csv", "n;k\n5;e");
    put("b.csv", "f,6\ng,");
    bench->settings.path = "*.csv*";
    assert_true(resume(bench));
    assert_string_equal(take(bench, 1), "d4 ");
    take(bench, 1);
    EXPECT_ROWS(bench, "e5 f6 ");
    save(bench);
    remove("0.csv");
    remove("b.csv");
    write_to("b.csv.1.gz", O_TRUNC, compressed(&bench->arena, COMPRESSION_GZIP, text_of("f,6\ng,7\nbad\n"), 100));
    put("b.csv", "h,8\n");
    assert_true(resume(bench));
    EXPECT_ROWS(bench, "g7 b.csv.1.gz:3 h8 ");
    remove("b.csv.1.gz");
    assert_false(resume(bench));
    assert_contains(bench->error.message, "b.csv: the file was replaced");
}

static void following_keeps_up_with_growth_rotation_and_truncation(void **state) {
    Bench *bench = *state;
    bench->settings.file.follow = FOLLOW_FROM_END;
    put("log", "n,k\n0,old\n1,");
    start(bench, "log");
    EXPECT_ROWS(bench, "");
    add("log", "a\nbad\n");
    EXPECT_ROWS(bench, "a1 log:4 ");

    rename("log", "log.1");
    put("log", "");
    add("log.1", "2,b\n3,c");
    EXPECT_ROWS(bench, "b2 ");
    add("log", "k,n\nd,4\n");
    EXPECT_ROWS(bench, "c3 d4 ");

    put("log", "k,n\ne,5\nbad\nf,6\n");
    EXPECT_ROWS(bench, "e5 log:3 f6 ");
    add("log", "g,7\n");
    put("log.2", "k,n\ne,5\nbad\nf,6\ng,7\n");
    put("log", "h,8\n");
    EXPECT_ROWS(bench, "g7 h8 ");

    save(bench);
    remove("log.1");
    remove("log.2");
    add("log", "i,9\n");
    rename("log", "log.2");
    put("log.1", "j,10\n");
    put("log", "k,11\n");
    assert_true(resume(bench));
    EXPECT_ROWS(bench, "i9 j10 k11 ");
}

static void following_a_pattern_takes_more_files_than_stay_open(void **state) {
    Bench *bench = *state;
    bench->settings.file.follow = FOLLOW_FROM_START;
    start(bench, "*.log");
    EXPECT_ROWS(bench, "");
    const char *expected = "";
    for (int i = 100; i < 200; i++) {
        put(arena_format(&bench->arena, "%d.log", i), arena_format(&bench->arena, "n,k\n%d,a\n", i));
        expected = arena_format(&bench->arena, "%sa%d ", expected, i);
    }
    EXPECT_ROWS(bench, expected);
    add("199.log", "2,c\n");
    add("100.log", "1,b\nbad\n");
    rename("150.log", "renamed.log");
    put("000.log", "d,3");
    EXPECT_ROWS(bench, "b1 100.log:4 c2 ");
    put("next.log", "e,4\n");
    EXPECT_ROWS(bench, "d3 e4 ");
    save(bench);
    add("renamed.log", "5,f\n");
    assert_true(resume(bench));
    EXPECT_ROWS(bench, "f5 ");
}

static Sink *open_output(Bench *bench, const char *path, bool resumed) {
    bench->settings.path = path;
    bench->settings.resumed = resumed;
    Sink *sink = sink_open(&bench->settings, &bench->error);
    assert_non_null(sink);
    return sink;
}

static void an_output_is_cut_back_to_its_mark(void **state) {
    Bench *bench = *state;
    static const char *const paths[] = {"out.csv", "out.csv.gz", "out.csv.zst"};
    for (const char *const *path = paths; path < paths + COUNT_OF(paths); path++) {
        Error *error = &bench->error;
        bench->position.length = 0;
        Sink *sink = open_output(bench, *path, false);
        assert_true(sink->write(sink, text_of("a,1\n"), error) && sink->mark(sink, &bench->position, error));
        assert_true(sink->write(sink, text_of("lost,0\n"), error) && sink->close(sink, error));
        sink = open_output(bench, *path, true);
        assert_true(sink->resume(sink, buffer_text(&bench->position), error));
        assert_true(sink->write(sink, text_of("b,2\n"), error) && sink->close(sink, error));
        start(bench, *path);
        EXPECT_ROWS(bench, "a1 b2 ");

        write_to(*path, 0, text_of("!"));
        sink = open_output(bench, *path, true);
        assert_false(sink->resume(sink, buffer_text(&bench->position), error));
        assert_contains(error->message, "does not begin with");
        assert_true(sink->close(sink, error));
        remove(*path);
        sink = open_output(bench, *path, true);
        assert_false(sink->resume(sink, buffer_text(&bench->position), error));
        assert_true(sink->close(sink, error) && access(*path, F_OK) != 0);
    }
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(every_form_gives_the_same_rows_however_it_arrives_and_wherever_it_is_resumed),
        BENCH_TEST(an_archive_that_is_cut_or_damaged_anywhere_is_never_taken_for_whole),
        BENCH_TEST(a_resume_takes_added_input_and_refuses_other_input),
        BENCH_TEST(following_keeps_up_with_growth_rotation_and_truncation),
        BENCH_TEST(following_a_pattern_takes_more_files_than_stay_open),
        BENCH_TEST(an_output_is_cut_back_to_its_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
