// The feed's stepping, waiting and pacing, and the connectors under it.
#include "reading.h"

#include "runtime/thread.h"

#include <signal.h>

static const Field number = {.name = "n", .type = &type_i64};
static const Type numbers = {
    .kind = TYPE_RECORD, .size = 8, .alignment = 8, .flat = true, .count = 1, .fields = &number};

// One or two inputs under a feed.
typedef struct Rig {
    EndpointSettings settings[2];
    Source *sources[2];
    uint32_t count;
    Interrupt *interrupt;
    Feed *feed;
    Block block;
    Buffer seen;
    Error error;
} Rig;

static void rig_open(Rig *rig, const char *first, const char *second) {
    rig->count = second ? 2 : 1;
    for (uint32_t i = 0; i < rig->count; i++) {
        rig->settings[i].path = i ? second : first;
        rig->settings[i].row = &numbers;
        rig->sources[i] = open_or_fail(&rig->settings[i]);
    }
    rig->interrupt = interrupt_create(&rig->error);
    rig->feed = feed_create(rig->sources, rig->count, rig->interrupt);
    block_initialize(&rig->block, rig->count, 0);
}

// The first input's rows in the next block, or "end".
static const char *rig_next(Rig *rig, FeedRequest request) {
    FeedStatus status = feed_next(rig->feed, request, &rig->block, &rig->error);
    if (status != FEED_ROWS) return status == FEED_ENDED ? "end" : rig->error.message;
    rig->seen.length = 0;
    describe_chunk(rig->sources[0], &rig->block.chunks[0], &rig->seen);
    return buffer_string(&rig->seen);
}

static void rig_close(Rig *rig) {
    block_free(&rig->block, rig->count, 0);
    feed_free(rig->feed);
    interrupt_free(rig->interrupt);
    for (uint32_t i = 0; i < rig->count; i++) source_close(rig->sources[i]);
    buffer_free(&rig->seen);
}

static const FeedRequest plenty = {.bytes = 4096};

static void files_advance_in_step(void **state) {
    (void)state;
    Scratch shorter = scratch_file(text_of("n,x\n1,aaaaaaaaaaaa\n\n2,\"\n\"\n3,b\n"));
    Scratch longer = scratch_file(text_of("1\n2\n3\n4\n5"));
    for (size_t bytes = 1; bytes < 40; bytes++) {
        Rig rig = {0};
        rig_open(&rig, shorter.path, longer.path);
        uint32_t counts[2] = {0};
        while (feed_next(rig.feed, (FeedRequest){.bytes = bytes}, &rig.block, &rig.error) == FEED_ROWS) {
            for (int i = 0; i < 2; i++) counts[i] += describe_chunk(rig.sources[i], &rig.block.chunks[i], &rig.seen);
            assert_int_equal(counts[0], counts[1] < 3 ? counts[1] : 3);
        }
        assert_int_equal(counts[1], 5);
        rig_close(&rig);
    }
    close(shorter.descriptor);
    close(longer.descriptor);
}

static void *cancel_feed(void *feed) {
    feed_cancel(feed);
    return NULL;
}

static void a_pipe_gives_what_it_has_until_stopped(void **state) {
    (void)state;
    for (int cancelled = 0; cancelled < 2; cancelled++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        Scratch reading_end = scratch_of(ends[0]);
        Rig rig = {0};
        rig_open(&rig, reading_end.path, NULL);
        assert_string_equal(rig_next(&rig, (FeedRequest){.bytes = 100, .timed = true}), "");
        assert_true(descriptor_write(ends[1], text_of("1\n2\n3")));
        assert_string_equal(rig_next(&rig, (FeedRequest){.bytes = 100, .rows = 1}), "{n:1}\n");
        if (!cancelled) interrupt_raise(rig.interrupt);
        assert_string_equal(rig_next(&rig, plenty), "{n:2}\n");
        pthread_t thread;
        if (cancelled) assert_true(thread_start(&thread, cancel_feed, rig.feed, &rig.error));
        assert_string_equal(rig_next(&rig, plenty), "end");
        if (cancelled) pthread_join(thread, NULL);
        rig_close(&rig);
        close(ends[0]);
        close(ends[1]);
    }
}

static void rows_are_never_early(void **state) {
    (void)state;
    Scratch file = scratch_file(text_of("0,1\n0.02,2\n0,3\n9999,4\n"));
    Rig rig = {.settings = {{.paced = true, .initial_delay = 0.01, .rows_per_second = 25}}};
    rig_open(&rig, file.path, NULL);
    static const int64_t due[] = {10000, 50000, 90000};
    for (size_t i = 0; i < COUNT_OF(due); i++) {
        assert_int_equal(rig_next(&rig, (FeedRequest){.bytes = 100, .rows = 1})[3], '1' + i);
        assert_true(rig.block.clock >= due[i] - 1);
    }
    assert_string_equal(rig_next(&rig, (FeedRequest){.bytes = 100, .timed = true}), "");
    interrupt_raise(rig.interrupt);
    assert_string_equal(rig_next(&rig, plenty), "end");
    rig_close(&rig);
    close(file.descriptor);
}

static void what_cannot_be_opened_says_why(void **state) {
    (void)state;
    const char *const refusals[][2] = {
        {"src", "it is a folder"},
        {"absent.csv", "cannot read absent.csv: No such file"},
        {"absent/*.csv", "no file matches that pattern"},
        {"absent.csv.gz", "No such file"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Error error;
        assert_null(source_open(&(EndpointSettings){.path = refusals[i][0], .row = &numbers}, &error));
        assert_contains(error.message, refusals[i][1]);
    }
}

static void a_closed_pipe_is_an_error(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    Scratch writing_end = scratch_of(ends[1]);
    Error error;
    Sink *sink = sink_open(&(EndpointSettings){.path = writing_end.path, .row = &numbers}, &error);
    close(ends[0]);
    close(ends[1]);
    signal(SIGPIPE, SIG_IGN);
    assert_false(sink->write(sink, text_of("1\n"), &error));
    assert_contains(error.message, "its reader has closed it");
    assert_true(sink->close(sink, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_advance_in_step),     cmocka_unit_test(a_pipe_gives_what_it_has_until_stopped),
        cmocka_unit_test(rows_are_never_early),      cmocka_unit_test(what_cannot_be_opened_says_why),
        cmocka_unit_test(a_closed_pipe_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
