// The total order of values, and the hash that agrees with it.
#include "runtime/layout.h"
#include "runtime/scalars.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

static int compare_sequences(const Type *element, List left, List right) {
    for (uint32_t i = 0; i < left.count && i < right.count; i++) {
        int order = value_compare(element, list_item(left, element, i), list_item(right, element, i));
        if (order) return order;
    }
    return (left.count > right.count) - (left.count < right.count);
}

static int compare_records(const Type *type, const void *left, const void *right) {
    for (uint32_t i = 0; i < type->count; i++) {
        int order = value_compare(type->fields[i].type, record_field(type, left, i), record_field(type, right, i));
        if (order) return order;
    }
    return 0;
}

static int compare_optionals(const Type *type, const void *left, const void *right) {
    bool has_left = optional_present(type, left), has_right = optional_present(type, right);
    return has_left && has_right ? value_compare(type->element, left, right) : has_left - has_right;
}

static bool maps_equal(const Type *type, const Map *left, const Map *right) {
    if (left->count != right->count) return false;
    for (uint32_t i = 0; i < left->used; i++) {
        const void *entry = map_entry(left, type, i);
        if (!entry_mark(entry)) continue;
        const void *other = map_find(right, type, entry_key(type, entry));
        if (!other || value_compare(type->element, entry_value(type, entry), entry_value(type, other))) return false;
    }
    return true;
}

static int compare_floats(double left, double right) { return float_less(right, left) - float_less(left, right); }

static int compare_integers(Int128 left, Int128 right) { return (left > right) - (left < right); }

int value_compare(const Type *type, const void *left, const void *right) {
    switch (type->kind) {
    case TYPE_BOOL:
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_DECIMAL:
    case TYPE_TIME: return compare_integers(integer_load(type, left), integer_load(type, right));
    case TYPE_FLOAT: return compare_floats(float_load(type, left), float_load(type, right));
    case TYPE_TEXT:
    case TYPE_BYTES: return text_compare(*(const Text *)left, *(const Text *)right);
    case TYPE_OPTIONAL: return compare_optionals(type, left, right);
    case TYPE_RECORD: return compare_records(type, left, right);
    case TYPE_ARRAY:
    case TYPE_LIST: return compare_sequences(type->element, sequence_items(type, left), sequence_items(type, right));
    case TYPE_MAP: return !maps_equal(type, left, right);
    default: return 0;
    }
}

uint64_t hash_bytes(Text text) { return XXH3_64bits(text.bytes, text.length); }

static uint64_t hash_float(double number) {
    if (isnan(number)) return hash_word(UINT64_MAX);
    uint64_t bits = 0;
    if (number != 0) memcpy(&bits, &number, sizeof bits);
    return hash_word(bits);
}

static uint64_t hash_decimal(Int128 number) {
    return hash_join(hash_word((uint64_t)(number >> 64)), hash_word((uint64_t)number));
}

static uint64_t hash_record(const Type *type, const void *record) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < type->count; i++)
        hash = hash_join(hash, value_hash(type->fields[i].type, record_field(type, record, i)));
    return hash;
}

static uint64_t hash_sequence(const Type *element, List items) {
    uint64_t hash = hash_word(items.count);
    for (uint32_t i = 0; i < items.count; i++)
        hash = hash_join(hash, value_hash(element, list_item(items, element, i)));
    return hash;
}

// A sum, since equal maps may hold their entries in different orders.
static uint64_t hash_map(const Type *type, const Map *map) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < map->used; i++) {
        const void *entry = map_entry(map, type, i);
        if (!entry_mark(entry)) continue;
        hash += hash_word(hash_join(entry_mark(entry), value_hash(type->element, entry_value(type, entry))));
    }
    return hash;
}

uint64_t value_hash(const Type *type, const void *value) {
    switch (type->kind) {
    case TYPE_BOOL:
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_TIME: return hash_word((uint64_t)integer_load(type, value));
    case TYPE_DECIMAL: return hash_decimal(integer_load(type, value));
    case TYPE_FLOAT: return hash_float(float_load(type, value));
    case TYPE_TEXT:
    case TYPE_BYTES: return hash_text(*(const Text *)value);
    case TYPE_OPTIONAL: return optional_present(type, value) ? hash_join(1, value_hash(type->element, value)) : 0;
    case TYPE_RECORD: return hash_record(type, value);
    case TYPE_ARRAY:
    case TYPE_LIST: return hash_sequence(type->element, sequence_items(type, value));
    case TYPE_MAP: return hash_map(type, value);
    default: return 0;
    }
}
