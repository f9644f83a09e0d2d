// Tasks on places: by cost, by traffic, and within the constraints.
#include "unit.h"

#include "support/assignment.h"
#include "support/text.h"

static void evens_out_the_costs(void **state) {
    (void)state;
    Task tasks[] = {{1, 0, PLACE_OPEN}, {9, 1, PLACE_OPEN}, {4, 2, PLACE_OPEN}, {4, 3, PLACE_OPEN}};
    uint32_t places[COUNT_OF(tasks)];
    assign_places(&(Workload){tasks, .task_count = COUNT_OF(tasks), .place_count = 2}, places);
    assert_true(places[0] == places[2] && places[2] == places[3] && places[1] != places[0]);
}

static void cuts_a_chain_where_least_passes(void **state) {
    (void)state;
    Task tasks[] = {{5, 0, PLACE_OPEN}, {5, 1, PLACE_OPEN}, {5, 2, PLACE_OPEN}, {5, 3, PLACE_OPEN}};
    Link links[] = {{0, 1, 4}, {1, 2, 0.1}, {2, 3, 4}};
    uint32_t places[COUNT_OF(tasks)];
    Workload workload = {tasks, links, COUNT_OF(tasks), COUNT_OF(links), 2, 0};
    assign_places(&workload, places);
    assert_true(places[0] == places[1] && places[2] == places[3] && places[1] != places[2]);
    // Once other work can keep the second place busy, even that much traffic is a loss.
    workload.loose_cost = 100;
    assign_places(&workload, places);
    assert_true(places[0] == places[1] && places[1] == places[2] && places[2] == places[3]);
}

static void keeps_ties_and_given_places(void **state) {
    (void)state;
    enum { TASKS = 12, LINKS = 10 };
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        Task tasks[TASKS];
        Link links[LINKS];
        uint32_t places[TASKS], place_count = 1 + random_below(&seed, 5);
        for (uint32_t i = 0; i < TASKS; i++) {
            bool follows = i && random_below(&seed, 4) == 0, fixed = !follows && random_below(&seed, 4) == 0;
            tasks[i] = (Task){random_below(&seed, 50), follows ? tasks[random_below(&seed, i)].leader : i,
                              fixed ? random_below(&seed, place_count) : PLACE_OPEN};
        }
        for (uint32_t i = 0; i < LINKS; i++)
            links[i] = (Link){random_below(&seed, TASKS), random_below(&seed, TASKS), random_below(&seed, 20)};
        assign_places(&(Workload){tasks, links, TASKS, LINKS, place_count, random_below(&seed, 500)}, places);
        for (uint32_t i = 0; i < TASKS; i++) {
            assert_in_range(places[i], 0, place_count - 1);
            assert_int_equal(places[i], tasks[i].place == PLACE_OPEN ? places[tasks[i].leader] : tasks[i].place);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evens_out_the_costs),
        cmocka_unit_test(cuts_a_chain_where_least_passes),
        cmocka_unit_test(keeps_ties_and_given_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
