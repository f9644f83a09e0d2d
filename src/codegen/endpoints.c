// Sources and sinks, specialised to their schema, and operators in the user's C. Generated code takes the plain rows
// and leaves the rest to the format, so it need only agree with the format on those.
#include "codegen/instance.h"
#include "codegen/pieces.h"
#include "codegen/rows_text.h"

// Each pass of the inner loop takes one row: a plain one, or, when the run has none, whatever comes next.
void print_source_loop(Instance *instance) {
    Module *module = instance->module;
    const EndpointSettings *settings = &module->program->inputs.items[instance->node->endpoint].settings;
    const Type *row = settings->row;
    Body body = {.module = module, .out = &instance->workshop->out, .instance = instance};
    print(body.out,
          "uint32_t tick = 0;\nwhile (!turn->starting && !turn->ending && tick <= turn->last_tick) {\n"
          "const PlainRows rows = turn_plain_rows(turn);\nconst uint32_t *bounds = rows.count ? rows.bounds : NULL;");
    print_run_reading(&body, settings);
    print(body.out,
          "for (uint32_t end = tick + (bounds ? rows.count : 1); tick < end && tick <= turn->last_tick; tick++) {");
    print(body.out, "%s row = {0};\nif (UNLIKELY(!bounds)) goto unusual;", c_type(module, row));
    print_row_reading(&body, settings);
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

void print_sink(Instance *instance) {
    const EndpointSettings *settings = &instance->module->program->outputs.items[instance->node->endpoint].settings;
    Body body = open_row(instance, 0);
    print(body.out, "Page *page = turn->pages[%u];", instance->member);
    if (writes_plainly(settings)) {
        print_row_writing(&body, settings);
    } else {
        const char *copy = print_temporary(&body, settings->row, "*row");
        print(body.out, "turn_encode(turn, %u, &%s, stamp);", instance->member, copy);
    }
    print(body.out, "page_end_row(page, stamp_tick(stamp));");
    close_function(&body);
}

static void print_foreign_event(Body body, const char *event, uint32_t port, const char *row) {
    print(body.out, "%s;", c_call(body.instance, "foreign", C(body.module, ", %s, %u, %s", event, port, row)));
    close_function(&body);
}

void print_external(Instance *instance) {
    add_foreign_piece(instance);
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
