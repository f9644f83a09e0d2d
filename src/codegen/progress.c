// How progress reaches an instance, and how one by time puts its inputs' items in order.
//
// An operator by time is at one instant, its `clock`, and within that at one `port`: the first that has had no later
// progress. That port's items go straight in, and the others' wait in their lines. So when it has progress, all that
// is left of the instant is at the heads of the later lines, and the least instant in any line comes next.
#include "codegen/instance.h"
#include "codegen/pieces.h"

static const char *level_of(Instance *instance, uint32_t port) {
    if (!instance->levels[port])
        instance->levels[port] = allot_piece(instance, C(instance->module, "progress%u", port), &type_u64);
    return instance->levels[port];
}

const char *c_progress(Instance *instance, uint32_t port) {
    return C(instance->module, "level_time(*%s)", level_of(instance, port));
}

static void print_progress_door(Instance *instance, uint32_t port) {
    Module *module = instance->module;
    const Operator *node = instance->node;
    Body body = open_function(instance, C(module, "rise%u", port), ", int64_t now");
    // So that, of a failure in a partial and one in its final, the earlier in the tick wins.
    if (node->kind == OPERATOR_PARTIAL) print(body.out, "stamp = turn_number(turn, stamp);");
    if (instance->heeds_progress[port] || instance->levels[port])
        print(body.out, "if (!level_rises(%s, now, 1)) return true;", level_of(instance, port));
    if (instance->heeds_progress[port])
        print(body.out, "if (!%s) return false;", c_call(instance, C(module, "progress%u", port), ", now"));
    // A split by key has a handler for that.
    if (operator_passes_progress(node, port) && node->kind != OPERATOR_SPLIT_KEYS)
        for (uint32_t output = 0; output < node->outputs.count; output++)
            print(body.out, "%s;", c_call(instance, C(module, "advance%u", output), ", now"));
    close_function(&body);
}

typedef struct Timetable {
    Instance *instance;
    uint32_t count;
    const Type **items; // For each line.
    const char *declaration;
} Timetable;

static Timetable timetable_declare(Instance *instance) {
    Module *module = instance->module;
    uint32_t count = instance->node->inputs.count;
    Timetable timetable = {instance, count, ARENA_ARRAY(module->arena, const Type *, count), NULL};
    FieldList fields = {0};
    add_field(module, &fields, "clock", &type_u64);
    add_field(module, &fields, "port", &type_u64);
    for (uint32_t port = 0; port < count; port++) {
        FieldList item = {0};
        add_field(module, &item, "instant", &type_u64);
        add_field(module, &item, "kind", &type_u64);
        add_field(module, &item, "row", input_type(instance, port));
        timetable.items[port] = record_of(module, item);
        add_field(module, &fields, C(module, "had%u", port), &type_u64);
        add_field(module, &fields, C(module, "line%u", port), type_ring(&module->types, timetable.items[port]));
    }
    const Type *type = record_of(module, fields);
    timetable.declaration =
        C(module, "%s *table = %s;", c_type(module, type), allot_piece(instance, "timetable", type));
    return timetable;
}

static Body open_timed(const Timetable *timetable, const char *name, const char *parameters) {
    Body body = open_function(timetable->instance, name, parameters);
    print(body.out, "%s", timetable->declaration);
    return body;
}

static const char *c_first_instant(const Timetable *timetable, uint32_t port) {
    return C(timetable->instance->module, "line_instant(&table->line%u_, %u)", port, timetable->items[port]->size);
}

// The item stays where it is, since nothing joins a line while the operator runs.
static void print_line_release(Body *body, const Timetable *timetable, uint32_t port) {
    const Instance *instance = timetable->instance;
    print(body->out,
          "while (table->line%u_.count && %s == table->clock_) {\n"
          "const %s *item = ring_at(&table->line%u_, sizeof *item, 0);\n"
          "ring_drop_first(&table->line%u_);\n"
          "if (stamp_has_row(item->kind_) && !%s_row%u(turn, stamp | item->kind_, &item->row_)) return false;",
          port, c_first_instant(timetable, port), c_type(body->module, timetable->items[port]), port, port,
          instance->prefix, port);
    if (instance->heeds_marks[port])
        print(body->out, "if (item->kind_ == ITEM_PUNCTUATION && !%s_mark%u(turn, stamp)) return false;",
              instance->prefix, port);
    print(body->out, "}\nif (!table->line%u_.count && !last) {\ntable->port_ = %u;\nreturn true;\n}", port, port);
}

static void print_release(const Timetable *timetable) {
    Body body = open_timed(timetable, "release", ", bool last");
    print(body.out, "for (;;) {");
    for (uint32_t port = 0; port < timetable->count; port++) print_line_release(&body, timetable, port);
    print(body.out, "Level next = 0;");
    for (uint32_t port = 0; port < timetable->count; port++)
        print(body.out, "if (table->line%u_.count && (!next || %s < next)) next = %s;", port,
              c_first_instant(timetable, port), c_first_instant(timetable, port));
    print(body.out, "if (!next) return true;\ntable->clock_ = next;\nif (!%s) return false;\n}",
          c_call(timetable->instance, "rise0", ", level_time(next)"));
    close_function(&body);
}

// With no `row`, it is zeros, so that the state can still be walked.
static void print_joining(Body *body, const Timetable *timetable, uint32_t port, const char *kind, const char *row) {
    const Type *type = input_type(timetable->instance, port);
    print(body->out, "%s *item = line_join(turn, &table->line%u_, sizeof *item, table->had%u_, %s);",
          c_type(body->module, timetable->items[port]), port, port, kind);
    if (row) {
        print(body->out, "item->row_ = %s;", row);
        print_keep(body, type, "item->row_");
    } else if (!type->flat) {
        print(body->out, "__builtin_memset(&item->row_, 0, sizeof item->row_);");
    }
}

static void print_timed_progress(const Timetable *timetable, uint32_t port) {
    Module *module = timetable->instance->module;
    Body body = open_timed(timetable, C(module, "timed_rise%u", port), ", int64_t now");
    print(body.out, "if (!level_rises(&table->had%u_, now, 1)) return true;", port);
    const char *alone = C(module, "table->port_ == %u", port);
    for (uint32_t other = 0; other < timetable->count; other++)
        if (other != port)
            alone = C(module, "%s && table->line%u_.count && level_of(now) < %s", alone, other,
                      c_first_instant(timetable, other));
    print(body.out, "if (%s) {\ntable->clock_ = level_of(now);\nreturn %s;\n}", alone,
          c_call(timetable->instance, "rise0", ", now"));
    print_joining(&body, timetable, port, "ITEM_PROGRESS", NULL);
    print(body.out, "if (table->port_ == %u) return %s;", port, c_call(timetable->instance, "release", ", false"));
    close_function(&body);
}

static void print_timed_item(const Timetable *timetable, uint32_t port, bool is_row) {
    Instance *instance = timetable->instance;
    Module *module = instance->module;
    const char *name = C(module, "%s%u", is_row ? "row" : "mark", port);
    Body body = open_timed(timetable, C(module, "timed_%s", name),
                           is_row ? C(module, ", const %s *row", c_type(module, input_type(instance, port))) : "");
    print(body.out, "if (table->port_ == %u) return %s;", port, c_call(instance, name, is_row ? ", row" : ""));
    print_joining(&body, timetable, port, is_row ? "stamp_kind(stamp)" : "ITEM_PUNCTUATION", is_row ? "*row" : NULL);
    close_function(&body);
}

void print_doors(Instance *instance) {
    const Operator *node = instance->node;
    uint32_t end = node->by_time ? 1 : instance->first_port + instance->port_count;
    for (uint32_t port = instance->first_port; port < end; port++)
        if (instance->module->grains[node->inputs.items[port]]) print_progress_door(instance, port);
    if (!node->by_time) return;
    Timetable timetable = timetable_declare(instance);
    print_release(&timetable);
    for (uint32_t port = 0; port < timetable.count; port++) {
        print_timed_progress(&timetable, port);
        print_timed_item(&timetable, port, true);
        if (instance->heeds_marks[port]) print_timed_item(&timetable, port, false);
    }
}

const char *c_hand_over(const Instance *instance, uint32_t port, ItemKind kind, const char *argument) {
    Module *module = instance->module;
    const char *door = C(module, "%s_%s", instance->prefix, instance->node->by_time ? "timed_" : "");
    if (kind == ITEM_PROGRESS)
        return module->grains[instance->node->inputs.items[port]]
                   ? C(module, "%srise%u(turn, stamp_as(stamp, ITEM_ROW), %s)", door, port, argument)
                   : "";
    if (kind == ITEM_PUNCTUATION)
        return instance->heeds_marks[port] ? C(module, "%smark%u(turn, stamp_as(stamp, ITEM_ROW))", door, port) : "";
    return C(module, "%srow%u(turn, stamp, %s)", door, port, argument);
}
