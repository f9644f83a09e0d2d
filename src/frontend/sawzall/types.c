// Sawzall's types: making, comparing and spelling them. They are equal by structure, and may recur.
#include "frontend/sawzall/tree.h"

#include <string.h>

const TableForm szl_table_forms[TABLE_KIND_COUNT] = {
    [TABLE_COLLECTION] = {"collection", false, false},
    [TABLE_SUM] = {"sum", false, false},
    [TABLE_MAXIMUM] = {"maximum", true, true},
    [TABLE_MINIMUM] = {"minimum", true, true},
    [TABLE_TOP] = {"top", true, true},
    [TABLE_UNIQUE] = {"unique", true, false},
    [TABLE_QUANTILE] = {"quantile", true, false},
    [TABLE_SET] = {"set", true, false},
    [TABLE_SAMPLE] = {"sample", true, false},
    [TABLE_WEIGHTED_SAMPLE] = {"weightedsample", true, true},
    [TABLE_DISTINCT_SAMPLE] = {"distinctsample", true, true},
    [TABLE_INVERSE_HISTOGRAM] = {"inversehistogram", true, true},
    [TABLE_BOOTSTRAP_SUM] = {"bootstrapsum", true, true},
    [TABLE_TEXT] = {"text", false, false},
    [TABLE_RECORD_IO] = {"recordio", true, false},
    [TABLE_COUNTER] = {"mrcounter", false, false},
};

const SzlType *szl_plain_type(SzlKind kind) {
    static const SzlType plain[] = {
        {.kind = SZL_BOOL, .name = "bool"},
        {.kind = SZL_BYTES, .name = "bytes"},
        {.kind = SZL_FINGERPRINT, .name = "fingerprint"},
        {.kind = SZL_FLOAT, .name = "float"},
        {.kind = SZL_INT, .name = "int"},
        {.kind = SZL_STRING, .name = "string"},
        {.kind = SZL_TIME, .name = "time"},
        {.kind = SZL_UINT, .name = "uint"},
        {.kind = SZL_VOID, .name = "no value"},
        {.kind = SZL_UNSETTLED, .name = "a value of unknown type"},
        {.kind = SZL_FAULTY, .name = "a faulty type"},
    };
    return &plain[kind];
}

static uint32_t inner_count(const SzlType *type) { return type->parts.count + (type->element.type != NULL); }

static const SzlType *inner_type(const SzlType *type, uint32_t index) {
    return index < type->parts.count ? szl_part(type, index) : type->element.type;
}

void szl_measure_type(SzlType *type) {
    uint64_t bulk = 1;
    for (uint32_t i = 0; i < inner_count(type); i++) {
        const SzlType *inner = inner_type(type, i);
        bulk += inner->bulk + 1;
        if (inner != type && inner->depth >= type->depth) type->depth = inner->depth + 1;
    }
    type->bulk = bulk < INT32_MAX ? (uint32_t)bulk : INT32_MAX;
}

SzlType *szl_array_type(Arena *arena, const SzlType *element) {
    SzlType *type = ARENA_NEW(arena, SzlType);
    *type = (SzlType){.kind = SZL_ARRAY, .element.type = element};
    szl_measure_type(type);
    return type;
}

// The types that a walk is inside of.
typedef struct Trail {
    const SzlType *left, *right;
    const struct Trail *outer;
} Trail;

static bool has_passed(const Trail *trail, const SzlType *left, const SzlType *right) {
    while (trail && (trail->left != left || trail->right != right)) trail = trail->outer;
    return trail != NULL;
}

static bool same_name(const char *left, const char *right) {
    return left && right ? !strcmp(left, right) : left == right;
}

static bool same_clauses(const SzlType *one, const SzlType *other) {
    const TableClauses *left = &one->table, *right = &other->table;
    const Term *size = left->size ? szl_constant(left->size) : NULL;
    const Term *other_size = right->size ? szl_constant(right->size) : NULL;
    return left->kind == right->kind && same_name(one->element.name, other->element.name) &&
           (size && other_size ? size->integer == other_size->integer : left->size == right->size) &&
           !left->file == !right->file && !left->format == !right->format &&
           (!left->weight || szl_types_equal(left->weight, right->weight));
}

// A pair that is met again inside itself is equal unless something else differs.
static bool equal(const SzlType *left, const SzlType *right, const Trail *outer) {
    if (left->kind == SZL_FAULTY || right->kind == SZL_FAULTY) return true;
    if (left->kind != right->kind || left->kind == SZL_UNSETTLED) return false;
    if (left == right || has_passed(outer, left, right)) return true;
    if (left->open || right->open || left->parts.count != right->parts.count) return false;
    if (left->kind == SZL_TABLE && !same_clauses(left, right)) return false;
    for (uint32_t i = 0; (left->kind == SZL_TUPLE || left->kind == SZL_TABLE) && i < left->parts.count; i++)
        if (!same_name(left->parts.items[i].name, right->parts.items[i].name)) return false;
    for (uint32_t i = 0; i < inner_count(left); i++)
        if (!equal(inner_type(left, i), inner_type(right, i), &(Trail){left, right, outer})) return false;
    return true;
}

bool szl_types_equal(const SzlType *left, const SzlType *right) { return equal(left, right, NULL); }

// With no kind wanted, it looks for a type inside itself.
static bool search(const SzlType *type, const SzlKind *wanted, const Trail *outer) {
    if (has_passed(outer, type, NULL)) return !wanted;
    if (wanted && type->kind == *wanted) return true;
    for (uint32_t i = 0; type->kind != SZL_FUNCTION && i < inner_count(type); i++)
        if (search(inner_type(type, i), wanted, &(Trail){type, NULL, outer})) return true;
    return false;
}

bool szl_type_recurs(const SzlType *type) { return search(type, NULL, NULL); }

bool szl_type_holds(const SzlType *type, SzlKind kind) { return search(type, &kind, NULL); }

static void spell(const SzlType *type, bool expanded, const Trail *outer, Buffer *out);

static void spell_part(const char *before, Part part, bool expanded, const Trail *trail, Buffer *out) {
    buffer_format(out, "%s%s%s", before, part.name ? part.name : "", part.name ? ": " : "");
    spell(part.type, expanded, trail, out);
}

static void spell_parts(const SzlType *type, const char *const marks[3], bool expanded, const Trail *trail,
                        Buffer *out) {
    buffer_format(out, "%s", marks[0]);
    FOR_EACH(part, type->parts) spell_part(part == type->parts.items ? "" : marks[1], *part, expanded, trail, out);
    buffer_format(out, "%s", marks[2]);
}

static void spell(const SzlType *type, bool expanded, const Trail *outer, Buffer *out) {
    static const char *const marks[][3] = {[SZL_ARRAY] = {"array", "", ""},
                                           [SZL_MAP] = {"map [", "", "]"},
                                           [SZL_TUPLE] = {"{", ", ", "}"},
                                           [SZL_FUNCTION] = {"function(", ", ", ")"},
                                           [SZL_TABLE] = {"[", "][", "]"}};
    const Trail trail = {type, NULL, outer};
    if (type->name && (!expanded || type->kind < SZL_ARRAY || has_passed(outer, type, NULL))) {
        buffer_format(out, "%s", type->name);
        return;
    }
    if (type->kind == SZL_TABLE) buffer_format(out, "table %s", szl_table_forms[type->table.kind].name);
    if (type->kind != SZL_TABLE || type->parts.count) spell_parts(type, marks[type->kind], expanded, &trail, out);
    if (type->element.type && type->element.type->kind != SZL_VOID)
        spell_part(type->kind == SZL_FUNCTION ? ": " : " of ", type->element, expanded, &trail, out);
    if (type->table.weight) spell_part(" weight ", (Part){.type = type->table.weight}, expanded, &trail, out);
}

const char *szl_type_text(Arena *arena, const SzlType *type, bool expanded) {
    Buffer out = {0};
    spell(type, expanded, NULL, &out);
    const char *text = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}
