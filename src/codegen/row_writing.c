// Writes a row as CSV, JSON or a line, straight into its page: one reservation, and then no check for room.
#include "codegen/rows_text.h"

#include "io/csv.h"
#include "runtime/json_string.h"
#include "runtime/time_style.h"

#include <string.h>

// Wider rows would take longer to compile than they save.
enum { FIELDS_MAX = 300 };

static const Type *value_type(const Type *type) { return type->kind == TYPE_OPTIONAL ? type->element : type; }

static bool holds_plain_values(const EndpointSettings *settings, const Type *record, uint32_t *fields) {
    for (uint32_t i = 0; i < record->count; i++) {
        const Type *type = value_type(record->fields[i].type);
        bool nested = type->kind == TYPE_RECORD && settings->format == FORMAT_JSON_LINES;
        if (++*fields > FIELDS_MAX || !(nested ? holds_plain_values(settings, type, fields) : type_is_scalar(type)))
            return false;
        if (type->kind == TYPE_TIME && settings->time_format) return false;
    }
    return record->count > 0;
}

static bool is_delimited(const EndpointSettings *settings) {
    return settings->format == FORMAT_CSV || settings->format == FORMAT_TSV;
}

bool writes_plainly(const EndpointSettings *settings) {
    // Another separator might occur in a number or a time.
    bool known = is_delimited(settings) ? strchr(CSV_SEPARATORS, csv_output_separator(settings)) != NULL
                                        : settings->format == FORMAT_JSON_LINES ||
                                              (settings->format == FORMAT_LINES && !settings->changes);
    return known && settings->file.escape_formulas != SWITCH_ON &&
           holds_plain_values(settings, settings->row, &(uint32_t){0});
}

typedef struct Writing {
    Body *body;
    const EndpointSettings *settings;
    Printer statements;
    const char *room; // A sum, in C.
} Writing;

static void print_bytes(Writing *writing, const char *bytes) {
    Module *module = writing->body->module;
    size_t length = strlen(bytes);
    print(&writing->statements, "__builtin_memcpy(out, %s, %zu);\nout += %zu;", c_string(module->arena, text_of(bytes)),
          length, length);
    writing->room = C(module, "%s + %zu", writing->room, length);
}

// An expression that writes a number, a time or a bool, and gives the end.
static const char *c_scalar_writing(Module *module, Text zone, const Type *type, const char *value) {
    switch (type->kind) {
    case TYPE_SIGNED: return C(module, "write_i64(out, %s)", value);
    case TYPE_UNSIGNED: return C(module, "write_u64(out, %s)", value);
    case TYPE_FLOAT: return C(module, "write_f%u(out, %s)", 8 * type->size, value);
    case TYPE_DECIMAL: return C(module, "decimal_write(out, %s, %u)", value, type->scale);
    case TYPE_TIME:
        if (zone.length) return C(module, "time_write_in(&turn->context, %s, out, %s)", c_text(module, zone), value);
        return C(module, "time_write(out, %s)", value);
    default: return C(module, "write_bool(out, %s)", value);
    }
}

static void print_scalar(Writing *writing, const Type *type, const char *value) {
    Module *module = writing->body->module;
    const char *quotes = NULL;
    if (writing->settings->format == FORMAT_JSON_LINES)
        quotes = type->kind == TYPE_TIME    ? "1"
                 : type->kind == TYPE_FLOAT ? C(module, "!__builtin_isfinite(%s)", value)
                                            : NULL;
    if (quotes) print(&writing->statements, "*out = '\"';\nout += %s;", quotes);
    print(&writing->statements, "out = %s;",
          c_scalar_writing(module, time_style_of(writing->settings->timezone, NULL).zone, type, value));
    if (quotes) print(&writing->statements, "*out = '\"';\nout += %s;", quotes);
    writing->room = C(module, "%s + NUMBER_TEXT_MAX + 2", writing->room);
}

static void print_text(Writing *writing, const char *value, bool optional) {
    const EndpointSettings *settings = writing->settings;
    Printer *out = &writing->statements;
    if (is_delimited(settings))
        print(out, "out = write_csv_text(out, %s, %d, %d);", value, csv_output_separator(settings),
              optional || csv_quotes_empty_text(settings));
    else
        print(out, "out = %s(out, %s);", settings->format == FORMAT_LINES ? "text_copy_padded" : "write_json_text",
              value);
    int growth = is_delimited(settings) ? 2 : settings->format == FORMAT_LINES ? 1 : 6;
    writing->room = C(writing->body->module, "%s + 2 + %d * %s.length", writing->room, growth, value);
}

static void print_record(Writing *writing, const Type *record, const char *place, const char *opening);

static void print_field(Writing *writing, const Type *type, const char *place) {
    Module *module = writing->body->module;
    bool optional = type->kind == TYPE_OPTIONAL;
    const char *value = optional ? C(module, "%s.value", place) : place, *room_before = writing->room;
    writing->room = "0";
    if (optional) print(&writing->statements, "if (%s.present) {", place);
    if (value_type(type)->kind == TYPE_RECORD)
        print_record(writing, value_type(type), value, "{");
    else if (type_is_textual(value_type(type)))
        print_text(writing, value, optional);
    else
        print_scalar(writing, value_type(type), value);
    bool varies = optional && !value_type(type)->flat;
    writing->room = varies ? C(module, "%s + (%s.present ? %s : 0)", room_before, place, writing->room)
                           : C(module, "%s + %s", room_before, writing->room);
    if (optional && writing->settings->format == FORMAT_JSON_LINES) {
        print(&writing->statements, "} else {");
        print_bytes(writing, "null");
    }
    if (optional) print(&writing->statements, "}");
}

// What comes before a field, given what would before the first.
static const char *field_lead(Writing *writing, const Field *field, bool first, const char *opening) {
    Module *module = writing->body->module;
    if (writing->settings->format != FORMAT_JSON_LINES)
        return first ? opening : C(module, "%c", csv_output_separator(writing->settings));
    Buffer key = {0};
    json_string_write(text_of(field->name), &key);
    const char *lead = C(module, "%s%s:", first ? opening : ",", buffer_string(&key));
    buffer_free(&key);
    return lead;
}

static void print_record(Writing *writing, const Type *record, const char *place, const char *opening) {
    Module *module = writing->body->module;
    for (uint32_t i = 0; i < record->count; i++) {
        const char *lead = field_lead(writing, &record->fields[i], i == 0, opening);
        if (*lead) print_bytes(writing, lead);
        print_field(writing, record->fields[i].type, C(module, "%s.%s", place, c_field(module, record, i)));
    }
    if (writing->settings->format == FORMAT_JSON_LINES) print_bytes(writing, "}");
}

void print_row_writing(Body *body, const EndpointSettings *settings) {
    Writing writing = {.body = body, .settings = settings, .room = "TEXT_PADDING"};
    bool json = settings->format == FORMAT_JSON_LINES;
    const char *opening = json ? "{" : "";
    if (settings->changes) {
        if (json) print_bytes(&writing, "{\"" CHANGE_COLUMN "\":\"");
        print(&writing.statements, "*out++ = stamp_kind(stamp) == ITEM_RETRACTION ? '-' : '+';");
        opening = json ? "\"," : C(body->module, "%c", csv_output_separator(settings));
    }
    print_record(&writing, settings->row, "(*row)", opening);
    print(
        body->out,
        "char *start = buffer_reserve(&page->text, %s), *out = start;\n%s*out++ = '\\n';\npage->text.length += out - start;",
        writing.room, buffer_string(&writing.statements.text));
    buffer_free(&writing.statements.text);
}
