// Rows as JSON Lines: one object a line, without spaces.
#include "io/formats.h"
#include "runtime/json_string.h"
#include "runtime/scalars.h"

#include <math.h>

// Puts what the value prints as in a string.
static void write_quoted(Context *context, const Type *type, const void *value, Buffer *out) {
    context->scratch.length = 0;
    value_print_in(context, type, value, &context->scratch);
    json_string_write(buffer_text(&context->scratch), out);
}

static void write_members(Context *context, const Type *record, const char *value, bool first, Buffer *out) {
    for (const Field *field = record->fields; field < record->fields + record->count; field++, first = false) {
        if (!first) buffer_append_byte(out, ',');
        json_string_write(text_of(field->name), out);
        buffer_append_byte(out, ':');
        json_write(context, field->type, value + field->offset, out);
    }
}

static void write_items(Context *context, const Type *element, const char *items, uint32_t count, Buffer *out) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) buffer_append_byte(out, ',');
        json_write(context, element, items + i * element->size, out);
    }
    buffer_append_byte(out, ']');
}

static void write_map(Context *context, const Type *type, const Map *map, Buffer *out) {
    const Field *parts = type->entry->fields;
    buffer_append_byte(out, '{');
    for (size_t i = 0, written = 0; i < map->used; i++) {
        const char *entry = (const char *)map->entries + i * type->entry->size;
        if (load_word(entry) == 0) continue;
        if (written++) buffer_append_byte(out, ',');
        write_quoted(context, type->key, entry + parts[1].offset, out);
        buffer_append_byte(out, ':');
        json_write(context, type->element, entry + parts[2].offset, out);
    }
    buffer_append_byte(out, '}');
}

// JSON has no times, infinities or NaN, so they are strings, which read back.
static bool needs_quotes(const Type *type, const void *value) {
    if (type->kind != TYPE_FLOAT) return type->kind == TYPE_TIME;
    return !isfinite(type->size == sizeof(float) ? (double)*(const float *)value : *(const double *)value);
}

void json_write(Context *context, const Type *type, const void *value, Buffer *out) {
    switch (type->kind) {
    case TYPE_TEXT:
    case TYPE_BYTES: json_string_write(*(const Text *)value, out); break;
    case TYPE_OPTIONAL:
        if (optional_is_present(type, value))
            json_write(context, type->element, value, out);
        else
            buffer_append(out, text_of("null"));
        break;
    case TYPE_RECORD:
        buffer_append_byte(out, '{');
        write_members(context, type, value, true, out);
        buffer_append_byte(out, '}');
        break;
    case TYPE_ARRAY: write_items(context, type->element, value, type->count, out); break;
    case TYPE_LIST:
        write_items(context, type->element, ((const List *)value)->items, ((const List *)value)->count, out);
        break;
    case TYPE_MAP: write_map(context, type, value, out); break;
    default: (needs_quotes(type, value) ? write_quoted : value_print_in)(context, type, value, out);
    }
}

void json_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    buffer_append_byte(out, '{');
    if (sink->settings->changes)
        buffer_format(out, "\"" CHANGE_COLUMN "\":\"%c\"", kind == ITEM_RETRACTION ? '-' : '+');
    write_members(context, sink->settings->row, row, !sink->settings->changes, out);
    buffer_append(out, text_of("}\n"));
}
