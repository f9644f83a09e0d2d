// Every value takes at least one byte, so no count can be greater than the bytes that are left.
#include "runtime/checkpoint/codec.h"

#include "runtime/layout.h"

#include <string.h>

// Of lists, maps and closures within one another. It fits the stack that thread_start gives.
enum { DEPTH_MAX = 100000 };

static bool is_plain_number(const Type *type) { return type_is_number(type) || type->kind == TYPE_TIME; }

static bool partition_has(Partition partition, uint64_t hash) {
    return partition.count <= 1 || hash_partition(hash, partition.count) == partition.index;
}

typedef struct Encoder {
    const Coding *coding;
    Buffer *out;
    uint32_t depth;
} Encoder;

static bool encode(Encoder *encoder, const Type *type, const void *value);

// A row that is only a placeholder may hold any bytes, so they are not read as a bool.
static bool encode_flag(Encoder *encoder, const char *flag) {
    *buffer_reserve(encoder->out, 1) = (char)(*flag != 0);
    encoder->out->length++;
    return *flag != 0;
}

static bool encode_items(Encoder *encoder, const Type *element, const char *items, size_t count) {
    if (is_plain_number(element)) {
        if (count) memcpy(buffer_reserve(encoder->out, count * element->size), items, count * element->size);
        encoder->out->length += count * element->size;
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!encode(encoder, element, items + i * element->size)) return false;
    return true;
}

static bool encode_ring(Encoder *encoder, const Type *element, const Ring *ring) {
    put_count(encoder->out, ring->count);
    if (ring->count == 0) return true;
    uint32_t room = ring->capacity - (ring->head & (ring->capacity - 1));
    uint32_t before_wrap = room < ring->count ? room : ring->count;
    return encode_items(encoder, element, ring_at(ring, element->size, 0), before_wrap) &&
           encode_items(encoder, element, ring->items, ring->count - before_wrap);
}

static bool is_written(Partition partition, const Type *type, const void *entry) {
    return entry_mark(entry) &&
           (partition.count <= 1 || partition_has(partition, value_hash(type->key, entry_key(type, entry))));
}

static bool encode_map(Encoder *encoder, const Type *type, const Map *map, Partition partition) {
    uint32_t count = partition.count <= 1 ? map->count : 0;
    for (uint32_t i = 0; partition.count > 1 && i < map->used; i++)
        count += is_written(partition, type, map_entry(map, type, i));
    put_count(encoder->out, count);
    for (uint32_t i = 0; i < map->used; i++) {
        const void *entry = map_entry(map, type, i);
        if (!is_written(partition, type, entry)) continue;
        if (!encode(encoder, type->key, entry_key(type, entry)) ||
            !encode(encoder, type->element, entry_value(type, entry)))
            return false;
    }
    return true;
}

static bool encode_closure(Encoder *encoder, const Closure *closure) {
    if (!closure->environment_type) {
        put_count(encoder->out, 0);
        return true;
    }
    FOR_EACH(kind, encoder->coding->closures) {
        if (kind->code != closure->code || kind->environment != closure->environment_type) continue;
        put_counted(encoder->out, text_of(kind->name));
        return encode(encoder, kind->environment, closure->environment);
    }
    return FAIL(encoder->coding->error, "it holds a closure that the program does not make");
}

static bool encode_container(Encoder *encoder, const Type *type, const void *value) {
    if (type->kind == TYPE_RING) return encode_ring(encoder, type->element, value);
    if (type->kind == TYPE_MAP) return encode_map(encoder, type, value, (Partition){0});
    if (type->kind == TYPE_CLOSURE) return encode_closure(encoder, value);
    const List *list = value;
    put_count(encoder->out, list->count);
    return encode_items(encoder, type->element, list->items, list->count);
}

static bool encode_nested(Encoder *encoder, const Type *type, const void *value) {
    if (encoder->depth == DEPTH_MAX) return FAIL(encoder->coding->error, "it is nested more than %d deep", DEPTH_MAX);
    encoder->depth++;
    bool encoded = encode_container(encoder, type, value);
    encoder->depth--;
    return encoded;
}

static bool encode_record(Encoder *encoder, const Type *type, const void *value) {
    if (type->count == 0) put_count(encoder->out, 0);
    for (uint32_t i = 0; i < type->count; i++)
        if (!encode(encoder, type->fields[i].type, record_field(type, value, i))) return false;
    return true;
}

static bool encode(Encoder *encoder, const Type *type, const void *value) {
    switch (type->kind) {
    case TYPE_BOOL: encode_flag(encoder, value); return true;
    case TYPE_TEXT:
    case TYPE_BYTES: put_counted(encoder->out, *(const Text *)value); return true;
    case TYPE_OPTIONAL:
        return !encode_flag(encoder, (const char *)value + type->element->size) ||
               encode(encoder, type->element, value);
    case TYPE_VOID:
    case TYPE_RECORD: return encode_record(encoder, type, value);
    case TYPE_ARRAY: return encode_items(encoder, type->element, value, type->count);
    default: return is_plain_number(type) ? encode_items(encoder, type, value, 1) : encode_nested(encoder, type, value);
    }
}

bool value_encode(const Coding *coding, const Type *type, const void *value, Buffer *out) {
    Encoder encoder = {.coding = coding, .out = out};
    return type->kind == TYPE_MAP ? encode_map(&encoder, type, value, coding->partition)
                                  : encode(&encoder, type, value);
}

typedef struct Decoder {
    const Coding *coding;
    Arena *arena;
    Text rest;
    uint64_t promised; // Items that have been given room and not yet begun, each of which needs a byte of the rest.
    uint32_t depth;
} Decoder;

static bool decode(Decoder *decoder, const Type *type, void *value);

static bool decode_flag(Decoder *decoder, bool *flag) {
    uint64_t number;
    if (!take_count(&decoder->rest, &number) || number > 1) return false;
    *flag = number;
    return true;
}

static bool decode_count(Decoder *decoder, uint32_t *count) {
    uint64_t number;
    if (!take_count(&decoder->rest, &number) || number > CONTAINER_ITEMS_MAX) return false;
    *count = (uint32_t)number;
    return number + decoder->promised <= decoder->rest.length;
}

static bool decode_items(Decoder *decoder, const Type *element, char *items, size_t count) {
    if (is_plain_number(element)) {
        Text bytes;
        if (!take_bytes(&decoder->rest, count * element->size, &bytes)) return false;
        memcpy(items, bytes.bytes, bytes.length);
        return true;
    }
    decoder->promised += count;
    for (size_t i = 0; i < count; i++) {
        decoder->promised--;
        if (!decode(decoder, element, items + i * element->size)) return false;
    }
    return true;
}

static bool decode_sequence(Decoder *decoder, const Type *type, void *value) {
    uint32_t count;
    if (!decode_count(decoder, &count)) return false;
    if (count == 0) return true;
    uint32_t capacity = type->kind == TYPE_RING ? power_of_two_from(count) : count;
    void *items = arena_zeroed(decoder->arena, (size_t)capacity * type->element->size);
    if (type->kind == TYPE_RING)
        *(Ring *)value = (Ring){.items = items, .count = count, .capacity = capacity};
    else
        *(List *)value = (List){items, count, capacity};
    return decode_items(decoder, type->element, items, count);
}

// `key` is zeros, and `passed` takes the values of other partitions' keys.
static bool decode_entry(Decoder *decoder, const Type *type, Map *map, Partition partition, void *key, Arena *passed) {
    if (!decode(decoder, type->key, key) || map_find(map, type, key)) return false;
    uint64_t hash = value_hash(type->key, key);
    Arena *arena = decoder->arena;
    if (partition_has(partition, hash)) {
        void *entry = map_add(arena, map, type, hash);
        value_share(type->key, memcpy(entry_key(type, entry), key, type->key->size));
        return decode(decoder, type->element, entry_value(type, entry));
    }
    arena_reset(passed);
    decoder->arena = passed;
    bool decoded = decode(decoder, type->element, arena_zeroed(passed, type->element->size));
    decoder->arena = arena;
    return decoded;
}

static bool decode_map(Decoder *decoder, const Type *type, Map *map, Partition partition) {
    uint32_t count;
    if (!decode_count(decoder, &count)) return false;
    if (count == 0) return true;
    if (map->count == 0 && partition.count <= 1) map_move(decoder->arena, map, type, count);
    void *key = arena_allocate(decoder->arena, type->key->size);
    Arena passed = {0};
    bool decoded = true;
    decoder->promised += count;
    for (uint32_t i = 0; decoded && i < count; i++) {
        decoder->promised--;
        decoded = decode_entry(decoder, type, map, partition, memset(key, 0, type->key->size), &passed);
    }
    arena_free(&passed);
    return decoded;
}

static bool decode_closure(Decoder *decoder, const Type *type, Closure *closure) {
    Text name;
    if (!take_counted(&decoder->rest, &name)) return false;
    FOR_EACH(kind, decoder->coding->closures) {
        if (kind->type != type || !text_is(name, kind->name)) continue;
        *closure = (Closure){{kind->code}, kind->environment, arena_zeroed(decoder->arena, kind->environment->size)};
        if (!decode(decoder, kind->environment, closure->environment)) return false;
        value_share(kind->environment, closure->environment);
        return true;
    }
    return name.length == 0;
}

static bool decode_nested(Decoder *decoder, const Type *type, void *value) {
    if (decoder->depth == DEPTH_MAX) return false;
    decoder->depth++;
    bool decoded = type->kind == TYPE_MAP       ? decode_map(decoder, type, value, (Partition){0})
                   : type->kind == TYPE_CLOSURE ? decode_closure(decoder, type, value)
                                                : decode_sequence(decoder, type, value);
    decoder->depth--;
    return decoded;
}

static bool decode_text(Decoder *decoder, Text *text) {
    Text bytes;
    if (!take_counted(&decoder->rest, &bytes)) return false;
    *text = arena_text(decoder->arena, bytes);
    return true;
}

static bool decode_record(Decoder *decoder, const Type *type, void *value) {
    for (uint32_t i = 0; i < type->count; i++)
        if (!decode(decoder, type->fields[i].type, record_field(type, value, i))) return false;
    return type->count || decode_flag(decoder, &(bool){false});
}

static bool decode(Decoder *decoder, const Type *type, void *value) {
    switch (type->kind) {
    case TYPE_BOOL: return decode_flag(decoder, value);
    case TYPE_TEXT:
    case TYPE_BYTES: return decode_text(decoder, value);
    case TYPE_OPTIONAL:
        return decode_flag(decoder, (bool *)value + type->element->size) &&
               (!optional_present(type, value) || decode(decoder, type->element, value));
    case TYPE_VOID:
    case TYPE_RECORD: return decode_record(decoder, type, value);
    case TYPE_ARRAY: return decode_items(decoder, type->element, value, type->count);
    default: return is_plain_number(type) ? decode_items(decoder, type, value, 1) : decode_nested(decoder, type, value);
    }
}

bool value_take(const Coding *coding, const Type *type, Text *rest, void *value) {
    Decoder decoder = {.coding = coding, .arena = coding->arena, .rest = *rest};
    bool decoded =
        type->kind == TYPE_MAP ? decode_map(&decoder, type, value, coding->partition) : decode(&decoder, type, value);
    *rest = decoder.rest;
    return decoded;
}

bool value_decode(const Coding *coding, const Type *type, Text bytes, void *value) {
    return (value_take(coding, type, &bytes, value) && bytes.length == 0) ||
           FAIL(coding->error, "its bytes are no value of its type");
}
