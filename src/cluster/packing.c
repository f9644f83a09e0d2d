#include "cluster/packing.h"

#include "runtime/containers.h"

#include <string.h>

enum { NUMBER_BYTES_MAX = 10 };

typedef enum StepKind { STEP_INTEGER, STEP_PLAIN, STEP_TEXT, STEP_PRESENCE, STEP_CONTAINER } StepKind;

struct PackingStep {
    StepKind kind;
    uint32_t offset, size;
    uint32_t guarded; // Of a presence: the steps after it that an absent value goes without.
    const Type *type;
};

static StepKind kind_of_step(const Type *type) {
    if (type_is_textual(type)) return STEP_TEXT;
    if (!type->flat) return STEP_CONTAINER;
    return type_is_integer(type) && type->size == sizeof(int64_t) ? STEP_INTEGER : STEP_PLAIN;
}

static void add_steps(Arena *arena, Packing *packing, const Type *type, uint32_t offset) {
    if (type->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < type->count; i++)
            add_steps(arena, packing, type->fields[i].type, offset + type->fields[i].offset);
    } else if (type->kind == TYPE_OPTIONAL) {
        uint32_t own = packing->steps.count;
        VECTOR_PUSH(arena, &packing->steps, (PackingStep){STEP_PRESENCE, offset + type->element->size, 1, 0, type});
        add_steps(arena, packing, type->element, offset);
        packing->steps.items[own].guarded = packing->steps.count - own - 1;
    } else {
        VECTOR_PUSH(arena, &packing->steps, (PackingStep){kind_of_step(type), offset, type->size, 0, type});
    }
}

Packing packing_create(Arena *arena, const Type *type, bool is_entry) {
    Packing packing = {type, is_entry, .fixed_bytes = 3 * NUMBER_BYTES_MAX};
    for (uint32_t i = 1; is_entry && i < type->count; i++)
        add_steps(arena, &packing, type->fields[i].type, type->fields[i].offset);
    if (!is_entry) add_steps(arena, &packing, type, 0);
    FOR_EACH(step, packing.steps) packing.fixed_bytes += step->kind == STEP_PLAIN ? step->size : NUMBER_BYTES_MAX;
    return packing;
}

// These write into room that has been reserved.
ALWAYS_INLINE void write_number(Buffer *out, uint64_t number) {
    char *at = out->bytes + out->length;
    for (; number >= 0x80; number >>= 7) *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    out->length = (size_t)(at - out->bytes);
}

ALWAYS_INLINE void write_bytes(Buffer *out, const char *bytes, size_t size) {
    if (size) memcpy(out->bytes + out->length, bytes, size);
    out->length += size;
}

// The sign goes last, so that small negative numbers are short too.
ALWAYS_INLINE uint64_t fold_sign(uint64_t number) { return number << 1 ^ (0 - (number >> 63)); }
ALWAYS_INLINE uint64_t unfold_sign(uint64_t number) { return number >> 1 ^ (0 - (number & 1)); }

static bool put_row(const Packing *packing, const Coding *coding, const char *row, Buffer *out) {
    for (uint32_t i = 0; i < packing->steps.count; i++) {
        const PackingStep *step = &packing->steps.items[i];
        const char *field = row + step->offset;
        switch (step->kind) {
        case STEP_INTEGER: write_number(out, fold_sign(*(const uint64_t *)field)); break;
        case STEP_PLAIN: write_bytes(out, field, step->size); break;
        case STEP_PRESENCE:
            write_number(out, *field != 0);
            if (!*field) i += step->guarded;
            break;
        case STEP_TEXT:
            buffer_reserve(out, ((const Text *)field)->length + packing->fixed_bytes);
            write_number(out, ((const Text *)field)->length);
            write_bytes(out, ((const Text *)field)->bytes, ((const Text *)field)->length);
            break;
        case STEP_CONTAINER:
            if (!value_encode(coding, step->type, field, out)) return false;
            buffer_reserve(out, packing->fixed_bytes);
        }
    }
    return true;
}

bool packing_put(const Packing *packing, const Coding *coding, const Batch *batch, Buffer *out) {
    size_t size = item_size(packing->type->size);
    put_count(out, batch->rows);
    put_count(out, batch->items.length / size);
    uint32_t tick = 0;
    for (size_t at = 0; at < batch->items.length; at += size) {
        const Stamp *stamp = (const Stamp *)(batch->items.bytes + at);
        buffer_reserve(out, packing->fixed_bytes);
        write_number(out, stamp_tick(*stamp) - tick);
        write_number(out, (uint32_t)*stamp);
        tick = stamp_tick(*stamp);
        if (stamp_kind(*stamp) == ITEM_PROGRESS) write_number(out, fold_sign(stamp[1]));
        if (stamp_has_row(*stamp) && !put_row(packing, coding, (const char *)(stamp + 1), out)) return false;
    }
    return true;
}

ALWAYS_INLINE uint64_t read_number(Perusal *perusal) {
    const unsigned char *bytes = (const unsigned char *)perusal->rest.bytes;
    uint64_t number = 0;
    for (size_t i = 0; i < NUMBER_BYTES_MAX && i < perusal->rest.length; i++) {
        number |= (uint64_t)(bytes[i] & 0x7F) << 7 * i;
        if (bytes[i] >= 0x80) continue;
        perusal->rest = (Text){perusal->rest.bytes + i + 1, perusal->rest.length - i - 1};
        return number;
    }
    perusal->broken = true;
    return 0;
}

ALWAYS_INLINE Text read_bytes(Perusal *perusal, uint64_t length) {
    perusal->broken |= length > perusal->rest.length;
    Text bytes = {perusal->rest.bytes, perusal->broken ? 0 : length};
    perusal->rest = (Text){bytes.bytes + bytes.length, perusal->rest.length - bytes.length};
    return bytes;
}

// A row may have several readers, so its containers must be shared.
static void take_row(const Packing *packing, const Coding *coding, Perusal *perusal, char *row) {
    for (uint32_t i = 0; i < packing->steps.count; i++) {
        const PackingStep *step = &packing->steps.items[i];
        char *field = row + step->offset;
        switch (step->kind) {
        case STEP_INTEGER: *(uint64_t *)field = unfold_sign(read_number(perusal)); break;
        case STEP_PLAIN: {
            Text bytes = read_bytes(perusal, step->size);
            memcpy(field, bytes.bytes, bytes.length);
            break;
        }
        case STEP_PRESENCE:
            *field = (char)(read_number(perusal) != 0);
            if (!*field) i += step->guarded;
            break;
        case STEP_TEXT: *(Text *)field = read_bytes(perusal, read_number(perusal)); break;
        case STEP_CONTAINER:
            perusal->broken |= !value_take(coding, step->type, &perusal->rest, field);
            value_share(step->type, field);
        }
    }
    if (!packing->is_entry) return;
    const Field *key = &packing->type->fields[1];
    *(uint64_t *)row = map_mark(value_hash(key->type, row + key->offset));
}

// Texts are views of one copy of the bytes.
void packing_take(const Packing *packing, const Coding *coding, Perusal *perusal, Batch *batch) {
    batch->rows = peruse_count(perusal);
    size_t size = item_size(packing->type->size), count = peruse_index(perusal, perusal->rest.length);
    char *items = memset(batch_push(batch, count * size), 0, count * size);
    Perusal copy = {packing->type->flat ? perusal->rest : arena_text(coding->arena, perusal->rest), perusal->broken};
    uint32_t tick = 0;
    for (size_t i = 0; i < count && !copy.broken; i++) {
        Stamp *stamp = (Stamp *)(items + i * size);
        tick += (uint32_t)read_number(&copy);
        *stamp = stamp_at(tick) | (uint32_t)read_number(&copy);
        if (stamp_kind(*stamp) == ITEM_PROGRESS) stamp[1] = unfold_sign(read_number(&copy));
        if (stamp_has_row(*stamp)) take_row(packing, coding, &copy, (char *)(stamp + 1));
    }
    perusal->broken = copy.broken || copy.rest.length > 0;
}
