// Which lane a block takes, and which thread a stage prefers.
#include "unit.h"

#include "runtime/placement.h"
#include "runtime/traffic.h"

static const Surroundings nothing = {0};
static const Worker workers[] = {{.number = 0}, {.number = 1}};

static Flight *admit(Traffic *traffic) {
    Flight *flight = traffic_spare(traffic, workers);
    traffic_admit(traffic, flight, workers);
    return flight;
}

static void pass(Traffic *traffic, Flight *flight, const Worker *worker) {
    traffic_enter(traffic, flight, worker);
    traffic_leave(traffic, flight);
}

// Leaves the block at work in its lane.
static Flight *occupy_lane(Traffic *traffic) {
    Flight *flight = admit(traffic);
    pass(traffic, flight, workers);
    traffic_enter(traffic, flight, workers);
    return flight;
}

static void a_block_passes_a_slow_one_only_with_balancing(void **state) {
    (void)state;
    Stage stages[] = {{.kind = STAGE_DEAL, .deal = NO_INDEX, .lane_count = 2},
                      {.access = ACCESS_EXCLUSIVE, .lane = 0, .ends_lane = true},
                      {.access = ACCESS_EXCLUSIVE, .lane = 1, .ends_lane = true}};
    for (int balanced = 0; balanced < 2; balanced++) {
        Pipeline pipeline = {.stages = {stages, COUNT_OF(stages), 0}, .threads = 3, .balanced = balanced};
        Traffic traffic;
        traffic_start(&traffic, &pipeline, &nothing, 2 * pipeline.threads + 4);
        occupy_lane(&traffic);
        Flight *quick = occupy_lane(&traffic), *third = admit(&traffic);
        assert_ptr_equal(traffic_any_move(&traffic), balanced ? NULL : third);
        traffic_leave(&traffic, quick);
        assert_ptr_equal(traffic_any_move(&traffic), third);
        pass(&traffic, third, workers);
        assert_ptr_equal(traffic_any_move(&traffic), balanced ? third : NULL);
        traffic_free(&traffic);
    }
}

static void stages_share_a_thread_if_they_share_a_place(void **state) {
    (void)state;
    Stage stages[] = {{.access = ACCESS_ORDERED, .group = 0, .deal = NO_INDEX},
                      {.access = ACCESS_ORDERED, .group = 1, .deal = NO_INDEX}};
    for (uint32_t second = 0; second < 2; second++) {
        Placement placement = {.tasks = {(Task[]){{0, 0, 0}, {0, 1, second}}, 2, 0},
                               .task_of = (uint32_t[]){0, 1},
                               .group_count = 2,
                               .place_count = 2};
        Pipeline pipeline = {.stages = {stages, 2, 0}, .group_count = 2, .threads = 2, .placement = &placement};
        Traffic traffic;
        traffic_start(&traffic, &pipeline, &nothing, 2 * pipeline.threads + 4);
        Flight *first = admit(&traffic), *next = admit(&traffic);
        pass(&traffic, first, &workers[0]);
        pass(&traffic, first, &workers[0]);
        pass(&traffic, next, &workers[0]);
        assert_ptr_equal(traffic_own_move(&traffic, &workers[1], NULL), second ? next : NULL);
        traffic_free(&traffic);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_passes_a_slow_one_only_with_balancing),
        cmocka_unit_test(stages_share_a_thread_if_they_share_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
