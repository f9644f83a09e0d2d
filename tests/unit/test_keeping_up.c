// Block sizes, shedding and latencies, on clocks that the tests move.
#include "reading.h"

#include "runtime/commit.h"
#include "runtime/shedding.h"
#include "runtime/sizing.h"

#include <math.h>
#include <stdlib.h>

static void quantiles_are_right_to_an_eighth(void **state) {
    (void)state;
    Latencies latencies = {0};
    assert_int_equal(latencies_quantile(&latencies, 0.99), 0);
    for (uint64_t time = 0; time < 1000000000; time = time * 3 / 2 + 1) {
        latencies = (Latencies){0};
        latencies_add(&latencies, time, 99);
        latencies_add(&latencies, UINT64_MAX, 1);
        assert_in_range(latencies_quantile(&latencies, 0.99), time, time + time / 8);
        assert_true(latencies_quantile(&latencies, 1) == UINT64_MAX);
    }
}

// Where full blocks end up, if each byte takes so long and gives rise to so many.
static size_t settled_size(Sizing sizing, size_t bytes, int64_t nanoseconds, size_t footprint) {
    for (int i = 0; i < 40; i++)
        bytes = next_block_bytes(&sizing, (BlockCost){bytes, bytes, bytes * footprint, (int64_t)bytes * nanoseconds});
    return bytes;
}

static void blocks_grow_while_they_are_quick_and_small(void **state) {
    (void)state;
    Sizing live = {1 << 18, 1, 4}, file = {1 << 18, 1, 100};
    assert_int_equal(settled_size(live, first_block_bytes(&live), 2, 1), 1 << 18);
    assert_in_range(settled_size(live, first_block_bytes(&live), 1000, 1), 3990, 4000);
    assert_in_range(settled_size(live, 1 << 18, 1000, 1), 3990, 4000);
    assert_in_range(settled_size(file, 1 << 18, 1000, 1), 99990, 100000);
    assert_int_equal(settled_size(live, 1 << 18, 1000000000, 1), 1);
    assert_int_equal(settled_size((Sizing){1 << 18, 1 << 14, 4}, 1 << 18, 1000, 1), 1 << 14);
    assert_in_range(settled_size(file, 1 << 18, 2, 1024), 2048, 4096);
    // One slow block is not enough to start again from nothing, and one without rows says nothing.
    assert_in_range(next_block_bytes(&live, (BlockCost){1 << 18, 1 << 18, 0, 1000000000}), 1 << 16, 1 << 17);
    assert_int_equal(next_block_bytes(&live, (BlockCost){500, 0, 0, 1000000000}), 500);
}

#define LIMIT 0.1
#define STEP 0.002

// A job that can do one unit of work a second, behind a queue.
typedef struct Model {
    Shedder shedder;
    double now, caught_up_at, queued;
} Model;

typedef struct Spell {
    double kept, least_share, longest_wait;
} Spell;

static Spell live_through(Model *model, double load, double seconds) {
    Spell spell = {.least_share = 1};
    double offered = 0;
    for (int step = 0; step < seconds / STEP; step++) {
        model->now += STEP;
        model->queued += load * STEP;
        double share = shedder_decide(&model->shedder, model->caught_up_at, model->now);
        double taken = fmin(model->queued, STEP / share);
        shedder_count(&model->shedder, (size_t)(taken * 1e9), model->queued <= STEP);
        share = model->shedder.share;
        spell = (Spell){spell.kept + taken * share, fmin(spell.least_share, share),
                        fmax(spell.longest_wait, model->queued / load)};
        offered += taken;
        model->queued -= taken;
        if (model->queued <= 0) model->caught_up_at = model->now;
    }
    spell.kept /= offered;
    return spell;
}

static void sheds_what_it_must_and_no_more(void **state) {
    (void)state;
    static const double loads[] = {1.5, 4, 30};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        Model model = {.shedder = shedder_start(LIMIT, 0)};
        assert_true(live_through(&model, 0.9, 2).least_share == 1);
        assert_true(live_through(&model, loads[i], 0.9 * LIMIT).least_share == 1);
        assert_true(live_through(&model, loads[i], 2).longest_wait < 3 * LIMIT);
        Spell steady = live_through(&model, loads[i], 10);
        assert_true(steady.longest_wait < LIMIT / 2);
        assert_true(steady.kept * loads[i] > 0.9);
        assert_true(steady.least_share * loads[i] > 0.4);
        live_through(&model, 0.5, 3);
        assert_true(live_through(&model, 0.5, 1).least_share == 1);
    }
}

static void a_passing_burst_loses_nothing(void **state) {
    (void)state;
    Model model = {.shedder = shedder_start(LIMIT, 0)};
    for (int i = 0; i < 20; i++) {
        assert_true(live_through(&model, 4, LIMIT / 5).least_share == 1);
        assert_true(live_through(&model, 0.01, LIMIT).least_share == 1);
    }
}

static void a_stall_is_soon_forgotten(void **state) {
    (void)state;
    Model model = {.shedder = shedder_start(LIMIT, 0), .now = 10 * LIMIT};
    assert_true(live_through(&model, 0.01, 1).least_share == 1);
    model.now += 10 * LIMIT;
    model.queued = 5 * LIMIT;
    assert_true(live_through(&model, 0.5, 2 * STEP).kept < 0.01);
    assert_true(live_through(&model, 0.5, 5 * LIMIT).least_share >= 0.5);
    assert_true(live_through(&model, 0.5, LIMIT).least_share == 1);
}

typedef struct Recorder {
    Sink sink;
    Buffer text;
} Recorder;

static bool record(Sink *sink, Text bytes, Error *error) {
    (void)error;
    buffer_append(&((Recorder *)sink)->text, bytes);
    return true;
}

// Each row holds the number of its line. Some take two lines, and some have a blank one after them.
static Scratch numbered_rows(uint32_t count) {
    Buffer text = {0};
    for (uint32_t row = 0, line = 1; row < count; line += row % 7 < 2 ? 2 : 1, row++)
        buffer_format(&text, "%u,%s\n%s", line, row % 7 == 0 ? "\"a\nb\"" : "c", row % 7 == 1 ? "\n" : "");
    Scratch scratch = scratch_file(buffer_text(&text));
    buffer_free(&text);
    return scratch;
}

static void reject_every_row(const Source *source, Block *block) {
    Context context = {.arena = &block->arena};
    void *row = arena_allocate(&block->arena, source->settings->row->size);
    for (size_t start = 0, end = 0; source->decode(source, &context, block->chunks, &end, row) == DECODED_ROW;
         start = end)
        VECTOR_PUSH(&block->arena, &block->rejects, (Reject){0, block->rows_read[0]++, "unwanted", start, end, false});
    context_free(&context);
}

static void the_rows_that_are_kept_are_a_sample_and_keep_their_lines(void **state) {
    (void)state;
    enum { ROWS = 4000 };
    static const Field fields[] = {{.name = "line", .type = &type_i64},
                                   {.name = "word", .type = &type_text, .offset = 8}};
    static const Type row = {.kind = TYPE_RECORD, .size = 24, .alignment = 8, .count = 2, .fields = fields};
    Scratch scratch = numbered_rows(ROWS);
    EndpointSettings settings = {.name = "in", .path = scratch.path, .row = &row, .format = FORMAT_CSV};
    Source *source = open_or_fail(&settings);
    Recorder rejects = {.sink.write = record};
    Tally tally = {0};
    Commit *commit =
        commit_create(&(Surroundings){.sources = &source, .input_count = 1, .rejects = &rejects.sink}, &tally);
    Feed *feed = feed_create(&source, 1, NULL);
    Shedder shedder = {.share = 0.25};
    Block block;
    Error error;
    block_initialize(&block, 1, 0);
    while (feed_next(feed, (FeedRequest){.bytes = 300}, &block, &error) == FEED_ROWS) {
        shedder_thin(&shedder, source, block.chunks, &block.arena);
        reject_every_row(source, &block);
        assert_true(commit_block(commit, &block, &error));
        block_reset(&block, 1, 0);
    }
    assert_int_equal(tally.rows_read, ROWS);
    assert_int_equal(tally.rows_rejected + tally.rows_shed, ROWS);
    assert_in_range(tally.rows_rejected, 900, 1100);
    unsigned long previous = 0;
    for (const char *at = buffer_string(&rejects.text); (at = strstr(at, "\"line\":")); at++) {
        unsigned long line = strtoul(at + strlen("\"line\":"), NULL, 10);
        assert_int_equal(line, strtoul(strstr(at, "\"text\":\"") + strlen("\"text\":\""), NULL, 10));
        assert_in_range(line - previous, 1, 60);
        previous = line;
    }
    assert_true(previous > ROWS);
    block_free(&block, 1, 0);
    feed_free(feed);
    commit_free(commit);
    source_close(source);
    buffer_free(&rejects.text);
    close(scratch.descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_right_to_an_eighth),
        cmocka_unit_test(blocks_grow_while_they_are_quick_and_small),
        cmocka_unit_test(sheds_what_it_must_and_no_more),
        cmocka_unit_test(a_passing_burst_loses_nothing),
        cmocka_unit_test(a_stall_is_soon_forgotten),
        cmocka_unit_test(the_rows_that_are_kept_are_a_sample_and_keep_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
