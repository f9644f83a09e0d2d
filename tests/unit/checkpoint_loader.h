// Takes untrusted bytes as far into the checkpoint loader as they can go without a compiled program: through the
// archive, and then each entry as a plan, as a program's text, and as a value of a type that has every kind in it.
#ifndef TESTS_CHECKPOINT_LOADER_H
#define TESTS_CHECKPOINT_LOADER_H

#include "il/types.h"
#include "plan/plan.h"
#include "runtime/checkpoint/codec.h"
#include "support/difference.h"

static inline void never_called(void) {}

// Adds the one kind of closure that it can hold to the coding.
static inline const Type *type_of_every_kind(Types *types, Coding *coding) {
    Type *all = type_declare_named(types, "All");
    const Type *closure = type_closure(types, NULL, 0, &type_i64);
    Field key[] = {{.name = "name", .type = type_optional(types, &type_text)}, {.name = "size", .type = &type_f32}};
    Field fields[] = {{.name = "flag", .type = &type_bool},
                      {.name = "small", .type = type_array(types, &type_i8, 3)},
                      {.name = "money", .type = type_optional(types, type_decimal(types, 20, 2))},
                      {.name = "nothing", .type = type_list(types, type_record(types, NULL, 0))},
                      {.name = "times", .type = type_ring(types, &type_time)},
                      {.name = "blobs", .type = type_ring(types, &type_bytes)},
                      {.name = "groups", .type = type_map(types, type_record(types, key, COUNT_OF(key)), all)},
                      {.name = "children", .type = type_list(types, all)},
                      {.name = "step", .type = closure}};
    type_define_named(types, all, fields, COUNT_OF(fields));
    Field bound = {.name = "v0", .type = type_list(types, all)};
    VECTOR_PUSH(types->arena, &coding->closures,
                (ClosureKind){"f/1", closure, type_record(types, &bound, 1), never_called});
    return all;
}

// `body` is what follows the version. It is given a right checksum, or nothing would get past that. Returns how many
// entries were values.
static inline uint32_t load_checkpoint_body(Text body) {
    Arena arena = {0};
    Types types = {.arena = &arena};
    Buffer bytes = {0}, out = {0};
    Error error;
    Archive archive;
    Coding coding = {.arena = &arena, .error = &error};
    const Type *all = type_of_every_kind(&types, &coding);
    archive_read(&arena, body, &archive, &error);
    archive_begin(&bytes);
    buffer_append(&bytes, body);
    archive_seal(&bytes);
    uint32_t values = 0;
    if (archive_read(&arena, buffer_text(&bytes), &archive, &error) != ARCHIVE_SOUND) archive.count = 0;
    FOR_EACH(entry, archive) {
        archive_number(archive, arena_string(&arena, entry->name));
        plan_parse(&arena, arena_string(&arena, entry->value), &(Plan){0}, &error);
        difference_show(entry->value, entry->type, &out);
        void *value = arena_zeroed(&arena, all->size);
        values += value_decode(&coding, all, entry->value, value) && value_encode(&coding, all, value, &out);
    }
    buffer_free(&bytes);
    buffer_free(&out);
    arena_free(&arena);
    return values;
}

#endif
