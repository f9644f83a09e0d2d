// The structures and the arithmetic behind the folds, each against a plain model.
#include "values.h"

#include "runtime/histogram.h"
#include "runtime/sorting.h"
#include "runtime/statistics.h"
#include "runtime/tree.h"

#include <math.h>

typedef struct Pair {
    int64_t key, number;
} Pair;

static bool key_precedes(Turn *turn, const void *left, const void *right) {
    (void)turn;
    return ((const Pair *)left)->key < ((const Pair *)right)->key;
}

static const Type *tree_type(Types *types) {
    Type *tree = type_declare_named(types, "Tree");
    Field parts[] = {{.name = "items", .type = type_list(types, type_array(types, &type_i64, 2))},
                     {.name = "children", .type = type_list(types, tree)}};
    type_define_named(types, tree, parts, COUNT_OF(parts));
    return tree;
}

static void assert_tree_holds(Tree *tree, const Pair *model, size_t count) {
    TreePath path;
    const Pair *item = tree_start(tree, sizeof *item, &path);
    assert_ptr_equal(item, tree_first(tree));
    for (size_t i = 0; i < count; i++, item = tree_next(&path, sizeof *item))
        assert_memory_equal(item, &model[i], sizeof *item);
    assert_null(item);
    if (count) assert_memory_equal(tree_last(tree, sizeof *item), &model[count - 1], sizeof *item);
}

// It grows to three levels and shrinks to nothing, twice, and moves as it goes.
static void tree_keeps_order_and_age(void **state) {
    enum { STEPS = 40000, KEYS = 300 };
    Bench *bench = *state;
    Turn turn = {.state_arena = &bench->arena};
    const Type *type = tree_type(&bench->types);
    Pair *model = ARENA_ARRAY(&bench->arena, Pair, STEPS);
    Tree tree = {0};
    size_t count = 0;
    uint64_t seed = 1;
    for (int64_t step = 0; step < STEPS; step++) {
        bool grows = step % (STEPS / 2) < STEPS / 6, adds = random_below(&seed, 5) < (grows ? 4U : 1U);
        bool exists = !adds && count && random_below(&seed, 8);
        Pair pair = {exists ? model[random_below(&seed, (uint32_t)count)].key : random_below(&seed, KEYS), step};
        size_t place = 0;
        while (place < count && model[place].key < pair.key + adds) place++;
        if (adds) tree_add(&turn, &tree, sizeof pair, key_precedes, &pair);
        if (!adds) tree_drop(&turn, &tree, sizeof pair, key_precedes, &pair);
        if (adds) {
            memmove(model + place + 1, model + place, (count++ - place) * sizeof pair);
            model[place] = pair;
        } else if (place < count && model[place].key == pair.key) {
            memmove(model + place, model + place + 1, (--count - place) * sizeof pair);
        }
        if (step % 997 == 0) value_relocate(&bench->arena, type, &tree);
        if (step % 101 == 0) assert_tree_holds(&tree, model, count);
    }
}

static void sort_is_stable(void **state) {
    Bench *bench = *state;
    uint64_t seed = 2;
    for (uint32_t count = 0; count < 300; count++) {
        Pair *pairs = ARENA_ARRAY(&bench->arena, Pair, count);
        for (uint32_t i = 0; i < count; i++) pairs[i] = (Pair){random_below(&seed, 1 + count % 40), i};
        uint32_t part = random_below(&seed, count + 1);
        stable_sort(NULL, &bench->arena, (List){pairs, part, 0}, sizeof(Pair), key_precedes, 0);
        stable_sort(NULL, &bench->arena, (List){pairs, count, 0}, sizeof(Pair), key_precedes, part);
        int64_t numbers = 0;
        for (uint32_t i = 0; i < count; i++) {
            numbers += pairs[i].number - i;
            assert_true(i == 0 ||
                        pairs[i - 1].key * count + pairs[i - 1].number < pairs[i].key * count + pairs[i].number);
        }
        assert_int_equal(numbers, 0);
    }
}

// For whole numbers k, the squared deviations of (offset + k * unit) are unit² * (n * sum of k² - (sum of k)²) / n.
static void squared_deviations_survive_an_offset(void **state) {
    static const struct {
        double offset, unit;
    } cases[] = {{0, 1}, {1e9, 0x1p-20}, {-1e15, 0.125}, {0x1p400, 0x1p350}, {0x1p-300, 0x1p-350}};
    enum { COUNT = 1000 };
    Bench *bench = *state;
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Moments parts[2] = {0};
        int64_t sum = 0, squares = 0;
        moments_add(&bench->arena, &parts[1], 1e150, 1);
        for (int n = 0; n < COUNT; n++) {
            int64_t k = random_below(&seed, 1000);
            sum += k;
            squares += k * k;
            moments_add(&bench->arena, &parts[n % 2], cases[i].offset + (double)k * cases[i].unit, 1);
        }
        moments_merge(&bench->arena, &parts[0], &parts[1]);
        moments_add(&bench->arena, &parts[0], 1e150, -1);
        double expected = (double)(COUNT * squares - sum * sum) / COUNT * cases[i].unit * cases[i].unit;
        assert_true(moments_squared_deviations(&bench->arena, &parts[0], COUNT) == expected);
        moments_add(&bench->arena, &parts[0], INFINITY, 1);
        assert_true(isnan(moments_squared_deviations(&bench->arena, &parts[0], COUNT + 1)));
    }
}

static void histograms_do_not_depend_on_their_parts(void **state) {
    enum { COUNT = 20000, LIMIT = 256 };
    Bench *bench = *state;
    HistogramShape shape = {false, LIMIT};
    Histogram whole = {0}, parts[3] = {0};
    uint64_t seed = 4;
    int64_t least = INT64_MAX;
    for (int i = 0; i < COUNT; i++) {
        int64_t value = (int64_t)random_next(&seed) >> (40 + random_below(&seed, 24));
        least = value < least ? value : least;
        histogram_add(&bench->arena, &whole, shape, &value, 1);
        histogram_add(&bench->arena, &parts[(i > 100) + (i > 600)], shape, &value, 1);
    }
    histogram_merge(&bench->arena, &parts[0], shape, &parts[2]);
    histogram_merge(&bench->arena, &parts[0], shape, &parts[1]);
    List bars = histogram_bars(&bench->arena, &whole, shape), merged = histogram_bars(&bench->arena, parts, shape);
    assert_in_range(bars.count, LIMIT / 2 + 1, LIMIT);
    assert_int_equal(merged.count, bars.count);
    assert_memory_equal(merged.items, bars.items, bars.count * sizeof(Pair));
    int64_t total = 0;
    for (uint32_t i = 0; i < bars.count; i++) total += ((Pair *)bars.items)[i].number;
    assert_int_equal(total, COUNT);
    assert_int_equal(((Pair *)bars.items)->key, least);
}

int main(void) {
    const struct CMUnitTest tests[] = {BENCH_TEST(tree_keeps_order_and_age), BENCH_TEST(sort_is_stable),
                                       BENCH_TEST(squared_deviations_survive_an_offset),
                                       BENCH_TEST(histograms_do_not_depend_on_their_parts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
