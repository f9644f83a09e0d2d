// The balance equations: the smallest solution of each part, and the edge that leaves none.
#include "unit.h"

#include "support/balance.h"

static void solves_each_part_by_itself(void **state) {
    (void)state;
    // A diamond of 0 to 3, a pair of 4 and 5, and between them an edge that is ignored.
    const BalanceEdge edges[] = {{2, 3, 1, 3}, {0, 1, 2, 3}, {4, 5, 4, 6}, {0, 2, 1, 1}, {1, 3, 1, 2}, {3, 4, 0, 7}};
    const uint64_t expected[] = {3, 2, 3, 1, 3, 2};
    Arena arena = {0};
    Balance balance = balance_solve(&arena, COUNT_OF(expected), edges, COUNT_OF(edges));
    assert_int_equal(balance.outcome, BALANCE_FOUND);
    assert_memory_equal(balance.firings, expected, sizeof expected);
    arena_free(&arena);
}

static void names_the_edge_at_fault(void **state) {
    (void)state;
    const BalanceEdge uneven[] = {{0, 1, 1, 1}, {1, 2, 1, 1}, {0, 2, 2, 1}};
    const BalanceEdge huge[] = {{0, 1, 1 << 30, 1}, {1, 2, 1 << 30, 1}};
    Arena arena = {0};
    Balance balance = balance_solve(&arena, 3, uneven, COUNT_OF(uneven));
    assert_int_equal(balance.outcome, BALANCE_IMPOSSIBLE);
    assert_int_equal(balance.edge, 2);
    balance = balance_solve(&arena, 3, huge, COUNT_OF(huge));
    assert_int_equal(balance.outcome, BALANCE_TOO_LARGE);
    assert_int_equal(balance.edge, 1);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_each_part_by_itself),
        cmocka_unit_test(names_the_edge_at_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
