// Types must lie in memory as the matching C structs do, since generated code and the runtime share values.
#include "unit.h"

#include "il/types.h"
#include "runtime/containers.h"

#define ASSERT_LAID_OUT_AS(type, Struct)                                                                               \
    do {                                                                                                               \
        assert_int_equal((type)->size, sizeof(Struct));                                                                \
        assert_int_equal((type)->alignment, _Alignof(Struct));                                                         \
    } while (0)

typedef struct MaybeShort {
    int16_t value;
    bool present;
} MaybeShort;

typedef struct Mixed {
    bool flag;
    Int128 amount;
    MaybeShort triple[3];
    float ratio;
    Text name;
    uint8_t last;
} Mixed;

static void test_records_match_structs(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *triple = type_array(&types, type_optional(&types, &type_i16), 3);
    Field fields[] = {{"flag", &type_bool, 0}, {"amount", type_decimal(&types, 38, 2), 0},
                      {"triple", triple, 0},   {"ratio", &type_f32, 0},
                      {"name", &type_text, 0}, {"last", &type_u8, 0}};
    const size_t offsets[] = {offsetof(Mixed, flag),  offsetof(Mixed, amount), offsetof(Mixed, triple),
                              offsetof(Mixed, ratio), offsetof(Mixed, name),   offsetof(Mixed, last)};
    const Type *mixed = type_record(&types, fields, COUNT_OF(fields));
    ASSERT_LAID_OUT_AS(mixed, Mixed);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) assert_int_equal(mixed->fields[i].offset, offsets[i]);
    assert_false(mixed->flat);
    assert_false(mixed->holds_container);
    assert_true(type_record(&types, fields, 4)->flat);
    assert_int_equal(type_record(&types, NULL, 0)->size, 1);
    ASSERT_LAID_OUT_AS(type_closure(&types, fields, 2, &type_void), Closure);
    ASSERT_LAID_OUT_AS(type_ring(&types, mixed), Ring);
    arena_free(&arena);
}

static void test_equal_types_are_one(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    Field a = {"a", &type_i64, 0}, b = {"b", &type_i64, 7};
    assert_ptr_equal(type_record(&types, &a, 1), type_record(&types, &a, 1));
    assert_ptr_not_equal(type_record(&types, &a, 1), type_record(&types, &b, 1));
    assert_ptr_equal(type_closure(&types, &a, 1, &type_bool), type_closure(&types, &b, 1, &type_bool));
    Type *named = type_declare_named(&types, "B");
    type_define_named(&types, named, &b, 1);
    assert_ptr_not_equal(type_record(&types, &b, 1), named);
    arena_free(&arena);
}

typedef struct Node {
    int32_t weight;
    Map children;
} Node;

typedef struct NodeEntry {
    uint64_t hash;
    uint8_t key;
    Node value;
} NodeEntry;

static void test_types_wait_for_named_records(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    Type *pair = type_declare_named(&types, "Pair"), *node = type_declare_named(&types, "Node");
    const Type *children = type_map(&types, &type_u8, node), *maybe_pair = type_optional(&types, pair);
    type_define_named(&types, pair, &(Field){"both", type_array(&types, node, 2), 0}, 1);
    assert_false(type_is_laid_out(maybe_pair));
    type_define_named(&types, node, (Field[]){{"weight", &type_i32, 0}, {"children", children, 0}}, 2);
    ASSERT_LAID_OUT_AS(node, Node);
    ASSERT_LAID_OUT_AS(children->entry, NodeEntry);
    assert_int_equal(children->entry->fields[2].offset, offsetof(NodeEntry, value));
    assert_int_equal(maybe_pair->size, 2 * sizeof(Node) + 8);
    assert_true(maybe_pair->holds_container && !maybe_pair->flat);
    assert_true(type_has_equality(pair) && !type_has_order(pair));
    arena_free(&arena);
}

static void test_sizes_do_not_wrap(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *largest = type_array(&types, &type_u8, TYPE_BYTES_MAX);
    assert_null(type_obstacle(largest));
    assert_non_null(type_obstacle(type_array(&types, largest, 256)));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_records_match_structs), cmocka_unit_test(test_equal_types_are_one),
        cmocka_unit_test(test_types_wait_for_named_records), cmocka_unit_test(test_sizes_do_not_wrap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
