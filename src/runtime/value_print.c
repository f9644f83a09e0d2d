// Values as text: the one spelling that outputs and `as text` share.
#include "runtime/decimal.h"
#include "runtime/layout.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/scalars.h"
#include "runtime/time_style.h"

#include <string.h>

enum { EXCERPT_BYTES_MAX = 60, ESCAPE_BYTES_MAX = 4 };

char *scalar_write(char *out, const Type *type, const void *value) {
    switch (type->kind) {
    case TYPE_BOOL: return stpcpy(out, *(const bool *)value ? "true" : "false");
    case TYPE_SIGNED: return write_i64(out, (int64_t)integer_load(type, value));
    case TYPE_UNSIGNED: return write_u64(out, (uint64_t)integer_load(type, value));
    case TYPE_FLOAT:
        return type->size == sizeof(float) ? write_f32(out, *(const float *)value)
                                           : write_f64(out, *(const double *)value);
    case TYPE_DECIMAL: return decimal_write(out, *(const Int128 *)value, type->scale);
    case TYPE_TIME: return time_write(out, *(const int64_t *)value);
    default: return out;
    }
}

// As in a River literal.
static char *write_escaped(char *out, char byte) {
    static const char hexadecimal[] = "0123456789abcdef";
    switch (byte) {
    case '\n': return stpcpy(out, "\\n");
    case '\t': return stpcpy(out, "\\t");
    case '\r': return stpcpy(out, "\\r");
    case '"': return stpcpy(out, "\\\"");
    case '\\': return stpcpy(out, "\\\\");
    default: break;
    }
    if ((unsigned char)byte < ' ') {
        out = stpcpy(out, "\\x");
        *out++ = hexadecimal[byte / 16];
        byte = hexadecimal[byte % 16];
    }
    *out = byte;
    return out + 1;
}

static size_t quoted_size_max(Text text) { return text.length * ESCAPE_BYTES_MAX + sizeof "\"...\""; }

static char *write_quoted(char *out, Text text, bool cut) {
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) out = write_escaped(out, text.bytes[i]);
    return stpcpy(out, cut ? "...\"" : "\"");
}

const char *text_excerpt(Arena *arena, Text text) {
    bool cut = text.length > EXCERPT_BYTES_MAX;
    if (cut) text.length = EXCERPT_BYTES_MAX;
    // Not in the middle of a character.
    for (int i = 0; cut && i < 3 && (text.bytes[text.length] & 0xC0) == 0x80; i++) text.length--;
    char *excerpt = arena_allocate(arena, quoted_size_max(text));
    write_quoted(excerpt, text, cut);
    return excerpt;
}

static void print_scalar(Context *context, const Type *type, const void *value, Buffer *out) {
    if (type->kind == TYPE_TIME && context && context->times) {
        time_style_write(context->times, context, *(const int64_t *)value, out);
        return;
    }
    char *start = buffer_reserve(out, NUMBER_TEXT_MAX);
    out->length += (size_t)(scalar_write(start, type, value) - start);
}

static void print_quoted(Text text, Buffer *out) {
    char *start = buffer_reserve(out, quoted_size_max(text));
    out->length += (size_t)(write_quoted(start, text, false) - start);
}

static void print_nested(Context *context, const Type *type, const void *value, Buffer *out);

static void print_sequence(Context *context, const Type *element, List items, Buffer *out) {
    buffer_append_byte(out, '[');
    for (uint32_t i = 0; i < items.count; i++) {
        if (i) buffer_append_byte(out, ',');
        print_nested(context, element, list_item(items, element, i), out);
    }
    buffer_append_byte(out, ']');
}

static void print_record(Context *context, const Type *type, const void *record, Buffer *out) {
    buffer_append_byte(out, '{');
    for (uint32_t i = 0; i < type->count; i++) {
        if (i) buffer_append_byte(out, ',');
        buffer_append(out, text_of(type->fields[i].name));
        buffer_append_byte(out, ':');
        print_nested(context, type->fields[i].type, record_field(type, record, i), out);
    }
    buffer_append_byte(out, '}');
}

static void print_map(Context *context, const Type *type, const Map *map, Buffer *out) {
    buffer_append_byte(out, '{');
    for (uint32_t i = 0, printed = 0; i < map->used; i++) {
        const void *entry = map_entry(map, type, i);
        if (!entry_mark(entry)) continue;
        if (printed++) buffer_append_byte(out, ',');
        print_nested(context, type->key, entry_key(type, entry), out);
        buffer_append_byte(out, ':');
        print_nested(context, type->element, entry_value(type, entry), out);
    }
    buffer_append_byte(out, '}');
}

static void print_nested(Context *context, const Type *type, const void *value, Buffer *out) {
    switch (type->kind) {
    case TYPE_TEXT:
    case TYPE_BYTES: print_quoted(*(const Text *)value, out); break;
    case TYPE_OPTIONAL:
        if (optional_present(type, value)) {
            print_nested(context, type->element, value, out);
        } else {
            buffer_append(out, text_of("null"));
        }
        break;
    case TYPE_RECORD: print_record(context, type, value, out); break;
    case TYPE_ARRAY:
    case TYPE_LIST: print_sequence(context, type->element, sequence_items(type, value), out); break;
    case TYPE_MAP: print_map(context, type, value, out); break;
    default: print_scalar(context, type, value, out); break;
    }
}

void value_print_in(Context *context, const Type *type, const void *value, Buffer *out) {
    if (type_is_textual(type)) {
        buffer_append(out, *(const Text *)value);
    } else if (type->kind != TYPE_OPTIONAL) {
        print_nested(context, type, value, out);
    } else if (optional_present(type, value)) {
        value_print_in(context, type->element, value, out);
    }
}

void value_print(const Type *type, const void *value, Buffer *out) { value_print_in(NULL, type, value, out); }
