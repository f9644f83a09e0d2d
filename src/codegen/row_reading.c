// Converts the parts of a plain row (see runtime/turn.h), which are the same to this code in every text format. The
// plainest numbers and times are read a column at a time, other spellings by the source, and a part that fails sends
// its row to the decoder.
#include "codegen/rows_text.h"

// Wider rows would take longer to compile than they save, and go to the decoder.
enum { PARTS_MAX = 300 };

typedef struct Reading {
    Body *body;
    const EndpointSettings *settings;
    uint32_t parts; // So far.
} Reading;

static const Type *without_optionals(const Type *type) {
    while (type->kind == TYPE_OPTIONAL) type = type->element;
    return type;
}

static bool is_read_by_column(const Type *type) {
    return type_is_integer(type) || type == &type_f64 || type->kind == TYPE_DECIMAL || type->kind == TYPE_TIME;
}

typedef VECTOR(const Type *) TypeList;

static void list_parts(Arena *arena, const Type *record, const bool *used, TypeList *parts) {
    for (uint32_t i = 0; i < record->count && parts->count <= PARTS_MAX; i++) {
        const Type *type = without_optionals(record->fields[i].type);
        if (used && !used[i]) continue;
        VECTOR_PUSH(arena, parts, type);
        if (type->kind == TYPE_RECORD) list_parts(arena, type, NULL, parts);
    }
}

static TypeList parts_of(Body *body, const EndpointSettings *settings) {
    TypeList parts = {0};
    list_parts(body->module->arena, settings->row, settings->used, &parts);
    return parts;
}

void print_run_reading(Body *body, const EndpointSettings *settings) {
    TypeList parts = parts_of(body, settings);
    print(body->out, "const uint32_t first_tick = tick;");
    for (uint32_t i = 0; i < parts.count && parts.count <= PARTS_MAX; i++) {
        if (is_read_by_column(parts.items[i]))
            print(body->out, "const int64_t *column%u = bounds ? turn_read_column(turn, %u, %s) : NULL;", i, i,
                  c_descriptor(body->module, parts.items[i]));
        else
            print(body->out, "const uint32_t slot%u = bounds ? rows.slots[%u] : 0;", i, i);
    }
}

// The slow way has a value of its own, so that the quick one's needs no address and can stay in registers.
static void print_slow_conversion(Body *body, const Type *type, const char *part, const char *place) {
    const char *slowly = print_temporary(body, type, "{0}");
    print(body->out, "if (!turn_convert(turn, %s, %s, &%s)) goto unusual;\n%s = %s;", c_descriptor(body->module, type),
          part, slowly, place, slowly);
}

// A condition that reads the plainest spellings into `value`, or NULL.
static const char *c_inline_read(Body *body, const Type *type, const char *part, const char *value) {
    if (type_is_textual(type)) return C(body->module, "(%s = %s, true)", value, part);
    if (type == &type_bool) return C(body->module, "read_bool_plainly(%s, &%s)", part, value);
    return type == &type_f32 ? c_quick_read(body, type, part, value) : NULL;
}

static void print_conversion_of(Reading *reading, const Type *type, const char *part, const char *place) {
    Body *body = reading->body;
    const char *value = print_temporary(body, type, "{0}"), *quick = c_inline_read(body, type, part, value);
    print(body->out, "%s{", quick ? C(body->module, "if (plain_is_escaped(%s) || UNLIKELY(!%s)) ", part, quick) : "");
    print_slow_conversion(body, type, part, value);
    print(body->out, "}\n%s = %s;", place, value);
}

// Takes the row's value from its column, and opens the block for when it is not there.
static void print_column_value(Body *body, const Type *type, uint32_t part, const char *place) {
    Module *module = body->module;
    const Type *inner = without_optionals(type);
    const char *bits = print_temporary(body, &type_i64, C(module, "column%u[tick - first_tick]", part));
    const char *value = print_temporary(body, inner, NULL);
    print(body->out, "if (!UNLIKELY(%s == PLAIN_UNREAD || %s)) {", bits,
          inner == &type_f64 ? C(module, "(__builtin_memcpy(&%s, &%s, 8), false)", value, bits)
                             : C(module, "__builtin_add_overflow(%s, 0, &%s)", bits, value));
    for (; type->kind == TYPE_OPTIONAL; type = type->element, place = C(module, "%s.value", place))
        print(body->out, "%s.present = true;", place);
    print(body->out, "%s = %s;\n} else {\nconst uint32_t slot%u = rows.slots[%u];", place, value, part, part);
}

static void print_fields(Reading *reading, const Type *record, const bool *used, const char *place);

static void print_value_reading(Reading *reading, const Type *type, const char *part, const char *place) {
    Body *body = reading->body;
    if (type->kind == TYPE_RECORD) {
        print_fields(reading, type, NULL, place);
    } else if (type->kind != TYPE_OPTIONAL) {
        print_conversion_of(reading, type, part, place);
    } else {
        if (type->element->kind == TYPE_OPTIONAL) print(body->out, "if (!%s.length) goto unusual;", part);
        print(body->out, "if (!plain_is_absent(rows, %s)) {\n%s.present = true;", part, place);
        print_value_reading(reading, type->element, part, C(body->module, "%s.value", place));
        print(body->out, "}");
    }
}

// The decoder leaves a date of this shape as it is, unless there is a format.
static void print_date_check(const Reading *reading, const char *part) {
    if (reading->settings->time_format)
        print(reading->body->out, "if (%s.length) goto unusual;", part);
    else
        print(reading->body->out,
              "if (UNLIKELY(%s.length && (%s.length != 10 || %s.bytes[4] != '-' || %s.bytes[7] != '-'))) goto unusual;",
              part, part, part, part);
}

static void print_fields(Reading *reading, const Type *record, const bool *used, const char *place) {
    Body *body = reading->body;
    Module *module = body->module;
    for (uint32_t i = 0; i < record->count; i++) {
        const Type *type = record->fields[i].type;
        if (used && !used[i]) continue;
        const char *field = C(module, "%s.%s", place, c_field(module, record, i));
        bool by_column = is_read_by_column(without_optionals(type));
        if (by_column) print_column_value(body, type, reading->parts, field);
        const char *part =
            print_temporary(body, &type_text, C(module, "plain_field(rows.bytes, bounds, slot%u)", reading->parts++));
        if (reading->settings->nulls && type_is_textual(type))
            print(body->out, "if (plain_is_absent(rows, %s)) goto unusual;", part);
        if (record == reading->settings->row && reading->settings->dates && reading->settings->dates[i])
            print_date_check(reading, part);
        print_value_reading(reading, type, part, field);
        if (by_column) print(body->out, "}");
    }
}

void print_row_reading(Body *body, const EndpointSettings *settings) {
    if (parts_of(body, settings).count <= PARTS_MAX)
        print_fields(&(Reading){.body = body, .settings = settings}, settings->row, settings->used, "row");
    else
        print(body->out, "goto unusual;");
}
