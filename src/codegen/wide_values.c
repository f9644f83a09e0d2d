// How values lie in vectors, and how they are copied.
#include "codegen/wide.h"

#include <string.h>

static const char *for_firing(Module *module, const char *text, uint32_t firing) {
    char *copy = arena_string(module->arena, text_of(text));
    for (char *mark = copy; (mark = strchr(mark, '`'));) *mark = (char)('0' + firing);
    return copy;
}

void print_jammed(const Wide *wide, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(wide->module->arena, format, arguments);
    va_end(arguments);
    for (uint32_t firing = 0; firing < wide->jam; firing++)
        print(wide->body->out, "%s", for_firing(wide->module, text, firing));
}

static bool is_aggregate(const Type *type) { return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY; }

const char *c_wide_type(Module *module, const Type *type) {
    const char *name = C(module, "Wide_%s", c_type(module, type));
    if (!is_aggregate(type) || !module_lacks_helper(module, name)) return name;
    const char *members = type->kind == TYPE_ARRAY
                              ? C(module, "%s items[%u];\n", c_wide_type(module, type->element), type->count)
                          : type->count == 0 ? "char nothing;\n"
                                             : "";
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        members = C(module, "%s%s %s;\n", members, c_wide_type(module, type->fields[i].type), c_field(module, type, i));
    print(&module->declarations, "typedef struct {\n%s} %s;", members, name);
    return name;
}

Operand wide_local(const Wide *wide, const Local *local) {
    return (Operand){.text = C(wide->module, "wide%u_`", local->index), .vectors = true};
}

Operand wide_temporary(Wide *wide, const Type *type, const char *value) {
    const char *name = C(wide->module, "v%u_`", wide->body->names++);
    print_jammed(wide, "%s %s%s%s;", c_wide_type(wide->module, type), name, value ? " = " : "", value ? value : "");
    return (Operand){.text = name, .vectors = true};
}

Operand wide_item(const Wide *wide, const Type *type, const char *cursor, uint32_t rate, Operand offset) {
    Module *module = wide->module;
    const char *first = C(module, "((size_t)` * %uU + %s) * STRANDS", rate, offset.text);
    if (offset.by_strand || !sole_number(type))
        return (Operand){.text = C(module, "%s[%s + strand]", cursor, first), .by_strand = true};
    return (Operand){.text = C(module, "(*(%s *)&%s[%s])", c_wide_type(module, type), cursor, first), .vectors = true};
}

typedef struct Copy {
    Wide *wide;
    const char *mask;
    bool one_strand;
    uint32_t firing; // With one strand.
} Copy;

static void copy_strand(const Copy *copy, const Type *type, Operand target, Operand source) {
    Module *module = copy->wide->module;
    const char *line = C(module, "%s%s = %s(%s%s);", target.text, target.vectors ? "[strand]" : "",
                         type == &type_bool && target.vectors && !source.vectors ? "-" : "", source.text,
                         source.vectors ? "[strand]" : "");
    print(copy->wide->body->out, "%s", for_firing(module, line, copy->firing));
}

static void copy_vector(const Copy *copy, const Type *type, Operand target, Operand source) {
    Module *module = copy->wide->module;
    const char *wide_type = c_wide_type(module, type), *value = source.text;
    if (!source.vectors) value = C(module, "WIDE_ALL(%s, %s(%s))", wide_type, type == &type_bool ? "-" : "", value);
    if (copy->mask) {
        uint32_t bits = type == &type_bool ? 32 : 8 * type->size;
        value = C(module, "WIDE_BLEND(%s, Wide_int%u_t, %s, %s, %s)", wide_type, bits, copy->mask, value, target.text);
    }
    print_jammed(copy->wide, "%s = %s;", target.text, value);
}

static Operand part_of(Module *module, Operand whole, const char *suffix) {
    whole.text = C(module, "%s.%s", whole.text, suffix);
    return whole;
}

static void copy_parts(const Copy *copy, const Type *type, Operand target, Operand source) {
    Module *module = copy->wide->module;
    Body *body = copy->wide->body;
    if (!is_aggregate(type)) {
        (copy->one_strand ? copy_strand : copy_vector)(copy, type, target, source);
    } else if (type->kind == TYPE_ARRAY) {
        const char *index = C(module, "i%u", body->names++), *item = C(module, "items[%s]", index);
        print(body->out, "for (uint32_t %s = 0; %s < %u; %s++) {", index, index, type->count, index);
        copy_parts(copy, type->element, part_of(module, target, item), part_of(module, source, item));
        print(body->out, "}");
    }
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++) {
        const char *field = c_field(module, type, i);
        copy_parts(copy, type->fields[i].type, part_of(module, target, field), part_of(module, source, field));
    }
}

void print_strand_copy(Wide *wide, const Type *type, Operand target, Operand source, uint32_t firing) {
    copy_parts(&(Copy){wide, NULL, true, firing}, type, target, source);
}

void print_wide_copy(Wide *wide, const Type *type, Operand target, Operand source, const char *mask) {
    if (!target.by_strand && !source.by_strand) {
        copy_parts(&(Copy){wide, mask, false, 0}, type, target, source);
        return;
    }
    for (uint32_t firing = 0; firing < wide->jam; firing++) {
        print(wide->body->out, "%s {", type->size <= 2 * sizeof(float) ? "EACH_STRAND_UNROLLED" : "EACH_STRAND");
        if (mask) print_jammed(wide, "if (!%s[strand]) continue;", mask);
        print_strand_copy(wide, type, target, source, firing);
        print(wide->body->out, "}");
    }
}
