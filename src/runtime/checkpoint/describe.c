// A type as a checkpoint spells it. A named record is spelled out only where it first appears.
#include "runtime/checkpoint/codec.h"

typedef struct Description {
    Buffer *out;
    Arena arena;
    VECTOR(const Type *) named;
} Description;

static void describe(Description *description, const Type *type);

static void describe_between(Description *description, const char *before, const Type *type, const char *after) {
    buffer_append(description->out, text_of(before));
    describe(description, type);
    buffer_append(description->out, text_of(after));
}

static void describe_record(Description *description, const Type *type) {
    if (type->name) {
        buffer_append(description->out, text_of(type->name));
        FOR_EACH(known, description->named)
            if (*known == type) return;
        VECTOR_PUSH(&description->arena, &description->named, type);
    }
    buffer_append_byte(description->out, '{');
    for (uint32_t i = 0; i < type->count; i++) {
        buffer_append(description->out, text_of(type->fields[i].name));
        describe_between(description, ": ", type->fields[i].type, i + 1 < type->count ? ", " : "");
    }
    buffer_append_byte(description->out, '}');
}

static void describe(Description *description, const Type *type) {
    Buffer *out = description->out;
    switch (type->kind) {
    case TYPE_VOID: buffer_format(out, "{}"); break;
    case TYPE_BOOL: buffer_format(out, "bool"); break;
    case TYPE_SIGNED: buffer_format(out, "i%u", 8 * type->size); break;
    case TYPE_UNSIGNED: buffer_format(out, "u%u", 8 * type->size); break;
    case TYPE_FLOAT: buffer_format(out, "f%u", 8 * type->size); break;
    case TYPE_DECIMAL: buffer_format(out, "decimal(%u, %u)", type->precision, type->scale); break;
    case TYPE_TIME: buffer_format(out, "time"); break;
    case TYPE_TEXT: buffer_format(out, "text"); break;
    case TYPE_BYTES: buffer_format(out, "bytes"); break;
    case TYPE_CLOSURE: buffer_format(out, "closure"); break;
    case TYPE_OPTIONAL: describe_between(description, "", type->element, "?"); break;
    case TYPE_RECORD: describe_record(description, type); break;
    case TYPE_LIST:
    case TYPE_RING: describe_between(description, "[", type->element, "]"); break;
    case TYPE_ARRAY:
        describe_between(description, "[", type->element, "; ");
        buffer_format(out, "%u]", type->count);
        break;
    case TYPE_MAP:
        describe_between(description, "[", type->key, ": ");
        describe_between(description, "", type->element, "]");
        break;
    }
}

void type_describe(const Type *type, Buffer *out) {
    Description description = {.out = out};
    describe(&description, type);
    arena_free(&description.arena);
}
