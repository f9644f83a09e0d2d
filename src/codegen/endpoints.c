// Sources and sinks, specialised to their schema, and operators in the user's C. Generated code takes the plain rows
// and leaves the rest to the format, so it need only agree with the format on those.
#include "codegen/instance.h"

// Prints what converts one field, or jumps to `unusual`.
static void print_field_reading(Body *body, const Type *type, const char *text, const char *place) {
    Module *module = body->module;
    if (type->kind == TYPE_OPTIONAL) {
        print(body->out, "if (UNLIKELY(!%s.length)) goto unusual;\n%s.present = true;", text, place);
        print_field_reading(body, type->element, text, C(module, "%s.value", place));
    } else if (type == &type_text) {
        print(body->out, "%s = %s;", place, text);
    } else {
        const char *value = print_temporary(body, type, "{0}"), *quick = c_quick_read(body, type, text, value);
        if (!quick)
            quick = C(module, "value_parse(&turn->context, %s, %s, &%s)", c_descriptor(module, type), text, value);
        print(body->out, "if (UNLIKELY(!%s)) goto unusual;\n%s = %s;", quick, place, value);
    }
}

static bool is_used(const EndpointSettings *settings, uint32_t field) {
    return !settings->used || settings->used[field];
}

// Each pass of the inner loop takes one row: a plain one, or, when the run has none, whatever comes next.
void print_source_loop(Instance *instance) {
    Module *module = instance->module;
    const EndpointSettings *settings = &module->program->inputs.items[instance->node->endpoint].settings;
    const Type *row = settings->row;
    Body body = {.module = module, .out = &instance->workshop->out, .instance = instance};
    print(body.out,
          "uint32_t tick = 0;\nwhile (!turn->starting && !turn->ending && tick <= turn->last_tick) {\n"
          "const PlainRows rows = turn_plain_rows(turn);\nconst uint32_t *bounds = rows.count ? rows.bounds : NULL;");
    for (uint32_t i = 0; i < row->count; i++)
        if (is_used(settings, i)) print(body.out, "const uint32_t slot%u = bounds ? rows.slots[%u] : 0;", i, i);
    print(body.out,
          "for (uint32_t end = tick + (bounds ? rows.count : 1); tick < end && tick <= turn->last_tick; tick++) {");
    print(body.out, "%s row = {0};\nif (UNLIKELY(!bounds)) goto unusual;", c_type(module, row));
    for (uint32_t i = 0; i < row->count; i++) {
        if (!is_used(settings, i)) continue;
        const char *text = print_temporary(&body, &type_text, C(module, "plain_field(rows.bytes, bounds, slot%u)", i));
        print_field_reading(&body, row->fields[i].type, text, C(module, "row.%s", c_field(module, row, i)));
    }
    print(body.out,
          "if (false) {\nunusual:;\n"
          "%s decoded;\n"
          "RowReading reading = turn_decode(turn, tick, bounds, &decoded);\n"
          "if (reading == ROW_NONE_LEFT) goto read;\n"
          "if (reading == ROW_REJECTED) goto next;\n"
          "row = decoded;\n}\n"
          "%s_emit0(turn, stamp_at(tick), &row);\n"
          "next:\nif (bounds) bounds += rows.stride;\n}\n}\n"
          "read:\nturn_note_rows_read(turn, tick);",
          c_type(module, row), instance->prefix);
}

// The function of runtime/number_text.h that writes the type, or NULL.
static const char *writer_of(const Type *type) {
    switch (type->kind) {
    case TYPE_SIGNED: return "write_i64";
    case TYPE_UNSIGNED: return "write_u64";
    case TYPE_FLOAT: return type == &type_f64 ? "write_f64" : "write_f32";
    default: return NULL;
    }
}

static bool writes_plainly(const EndpointSettings *settings) {
    bool plain = !settings->changes && settings->row->count > 0;
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const Type *type = settings->row->fields[i].type;
        plain &= type == &type_text || type == &type_bool || writer_of(type);
    }
    return plain && (settings->format == FORMAT_CSV || settings->format == FORMAT_TSV ||
                     (settings->format == FORMAT_LINES && settings->row->count == 1));
}

static void print_plain_writing(Body *body, const EndpointSettings *settings) {
    Module *module = body->module;
    const Type *row = settings->row;
    int separator = settings->format == FORMAT_CSV ? ',' : settings->format == FORMAT_TSV ? '\t' : '\n';
    const char *room = C(module, "%u * (NUMBER_TEXT_MAX + 1)", row->count);
    for (uint32_t i = 0; i < row->count; i++)
        if (row->fields[i].type == &type_text) room = C(module, "%s + row->%s.length", room, c_field(module, row, i));
    print(body->out, "char *start = buffer_reserve(&page->text, %s), *out = start;\nbool awkward = false;", room);
    for (uint32_t i = 0; i < row->count; i++) {
        const Type *type = row->fields[i].type;
        const char *value = C(module, "row->%s", c_field(module, row, i));
        if (type == &type_bool)
            value = C(module, "%s ? %s : %s", value, c_text(module, text_of("true")), c_text(module, text_of("false")));
        print(body->out, "out = %s;\n*out++ = %d;",
              writer_of(type) ? C(module, "%s(out, %s)", writer_of(type), value)
                              : C(module, "csv_copy(out, %s, %d, &awkward)", value, separator),
              i + 1 < row->count ? separator : '\n');
    }
    print(body->out, "if (!UNLIKELY(awkward%s)) {\npage->text.length += out - start;\n} else {",
          row->count == 1 ? " || out == start + 1" : "");
}

void print_sink(Instance *instance) {
    const EndpointSettings *settings = &instance->module->program->outputs.items[instance->node->endpoint].settings;
    Body body = open_row(instance, 0);
    print(body.out, "Page *page = turn->pages[%u];", instance->member);
    if (writes_plainly(settings)) {
        print_plain_writing(&body, settings);
    } else {
        print(body.out, "{");
    }
    const char *copy = print_temporary(&body, settings->row, "*row");
    print(body.out, "turn_encode(turn, %u, &%s, stamp);\n}\npage_end_row(page, stamp_tick(stamp));", instance->member,
          copy);
    close_function(&body);
}

static void print_foreign_event(Body body, const char *event, uint32_t port, const char *row) {
    print(body.out, "%s;", c_call(body.instance, "foreign", C(body.module, ", %s, %u, %s", event, port, row)));
    close_function(&body);
}

void print_external(Instance *instance) {
    Body body = open_function(instance, "foreign", ", ForeignEvent event, uint32_t port, const void *row");
    print(body.out, "ForeignResult result;");
    print_attempt(&body, instance->node->span,
                  C(body.module, "foreign_fire(turn->foreigns[%u], &turn->context, event, port, row, &result)",
                    instance->member));
    print(body.out, "for (uint32_t i = 0; i < result.count; i++) {\nForeignItem item = result.items[i];");
    for (uint32_t port = 0; port < instance->node->outputs.count; port++) {
        print(body.out, "if (item.port == %u && item.row) {", port);
        print_emit_from(&body, port, "item.row");
        print(body.out, "} else if (item.port == %u) {", port);
        print_punctuate(&body, port);
        print(body.out, "}");
    }
    print(body.out, "}");
    close_function(&body);
    for (uint32_t port = 0; port < instance->node->inputs.count; port++) {
        print_foreign_event(open_row(instance, port), "FOREIGN_ROW", port, "row");
        print_foreign_event(open_mark(instance, port), "FOREIGN_PUNCTUATION", port, "NULL");
    }
    print_foreign_event(open_event(instance, EVENT_START), "FOREIGN_START", 0, "NULL");
    print_foreign_event(open_event(instance, EVENT_END), "FOREIGN_END", 0, "NULL");
}
