#include "values.h"

#include "checkpoint_loader.h"

static void fill(Bench *bench, const Coding *coding, uint64_t *seed, const Type *type, void *value, uint32_t most);

// Some are taken out again, so that rings wrap and maps have gaps.
static void fill_container(Bench *bench, const Coding *coding, uint64_t *seed, const Type *type, void *value,
                           uint32_t most) {
    Arena *arena = &bench->arena;
    for (uint32_t left = random_below(seed, most + 1); left > 0; left--) {
        bool removes = random_below(seed, 3) == 0;
        void *item = arena_zeroed(arena, type->element->size);
        fill(bench, coding, seed, type->element, item, most / 3);
        if (type->kind == TYPE_MAP) {
            void *key = arena_zeroed(arena, type->key->size);
            fill(bench, coding, seed, type->key, key, 0);
            memcpy(map_place(arena, value, type, key, false), item, type->element->size);
            if (removes) map_remove(arena, value, type, key);
        } else if (type->kind == TYPE_RING) {
            memcpy(ring_push(arena, value, type->element->size), item, type->element->size);
            if (removes) ring_drop_first(value);
        } else {
            List *list = value;
            list_reserve(arena, list, type->element, list->count + 1);
            memcpy(list_item(*list, type->element, list->count++), item, type->element->size);
        }
    }
}

static void fill(Bench *bench, const Coding *coding, uint64_t *seed, const Type *type, void *value, uint32_t most) {
    bool heads = random_below(seed, 2);
    if (type->kind == TYPE_BOOL) {
        *(bool *)value = heads;
    } else if (type_is_textual(type)) {
        *(Text *)value = padded(bench, arena_format(&bench->arena, "%.*u", heads ? 130 : 0, random_below(seed, 9)));
    } else if (type_is_scalar(type)) {
        for (uint32_t i = 0; i < type->size; i++) ((char *)value)[i] = (char)random_below(seed, 100);
    } else if (type->kind == TYPE_OPTIONAL) {
        optional_set_present(type, value, heads);
        fill(bench, coding, seed, type->element, value, most);
    } else if (type->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < type->count; i++)
            fill(bench, coding, seed, type->fields[i].type, record_field(type, value, i), most);
    } else if (type->kind == TYPE_ARRAY) {
        for (size_t i = 0; i < type->count; i++)
            fill(bench, coding, seed, type->element, (char *)value + i * type->element->size, most);
    } else if (type->kind != TYPE_CLOSURE) {
        fill_container(bench, coding, seed, type, value, most);
    } else if (heads) {
        const Type *environment = coding->closures.items->environment;
        *(Closure *)value = (Closure){{never_called}, environment, arena_zeroed(&bench->arena, environment->size)};
        fill(bench, coding, seed, environment, ((Closure *)value)->environment, most);
    }
}

static Text encoded(Bench *bench, const Coding *coding, const Type *type, const void *value) {
    Buffer out = {0};
    assert_true(value_encode(coding, type, value, &out));
    Text bytes = arena_text(&bench->arena, buffer_text(&out));
    buffer_free(&out);
    return bytes;
}

// Relocating changes every address and capacity, and closes the gaps.
static void values_come_back_whatever_their_layout(void **state) {
    Bench *bench = *state;
    Error error;
    Coding coding = {.arena = &bench->arena, .error = &error};
    const Type *all = type_of_every_kind(&bench->types, &coding);
    for (uint64_t seed = 1, round = 0; round < 40; round++) {
        void *value = arena_zeroed(&bench->arena, all->size), *back = arena_zeroed(&bench->arena, all->size);
        fill(bench, &coding, &seed, all, value, 10);
        Text bytes = encoded(bench, &coding, all, value);
        assert_true(value_decode(&coding, all, bytes, back));
        assert_true(text_equal(encoded(bench, &coding, all, back), bytes));
        value_relocate(&bench->arena, all, value);
        assert_true(text_equal(encoded(bench, &coding, all, value), bytes));
        bytes.length = random_below(&seed, (uint32_t)bytes.length);
        assert_false(value_decode(&coding, all, bytes, memset(back, 0, all->size)));
    }
}

static void types_and_values_are_spelled_as_documented(void **state) {
    Bench *bench = *state;
    Coding coding = {0};
    Buffer out = {0};
    type_describe(type_of_every_kind(&bench->types, &coding), &out);
    assert_string_equal(buffer_string(&out),
                        "All{flag: bool, small: [i8; 3], money: decimal(20, 2)?, nothing: [{}], times: [time], blobs: "
                        "[bytes], groups: [{name: text?, size: f32}: All], children: [All], step: closure}");
    buffer_free(&out);
    const Type *type = type_map(&bench->types, &type_text, type_optional(&bench->types, &type_u16));
    Map map = {0};
    memcpy(map_place(&bench->arena, &map, type, &(Text){padded(bench, "b").bytes, 1}, false), "\x02\x01\x01", 3);
    map_place(&bench->arena, &map, type, &(Text){0}, false);
    assert_true(text_equal(encoded(bench, &coding, type, &map), (Text){"\2\1b\1\2\1\0\0", 8}));
}

// Three replicas that each hold all the keys save their own, and two take theirs from all three.
static void keys_are_shared_out_afresh(void **state) {
    Bench *bench = *state;
    const Type *type = type_map(&bench->types, &type_i64, &type_i64);
    Map whole = {0}, shares[2] = {0};
    for (int64_t key = 0; key < 100; key++) *(int64_t *)map_place(&bench->arena, &whole, type, &key, false) = -key;
    for (uint32_t saver = 0; saver < 3; saver++) {
        Text bytes = encoded(bench, &(Coding){.partition = {saver, 3}}, type, &whole);
        for (uint32_t loader = 0; loader < 2; loader++)
            assert_true(value_decode(&(Coding){.partition = {loader, 2}, .arena = &bench->arena}, type, bytes,
                                     &shares[loader]));
    }
    assert_int_equal(shares[0].count + shares[1].count, 100);
    for (int64_t key = 0; key < 100; key++) {
        const void *entry = map_find(&shares[hash_partition(value_hash(&type_i64, &key), 2)], type, &key);
        assert_non_null(entry);
        assert_int_equal(*(int64_t *)entry_value(type, entry), -key);
    }
}

static void any_changed_bit_or_lost_end_is_damage(void **state) {
    Bench *bench = *state;
    Buffer bytes = {0};
    Archive archive;
    Error error;
    archive_begin(&bytes);
    archive_put_number(&bytes, "b", -7);
    archive_put_bytes(&bytes, "a", text_of("one"));
    archive_put_bytes(&bytes, "a", text_of("two"));
    archive_seal(&bytes);
    for (size_t bit = 0; bit < bytes.length * 8; bit++) {
        ((unsigned char *)bytes.bytes)[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_int_equal(archive_read(&bench->arena, buffer_text(&bytes), &archive, &error), ARCHIVE_DAMAGED);
        ((unsigned char *)bytes.bytes)[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_int_equal(archive_read(&bench->arena, (Text){bytes.bytes, bit / 8}, &archive, &error), ARCHIVE_DAMAGED);
    }
    assert_int_equal(archive_read(&bench->arena, buffer_text(&bytes), &archive, &error), ARCHIVE_SOUND);
    assert_int_equal(archive_number(archive, "b"), -7);
    assert_int_equal(archive_find(archive, "a").count, 2);
    assert_true(text_is(archive_bytes(archive, "a"), "one"));

    archive_begin(&bytes);
    bytes.bytes[bytes.length - 1]++;
    archive_seal(&bytes);
    assert_int_equal(archive_read(&bench->arena, buffer_text(&bytes), &archive, &error), ARCHIVE_TOO_NEW);
    buffer_free(&bytes);
}

static void forged_bytes_are_loaded_or_refused(void **state) {
    Bench *bench = *state;
    Coding coding = {0};
    const Type *all = type_of_every_kind(&bench->types, &coding);
    uint32_t loaded = 0, rounds = 600;
    Buffer body = {0};
    for (uint64_t seed = 2, round = 0; round < rounds; round++) {
        void *value = arena_zeroed(&bench->arena, all->size);
        fill(bench, &coding, &seed, all, value, 3);
        body.length = 0;
        archive_put_bytes(&body, "state", encoded(bench, &coding, all, value));
        body.bytes[random_below(&seed, (uint32_t)body.length)] = (char)random_next(&seed);
        loaded += load_checkpoint_body(buffer_text(&body));
    }
    buffer_free(&body);
    assert_in_range(loaded, 1, rounds - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BENCH_TEST(values_come_back_whatever_their_layout),
        BENCH_TEST(types_and_values_are_spelled_as_documented),
        BENCH_TEST(keys_are_shared_out_afresh),
        BENCH_TEST(any_changed_bit_or_lost_end_is_damage),
        BENCH_TEST(forged_bytes_are_loaded_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
