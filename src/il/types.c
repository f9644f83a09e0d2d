// A type that holds a still-undefined named record in place has no layout yet, which its alignment of zero shows.
// Each definition lays out whatever was waiting for it.
#include "il/types.h"

#include "runtime/containers.h"

#include <assert.h>
#include <string.h>

#define PRIMITIVE(type_kind, Value, is_flat)                                                                           \
    { .kind = (type_kind), .size = sizeof(Value), .alignment = _Alignof(Value), .flat = (is_flat) }

const Type type_void = {.kind = TYPE_VOID, .alignment = 1, .flat = true};
const Type type_bool = PRIMITIVE(TYPE_BOOL, bool, true);
const Type type_i8 = PRIMITIVE(TYPE_SIGNED, int8_t, true);
const Type type_i16 = PRIMITIVE(TYPE_SIGNED, int16_t, true);
const Type type_i32 = PRIMITIVE(TYPE_SIGNED, int32_t, true);
const Type type_i64 = PRIMITIVE(TYPE_SIGNED, int64_t, true);
const Type type_u8 = PRIMITIVE(TYPE_UNSIGNED, uint8_t, true);
const Type type_u16 = PRIMITIVE(TYPE_UNSIGNED, uint16_t, true);
const Type type_u32 = PRIMITIVE(TYPE_UNSIGNED, uint32_t, true);
const Type type_u64 = PRIMITIVE(TYPE_UNSIGNED, uint64_t, true);
const Type type_f32 = PRIMITIVE(TYPE_FLOAT, float, true);
const Type type_f64 = PRIMITIVE(TYPE_FLOAT, double, true);
const Type type_time = PRIMITIVE(TYPE_TIME, int64_t, true);
const Type type_text = PRIMITIVE(TYPE_TEXT, Text, false);
const Type type_bytes = PRIMITIVE(TYPE_BYTES, Text, false);

static uint64_t align_up(uint64_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

// A type that is too large stays just too large, so that sizes never wrap.
static uint32_t clamp_size(uint64_t size) { return size > TYPE_BYTES_MAX ? TYPE_BYTES_MAX + 8 : (uint32_t)size; }

static void lay_out_record(Type *record) {
    Field *fields = (Field *)record->fields;
    if (!fields) return;
    for (uint32_t i = 0; i < record->count; i++)
        if (!type_is_laid_out(fields[i].type)) return;
    uint64_t size = 0;
    record->alignment = 1;
    record->flat = true;
    for (uint32_t i = 0; i < record->count; i++) {
        const Type *type = fields[i].type;
        fields[i].offset = clamp_size(align_up(size, type->alignment));
        size = (uint64_t)fields[i].offset + type->size;
        if (type->alignment > record->alignment) record->alignment = type->alignment;
        record->flat &= type->flat;
        record->holds_container |= type->holds_container;
    }
    record->size = clamp_size(align_up(size ? size : 1, record->alignment));
}

static void lay_out(Type *type) {
    if (type->kind == TYPE_RECORD) {
        lay_out_record(type);
        return;
    }
    const Type *element = type->element;
    if (!type_is_laid_out(element)) return;
    uint64_t size = type->kind == TYPE_ARRAY ? (uint64_t)element->size * type->count : element->size + sizeof(bool);
    type->size = clamp_size(align_up(size, element->alignment));
    type->alignment = element->alignment;
    type->flat = element->flat;
    type->holds_container = element->holds_container;
}

static bool same_shape(const Type *known, const Type *wanted) {
    if (known->kind != wanted->kind || known->element != wanted->element || known->key != wanted->key ||
        known->count != wanted->count || known->precision != wanted->precision || known->scale != wanted->scale ||
        known->name)
        return false;
    for (uint32_t i = 0; wanted->fields && i < wanted->count; i++) {
        if (known->fields[i].type != wanted->fields[i].type) return false;
        if (known->kind == TYPE_RECORD && strcmp(known->fields[i].name, wanted->fields[i].name) != 0) return false;
    }
    return true;
}

static const Field *copy_fields(Arena *arena, const Field *fields, uint32_t count, bool named) {
    Field *copy = ARENA_ARRAY(arena, Field, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = (Field){.name = named ? arena_string(arena, text_of(fields[i].name)) : "", .type = fields[i].type};
    return copy;
}

static Type *add(Types *types, Type type) {
    Type *made = arena_copy(types->arena, &type, sizeof type);
    VECTOR_PUSH(types->arena, &types->all, made);
    return made;
}

static const Type *intern(Types *types, Type wanted) {
    for (uint32_t i = types->all.count; i-- > 0;)
        if (same_shape(types->all.items[i], &wanted)) return types->all.items[i];
    if (wanted.kind == TYPE_RECORD || wanted.kind == TYPE_CLOSURE)
        wanted.fields = copy_fields(types->arena, wanted.fields, wanted.count, wanted.kind == TYPE_RECORD);
    if (!type_is_laid_out(&wanted)) lay_out(&wanted);
    return add(types, wanted);
}

const Type *type_decimal(Types *types, uint8_t precision, uint8_t scale) {
    assert(precision >= 1 && precision <= DECIMAL_DIGITS_MAX && scale <= precision);
    Type decimal = PRIMITIVE(TYPE_DECIMAL, Int128, true);
    decimal.precision = precision;
    decimal.scale = scale;
    return intern(types, decimal);
}

const Type *type_optional(Types *types, const Type *element) {
    return intern(types, (Type){.kind = TYPE_OPTIONAL, .element = element});
}

const Type *type_array(Types *types, const Type *element, uint32_t count) {
    assert(count >= 1);
    return intern(types, (Type){.kind = TYPE_ARRAY, .element = element, .count = count});
}

const Type *type_list(Types *types, const Type *element) {
    Type list = PRIMITIVE(TYPE_LIST, List, false);
    list.element = element;
    list.holds_container = true;
    return intern(types, list);
}

const Type *type_ring(Types *types, const Type *element) {
    Type ring = PRIMITIVE(TYPE_RING, Ring, false);
    ring.element = element;
    return intern(types, ring);
}

const Type *type_map(Types *types, const Type *key, const Type *value) {
    Field entry[] = {
        {.name = "hash", .type = &type_u64}, {.name = "key", .type = key}, {.name = "value", .type = value}};
    Type map = PRIMITIVE(TYPE_MAP, Map, false);
    map.key = key;
    map.element = value;
    map.entry = type_record(types, entry, COUNT_OF(entry));
    map.holds_container = true;
    return intern(types, map);
}

const Type *type_record(Types *types, const Field *fields, uint32_t count) {
    return intern(types, (Type){.kind = TYPE_RECORD, .fields = fields, .count = count});
}

const Type *type_closure(Types *types, const Field *parameters, uint32_t count, const Type *result) {
    Type closure = PRIMITIVE(TYPE_CLOSURE, Closure, false);
    closure.fields = parameters;
    closure.count = count;
    closure.element = result;
    return intern(types, closure);
}

Type *type_declare_named(Types *types, const char *name) {
    return add(types, (Type){.kind = TYPE_RECORD, .name = arena_string(types->arena, text_of(name))});
}

void type_define_named(Types *types, Type *named, const Field *fields, uint32_t count) {
    assert(named->name && !named->fields);
    named->fields = copy_fields(types->arena, fields, count, true);
    named->count = count;
    lay_out(named);
    for (bool progress = type_is_laid_out(named); progress;) {
        progress = false;
        FOR_EACH(type, types->all) {
            if (type_is_laid_out(*type)) continue;
            lay_out((Type *)*type);
            progress |= type_is_laid_out(*type);
        }
    }
}

int32_t type_find_field(const Type *record, const char *name) {
    for (uint32_t i = 0; i < record->count; i++)
        if (strcmp(record->fields[i].name, name) == 0) return (int32_t)i;
    return -1;
}

uint32_t type_part_count(const Type *type) {
    return (type->fields ? type->count : 0) + (type->key != NULL) + (type->element != NULL);
}

const Type *type_part(const Type *type, uint32_t index) {
    if (type->fields && index < type->count) return type->fields[index].type;
    return type->key && index == 0 ? type->key : type->element;
}

typedef VECTOR(const Type *) TypeList;

static void note_once(Arena *arena, TypeList *seen, const Type *type) {
    if (type_is_scalar(type)) return;
    FOR_EACH(known, *seen)
        if (*known == type) return;
    VECTOR_PUSH(arena, seen, type);
}

// Whether the type is or holds one of the kinds in a set of bits.
static bool mentions(const Type *type, unsigned kinds) {
    Arena arena = {0};
    TypeList seen = {0};
    bool found = false;
    note_once(&arena, &seen, type);
    for (uint32_t next = 0; !found && next < seen.count; next++) {
        const Type *whole = seen.items[next];
        found = kinds >> whole->kind & 1;
        for (uint32_t i = 0; i < type_part_count(whole); i++) note_once(&arena, &seen, type_part(whole, i));
    }
    arena_free(&arena);
    return found;
}

enum { KINDS_WITHOUT_EQUALITY = 1U << TYPE_VOID | 1U << TYPE_CLOSURE | 1U << TYPE_RING };

bool type_has_equality(const Type *type) { return !mentions(type, KINDS_WITHOUT_EQUALITY); }

bool type_has_order(const Type *type) { return !mentions(type, KINDS_WITHOUT_EQUALITY | 1U << TYPE_MAP); }

bool type_equality_is_identity(const Type *type) {
    return !mentions(type, KINDS_WITHOUT_EQUALITY | 1U << TYPE_MAP | 1U << TYPE_FLOAT);
}

enum { TYPE_DEPTH_MAX = 100, TYPE_PARTS_MAX = 1 << 16 };

static bool is_within_bounds(const Type *type, uint32_t depth, uint32_t *parts) {
    if (depth > TYPE_DEPTH_MAX || ++*parts > TYPE_PARTS_MAX) return false;
    for (uint32_t i = 0; !type->name && i < type_part_count(type); i++)
        if (!is_within_bounds(type_part(type, i), depth + 1, parts)) return false;
    return true;
}

const char *type_obstacle(const Type *type) {
    uint32_t parts = 0;
    if (!is_within_bounds(type, 0, &parts)) return "this type is nested too deeply or has too many parts";
    if ((type->entry ? type->entry : type)->size > TYPE_BYTES_MAX)
        return "a value of this type would take more than 16 MiB in place; use a list";
    return NULL;
}

bool type_holds_integer(const Type *type, Int128 value) {
    Int128 limit = 1;
    switch (type->kind) {
    case TYPE_BOOL: return value == 0 || value == 1;
    case TYPE_UNSIGNED: return value >= 0 && value < limit << 8 * type->size;
    case TYPE_SIGNED:
    case TYPE_TIME: limit <<= 8 * type->size - 1; return value >= -limit && value < limit;
    case TYPE_DECIMAL:
        for (int i = 0; i < type->precision; i++) limit *= 10;
        return value > -limit && value < limit;
    default: return false;
    }
}
