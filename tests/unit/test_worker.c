// How long the memory lasts that a stage's rows point to.
#include "unit.h"

#include "il/types.h"
#include "runtime/worker.h"

#include <string.h>

// Two of these are enough for a state's arena to be compacted.
enum { KEPT_BYTES = 700 << 10 };

// As a partial aggregate does, it emits a row that points into the state's arena.
static void emit_kept_bytes(Turn *turn) {
    const char *kept = memset(arena_allocate(turn->state_arena, KEPT_BYTES), 'k', KEPT_BYTES);
    *(const char **)batch_add(turn->outlets[0][0], 0, sizeof kept) = kept;
}

static void test_rows_outlast_an_earlier_block_that_came_later(void **state) {
    (void)state;
    IndexList outlet = {(uint32_t[]){0}, 1, 0};
    Stage stage = {.access = ACCESS_EXCLUSIVE,
                   .outlets = {&outlet, 1, 0},
                   .kernel = emit_kept_bytes,
                   .state_type = &type_i64,
                   .input = NO_INDEX};
    Pipeline pipeline = {.batch_of = (uint32_t[]){0}};
    Worker worker = {.pipeline = &pipeline, .surroundings = &(Surroundings){0}};
    StageState kept = {.value = &(int64_t){0}};
    Batch batches[2] = {0};
    uint64_t rows = 0;
    Load later = {.batches = &batches[0], .queue_rows = &rows}, earlier = {.batches = &batches[1], .queue_rows = &rows};
    block_initialize(&later.block, 0, 0);
    block_initialize(&earlier.block, 0, 0);

    worker_run_stage(&worker, &stage, &kept, &later);
    worker_run_stage(&worker, &stage, &kept, &earlier);
    block_free(&earlier.block, 0, 0);
    const char *bytes = *(const char **)(later.batches->items.bytes + sizeof(Stamp));
    for (size_t i = 0; i < KEPT_BYTES; i++) assert_int_equal(bytes[i], 'k');

    block_free(&later.block, 0, 0);
    buffer_free(&later.batches->items);
    buffer_free(&earlier.batches->items);
    arena_free(&kept.arena);
    worker_free(&worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_rows_outlast_an_earlier_block_that_came_later)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
