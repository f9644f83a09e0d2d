#include "codegen/module.h"
#include "codegen/pieces.h"

#include "analysis/flow.h"

#include <ctype.h>
#include <string.h>

void add_field(Module *module, FieldList *fields, const char *name, const Type *type) {
    VECTOR_PUSH(module->arena, fields, (Field){.name = name, .type = type});
}

const Type *record_of(Module *module, FieldList fields) {
    return type_record(&module->types, fields.items, fields.count);
}

void module_start(Module *module, const Optimised *optimised) {
    Arena *arena = optimised->program->arena;
    *module = (Module){.arena = arena,
                       .optimised = optimised,
                       .program = optimised->program,
                       .punctuation_matters = punctuation_matters(optimised->graph),
                       .retractable = graph_retractable(optimised->graph),
                       .grains = progress_grains(optimised->graph),
                       .saved_variables = saved_variables(optimised->graph),
                       .types = {.arena = arena}};
    Field parts[] = {{.name = "high", .type = &type_f64},
                     {.name = "low", .type = &type_f64},
                     {.name = "wide", .type = type_list(&module->types, &type_i64)}};
    Type *exact_sum = type_declare_named(&module->types, "ExactSum");
    type_define_named(&module->types, exact_sum, parts, COUNT_OF(parts));
    module->exact_sum = exact_sum;
}

void module_free(Module *module) {
    buffer_free(&module->declarations.text);
    buffer_free(&module->functions_text.text);
    buffer_free(&module->kernels_text.text);
}

// NULL for a type that needs a struct of its own.
static const char *ready_name(Module *module, const Type *type) {
    switch (type->kind) {
    case TYPE_VOID: return "char";
    case TYPE_BOOL: return "bool";
    case TYPE_SIGNED:
    case TYPE_TIME: return C(module, "int%u_t", 8 * type->size);
    case TYPE_UNSIGNED: return C(module, "uint%u_t", 8 * type->size);
    case TYPE_FLOAT: return type->size == sizeof(float) ? "float" : "double";
    case TYPE_DECIMAL: return "Int128";
    case TYPE_TEXT:
    case TYPE_BYTES: return "Text";
    case TYPE_LIST: return "List";
    case TYPE_MAP: return "Map";
    case TYPE_RING: return "Ring";
    case TYPE_CLOSURE: return "Closure";
    default: return type == module->exact_sum ? "ExactSum" : NULL;
    }
}

static void declare_struct(Module *module, const Type *type, uint32_t index) {
    StringList members = {0};
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++) {
        const char *member = C(module, "%s %s;", c_type(module, type->fields[i].type), c_field(module, type, i));
        VECTOR_PUSH(module->arena, &members, member);
    }
    const char *element = type->kind == TYPE_RECORD ? NULL : c_type(module, type->element);
    Printer *out = &module->declarations;
    print(out, "typedef struct {");
    FOR_EACH(member, members) print(out, "%s", *member);
    if (type->kind == TYPE_RECORD && type->count == 0) print(out, "char nothing;");
    if (type->kind == TYPE_OPTIONAL) print(out, "%s value;\nbool present;", element);
    if (type->kind == TYPE_ARRAY) print(out, "%s items[%u];", element, type->count);
    print(out, "} T%u;\n_Static_assert(sizeof(T%u) == %u, \"layout\");", index, index, type->size);
}

static uint32_t type_index(Module *module, const Type *type) {
    for (uint32_t i = 0; i < module->type_table.count; i++)
        if (module->type_table.items[i] == type) return i;
    uint32_t index = module->type_table.count;
    VECTOR_PUSH(module->arena, &module->type_table, type);
    if (!ready_name(module, type)) declare_struct(module, type, index);
    return index;
}

const char *c_type(Module *module, const Type *type) {
    const char *name = ready_name(module, type);
    return name ? name : C(module, "T%u", type_index(module, type));
}

const char *c_descriptor(Module *module, const Type *type) {
    return C(module, "turn->types[%u]", type_index(module, type));
}

const char *c_field(Module *module, const Type *record, uint32_t index) {
    const char *name = record->fields[index].name;
    bool plain = (unsigned char)name[0] < 128 && islower((unsigned char)name[0]);
    for (const char *letter = name; *letter; letter++)
        plain &= *letter == '_' || ((unsigned char)*letter < 128 && isalnum((unsigned char)*letter));
    return plain ? C(module, "%s_", name) : C(module, "f%u", index);
}

const char *c_text(Module *module, Text text) {
    uint32_t index = 0;
    while (index < module->texts.count && !text_equal(module->texts.items[index], text)) index++;
    if (index == module->texts.count) {
        VECTOR_PUSH(module->arena, &module->texts, arena_text(module->arena, text));
        print(&module->declarations, "static const char text%u[%zu + TEXT_PADDING] = %s;", index, text.length,
              c_string(module->arena, text));
    }
    return C(module, "((Text){text%u, %zu})", index, text.length);
}

uint32_t module_site(Module *module, Span span) {
    for (uint32_t i = module->sites.count; i-- > 0;)
        if (module->sites.items[i].file == span.file && module->sites.items[i].offset == span.offset) return i;
    VECTOR_PUSH(module->arena, &module->sites, span);
    return module->sites.count - 1;
}

bool module_lacks_helper(Module *module, const char *name) {
    FOR_EACH(helper, module->helpers) {
        if (strcmp(*helper, name) == 0) return false;
    }
    VECTOR_PUSH(module->arena, &module->helpers, name);
    return true;
}

static bool is_exact_number(const Type *type) {
    return type_is_scalar(type) && !type_is_textual(type) && type->kind != TYPE_FLOAT;
}

static const char *part_of(Module *module, const Type *record, const char *value, uint32_t index) {
    return C(module, "%s.%s", value, c_field(module, record, index));
}

static const char *content_of(Module *module, const char *optional) { return C(module, "%s.value", optional); }

static const char *c_compare(Module *module, const Type *type, const char *left, const char *right) {
    return C(module, "value_compare(%s, &%s, &%s)", c_descriptor(module, type), left, right);
}

// `*hashed` says that the hashes of the whole values agree. That of a record is a sum with an odd multiple of each
// field's, so if all else is the same, the hashes of one text in it agree too. The first text uses this up.
static const char *same_given(Module *module, const Type *type, const char *left, const char *right, bool *hashed) {
    if (type_is_textual(type) && *hashed) {
        *hashed = false;
        return C(module, "hashed_text_equal(%s, %s)", left, right);
    }
    if (is_exact_number(type)) return C(module, "(%s == %s)", left, right);
    if (type_is_textual(type)) return C(module, "padded_text_equal(%s, %s)", left, right);
    if (type->kind == TYPE_FLOAT)
        return C(module, "(!float_less(%s, %s) && !float_less(%s, %s))", left, right, right, left);
    if (type->kind == TYPE_OPTIONAL)
        return C(module, "(%s.present == %s.present && (!%s.present || %s))", left, right, left,
                 same_given(module, type->element, content_of(module, left), content_of(module, right), hashed));
    if (type->kind != TYPE_RECORD) return C(module, "(%s == 0)", c_compare(module, type, left, right));
    const char *all = "true";
    for (uint32_t i = 0; i < type->count; i++)
        all = C(module, "%s && %s", all,
                same_given(module, type->fields[i].type, part_of(module, type, left, i),
                           part_of(module, type, right, i), hashed));
    return C(module, "(%s)", all);
}

const char *c_same(Module *module, const Type *type, const char *left, const char *right) {
    return same_given(module, type, left, right, &(bool){false});
}

const char *c_precedes(Module *module, const Type *type, const char *left, const char *right) {
    if (is_exact_number(type)) return C(module, "(%s < %s)", left, right);
    if (type_is_textual(type)) return C(module, "padded_text_less(%s, %s)", left, right);
    if (type->kind == TYPE_FLOAT) return C(module, "float_less(%s, %s)", left, right);
    if (type->kind == TYPE_OPTIONAL)
        return C(module, "(%s.present && (!%s.present || %s))", right, left,
                 c_precedes(module, type->element, content_of(module, left), content_of(module, right)));
    if (type->kind != TYPE_RECORD) return C(module, "(%s < 0)", c_compare(module, type, left, right));
    const char *rest = "false";
    for (uint32_t i = type->count; i-- > 0;) {
        const Type *field = type->fields[i].type;
        const char *one = part_of(module, type, left, i), *other = part_of(module, type, right, i);
        const char *precedes = c_precedes(module, field, one, other);
        rest = i + 1 == type->count ? precedes
                                    : C(module, "!%s ? %s : %s", c_same(module, field, one, other), precedes, rest);
    }
    return C(module, "(%s)", rest);
}

const char *c_sorted(Module *module, const Type *list_type, const char *list) {
    const Type *item = list_type->element;
    const char *name = C(module, "sorted%u", type_index(module, list_type));
    if (module_lacks_helper(module, name)) {
        const char *type = c_type(module, item), *precedes = c_precedes(module, item, "(*left)", "(*right)");
        print(&module->declarations,
              "static inline bool %s_precedes(Turn *turn, const void *first, const void *second) {\n"
              "const %s *left = first, *right = second;\nreturn %s;\n}\n"
              "static __attribute__((noinline)) List %s(Turn *turn, List list) {\n"
              "if (!list.count) return (List){0};\n"
              "List copy = {arena_copy(turn->context.arena, list.items, list.count * sizeof(%s)), list.count, 0};\n"
              "stable_sort(turn, turn->context.arena, copy, sizeof(%s), %s_precedes, 0);\nreturn copy;\n}",
              name, type, precedes, name, type, type, name);
    }
    return C(module, "%s(turn, %s)", name, list);
}

const char *c_hash(Module *module, const Type *type, const char *value) {
    if (is_exact_number(type) && type->kind != TYPE_DECIMAL) return C(module, "hash_word((uint64_t)%s)", value);
    if (type_is_textual(type)) return C(module, "hash_text(%s)", value);
    if (type->kind == TYPE_OPTIONAL)
        return C(module, "(%s.present ? hash_join(1, %s) : 0)", value,
                 c_hash(module, type->element, content_of(module, value)));
    if (type->kind != TYPE_RECORD) return C(module, "value_hash(%s, &%s)", c_descriptor(module, type), value);
    const char *hash = "0";
    for (uint32_t i = 0; i < type->count; i++)
        hash =
            C(module, "hash_join(%s, %s)", hash, c_hash(module, type->fields[i].type, part_of(module, type, value, i)));
    return hash;
}

const char *c_find(Module *module, const Type *map_type, const char *map, const char *key, const char *hash) {
    const char *name = C(module, "find%u", type_index(module, map_type));
    if (module_lacks_helper(module, name)) {
        const char *entry = c_type(module, map_type->entry), *key_type = c_type(module, map_type->key);
        const char *same = same_given(module, map_type->key, "entry->key_", "key", &(bool){true});
        print(&module->declarations,
              "ALWAYS_INLINE %s *%s(Turn *turn, const Map *map, %s key, uint64_t hash) {\n"
              "if (!map->count) return NULL;\n"
              "for (uint32_t slot = hash & map->mask; map->slots[slot]; slot = (slot + 1) & map->mask) {\n"
              "if (!map_slot_fits(map, map->slots[slot], hash)) continue;\n"
              "%s *entry = (%s *)map->entries + map_slot_entry(map, map->slots[slot]);\n"
              "if (entry->hash_ == map_mark(hash) && %s) return entry;\n"
              "}\n"
              "return NULL;\n"
              "}",
              entry, name, key_type, entry, entry, same);
    }
    return C(module, "%s(turn, &%s, %s, %s)", name, map, key, hash);
}
