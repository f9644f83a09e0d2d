#include "values.h"

#include <math.h>

enum { KEY_COUNT = 200 };

// A map as a plain array, in order of arrival.
typedef struct Model {
    int64_t keys[KEY_COUNT], values[KEY_COUNT];
    uint32_t count;
} Model;

static uint32_t model_find(const Model *model, int64_t key) {
    uint32_t index = 0;
    while (index < model->count && model->keys[index] != key) index++;
    return index;
}

static void model_add(Model *model, int64_t key, int64_t amount) {
    uint32_t index = model_find(model, key);
    if (index == model->count) model->values[model->count++] = 0;
    model->keys[index] = key;
    model->values[index] += amount;
}

static void model_remove(Model *model, int64_t key) {
    uint32_t index = model_find(model, key);
    if (index == model->count) return;
    for (model->count--; index < model->count; index++) {
        model->keys[index] = model->keys[index + 1];
        model->values[index] = model->values[index + 1];
    }
}

static void assert_map_is(Arena *arena, const Map *map, const Type *type, const Model *model) {
    List keys = map_keys(arena, map, type);
    assert_int_equal(keys.count, model->count);
    assert_memory_equal(keys.items, model->keys, model->count * sizeof(int64_t));
    for (int64_t key = 0; key < KEY_COUNT; key++) {
        const void *entry = map_find(map, type, &key);
        uint32_t index = model_find(model, key);
        assert_int_equal(entry != NULL, index < model->count);
        if (entry) assert_int_equal(*(const int64_t *)entry_value(type, entry), model->values[index]);
    }
}

static void maps_follow_a_plain_model(void **state) {
    Bench *bench = *state;
    Arena *arena = &bench->arena;
    const Type *type = type_map(&bench->types, &type_i64, &type_i64);
    Map map = {0}, copy = {0};
    Model model = {0}, copied = {0};
    uint64_t seed = 2;
    for (int step = 0; step < 30000; step++) {
        uint32_t action = random_below(&seed, 400);
        int64_t key = random_below(&seed, step / 1000 % 2 ? KEY_COUNT : 3);
        if (action == 0) {
            map_own(arena, &map, type);
            map_clear(&map, type);
            model.count = 0;
        } else if (action == 1) {
            value_share(type, &map);
            copy = map;
            copied = model;
        } else if (action == 2) {
            value_relocate(arena, type, &map);
        } else if (action < 180) {
            map_remove(arena, &map, type, &key);
            model_remove(&model, key);
        } else {
            *(int64_t *)map_place(arena, &map, type, &key, false) += step;
            model_add(&model, key, step);
        }
        if (step % 50) continue;
        assert_map_is(arena, &map, type, &model);
        assert_map_is(arena, &copy, type, &copied);
    }
}

static void a_map_whose_keys_come_and_go_stays_small(void **state) {
    Bench *bench = *state;
    const Type *type = type_map(&bench->types, &type_i64, &type_bool);
    Map map = {0};
    size_t settled = 0;
    for (int64_t key = 0, old = -10; key < 100000; key++, old++) {
        map_place(&bench->arena, &map, type, &key, false);
        map_remove(&bench->arena, &map, type, &old);
        if (key == 100) settled = arena_used(&bench->arena);
    }
    assert_int_equal(map.count, 10);
    assert_int_equal(arena_used(&bench->arena), settled);
}

static void changing_a_shared_list_leaves_its_inner_lists_alone(void **state) {
    Bench *bench = *state;
    const Type *inner = type_list(&bench->types, &type_i64), *outer = type_list(&bench->types, inner);
    List *list = parsed(bench, outer, "[[1,2],[3]]");
    value_relocate(&bench->arena, outer, list);
    value_share(outer, list);
    List copy = *list;
    list_reserve(&bench->arena, list, inner, 0);
    List *first = list->items;
    list_reserve(&bench->arena, first, &type_i64, 0);
    *(int64_t *)first->items = 9;
    assert_string_equal(printed(bench, outer, list), "[[9,2],[3]]");
    assert_string_equal(printed(bench, outer, &copy), "[[1,2],[3]]");
}

static void relocated_values_outlive_their_arena(void **state) {
    Bench *bench = *state;
    const Type *texts = type_list(&bench->types, type_optional(&bench->types, &type_text));
    const Type *type = type_map(&bench->types, &type_text, texts);
    Arena old = {0};
    Context context = {.arena = &old};
    Map map = {0};
    Text key = arena_text(&old, text_of("a rather long key"));
    assert_true(
        value_parse(&context, texts, arena_text(&old, text_of("[x,null]")), map_place(&old, &map, type, &key, false)));
    Closure closure = {.environment_type = type_record(&bench->types, &(Field){.name = "m", .type = type}, 1),
                       .environment = &map};
    value_relocate(&bench->arena, type_closure(&bench->types, NULL, 0, &type_void), &closure);
    arena_free(&old);
    map = (Map){0};
    assert_string_equal(printed(bench, closure.environment_type, closure.environment),
                        "{m:{\"a rather long key\":[\"x\",null]}}");
}

static void rings_keep_their_order(void **state) {
    Bench *bench = *state;
    const Type *type = type_ring(&bench->types, &type_i64);
    Ring ring = {.head = UINT32_MAX - 20};
    uint64_t seed = 3;
    for (int64_t pushed = 0, dropped = 0; pushed < 3000;) {
        uint32_t action = random_below(&seed, 20);
        if (action == 0) value_relocate(&bench->arena, type, &ring);
        if (action > 8) *(int64_t *)ring_push(&bench->arena, &ring, sizeof pushed) = pushed++;
        if (action > 8 || !ring.count) continue;
        assert_int_equal(*(int64_t *)ring_at(&ring, sizeof pushed, 0), dropped++);
        ring_drop_first(&ring);
    }
}

static void whole_lists(void **state) {
    Bench *bench = *state;
    Context *context = &bench->context;
    const Type *type = type_list(&bench->types, &type_f64);
    List list = *(List *)parsed(bench, type, "[nan,0.0,1,-0.0,-inf]"), result = list_sorted(context, type, list);
    assert_string_equal(printed(bench, type, &result), "[-inf,0.0,-0.0,1.0,nan]");
    assert_true(list_contains(type, list, &(double){NAN}));
    assert_false(list_contains(type, list, &(double){2}));
    assert_true(list_join(context, type, list_slice(list, 8, 3, 9), list_slice(list, 8, -1, 1), &result));
    assert_string_equal(printed(bench, type, &result), "[-0.0,-inf,nan]");
    assert_string_equal(outcome(bench, list_repeat(context, type, &(double){2}, 2, &result), type, &result),
                        "[2.0,2.0]");
    assert_string_equal(outcome(bench, list_repeat(context, type, &(double){2}, -1, &result), type, &result), "[]");
    assert_false(list_repeat(context, type, &(double){2}, INT64_MAX, &result));
    assert_string_equal(context->reason, REASON_TOO_LARGE);
}

static void order_and_hash_agree(void **state) {
    Bench *bench = *state;
    const Type *floats = type_list(&bench->types, type_optional(&bench->types, &type_f32));
    const struct {
        const Type *type;
        const char *left, *right;
        int order;
    } cases[] = {
        {&type_u64, "18446744073709551615", "1", 1},
        {&type_i8, "-1", "1", -1},
        {&type_f64, "0.0", "-0.0", 0},
        {&type_f64, "nan", "-nan", 0},
        {&type_f64, "nan", "inf", 1},
        {&type_text, "é", "z", 1},
        {&type_text, "a text of some length", "a text of some length", 0},
        {type_decimal(&bench->types, 38, 0), "18446744073709551616", "1", 1},
        {floats, "[null,1]", "[-inf]", -1},
        {floats, "[1]", "[1,null]", -1},
        {floats, "[-0.0,null]", "[0,null]", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Type *type = cases[i].type;
        const void *left = parsed(bench, type, cases[i].left), *right = parsed(bench, type, cases[i].right);
        int order = value_compare(type, left, right);
        assert_int_equal((order > 0) - (order < 0), cases[i].order);
        assert_int_equal(value_hash(type, left) == value_hash(type, right), order == 0);
        const Type *record = type_record(&bench->types, &(Field){.name = "only", .type = type}, 1);
        assert_int_equal(value_hash(record, left), value_hash(type, left));
    }
    assert_int_equal(value_hash(&type_i8, &(int8_t){-2}), hash_word((uint64_t)-2));
}

// Generated code takes short texts of one length for equal if their marks are. Undoing the hash shows that it may.
static void a_short_text_follows_from_its_mark(void **state) {
    Bench *bench = *state;
    uint64_t seed = 7;
    for (int i = 0; i < 1000; i++) {
        uint64_t bytes = random_next(&seed);
        Text text = arena_text(&bench->arena, (Text){(const char *)&bytes, 1 + random_below(&seed, HASHED_TEXT_MAX)});
        uint64_t word = map_mark(hash_text(text)) << 1;
        word = (word ^ word >> 33 << 1) * 0x96DE1B173F119089U;
        word ^= word >> 30 << 1;
        word = (word ^ word >> 59 << 1) * 0xF1DE83E19937733DU;
        assert_int_equal(word ^ word >> 33 << 1, short_text_word(text) + 2 * text.length);
    }
}

static void maps_are_equal_in_any_order(void **state) {
    Bench *bench = *state;
    const Type *type = type_map(&bench->types, &type_i64, &type_i64);
    Map rising = {0}, falling = {0};
    for (int64_t up = 0, down = 9; up < 10; up++, down--) {
        *(int64_t *)map_place(&bench->arena, &rising, type, &up, false) = up;
        *(int64_t *)map_place(&bench->arena, &falling, type, &down, false) = down;
    }
    assert_int_equal(value_compare(type, &rising, &falling), 0);
    assert_int_equal(value_hash(type, &rising), value_hash(type, &falling));
    *(int64_t *)map_place(&bench->arena, &rising, type, &(int64_t){4}, false) = 5;
    assert_int_not_equal(value_compare(type, &rising, &falling), 0);
}

// Else state that has just been compacted would double at its next row, and be compacted again.
static void relocation_keeps_room_to_grow(void **state) {
    Bench *bench = *state;
    const Type *map_type = type_map(&bench->types, &type_i64, &type_i64);
    List list = {0};
    Ring ring = {0};
    Map map = {0};
    for (int64_t i = 0; i < 65; i++) {
        list_reserve(&bench->arena, &list, &type_i64, list.count + 1);
        ((int64_t *)list.items)[list.count++] = *(int64_t *)ring_push(&bench->arena, &ring, sizeof i) = i;
        map_place(&bench->arena, &map, map_type, &i, false);
    }
    list_truncate(&list, 64);
    ring_drop_first(&ring);
    map_remove(&bench->arena, &map, map_type, &(int64_t){0});
    value_relocate(&bench->arena, type_list(&bench->types, &type_i64), &list);
    value_relocate(&bench->arena, type_ring(&bench->types, &type_i64), &ring);
    value_relocate(&bench->arena, map_type, &map);
    assert_true(list.capacity == 128 && ring.capacity == 128 && map.capacity == 128);
    const Type *holder_type = type_map(&bench->types, &type_bool, type_list(&bench->types, &type_i64));
    Map holder = {0};
    *(List *)map_place(&bench->arena, &holder, holder_type, &(bool){true}, false) = list;
    value_relocate(&bench->arena, holder_type, &holder);
    assert_int_equal(((List *)entry_value(holder_type, holder.entries))->capacity, 128);
    list_truncate(&list, 3);
    value_relocate(&bench->arena, type_list(&bench->types, &type_i64), &list);
    assert_int_equal(list.capacity, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(maps_follow_a_plain_model),
        BENCH_TEST(a_map_whose_keys_come_and_go_stays_small),
        BENCH_TEST(changing_a_shared_list_leaves_its_inner_lists_alone),
        BENCH_TEST(relocated_values_outlive_their_arena),
        BENCH_TEST(relocation_keeps_room_to_grow),
        BENCH_TEST(rings_keep_their_order),
        BENCH_TEST(whole_lists),
        BENCH_TEST(order_and_hash_agree),
        BENCH_TEST(a_short_text_follows_from_its_mark),
        BENCH_TEST(maps_are_equal_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
