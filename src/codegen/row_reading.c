// Converts the parts of a plain row (see runtime/turn.h), which are the same to this code in every text format. The
// plainest spellings are read inline, others by the source, and a part that fails sends its row to the decoder.
#include "codegen/rows_text.h"

// Wider rows would take longer to compile than they save, and go to the decoder.
enum { PARTS_MAX = 300 };

typedef struct Reading {
    Body *body;
    const EndpointSettings *settings;
    uint32_t parts, times; // So far.
} Reading;

static const Type *without_optionals(const Type *type) {
    while (type->kind == TYPE_OPTIONAL) type = type->element;
    return type;
}

static void count_parts(Reading *reading, const Type *record, const bool *used) {
    for (uint32_t i = 0; i < record->count && reading->parts <= PARTS_MAX; i++) {
        const Type *type = without_optionals(record->fields[i].type);
        if (used && !used[i]) continue;
        reading->parts++;
        reading->times += type->kind == TYPE_TIME;
        if (type->kind == TYPE_RECORD) count_parts(reading, type, NULL);
    }
}

// Of none, if there are too many.
static Reading counts_of(const EndpointSettings *settings) {
    Reading counts = {.settings = settings};
    count_parts(&counts, settings->row, settings->used);
    return counts.parts > PARTS_MAX ? (Reading){0} : counts;
}

void print_reading_state(Body *body, const EndpointSettings *settings) {
    for (uint32_t i = 0, count = counts_of(settings).times; i < count; i++)
        print(body->out, "RecentMinute minute%u = NO_RECENT_MINUTE;", i);
}

void print_reading_slots(Body *body, const EndpointSettings *settings) {
    for (uint32_t i = 0, count = counts_of(settings).parts; i < count; i++)
        print(body->out, "const uint32_t slot%u = bounds ? rows.slots[%u] : 0;", i, i);
}

// A condition that reads the plainest spellings into `value`, or NULL.
static const char *c_inline_read(Reading *reading, const Type *type, const char *part, const char *value) {
    Module *module = reading->body->module;
    switch (type->kind) {
    case TYPE_TEXT:
    case TYPE_BYTES: return C(module, "(%s = %s, true)", value, part);
    case TYPE_BOOL: return C(module, "read_bool_plainly(%s, &%s)", part, value);
    case TYPE_DECIMAL:
        return C(module, "read_decimal_plainly(%s, %u, %u, &%s)", part, type->precision, type->scale, value);
    case TYPE_TIME: return C(module, "read_time_in_minute(%s, &minute%u, &%s)", part, reading->times++, value);
    default: return c_quick_read(reading->body, type, part, value);
    }
}

// The slow way has a value of its own, so that the quick one's needs no address and can stay in registers.
static void print_conversion_of(Reading *reading, const Type *type, const char *part, const char *place) {
    Body *body = reading->body;
    Module *module = body->module;
    const char *value = print_temporary(body, type, "{0}"), *quick = c_inline_read(reading, type, part, value);
    print(body->out, "%s{", quick ? C(module, "if (plain_is_escaped(%s) || UNLIKELY(!%s)) ", part, quick) : "");
    const char *slowly = print_temporary(body, type, "{0}"), *other_minute = "";
    if (type->kind == TYPE_TIME)
        other_minute = C(module, "!turn_read_time(turn, %s, &minute%u, &%s) && ", part, reading->times - 1, slowly);
    print(body->out, "if (%s!turn_convert(turn, %s, %s, &%s)) goto unusual;\n%s = %s;\n}\n%s = %s;", other_minute,
          c_descriptor(module, type), part, slowly, value, slowly, place, value);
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

static void print_fields(Reading *reading, const Type *record, const bool *used, const char *place) {
    Body *body = reading->body;
    Module *module = body->module;
    for (uint32_t i = 0; i < record->count; i++) {
        const Type *type = record->fields[i].type;
        if (used && !used[i]) continue;
        const char *part =
            print_temporary(body, &type_text, C(module, "plain_field(rows.bytes, bounds, slot%u)", reading->parts++));
        if (reading->settings->nulls && type_is_textual(type))
            print(body->out, "if (plain_is_absent(rows, %s)) goto unusual;", part);
        print_value_reading(reading, type, part, C(module, "%s.%s", place, c_field(module, record, i)));
    }
}

void print_row_reading(Body *body, const EndpointSettings *settings) {
    if (counts_of(settings).settings)
        print_fields(&(Reading){.body = body, .settings = settings}, settings->row, settings->used, "row");
    else
        print(body->out, "goto unusual;");
}
